"""What must hold in every leg, under every rule set."""

from collections import Counter

import pytest

from arena_sdk.president import (
    PASS,
    CardsGiven,
    Deal,
    DealEnded,
    DealStarted,
    IllegalMoveError,
    Move,
    Observer,
    Played,
    WentOut,
    parse_listed_move,
)
from arena_sdk.president.tracing import play_listed_move
from tests.sdk.president.generators import close_hands, decide_at_random, new_leg, rule_sets

pytestmark = pytest.mark.slow

PUBLIC = ("table", "last_player", "counts", "reversed", "locked_out", "locked_suits", "places")


def state(deal):
    hands = [deal.hand(seat) for seat in range(deal.rules.players)]
    return hands, deal.to_move, deal.is_offer, tuple(deal.legal_moves()), [getattr(deal, name) for name in PUBLIC]


def decide(deal, random):
    if deal.is_offer and random.random() < 0.5:
        deal.decline()
    else:
        deal.play(random.choice(deal.legal_moves()))


def test_cards_are_conserved_every_listed_move_is_accepted_and_every_deal_ends():
    for rules, random in rule_sets(120):
        hands, events = close_hands(rules, random), []
        deal, seats = Deal(rules, hands, events=events), range(rules.players)
        dealt = Counter(card for hand in hands for card in hand)
        # Each card can be followed by an offer and a pass for every seat, and no more.
        for _ in range(dealt.total() * (2 * rules.players + 1)):
            if deal.is_over:
                break
            before = state(deal)
            assert deal.legal_moves(), f"{rules} {deal}"
            for move in deal.legal_moves():
                deal.copy().play(Move.parse(str(move)))
            with pytest.raises(IllegalMoveError):
                deal.play(Move([*deal.hand(deal.to_move), deal.hand(deal.to_move)[0]]))
            assert state(deal) == before
            decide(deal, random)
            played = [card for event in events if isinstance(event, Played) for card in event.move.cards]
            assert Counter([*played, *(card for seat in seats for card in deal.hand(seat))]) == dealt
            assert [sum(deal.rank_counts(seat)) for seat in seats] == list(deal.counts)
        assert sorted(deal.finish) == sorted(deal.points) == sorted(deal.places) == list(seats), f"{rules} {deal}"
        assert all(deal.finish[event.place] == event.seat for event in events if isinstance(event, WentOut))
        assert events[-1] == DealEnded(deal.finish, deal.points)
        assert not deal.legal_moves()
        assert not deal.is_legal(PASS)


def test_a_view_from_events_alone_is_the_true_position():
    for rules, random in rule_sets(40):
        leg = new_leg(rules, random, deals=2)
        observers = [Observer(rules, deals=2) for _ in range(rules.players)]
        while decision := leg.decision:
            observers[decision.player].see(leg.take_events(decision.player))
            view = observers[decision.player].view(decision.kind)
            assert (view.seat, view.hand, view.counts) == (decision.seat, decision.hand, decision.counts)
            assert view.legal_moves == tuple(decision.legal_moves)
            assert view.scores == tuple(leg.points[player] for player in view.players)
            if decision.kind != "exchange":
                assert [getattr(view, name) for name in PUBLIC] == [getattr(leg._deal, name) for name in PUBLIC]
            if random.random() < 0.1:
                others = [card for seat in range(rules.players) if seat != view.seat for card in leg.hand(seat)]
                assert sorted(view.unseen) == sorted(others)
            decide_at_random(leg, random)


def test_the_listed_moves_of_a_leg_play_again_to_the_same_events():
    declines = 0
    for rules, random in rule_sets(40):
        leg = new_leg(rules, random, deals=1)
        while leg.decision:
            decide_at_random(leg, random)
        log, events = leg.deals[0], []
        deal = Deal(rules, log.hands, log.leader, events=events)
        for text in log.moves:
            play_listed_move(deal, *parse_listed_move(text))
        assert events == leg.take_events(None)[2:]
        declines += sum("decline" in text for text in log.moves)
    assert declines


def test_events_show_a_seat_only_its_own_cards():
    for rules, random in rule_sets(20):
        leg = new_leg(rules, random, deals=2)
        while leg.decision:
            decide_at_random(leg, random)
        for player in (None, *range(rules.players)):
            for event in leg.take_events(player):
                if isinstance(event, DealStarted):
                    seat = None if player is None else event.players.index(player)
                    assert event.hand == (() if seat is None else leg.deals[event.number].dealt[seat])
                elif isinstance(event, CardsGiven):
                    assert len(event.cards) == (event.count if seat in (event.giver, event.receiver) else 0)


def test_swapping_hidden_cards_changes_nothing_that_a_seat_is_told_or_offered():
    """Both deals see the same plays, as the cards that change hands are never played. Others' offers do differ."""
    compared = 0
    for rules, random in rule_sets(150):
        hands, events = close_hands(rules, random), []
        deal, asked = Deal(rules, hands, events=events), []
        for _ in range(12):
            if not deal.is_over:
                asked += [(len(events), deal.is_offer, deal.legal_moves())] * (deal.to_move == 0)
                decide(deal, random)
        unplayed = [list(deal.hand(seat)) for seat in range(1, rules.players)]
        pool = [card for hand in unplayed for card in hand]
        random.shuffle(pool)
        # The rules that let a play itself tell something of the rest of a hand.
        if deal.is_over or deal.is_offer or not rules.lead_bomb:
            continue
        swapped = [hands[0]] + [
            [*(Counter(hand) - Counter(rest)).elements(), *(pool.pop() for _ in rest)]
            for hand, rest in zip(hands[1:], unplayed, strict=True)
        ]
        assert told_to_seat_0(Deal(rules, swapped, events=(again := [])), again, events) == asked, rules
        assert again == events
        compared += 1
    assert compared > 30


def told_to_seat_0(deal, events, script):
    asked = []
    while len(events) < len(script) or deal.is_offer:
        asked += [(len(events), deal.is_offer, deal.legal_moves())] * (deal.to_move == 0)
        due = script[len(events)] if len(events) < len(script) else None
        if deal.is_offer and not (isinstance(due, Played) and due.out_of_turn and due.seat == deal.to_move):
            deal.decline()
        else:
            deal.play(due.move if isinstance(due, Played) else PASS)
    return asked
