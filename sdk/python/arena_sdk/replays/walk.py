"""Works out from a deal's record what each question was answered with, since a record leaves out most declines."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from arena_sdk.answers import Reply
from arena_sdk.president import DealLog, IllegalMoveError, Leg, parse_cards, parse_listed_move
from arena_sdk.president.tracing import takes_up_offer

listed_move = lru_cache(maxsize=4096)(parse_listed_move)


class DealWalk:
    """`record` is the deal as an export has it, and `log` is the same deal in `game`.

    Each iterator gives the answer to the game's decision, and its time in milliseconds. The caller must apply each
    answer before it takes the next.
    """

    def __init__(self, game: Leg, log: DealLog, record: Mapping[str, Any]) -> None:
        self._game, self._log, self._record = game, log, record
        self._asides = list(reversed(record.get("aside_ms", ())))
        self.move = 0
        """The index in the record's moves of the answer, or else of the next move."""

    def exchange(self) -> Iterator[tuple[Reply, int]]:
        for number, gift in enumerate(self._record["exchange"]):
            if number == len(self._log.exchange) and self._log.leader is None:
                yield self._aside(parse_cards(gift["cards"]))

    def play(self) -> Iterator[tuple[Reply, int]]:
        """Raises `IllegalMoveError` at a move that is not its seat's to make."""
        for text, think_ms in zip(self._record["moves"], self._record["think_ms"], strict=True):
            seat, move = listed_move(text)
            if self._log.finish:
                raise IllegalMoveError("the deal is over")
            deal = self._game._deal_in_play()
            while deal.is_offer and not takes_up_offer(deal, seat, move):
                yield self._aside(None)
            if deal.to_move != seat:
                raise IllegalMoveError(f"it is the turn of seat {deal.to_move}")
            yield self._aside(None) if move is None else (move, think_ms)
            self.move += 1
        # Offers may have been declined between the last move and a question that got no answer.
        while self._asides and not self._log.finish and (due := self._game.decision) and due.kind == "offer":
            yield self._aside(None)

    def _aside(self, answer: Reply) -> tuple[Reply, int]:
        return answer, self._asides.pop() if self._asides else 0
