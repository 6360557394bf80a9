"""A deal's views are those that the referee would give, and a view's deals are those that could be."""

import pickle
from dataclasses import replace
from random import Random

import pytest

from arena_sdk import Deal, IllegalMoveError, Rules
from arena_sdk.examples import Thrifty
from arena_sdk.president import PRESETS, CardsGiven, Leg, Observer, PresidentError
from arena_sdk.seeds import shuffles
from arena_sdk.testing import view_after, view_of
from tests.sdk.president.generators import decide_at_random, new_leg, rule_sets
from tests.support.sdk.views import shown

OWN_EXCHANGE = ("history", "past_deals", "received", "given")


def real_views(leg, random):
    """Each decision's view, with every seat's cards. The leg goes on at random."""
    observers = [Observer(leg.rules, deals=2) for _ in range(leg.rules.players)]
    while decision := leg.decision:
        observers[decision.player].see(leg.take_events(decision.player))
        yield observers[decision.player].view(decision.kind), [leg.hand(seat) for seat in range(leg.rules.players)]
        decide_at_random(leg, random)


@pytest.mark.parametrize("rules", PRESETS)
def test_a_deal_with_the_real_hands_gives_every_seat_its_real_view(rules):
    rules, random = Rules.preset(rules), Random(1)
    leg = Leg(rules, shuffles("views", rules, 2))
    observers, deal, pairs = [Observer(rules, deals=2) for _ in range(rules.players)], None, []
    while decision := leg.decision:
        observers[decision.player].see(leg.take_events(decision.player))
        real = observers[decision.player].view(decision.kind)
        if deal is None and real.deal_number == 1 and real.played:
            deal, first_seat = real.with_hands([leg.hand(seat) for seat in range(rules.players)]), real.seat
        if deal is None:
            decide_at_random(leg, random)
            continue
        pairs.append((deal.view(), real))
        deal = deal.copy() if random.random() < 0.1 else deal
        move = random.choice([*real.legal_moves, *[None] * deal.is_offer])
        for game in (deal, leg):
            game.play(move) if move else game.decline()
    random.shuffle(pairs)
    for simulated, real in pairs:
        unknown = () if real.seat == first_seat else OWN_EXCHANGE
        assert shown(simulated, but=unknown) == shown(real, but=unknown)
        assert len(simulated.history) == len(real.history)
        for told, due in zip(simulated.history[1:], real.history[1:], strict=True):
            assert told == due or (type(due) is CardsGiven and told == replace(due, cards=()))
        assert simulated.sample().hand(real.seat) == real.hand


@pytest.mark.slow
def test_the_real_hands_are_always_possible_and_each_seat_of_a_sample_can_sample():
    for rules, random in rule_sets(8):
        for view, hands in real_views(new_leg(rules, random, deals=2), random):
            if view.kind != "exchange" and view.deal_number and random.random() < 0.03:
                deal = view.with_hands(hands)
                assert [deal.hand(seat) for seat in range(rules.players)] == hands
                seat = random.randrange(rules.players)
                assert view.with_hands({seat: hands[seat]}).hand(seat) == hands[seat]
                assert view.sample().view(seat).sample().counts == view.counts


def test_a_view_shows_nothing_of_where_the_other_cards_are():
    rules = Rules.preset("party", players=3)
    # In the first deal, seat 2 is offered a quick clear.
    first, second = (Deal(rules, ["5C 5D 9C", *rest]) for rest in (["3C KD", "5H 5S"], ["3C 5H", "KD 5S"]))
    for deal in (first, second):
        deal.play("5C 5D")
    assert (first.is_offer, second.is_offer) == (True, False)
    assert shown(first.view(0)) == shown(second.view(0))
    draws = [[deal.view(0).sample(Random(seed)).hand(1) for seed in range(9)] for deal in (first, second)]
    assert draws[0] == draws[1] and len(set(draws[0])) > 1
    assert pickle.dumps(first.view(0)).count(b"Histories") == 0


def test_a_seat_that_is_not_to_move_has_no_moves():
    deal = Deal(Rules(players=3), ["4S 9H", "5C KD", "7D 7H"])
    deal.play("4S")
    view = deal.view(2)
    assert (view.seat, view.legal_moves, view.waiting, view.is_legal("7D")) == (2, (), (1,), False)
    assert view.sample().to_move == 1
    assert shown(pickle.loads(pickle.dumps(view))) == shown(view)
    with pytest.raises(IllegalMoveError, match="not the turn of seat 2"):
        view.effect("7D")
    with pytest.raises(PresidentError, match="the seats are 0 to 2, not 3"):
        deal.view(3)


def test_a_bot_plays_a_deal_out_and_its_views_stay_as_they_were():
    deal = view_of("3S 4D 4H 6C 9D JC 2C", table="5S", played="8C 8D").sample()
    first, before = deal.view(), shown(deal.view())
    while not deal.is_over:
        view = deal.view()
        deal.play(Thrifty().play(view))
    assert shown(first) == before == shown(pickle.loads(pickle.dumps(first)))
    assert deal.view(0).places == deal.places


@pytest.mark.parametrize(
    ("hands", "reason"),
    [
        ([None, "6H"], "3 seats but 2 hands"),
        ({3: "6H"}, "seats are 0 to 2, not 3"),
        ({1: "6H"}, "seat 1 holds 2 cards, not 1"),
        ({1: "6H 4H"}, "your own or not in the deck: 4H"),
        ({1: "6H 9S", 2: "9S 9H"}, "named twice.*: 9S"),
        ({0: "6H 3D"}, "seat 0 is the seat of this view, and holds 4H KH"),
    ],
)
def test_impossible_hands_are_refused(hands, reason):
    with pytest.raises(PresidentError, match=reason):
        view_after(["4H KH", "6H 3D", "9S 9H"]).with_hands(hands)


@pytest.mark.parametrize("exchange_return", ["any", "lowest"])
def test_hands_that_the_exchange_rules_out_are_refused(exchange_return):
    rules, reasons = Rules(exchange_return=exchange_return), set()
    for view, hands in real_views(Leg(rules, shuffles("exchange", rules, 2)), random := Random(3)):
        if view.deal_number and view.kind == "turn" and len(view.played) < 12:
            for _ in range(20):
                cards = iter(random.sample(view.unseen, len(view.unseen)))
                mixed = [None if seat == view.seat else [next(cards) for _ in hand] for seat, hand in enumerate(hands)]
                try:
                    view.with_hands(mixed)
                except PresidentError as error:
                    reasons |= {
                        words for words in ("known to hold", "cannot hold", "best cards") if words in str(error)
                    }
    assert reasons == {"known to hold", "cannot hold", *["best cards"] * (exchange_return == "lowest")}
