"""With two seats left, each knows the other's cards, so the best play can be worked out and need not be guessed."""

from collections.abc import Sequence

from arena_sdk.president import PASS, Deal, Move

_MOST_POSITIONS = 3_000


class _TooLargeError(Exception):
    pass


def winning_moves(deal: Deal, moves: Sequence[Move]) -> list[Move] | None:
    """Those of `moves` that take the better place against any defence, or None if that is too much work to tell."""
    duel = _Duel([seat for seat, count in enumerate(deal.counts) if count])
    try:
        return [move for move in moves if duel.winner_after(deal, move) == deal.to_move]
    except _TooLargeError:
        return None


class _Duel:
    def __init__(self, seats: Sequence[int]) -> None:
        self._seats = seats
        self._positions = 0
        self._leads: dict[object, int] = {}

    def winner_after(self, before: Deal, move: Move) -> int:
        self._positions += 1
        if self._positions > _MOST_POSITIONS:
            raise _TooLargeError
        deal = before.copy()
        if deal.is_offer and move.is_pass:
            deal.decline()
        else:
            deal.play(move)
        if deal.is_over:
            return min(self._seats, key=deal.finish.index)
        if deal.table:
            return self._winner(deal)
        key = (deal.to_move, deal.reversed, *map(deal.hand, self._seats))
        if key not in self._leads:
            self._leads[key] = self._winner(deal)
        return self._leads[key]

    def _winner(self, deal: Deal) -> int:
        mover = deal.to_move
        for move in [*deal.legal_moves(), PASS] if deal.is_offer else deal.legal_moves():
            if self.winner_after(deal, move) == mover:
                return mover
        return sum(self._seats) - mover
