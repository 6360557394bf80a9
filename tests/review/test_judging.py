"""One decision at a time."""

from random import Random

import pytest

from arena.review import inquiry as inquiries
from arena.review.budget import Budget
from arena.review.choices import Choices
from arena.review.duel import winning_moves
from arena.review.inquiry import Inquiry
from arena.review.kinds import kind_of, stage_of
from arena_sdk import Deal, Move, Rules
from arena_sdk.testing import view_after, view_of
from tests.support.native import either_engine  # noqa: F401


def judged(view, played):
    inquiry = Inquiry(view, Move.parse(played), Random(0))
    Budget(view.rules, 1, 1, None).spend([inquiry] * bool(inquiry.gains), 1)
    best, loss, error = inquiry.conclusion()
    return str(best), loss, error


@pytest.mark.usefixtures("either_engine")
def test_passing_up_the_chance_to_go_out_is_a_loss_and_taking_it_is_none():
    view = view_after(["3C 4C", "9H", "TD", "JC"], ["0: 3C"])
    best, loss, error = judged(view, "pass")
    assert best == "9H" and loss > 1 > 10 * error
    assert judged(view, "9H") == ("9H", 0, 0)


def test_a_move_in_other_suits_is_not_a_different_move(monkeypatch):
    monkeypatch.setenv("ARENA_NATIVE", "0")
    inquiry = Inquiry(view_of("5C 5D 5H 9S", table="4C"), Move.parse("5H"), Random(0))
    assert set(map(str, inquiry.gains)) == {"9S", "pass"}


def test_noise_is_not_taken_for_a_loss(monkeypatch):
    class Dice:
        """Eight choices that are all as good as one another."""

        def places(self, view, choices, guesses, random):
            return [[random.randrange(2) for _ in choices] for _ in range(guesses)]

    monkeypatch.setattr(inquiries, "first_model", Dice)
    monkeypatch.setattr(inquiries, "choices_with", lambda view, made: Choices(view.legal_moves[:7], False))
    view = view_of("3C 4C 5C 6C 7C 8C 9C TC")
    many = [Inquiry(view, Move.parse("TC"), Random(number)) for number in range(300)]
    Budget(view.rules, 30, 1, None).spend(many, 30)
    measured = [gain for inquiry in many for gain in inquiry.gains.values() if gain.guesses]
    assert len(measured) > 20 and abs(sum(gain.total for gain in measured) / sum(g.guesses for g in measured)) < 0.03
    assert sum(gain.mean > 2.5 * gain.error for gain in measured) <= 2


def test_a_duel_is_worked_out_exactly():
    deal = Deal(Rules(players=3), ["3D", "4C 9H KS", "TD"], 0)
    deal.play("3D")
    assert list(map(str, winning_moves(deal, deal.legal_moves()))) == []
    deal = Deal(Rules(players=3), ["3D", "4C JH KS", "TD"], 0)
    deal.play("3D")
    assert list(map(str, winning_moves(deal, deal.legal_moves()))) == ["JH", "KS"]
    assert judged(deal.view(), "4C") == ("JH", 1, 0)


def test_a_duel_that_is_too_large_is_left_to_the_playouts():
    cards = [card for card in Rules().deck() if str(card) != "3C"]
    deal = Deal(Rules(players=3), ["3C", cards[::2], cards[1::2]], 0)
    deal.play("3C")
    assert winning_moves(deal, deal.legal_moves()) is None


@pytest.mark.parametrize(
    ("rules", "hand", "table", "choice", "kind"),
    [
        ("classic", "3C 5C 5D 9S 2C", None, "3C", "lead with the lowest whole set"),
        ("classic", "3C 5C 5D 9S 2C", None, "5C 5D", "lead with a higher whole set"),
        ("classic", "3C 5C 5D 9S 2C", "4C", "5C", "answer that breaks a set"),
        ("classic", "3C 5C 5D 9S 2C", "4C", "9S", "answer with the lowest whole set"),
        ("classic", "3C 5C 5D 9S 2C", "4C", "2C", "answer with a top card"),
        ("classic", "3C 5C 5D 9S 2C", "4C", "pass", "pass"),
        ("classic", "5C 5D", "4C 4D", "5C 5D", "answer that goes out"),
        ("red-three", "5C 9S 2C", "4C 4D", "5C 2C=5", "answer with a wild card"),
        ("uecda", "3D 4D 5D 9S", None, "3D 4D 5D", "lead with a sequence"),
        ("uecda", "4D 5D 6D 9S", "3C", "5D", "answer that breaks a sequence"),
        ("big-two", "4C 4H 4S 9C 9S KD", "3C 5C 7C TC JC", "4C 4H 4S 9C 9S", "answer with a full house"),
        ("big-two", "4C 5H 6S 7C 8S KD", "3C", "6S", "answer that breaks a straight"),
    ],
)
def test_kinds_of_play(rules, hand, table, choice, kind):
    assert kind_of(view_of(hand, table, rules=rules), Move.parse(choice)) == kind


def test_kinds_of_gift_and_stages():
    exchange = view_of("3C 3D 4C 5S 6C 7C 8D 9S TC JD QC KS AC 2C", kind="exchange")
    kinds = [kind_of(exchange, Move.parse(gift)) for gift in ("3C", "3C 3D", "4C")]
    assert kinds == ["gift that breaks a set", "gift of the lowest cards", "gift of higher cards"]
    hands = [Rules().deck()[:left] for left in (35, 34, 18, 17)]
    views = [Deal(Rules(), [cards[seat::4] for seat in range(4)]).view() for cards in hands]
    assert list(map(stage_of, [exchange, *views])) == ["exchange", "opening", "middle", "middle", "ending"]
