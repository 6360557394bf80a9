"""How `montecarlo` plays under `uecda`, where it has a policy and guesses of its own."""

from random import Random

import pytest
from arena_sdk.examples.montecarlo.daihinmin import (
    DaihinminPlayouts,
    Scorer,
    best_move,
    hands_of,
    is_daihinmin,
    play_on,
)
from arena_sdk.examples.montecarlo.guesses import Guesses
from arena_sdk.examples.montecarlo.outlook import PAIR, SEQUENCE, SINGLE, bits_of, split

from arena_sdk import Card, Deal, Rules, format_cards, parse_cards
from arena_sdk.examples import MonteCarlo
from arena_sdk.parameters import with_parameters
from arena_sdk.president import Leg, Observer
from arena_sdk.seeds import shuffles
from arena_sdk.testing import view_after, view_of

UECDA = Rules.preset("uecda")
POLICY = with_parameters(MonteCarlo, most_playouts=0)


def dealt(seed):
    deck = UECDA.deck()
    Random(seed).shuffle(deck)
    return Deal(UECDA, [deck[seat::5] for seat in range(5)])


def views_of_a_leg(rules, deals):
    leg = Leg(rules, shuffles("a", rules, deals))
    observers = [Observer(rules) for _ in range(rules.players)]
    while decision := leg.decision:
        observers[decision.player].see(leg.take_events(decision.player))
        view = observers[decision.player].view(decision.kind)
        if decision.kind == "exchange":
            leg.give(POLICY().give_back(view, decision.give))
        else:
            yield view
            leg.play(DaihinminPlayouts(view).candidates(view.legal_moves)[0])


def test_the_policy_is_for_uecda_at_a_table_of_any_size():
    assert is_daihinmin(UECDA)
    assert is_daihinmin(UECDA.with_players(3))
    assert not any(map(is_daihinmin, [Rules(), UECDA.replace(jokers=2), UECDA.replace(suits="DCHS")]))


@pytest.mark.parametrize(
    ("hand", "kinds"),
    [("4C 5C 6C 9D", [SINGLE, SEQUENCE]), ("4C 4D 5C 5H 6C 6S", [PAIR] * 3), ("KC AC 2C", [SINGLE] * 3)],
    ids=["a low sequence", "not at the cost of pairs", "nor of winners"],
)
def test_a_hand_is_split_into_groups(hand, kinds):
    assert [group.kind for group in split(bits_of(parse_cards(hand), False), 5)[1]] == kinds


@pytest.mark.parametrize(
    ("hand", "others", "moves", "best"),
    [
        ("4C 8D", "9D KH", [], "8D"),
        ("3S 5C 6D", "JK 9D KH", ["2: JK"], "3S"),
        ("5C 9H", "4H 6H QC 2C 2D", ["2: 4H"], "9H"),
        ("3C 4D 9C 9D 9H 9S", "KH 2C 2D", [], "9C 9D 9H 9S"),
    ],
    ids=["an 8 before the last card", "the 3S on the joker", "a lock that nobody can follow", "a revolution"],
)
def test_the_policy_finds(hand, others, moves, best):
    view = view_after([hand, "TC JD AS", others], moves, rules="uecda", leader=2 if moves else 0)
    assert str(POLICY().play(view)) == best


def test_the_gift_spares_sequences_and_the_first_lead():
    view = view_of("3D 4C 5C 6C 7H 9S QC QD AH 2C 2S JK", rules="uecda", kind="exchange")
    assert format_cards(POLICY().give_back(view, 2)) == "7H 9S"


def test_scores_do_not_depend_on_who_has_which_hidden_card():
    for view in views_of_a_leg(UECDA, 1):
        scorers = [Scorer(guess, hands_of(guess)) for guess in (view.sample(), view.sample())]
        assert list(map(scorers[0].score, view.legal_moves)) == list(map(scorers[1].score, view.legal_moves))


def test_a_playout_keeps_its_hands_in_step_with_the_deal():
    revolutions = 0
    for seed in range(20):
        deal, slow = dealt(seed), dealt(seed)
        while not slow.is_over:
            slow.play(best_move(slow, hands_of(slow)))
        revolutions += slow.reversed
        play_on(deal, hands_of(deal), best_move(deal, hands_of(deal)), slow.finish[-1])
        assert deal.finish == slow.finish
    assert revolutions


@pytest.mark.slow
@pytest.mark.parametrize("players", [3, 5, 6])
def test_guesses_agree_with_what_the_seat_knows(players):
    for view in views_of_a_leg(UECDA.with_players(players), 2):
        # `draw` raises for hands that the exchange or the first lead rules out.
        assert Guesses(view).draw().counts == view.counts


def test_guesses_seldom_give_the_scum_a_2():
    view = next(view for view in views_of_a_leg(UECDA, 2) if view.titles and view.titles[view.seat] == "Citizen")
    scum, guesses = view.titles.index("Scum"), Guesses(view)

    def best_cards(draw):
        return sum(card >= Card("2C") for _ in range(60) for card in draw().hand(scum))

    assert 3 * best_cards(guesses.draw) < best_cards(view.sample)
