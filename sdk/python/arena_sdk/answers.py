"""Asks a bot the question of a view, and reads what it returns."""

from collections.abc import Sequence
from typing import Protocol

from arena_sdk.president import Card, Leg, Move, View
from arena_sdk.president.cards import as_cards
from arena_sdk.president.errors import quoted

Reply = Move | tuple[Card, ...] | None
"""A move, the cards given back in an exchange, or None to decline an offer."""


class Decider(Protocol):
    """The three questions that a `Bot` answers."""

    def play(self, view: View) -> Move: ...
    def give_back(self, view: View, count: int) -> Sequence[Card]: ...
    def interject(self, view: View) -> Move | None: ...


def reply_of(bot: Decider, view: View, give: int) -> Reply:
    """`give` is the number of cards that an exchange asks for. Whether the reply is legal is not checked."""
    if view.kind == "turn":
        return _move(bot.play(view), "play")
    if view.kind == "exchange":
        return _cards(bot.give_back(view, give))
    returned = bot.interject(view)
    return None if returned is None or (move := _move(returned, "interject")).is_pass else move


def apply_reply(leg: Leg, reply: Reply) -> None:
    """Answer the leg's decision. Raises `IllegalMoveError`, and then changes nothing."""
    if isinstance(reply, Move):
        leg.play(reply)
    elif reply is None:
        leg.decline()
    else:
        leg.give(reply)


def _move(returned: object, method: str) -> Move:
    if isinstance(returned, Move):
        return returned
    if isinstance(returned, str):
        return Move.parse(returned)
    wanted = "a Move, such as view.legal_moves[0] or PASS, or a move's text"
    raise TypeError(f"{method} must return {wanted}, not {quoted(returned, 60)}")


def _cards(returned: Sequence[Card]) -> tuple[Card, ...]:
    try:
        return as_cards(returned)
    except TypeError as error:
        wanted = "a list of cards, such as view.hand[:count], or their text"
        raise TypeError(f"give_back must return {wanted}, not {quoted(returned, 60)}") from error
