import json

import pytest

from arena.records import replay_file
from arena.records.replay_export import export
from arena.referee.in_process import InProcessSeat
from arena.referee.playback import Playback
from arena_sdk.president import PresidentError
from arena_sdk.replays import UnreadableReplayError, decisions
from tests.support.sandboxed_matches import Lowest, Whimsical, play_here, spec_for
from tests.support.sdk.views import shown


class Slow(InProcessSeat):
    async def ask(self, request):
        return (await super().ask(request))._replace(think_ms=195 + len(request.hand))


@pytest.mark.parametrize("rules", ["classic", "party", "uecda", "big-two"])
def test_the_views_are_those_that_the_bot_was_given(rules):
    given = []

    class Keeper(Whimsical):
        def play(self, view):
            return self.kept(view, super().play(view))

        def give_back(self, view, count):
            return self.kept(view, super().give_back(view, count))

        def interject(self, view):
            return self.kept(view, super().interject(view))

        def kept(self, view, answer):
            given.append((view, sorted(answer) if view.kind == "exchange" else answer))
            return answer

    replay = play_here(spec_for(rules), Whimsical, seats={1: lambda: Slow(Keeper())}).replay
    stream = list(decisions(replay_file.encode(replay), "bot1"))
    assert len(stream) == len(given) and min(each.view.bank for each in stream) < 2
    for each, (view, answer) in zip(stream, given, strict=True):
        assert shown(each.view) == shown(view)
        assert (sorted(each.answer) if each.give else each.answer) == answer
        assert each.hands[view.seat] == view.hand and each.think_ms == 195 + len(view.hand)
        assert replay.legs[each.leg].deals[each.deal].finish[each.place] == view.seat
        assert each.points == replay.rules.players - 1 - each.place
    steps = [(step.bot, step.deal, step.move, step.answer.choice) for step in Playback(replay, 1)]
    assert [(d.bot, d.deal, d.move, d.answer) for d in decisions(export(replay), leg=1, forced=True)] == steps


def test_a_deal_that_a_fault_cut_short_has_no_outcome(tmp_path):
    class Tiring(Lowest):
        def play(self, view):
            return view.legal_moves[0] if view.deal_number == 0 or len(view.hand) > 10 else None

    replay = play_here(spec_for(), seats={0: lambda: InProcessSeat(Tiring())}).replay
    (tmp_path / "match.json").write_text(json.dumps(export(replay)))
    (tmp_path / "match.replay").write_bytes(replay_file.encode(replay))
    for path in (tmp_path / "match.json", str(tmp_path / "match.replay")):
        assert {(each.deal, each.place is None) for each in decisions(path, 0)} == {(0, False), (1, True)}


def test_bad_input_is_named():
    match = export(play_here(spec_for(deals=1, mirror=False)).replay)
    with pytest.raises(PresidentError, match="no bot 'fox': its bots are 'bot0'"):
        decisions(match, "fox")
    with pytest.raises(PresidentError, match="legs 0 to 0, not 1"):
        decisions(match, leg=1)
    for source, reason in [
        (b"hello", "not a replay file"),
        ({}, "not laid out"),
        (7, "a path"),
        ({"format": 2}, "Upgrade"),
    ]:
        with pytest.raises(UnreadableReplayError, match=reason):
            decisions(source)
    match["legs"][0]["deals"][0]["moves"][0] = "0: pass"
    with pytest.raises(UnreadableReplayError, match=r"leg 0 does not follow the rules \(the leader may not pass"):
        list(decisions(match))
