"""A leg with its clocks and its record. It asks nobody: a match and a playback both drive it."""

from collections.abc import Sequence

from arena.records.replay import DealRecord
from arena.referee.seat import Answer, Clock, Request
from arena_sdk.president import Decision, Event, IllegalMoveError, Leg, Move
from arena_sdk.replays.recording import Recording
from arena_sdk.seated import bank_after


class RecordedLeg:
    """`seating` gives each player's index among the match's bots, by which `clocks` goes."""

    def __init__(self, game: Leg, seating: Sequence[int], clocks: Sequence[Clock | None]) -> None:
        self.game = game
        self.seating = seating
        self._clocks = [clocks[bot] for bot in seating]
        self._banks = [clock.bank_ms if clock else 0 for clock in self._clocks]
        self._recording = Recording(game, seating)

    def request(self, decision: Decision) -> Request:
        """The question for the deciding player, with the events that it has not yet been told."""
        kind, seat, player, hand, legal_moves, table, counts, give = decision
        events = self.game.take_events(player)
        return Request(kind, events, seat, hand, legal_moves, table, counts, give, self._banks[player])

    def rest(self, bot: int) -> tuple[list[Event], int]:
        """Once the leg has stopped: the events that a bot has not been told, and what is left of its bank."""
        player = self.seating.index(bot)
        return self.game.take_events(player), self._banks[player]

    def apply(self, decision: Decision, answer: Answer) -> None:
        """Raises `IllegalMoveError`, and then changes nothing."""
        game, choice, think_ms = self.game, answer.choice, answer.think_ms
        number = len(game.deals) - 1
        if isinstance(choice, Move):
            game.play(choice)
        elif choice is not None:
            game.give(choice)
        elif decision.kind == "offer":
            game.decline()
        else:
            raise IllegalMoveError("there is no offer to decline")
        self._recording.note(number, isinstance(choice, Move), think_ms)
        clock = self._clocks[decision.player]
        if clock:
            self._banks[decision.player] = bank_after(self._banks[decision.player], clock.move_ms, think_ms)

    def records(self) -> tuple[DealRecord, ...]:
        return tuple(DealRecord(**fields) for fields in self._recording.deals())
