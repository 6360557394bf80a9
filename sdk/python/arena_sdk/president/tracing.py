"""Plays a list of moves as a trace or a replay writes them: `0: 3S`, `1: pass`, `2: decline`."""

from collections.abc import Iterable

from arena_sdk.president.cards import plain_spelling
from arena_sdk.president.deal import Deal
from arena_sdk.president.errors import IllegalMoveError, NotationError, quoted
from arena_sdk.president.moves import Move


def parse_listed_move(text: str) -> tuple[int, Move | None]:
    """Read `SEAT: MOVE`. The move is None for `decline`. Raises `NotationError`."""
    seat, colon, move = (part.strip() for part in str(text).partition(":"))
    if not (colon and seat.isascii() and seat.isdigit() and len(seat) < 10):
        raise NotationError(f"{quoted(text)} is not a seat and its move, such as '0: 3S 3H'")
    return int(seat), None if plain_spelling(move) == "DECLINE" else Move.parse(move)


def takes_up_offer(deal: Deal, seat: int, move: Move | None) -> bool:
    """Whether a listed move is the answer to the pending offer. If not, that offer was declined."""
    return seat == deal.to_move and (move is None or deal.is_legal(move))


def play_listed_move(deal: Deal, seat: int, move: Move | None) -> None:
    """Make a listed move, after declining the offers that it passes over.

    Raises `IllegalMoveError`, and then those offers stay declined.
    """
    while deal.is_offer and not takes_up_offer(deal, seat, move):
        deal.decline()
    if deal.is_over:
        raise IllegalMoveError("the deal is over")
    if move is None:
        if not deal.is_offer:
            raise IllegalMoveError(f"seat {seat} has no offer to decline")
        deal.decline()
    elif seat != deal.to_move:
        raise IllegalMoveError(f"it is the turn of seat {deal.to_move}, and seat {seat} may not make that move now")
    else:
        deal.play(move)


def trace(deal: Deal, moves: Iterable[str]) -> dict[str, object]:
    """Play listed moves up to the first illegal one, and describe the position as `arena rules trace` does."""
    illegal = reason = None
    for index, (seat, move) in enumerate([parse_listed_move(text) for text in moves]):
        try:
            play_listed_move(deal, seat, move)
        except IllegalMoveError as error:
            illegal, reason = index, str(error)
            break
    while deal.is_offer:
        deal.decline()
    return {
        "illegal": illegal,
        "reason": reason,
        "to_move": None if deal.is_over else deal.to_move,
        "legal": [move.text for move in deal.legal_moves()],
        "finish": list(deal.finish) if deal.is_over else None,
    }
