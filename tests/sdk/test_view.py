import copy
import math
import pickle

import pytest

from arena_sdk import PASS, Card, IllegalMoveError, Move, Rules, format_cards, parse_cards
from arena_sdk.president import Leg, Observer, PresidentError
from arena_sdk.testing import view_after, view_of


def texts(moves):
    return [str(move) for move in moves]


def test_a_view_from_one_line():
    view = view_of("9D 3S 3H KC KS", "5C 5D", played="2C 2D")
    assert (format_cards(view.hand), texts(view.legal_moves)) == ("3H 3S 9D KC KS", ["KC KS", "pass"])
    assert (str(view.table), view.last_player, view.waiting) == ("5C 5D", 3, (1, 2))
    assert (view.counts, format_cards(view.played)) == ((5, 14, 14, 15), "2C 2D 5C 5D")
    assert sorted([*view.unseen, *view.hand, *view.played]) == Rules().deck()


def test_counts_set_the_table_and_seats_without_cards_are_out():
    view = view_of("9D 4C", "5C", counts=[2, 0, 1, 7, 0])
    assert (view.rules.players, view.places, view.waiting) == (5, (None, 0, None, None, 1), (2, 3))
    deal = view.sample()
    assert deal.counts == view.counts == tuple(len(deal.hand(seat)) for seat in range(5))
    while not deal.is_over:
        deal.play(deal.legal_moves()[0])
    assert deal.finish[:2] == (1, 4)


@pytest.mark.parametrize(
    ("table", "reversed", "first"),
    [(None, True, "KC"), ("7C", True, "4C"), ("7C 7D 7H 7S", True, "4C 4D 4H 4S"), ("7C 7D 7H 7S", False, "pass")],
)
def test_a_view_in_the_order_asked_for(table, reversed, first):
    view = view_of("4C 4D 4H 4S KC", table, rules="revolution", reversed=reversed)
    assert (view.reversed, str(view.legal_moves[0])) == (reversed, first)
    assert (view.strength(Card("4C")) > view.strength(Card("KC"))) == reversed


def test_an_offer_has_no_pass():
    view = view_of("7D 7H 7S KC", "7C", rules="party", kind="offer")
    assert (texts(view.legal_moves), view.is_legal(PASS)) == (["7D 7H 7S"], False)
    assert view.effect(view.legal_moves[0]).clears


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hand": ""}, "must hold cards"),
        ({"hand": "3S", "table": "3S"}, "too few of 3S"),
        ({"hand": "JK"}, "too few of JK"),
        ({"hand": "3S", "table": "4C 5C"}, "not a set"),
        ({"hand": "3S", "table": "pass"}, "leave it out"),
        ({"hand": "3S", "table": "8C", "rules": "uecda"}, "clears the trick"),
        ({"hand": "3S", "counts": [2, 1, 1]}, "must start with"),
        ({"hand": "3S", "counts": [1, 40, 40]}, "from 1 to 51"),
        ({"hand": "3S", "table": "4C", "kind": "offer"}, "no offer"),
        ({"hand": "3S", "rules": "partie"}, "party"),
    ],
)
def test_an_impossible_view_is_refused(arguments, message):
    with pytest.raises(PresidentError, match=message):
        view_of(**arguments)


def test_a_view_after_some_moves():
    view = view_after(["4H 9S KH", "AC", "6H 3D", "JK 5C"], ["0: 4H", "1: pass", "2: 6H"], rules="uecda")
    assert (view.seat, view.locked_out, view.locked_suits, view.waiting) == (3, (1,), "H", (0,))
    assert format_cards(view.unseen) == "3D 9S KH AC"
    assert view.is_wild(Card("JK"))
    with pytest.raises(IllegalMoveError, match="locked to H"):
        view_after(["4H KH", "6H 3D", "9S"], ["0: 4H", "1: 6H", "2: 9S"], rules="uecda")


def test_the_effect_of_a_move():
    view = view_of("8C 8D 8H JK 4S", rules="uecda")
    effect = view.effect(Move.parse("JK 8C 8D 8H"))
    assert (str(effect.move), effect.strength, effect.wilds) == ("8C 8D 8H JK=8S", 5, 1)
    assert (effect.clears, effect.reverses, effect.is_bomb, effect.is_sequence) == (True, True, False, False)
    with pytest.raises(IllegalMoveError, match="does not hold 4C"):
        view.effect(Move.parse("4C"))


def test_time_runs_down_by_the_observers_timer():
    now = [50.0]
    observer = Observer(Rules(), timer=lambda: now[0])
    observer.see(Leg(Rules(), [Rules().deck()]).take_events(0))
    timed, untimed = observer.view(move_ms=250, bank_ms=1500), observer.view()
    now[0] += 0.125
    assert (timed.time_left, timed.bank, untimed.time_left) == (0.125, 1.5, math.inf)
    now[0] += 1
    assert timed.time_left == 0


def test_chance_comes_from_the_seed():
    hands = [view_of("3S", seed=seed).sample_hands() for seed in (1, 1, 2)]
    assert hands[0] == hands[1] != hands[2]


def test_notes_add_up_to_a_limit():
    view = view_of("3S")
    view.note("first")
    view.note(2)
    assert view.attached_note == "first\n2"
    view.note("x" * 2000)
    assert len(view.attached_note) == 1000


def test_a_view_remembers_the_leg_and_does_not_change():
    rules = Rules()
    leg, observer = Leg(rules, [rules.deck()] * 2), Observer(rules, deals=2)
    observer.see(leg.take_events(3))
    first = observer.view()
    while leg.decision.kind != "exchange":
        leg.play(leg.decision.legal_moves[0])
    leg.give(parse_cards("KC"))
    observer.see(leg.take_events(3))
    view = observer.view()
    assert (first.seat, first.titles, first.counts, first.played, len(first.history)) == (3, (), (13,) * 4, (), 2)
    assert (view.seat, view.deal_number, view.deals, view.players, view.scores) == (0, 1, 2, (3, 2, 1, 0), (3, 2, 1, 0))
    assert view.titles == ("President", "Vice-President", "High-Scum", "Scum")
    assert (format_cards(view.received), format_cards(view.given)) == ("6C", "KC")
    assert view.past_deals[0][-1].finish == (3, 2, 1, 0)


def test_a_view_and_a_deal_can_be_sent_to_another_process():
    view = view_after(["4H KH", "6H 3D", "JK 9H", "3S 5C"], ["0: 4H", "1: 6H", "2: JK"], rules="uecda")
    deal = view.sample()
    for twin in (pickle.loads(pickle.dumps(view)), copy.deepcopy(view)):
        assert (twin.legal_moves, twin.table, twin.locked_suits) == ((Move.parse("3S"), PASS), Move.parse("JK"), "H")
    assert len(pickle.dumps(deal)) < 8000  # With its history and random numbers, but not the rulebook.
    twin = pickle.loads(pickle.dumps(deal))
    twin.play(Move.parse("3S"))
    assert (twin.to_move, twin.table, deal.counts) == (3, None, (1, 1, 1, 2))
