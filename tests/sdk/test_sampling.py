"""A sample agrees with all that a seat knows if the referee, given those hands, would have told it just the same."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

from arena_sdk import PASS, Card, Rules
from arena_sdk.president import Deal, Leg, Observer, Passed, Played, PresidentError
from arena_sdk.president.rules import ranking_of
from arena_sdk.testing import view_after, view_of
from tests.sdk.president.generators import decide_at_random, new_leg, rule_sets


def views_of_second_deal(rules, random):
    leg = new_leg(rules, random, deals=2)
    observers = [Observer(rules) for _ in range(rules.players)]
    while decision := leg.decision:
        if len(leg.deals) == 2 and random.random() < 0.15:
            observers[decision.player].see(leg.take_events(decision.player))
            yield leg, observers[decision.player].view(decision.kind)
        decide_at_random(leg, random)


def starting_hands(view, hands):
    plays = [event for event in view.history if isinstance(event, Played)]
    return [[*hand, *(c for e in plays if e.seat == seat for c in e.move.cards)] for seat, hand in enumerate(hands)]


def is_possible_exchange(rules, upper, lower, gift, back):
    """Whether `gift` and `back` could have left these two hands, by the rules of the exchange."""
    upper, lower, gift, back = map(Counter, (upper, lower, gift, back))
    if gift - (upper + back) or back - lower or (rules.communism and gift - upper):
        return False
    worst_first, count = ranking_of(rules).worst_first, gift.total()
    upper_before, lower_before = (worst_first(h.elements()) for h in (upper + back - gift, lower + gift - back))
    if rules.communism:
        return Counter(lower_before[:count]) == gift and Counter(upper_before[-count:]) == back
    lowest = Counter(worst_first((upper + back).elements())[:count])
    return Counter(lower_before[-count:]) == gift and (rules.exchange_return == "any" or back == lowest)


def check_exchanges(rules, view, log, hands):
    worst_first = ranking_of(rules).worst_first
    for gift, back in zip(log.exchange[::2], log.exchange[1::2], strict=True):
        upper, lower = worst_first(hands[gift.receiver]), worst_first(hands[gift.giver])
        count = gift.count
        if view.seat in (gift.giver, gift.receiver):
            ways = [(gift.cards, back.cards)]
        elif rules.communism:
            ways = [(upper[:count], lower[-count:])] if min(len(upper), len(lower)) >= 2 * count else None
        elif rules.exchange_return == "lowest":
            ways = [(worst_first(upper + lower[:count])[-count:], lower[:count])]
        else:
            ways = [(lower[-count:], lower[-count:])]
        assert ways is None or any(is_possible_exchange(rules, upper, lower, *way) for way in ways), rules


def replayed(view, hands, leader):
    """The deal from these starting hands, after the plays and passes that the view has seen."""
    deal = Deal(view.rules, hands, leader, later_deal=True)
    for event in view.history:
        if isinstance(event, Played | Passed):
            takes = isinstance(event, Played) and event.out_of_turn
            while deal.is_offer and not (takes and deal.to_move == event.seat):
                deal.decline()
            assert deal.to_move == event.seat
            deal.play(event.move if isinstance(event, Played) else PASS)
    while deal.is_offer and not (view.kind == "offer" and deal.to_move == view.seat):
        deal.decline()
    return deal


def finish_of(deal):
    random = Random(0)
    while not deal.is_over:
        if deal.is_offer and random.random() < 0.7:
            deal.decline()
        else:
            deal.play(random.choice(deal.legal_moves()))
    return deal.finish


@pytest.mark.slow
def test_a_sample_could_have_been_the_real_deal():
    for rules, random in rule_sets(60):
        for leg, view in views_of_second_deal(rules, random):
            log = leg.deals[1]
            if view.kind == "exchange":
                assert tuple(map(len, view.sample_hands())) == view.counts
                continue
            sample = view.sample()
            now = [sample.hand(seat) for seat in range(rules.players)]
            hands = starting_hands(view, now)
            assert (now[view.seat], tuple(map(len, now))) == (view.hand, view.counts)
            assert sorted(card for hand in hands for card in hand) == rules.deck()
            check_exchanges(rules, view, log, hands)
            if len(rules.later_lead) == 2:
                from_left = [(log.dealer + step) % rules.players for step in range(1, rules.players + 1)]
                assert next(seat for seat in from_left if Card(rules.later_lead) in hands[seat]) == log.leader
            assert finish_of(replayed(view, hands, log.leader)) == finish_of(sample), rules


def test_every_way_to_share_the_cards_is_about_as_likely():
    view = view_after(["3C", "4C 5C", "6C 7C"])
    drawn = Counter(view.sample_hands()[1] for _ in range(3000))
    assert set(drawn) == set(combinations(view.unseen, 2))
    assert all(420 < count < 580 for count in drawn.values())


def test_a_restricted_hand_does_not_tilt_the_others():
    """The Scum's best card was a 6, so it holds all that is lower, and the other two share the rest evenly."""
    rules = Rules()
    deck = rules.deck()
    deck[12], deck[16] = deck[16], deck[12]
    leg, observer = Leg(rules, [rules.deck(), deck]), Observer(rules)
    while leg.decision.kind != "exchange":
        leg.play(leg.decision.legal_moves[0])
    observer.see(leg.take_events(3))
    view = observer.view("exchange")
    samples = [view.sample_hands() for _ in range(1000)]
    assert all(max(hands[3]) < view.received[0] for hands in samples)
    low = [sum(card < view.received[0] for hands in samples for card in hands[seat]) for seat in (1, 2)]
    assert 0.9 < low[0] / low[1] < 1.1
    with pytest.raises(PresidentError, match="sample_hands"):
        view.sample()


def test_playing_on_a_sample_changes_neither_the_view_nor_a_copy():
    view = view_of("3S 9H KD", "5C")
    deal = view.sample()
    twin = deal.copy()
    finish_of(deal)
    assert (twin.counts, twin.table, twin.hand(0), twin.is_over) == (view.counts, view.table, view.hand, False)
    assert finish_of(twin) == deal.finish
