"""What a seat is sent, and what a spectator sees, tell nothing of the cards in other hands."""

import random
from collections import Counter

import pytest

from arena.referee import messages
from arena.referee.public import public_event
from arena.referee.recorded_leg import RecordedLeg
from arena.referee.seat import Answer, Clock
from arena_sdk import Move, seeds
from arena_sdk.president import PRESETS, IllegalMoveError, Leg, Played, Rules

RULES = [*PRESETS.values(), Rules(players=7, decks=2, bomb_out_of_turn=True, quick_clear=True, pass_locks=True)]


class Run:
    """Player 0's messages and the public events of one leg, as the referee makes them."""

    def __init__(self, rules, shuffles):
        self.leg = RecordedLeg(Leg(rules, shuffles), range(rules.players), [Clock(5, 500)] * rules.players)
        self.game = self.leg.game
        self.sent, self.answers = [], []

    def ask(self):
        decision = self.game.decision
        if decision.player == 0 and not decision.is_forced:
            self.sent.append(messages.request_message(len(self.sent), self.leg.request(decision)))
        return decision

    def answer(self, decision, choice, think_ms):
        self.leg.apply(decision, Answer(choice, 6 if decision.player == 0 else think_ms))

    def public(self):
        return [public_event(event, 0, 0, range(10)) for event in self.game.take_events(None)]


def is_others_offer(decision):
    return decision.kind == "offer" and decision.player != 0


def play_into_second_deal(rules, shuffles, luck):
    run, stop = Run(rules, shuffles), luck.randrange(4, 25)
    while True:
        decision = run.ask()
        if len(run.game.deals) == 2 and len(run.game.deals[1].moves) >= stop and not is_others_offer(decision):
            return run
        offered = [None] * (decision.kind == "offer")
        choice = decision.hand[: decision.give] or luck.choice([*offered, *decision.legal_moves[:3]])
        run.answer(decision, choice, luck.randrange(9))
        if choice is not None or decision.player == 0:
            run.answers.append((decision.player, decision.kind, choice))


def follow(rules, shuffles, original, luck):
    """Make the same moves on other cards. Other seats' think times and declined offers differ."""
    run = Run(rules, shuffles)
    for player, kind, choice in original.answers:
        decision = run.ask()
        while is_others_offer(decision) and (decision.player, decision.kind) != (player, kind):
            run.answer(decision, None, luck.randrange(9))
            decision = run.ask()
        assert (decision.player, decision.kind) == (player, kind)
        run.answer(decision, choice, luck.randrange(9))
    while is_others_offer(decision := run.ask()):
        run.answer(decision, None, 0)
    return run


def with_hidden_cards_swapped(shuffle, run, luck):
    """Shuffle the cards that other seats were dealt and still hold."""
    log = run.game.deals[1]
    shown = [card for text in log.moves if "decline" not in text for card in Move.parse(text[3:]).cards]
    pinned = {*shown, *log.dealt[log.players.index(0)], *(card for gift in log.exchange for card in gift.cards)}
    free = luck.sample([index for index, card in enumerate(shuffle) if card not in pinned], 4)
    swapped = list(shuffle)
    for source, target in zip(free, [*free[1:], free[0]], strict=True):
        swapped[target] = shuffle[source]
    return swapped


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES, ids=[*PRESETS, "offers"])
def test_swapping_cards_among_other_hands_changes_nothing(rules):
    compared = 0
    for seed in range(25):
        luck = random.Random(seed)
        first, second = seeds.shuffles(str(seed), rules, 2)
        original = play_into_second_deal(rules, [first, second], luck)
        swapped = with_hidden_cards_swapped(second, original, luck)
        try:
            other = follow(rules, [first, swapped], original, luck)
        except (IllegalMoveError, AssertionError):
            continue
        ours, theirs = original.game.deals[1], other.game.deals[1]
        # Other hands can call for another gift or leader, which any player would see.
        if ours.exchange == theirs.exchange and ours.leader == theirs.leader and ours.dealt != theirs.dealt:
            assert other.sent == original.sent
            assert other.game.take_events(0) == original.game.take_events(0)
            assert other.public() == original.public()
            compared += 1
    assert compared >= 10


def test_a_public_event_names_no_card_but_those_played():
    run = play_into_second_deal(PRESETS["office"], seeds.shuffles("x", PRESETS["office"], 2), random.Random(0))
    told_to_a_seat = Leg(PRESETS["office"], seeds.shuffles("x", PRESETS["office"], 1)).take_events(0)
    events = [*told_to_a_seat, *run.game.take_events(0), *run.game.take_events(None)]
    worded = Counter(
        type(event)
        for event in events
        if any(isinstance(value, str) for value in public_event(event, 0, 0, range(6)).data.values())
    )
    assert set(worded) == {Played}
