import re

import pytest

from arena.records.errors import ArenaError
from arena.records.replay import Replay
from arena.records.replay_export import export
from arena.review.engine import review_match
from arena.review.totals import totals
from arena_sdk import Move, Rules
from arena_sdk.president import PRESETS, format_cards, parse_cards
from arena_sdk.replays import decisions
from tests.support.native import either_engine  # noqa: F401
from tests.support.sandboxed_matches import Whimsical, play_here, spec_for
from tests.web.viewer.matches import failing, played

QUICK = 0.1
HOUSE_RULES = {
    "counted": Rules(ending="count-values", trick="one-lap", players=3),
    "bombs": Rules(bomb_out_of_turn=True, jokers=2, joker="wild", reseat=False, later_lead="scum", exchange=(5, 1)),
    "led-card": Rules.preset("big-two", later_lead="3D"),
}


in_both_engines = pytest.mark.usefixtures("either_engine")


def whimsical(rules="classic", **options):
    return play_here(spec_for(rules, mirror=False, **options), Whimsical).replay


def president_of(replay):
    first = replay.legs[0].deals[0]
    return first.players[first.finish[0]]


@pytest.mark.parametrize("name", [*PRESETS, *HOUSE_RULES])
@in_both_engines
def test_every_decision_is_reviewed_and_points_to_its_place(name):
    replay = whimsical(HOUSE_RULES.get(name, name))
    bot = president_of(replay)
    review = review_match(replay, bot, effort=QUICK)
    asked = list(decisions(export(replay), bot))
    assert len(review.decisions) == len(asked) and (review.deals, review.complete) == (2, True)
    losses = [found.loss for found in review.decisions]
    assert losses == sorted(losses, reverse=True) and losses[0] > 0 <= losses[-1]
    assert sum(found.question == "exchange" for found in review.decisions) == (name != "communism")
    views = {(each.deal, each.move, each.view.kind): each.view for each in asked}
    for found in review.decisions:
        deal, view = replay.legs[0].deals[found.deal], views[found.deal, found.move or 0, found.question]
        assert (found.best == found.played) == (found.better is None) == (found.loss == 0)
        if found.question == "exchange":
            assert found.move is None and found.played in [gift.cards for gift in deal.exchange]
            assert set(parse_cards(found.best)) <= set(view.hand)
            continue
        assert found.turns_before == sum("decline" not in move for move in deal.moves[: found.move])
        assert found.played == "decline" or deal.moves[found.move] == f"{found.seat}: {found.played}"
        assert view.kind == "offer" if found.best == "decline" else view.is_legal(Move.parse(found.best))


@pytest.mark.slow
@in_both_engines
def test_offers_are_reviewed_whether_taken_or_declined():
    replay = whimsical("party", deals=4)
    found = [each for bot in range(4) for each in review_match(replay, bot, effort=QUICK).decisions]
    assert {each.kind for each in found if each.question == "offer"} == {"declined offer", "play out of turn"}


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["classic", "uecda", "big-two"])
@in_both_engines
def test_other_hidden_hands_give_the_same_review(preset):
    replay = played(preset, deals=1, mirror=False, seats={0: failing(0, 5)}).replay
    changed = replay.model_dump()
    deal = changed["legs"][0]["deals"][0]
    seen = {"3D", *re.split("[ =]", " ".join(deal["moves"]))}  # The 3D may choose the leader.
    others = [seat for seat, bot in enumerate(deal["players"]) if bot != 0]
    hidden = sorted(card for seat in others for card in parse_cards(deal["dealt"][seat]) if str(card) not in seen)
    hands = [parse_cards(hand) for hand in deal["dealt"]]
    for seat in others:
        hands[seat] = sorted(card if str(card) in seen else hidden.pop() for card in hands[seat])
    deal["dealt"] = deal["hands"] = [format_cards(hand) for hand in hands]
    assert all(deal["dealt"][seat] != replay.legs[0].deals[0].dealt[seat] for seat in others)

    review = review_match(replay, 0, effort=0.3)
    assert review.decisions[0].loss > 0 and review == review_match(Replay(**changed), 0, effort=0.3)
    assert review != review_match(replay, 0, effort=0.3, seed="other")


@in_both_engines
def test_an_exchange_is_judged_without_the_hidden_hands():
    replay = whimsical()
    bot, changed = president_of(replay), replay.model_dump()
    deal = changed["legs"][0]["deals"][1]
    deal.update(hands=(), leader=None, moves=(), think_ms=(), finish=())
    cut = Replay(**changed)
    first, second, third, fourth = deal["dealt"]
    deal["dealt"] = (first, third, second, fourth)
    review = review_match(cut, bot, effort=QUICK)
    assert "exchange" in [found.question for found in review.decisions]
    assert review == review_match(Replay(**changed), bot, effort=QUICK)


def test_work_is_bounded_and_can_be_cancelled():
    replay, told = whimsical(deals=3), []
    review = review_match(replay, 0, effort=QUICK, most_deals=1, progress=lambda *done: told.append(done))
    assert (review.deals, review.complete, {found.deal for found in review.decisions}) == (1, False, {0})
    assert told == sorted(told) and 0 < told[-1][0] <= told[-1][1]

    def cancel(done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        review_match(replay, 0, progress=cancel)


def test_a_bot_that_never_started_has_nothing_to_review():
    review = review_match(played(seats={0: failing(0, None)}).replay, 0)
    assert (review.deals, review.decisions) == (0, ())


def test_a_replay_that_breaks_the_rules_is_refused():
    forged = whimsical().model_dump(mode="json")
    forged["legs"][0]["deals"][0]["moves"][0] = "0: pass"
    with pytest.raises(ArenaError, match="does not follow the rules"):
        review_match(Replay(**forged), 0)


class Contrary:
    """A model under which the choice that was made is always the better, or always the worse."""

    def __init__(self, *places):
        self.row = places

    def places(self, view, choices, guesses, random):
        return [self.row] * guesses


def test_a_loss_is_a_mistake_only_if_the_second_model_agrees():
    replay = whimsical()
    agreed, level, denied = (
        review_match(replay, 0, effort=0.5, model=Contrary(*row)) for row in ((1, 0), (1, 1), (0, 1))
    )
    assert [found.loss for found in agreed.decisions] == [found.loss for found in denied.decisions]
    exact = [found for found in agreed.mistakes if found.margin == 0]
    assert level.mistakes == denied.mistakes == exact != agreed.mistakes


def test_each_table_of_totals_adds_up_to_the_confirmed_losses():
    review = review_match(whimsical(deals=3), 0, effort=0.5)
    assert 0 < len(review.mistakes) < sum(found.loss > 0 for found in review.decisions)
    for table in totals([review, review]):
        assert sum(row.decisions for row in table) == 2 * len(review.decisions)
        assert sum(row.loss for row in table) == pytest.approx(2 * sum(found.loss for found in review.mistakes))
        assert table[0].loss == max(row.loss for row in table)
