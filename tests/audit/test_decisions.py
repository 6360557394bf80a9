import pytest

from arena.audit.decisions import Decisions, Player, read_match
from arena.audit.sampling import ReadingOrder
from arena.audit.situations import each_row, like_situations, splits_of
from arena.referee.playback import Playback
from arena_sdk.president import PRESETS, Move
from tests.support.seasons.authors import public
from tests.support.seasons.playing import play

EAGER = public("random").replace(
    "    def play(",
    "    def interject(self, view):\n        return view.random.choice([None, *view.legal_moves])\n\n    def play(",
)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_turns_are_those_that_the_referee_asked_about(preset):
    rules = PRESETS[preset]
    replay = play(rules, [EAGER] * rules.players, "s", deals=2)
    read = {0: Decisions()}
    read_match(
        7, replay.model_copy(update={"legs": replay.legs[:1]}), [Player(n, n) for n in range(rules.players)], read
    )
    asked, moves = [], [0, 0]
    for each in Playback(replay, 0):
        if isinstance(move := each.answer.choice, Move):
            if each.bot == 0 and each.decision.kind == "turn" and not each.decision.is_forced:
                asked.append(((7, 0, each.deal, moves[each.deal]), len(each.decision.hand), len(move.cards)))
            moves[each.deal] += 1
    turns = read[0].turns
    assert asked
    assert (
        list(zip(map(turns.place, range(len(turns))), turns.column("cards"), turns.column("size"), strict=True))
        == asked
    )


def test_a_tree_finds_the_rule_behind_a_choice():
    first, second = bytes(row % 10 for row in range(400)), bytes(row // 10 % 10 for row in range(400))
    chosen = sum(1 << row for row in range(400) if first[row] > 6 and second[row] <= 3)
    groups = like_situations((1 << 400) - 1, chosen, splits_of([first, second]))
    assert len(groups) == 3
    assert chosen in groups
    assert sorted(row for group in groups for row in each_row(group)) == list(range(400))


def test_a_sample_reaches_every_bot_early_and_in_the_end_every_match_once():
    tables = {match: [0, 1] for match in range(50)} | {50: [2, 3], 51: [4]}
    order = list(ReadingOrder(tables).broadly())
    assert sorted(order) == list(tables)
    assert {50, 51} <= set(order[:3])
    assert len(list(ReadingOrder(tables).closely([(1, 0)]))) == 20
