"""Dealing, exchanges and seats, from one deal to the next."""

from random import Random

import pytest

from arena_sdk.president import Card, IllegalMoveError, Leg, Move, PresidentError, Rules, format_cards, parse_cards
from arena_sdk.seeds import shuffles
from tests.sdk.president.generators import decide_at_random


def after_first_deal(**options):
    """A leg dealt from unshuffled decks, so that player 0 has the lowest cards and the last player the highest."""
    rules = Rules.from_dict(options)
    leg = Leg(rules, [rules.deck()] * 2)
    while len(leg.deals) == 1:
        leg.play(leg.decision.legal_moves[0])
    return leg


def gifts(leg):
    return [(gift.giver, gift.receiver, format_cards(gift.cards)) for gift in leg.deals[1].exchange]


def test_the_last_seat_deals_and_spare_cards_start_at_its_left():
    rules = Rules(players=5)
    first = Leg(rules, shuffles("a", rules, 1)).deals[0]
    assert (first.dealer, first.leader, [len(hand) for hand in first.dealt]) == (4, 0, [11, 11, 10, 10, 10])


@pytest.mark.parametrize(
    ("dealer", "sizes"), [("president", [10, 11, 11, 10, 10]), ("scum", [11, 11, 10, 10, 10])], ids=str
)
def test_a_player_keeps_its_share_and_only_spare_cards_follow_the_dealer(dealer, sizes):
    leg = after_first_deal(players=5, dealer=dealer)
    second = leg.deals[1]
    assert [len(hand) for hand in second.dealt] == sizes
    for seat, player in enumerate(second.players):
        assert list(second.dealt[seat][:10]) == leg.rules.deck()[10 * player : 10 * player + 10]


def test_reseating_goes_by_place_and_points_by_player():
    moved, fixed = after_first_deal(), after_first_deal(reseat=False)
    finish = moved.deals[0].finish
    assert finish == (3, 2, 1, 0)
    assert (moved.deals[1].players, moved.deals[1].places) == (finish, (0, 1, 2, 3))
    assert (fixed.deals[1].players, fixed.deals[1].places) == ((0, 1, 2, 3), (3, 2, 1, 0))
    assert moved.points == fixed.points == [0, 1, 2, 3]


def test_the_president_sees_the_gift_and_may_return_it():
    leg = after_first_deal(exchange=[2, 1])
    assert (leg.decision.kind, leg.decision.seat, leg.decision.give) == ("exchange", 0, 2)
    assert format_cards(leg.decision.hand[:3]) == "5S 6C QS"
    leg.give(parse_cards("6C 2S"))
    leg.give(parse_cards("QH"))
    assert gifts(leg) == [(3, 0, "5S 6C"), (0, 3, "6C 2S"), (2, 1, "9D"), (1, 2, "QH")]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"exchange": []}, []),
        ({"exchange_return": "lowest"}, [(3, 0, "6C"), (0, 3, "6C")]),
        ({"exchange_return": "lowest", "exchange": [0, 1]}, [(2, 1, "9D"), (1, 2, "9D")]),
        ({"preset": "communism"}, [(3, 0, "3C 3D"), (0, 3, "2H 2S"), (2, 1, "6D 6H"), (1, 2, "QD QH")]),
    ],
    ids=str,
)
def test_an_exchange_with_no_choice_is_not_asked(options, expected):
    leg = after_first_deal(**options)
    assert (leg.decision.kind, gifts(leg)) == ("turn", expected)


@pytest.mark.parametrize(
    ("options", "best"),
    [
        ({}, "AS 2C 2D 2H 2S"),
        ({"order": "ace-high", "jokers": 1}, "AC AD AH AS JK"),
        ({"order": "red-three-high"}, "2D 2H 2S 3D 3H"),
        ({"royal_bombs": True}, "2H 2S JH JS KH"),
    ],
    ids=str,
)
def test_best_cards(options, best):
    rules = Rules.from_dict(options)
    deck = sorted(rules.deck(), key=lambda card: str(card) not in best)
    assert format_cards(Leg(rules, [deck]).decision.hand[-5:]) == best


@pytest.mark.parametrize(("rule", "seat"), [("president", 0), ("scum", 3), ("left-of-dealer", 1), ("2S", 3)])
def test_who_leads_later(rule, seat):
    leg = after_first_deal(later_lead=rule)
    leg.give([Card("2S")])
    assert leg.decision.seat == seat


def test_of_two_holders_the_first_from_the_dealers_left_leads_and_need_not_play_it():
    rules = Rules(decks=2, first_lead="9D")
    deck = [*Rules().deck()[::-1], *Rules().deck()]
    leg = Leg(rules, [deck])
    assert [Card("9D") in hand for hand in leg.deals[0].dealt] == [False, True, True, False]
    assert leg.decision.seat == 1
    leg.play(Move.parse("4C"))


@pytest.mark.parametrize(("cards", "message"), [("", "needs 1 card"), ("2S 2H", "not 2"), ("3C", "does not hold 3C")])
def test_a_wrong_gift_changes_nothing(cards, message):
    leg = after_first_deal()
    before = leg.decision
    with pytest.raises(IllegalMoveError, match=message):
        leg.give(parse_cards(cards))
    with pytest.raises(IllegalMoveError, match="given back first"):
        leg.play(Move.parse("2S"))
    assert leg.decision == before


def test_a_leg_plays_again_from_its_hands():
    rules = Rules.preset("party", players=5)
    first = Leg(rules, shuffles("a", rules, 3))
    random = Random(1)
    while first.decision:
        decide_at_random(first, random)
    again, random = Leg.from_hands(rules, [deal.dealt for deal in first.deals]), Random(1)
    while again.decision:
        decide_at_random(again, random)
    assert again.is_over
    assert (again.deals, again.points) == (first.deals, first.points)
    with pytest.raises(IllegalMoveError, match="leg is over"):
        again.play(Move.parse("3S"))


def test_hands_that_no_shuffle_gives_are_refused():
    deck = Rules().deck()
    with pytest.raises(PresidentError, match="not the deck"):
        Leg(Rules(), [[*deck[1:], deck[1]]])
    with pytest.raises(PresidentError, match="must have"):
        Leg.from_hands(Rules(), [[deck[:14], deck[14:26], deck[26:39], deck[39:]]])


@pytest.mark.parametrize("preset", ["classic", "party", "uecda"])
def test_the_next_choice_is_the_decision_after_the_forced_turns(preset):
    rules = Rules.preset(preset)
    stepped, skipping = (Leg(rules, shuffles("a", rules, 3)) for _ in range(2))
    one, other = Random(1), Random(1)
    while decision := stepped.decision:
        if decision.is_forced:
            stepped.play(decision.legal_moves[0])
            continue
        assert skipping.next_choice() == decision
        decide_at_random(stepped, one)
        decide_at_random(skipping, other)
    assert (skipping.next_choice(), skipping.deals) == (None, stepped.deals)
