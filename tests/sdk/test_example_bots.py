"""How the example bots play. How well is for `benchmarks.bots.strength`."""

from itertools import count

import pytest

from arena_sdk import Rules, format_cards
from arena_sdk.examples import Greedy, Lowest, MonteCarlo, Random, Thrifty
from arena_sdk.matches import play_matches
from arena_sdk.president import PRESETS, Leg, Observer
from arena_sdk.seeds import shuffles
from arena_sdk.testing import view_after, view_of
from tests.sdk.president.generators import new_leg, rule_sets

THINKERS = pytest.mark.parametrize("bot", [Thrifty, MonteCarlo])


def ticking():
    """A timer that moves on a millisecond each time that it is read, so that a search has a fixed length."""
    return (tick / 1000 for tick in count()).__next__


def test_lowest_and_greedy_differ_on_the_lead():
    lead, answer = view_of("9D 4C 4H 4S JK", rules="uecda"), view_of("9D 9H KC", "5C")
    assert [str(bot().play(view)) for bot in (Lowest, Greedy) for view in (lead, answer)] == [
        "4C",
        "9D",
        "4C 4H 4S",
        "9D",
    ]


@pytest.mark.parametrize(
    ("hand", "table", "move"),
    [
        ("4C 7D 7H 9S KC", "5C", "9S"),
        ("3C 4D 5H 6S 7C 9D 2S", "AC", "pass"),
        ("4C 4D 7H 9S QC 2D", None, "4C 4D"),
    ],
    ids=["keeps a set together", "saves its last winner", "leads low"],
)
def test_thrifty(hand, table, move):
    assert str(Thrifty().play(view_of(hand, table))) == move


@THINKERS
def test_a_winner_is_played_before_the_last_card(bot):
    assert str(bot().play(view_after(["4C 2S", "9D", "KH"]))) == "2S"


@THINKERS
def test_a_bomb_is_not_kept_for_last_where_that_is_punished(bot):
    view = view_after(["5C 6C 7C", "9D 2S", "KH QH JH"], ["0: 5C"], rules="party")
    assert str(bot().play(view)) == "2S"


@THINKERS
def test_an_offer_is_taken_to_get_out_but_not_to_come_last(bot):
    def answer(hand):
        return bot().interject(view_after(["7C 7D 3C 3D", "9C 4D 4H", hand], ["0: 7C 7D"], rules="party"))

    assert (str(answer("7H 7S 5C")), answer("7H 7S")) == ("7H 7S", None)


@THINKERS
def test_a_lone_card_is_given_back_rather_than_half_a_pair(bot):
    view = view_of("3C 3D 5H 9S 9D QC QD 2C", kind="exchange")
    assert format_cards(bot().give_back(view, 1)) == "5H"


@THINKERS
def test_in_big_two_five_cards_are_kept_together(bot):
    view = view_after(["4D 5C 6H 7S 8D 2S", "9D 9S", "KH QC"], rules="big-two")
    assert str(bot().play(view)) in ("4D 5C 6H 7S 8D", "2S")
    view = view_of("3C 4D 5H 6S 7C 7D QS AS 2C", rules="big-two", kind="exchange")
    assert format_cards(bot().give_back(view, 1)) in ("7C", "7D")


def test_in_big_two_thrifty_answers_with_a_card_that_its_straight_does_not_need():
    assert str(Thrifty().play(view_of("4D 5C 6H 7S 8D TS KD", "3S", rules="big-two"))) == "TS"


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_thrifty_beats_lowest_under_every_preset(preset):
    others = PRESETS[preset].players - 1
    thrifty = play_matches([Thrifty, *[Lowest] * others], preset, matches=1, deals=5)[0]
    assert thrifty.mean > others / 2


@pytest.mark.slow
def test_every_bot_plays_legally_under_any_rules():
    for rules, random in rule_sets(8):
        leg = new_leg(rules, random, deals=2)
        bots = [bot() for bot in [MonteCarlo, Thrifty, Greedy, Random, Lowest] * 2]
        observers = [Observer(rules, timer=ticking()) for _ in bots]
        while decision := leg.decision:
            bot, observer = bots[decision.player], observers[decision.player]
            observer.see(leg.take_events(decision.player))
            view = observer.view(decision.kind, move_ms=25)
            if decision.is_forced:
                leg.play(decision.legal_moves[0])
            elif decision.kind == "exchange":
                leg.give(bot.give_back(view, decision.give))
            elif move := bot.play(view) if decision.kind == "turn" else bot.interject(view):
                leg.play(move)
            else:
                leg.decline()
        assert sum(leg.points) == rules.players * (rules.players - 1)


@pytest.mark.parametrize(("move_ms", "searched"), [(5, False), (30, False), (200, True)])
def test_montecarlo_stops_before_its_time_is_up(move_ms, searched):
    observer = Observer(Rules(), timer=ticking())
    observer.see(Leg(Rules(), shuffles("a", Rules(), 1)).take_events(0))
    view = observer.view(move_ms=move_ms)
    assert MonteCarlo().play(view) in view.legal_moves
    assert ("playouts" in view.attached_note) == searched
    assert view.time_left > 0 or not searched
