"""The record of a match. Cards and moves are in the rule book's notation; legs and deals count from 0.

A `Replay` that validates is well formed: its text is notation and its indexes are in range. Whether it follows the
rules is for `arena.referee.verify` to say.
"""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from arena.records.base import Digest, ParameterValues, Record, RulesField
from arena.records.limits import Limits
from arena_sdk.replays import file

MAX_DEALS = file.MAX_DEALS
MAX_SEATS = file.MAX_SEATS
MAX_CARDS = 162
MAX_MOVES = 4_000

_CARD = r"(?:[2-9TJQKA][CDHS]|JK)"
_PLAYED = rf"{_CARD}(?:=[2-9TJQKA][CDHS]?)?"

_Cards = Annotated[str, StringConstraints(pattern=rf"^(?:{_CARD}(?: {_CARD})*)?$", max_length=3 * MAX_CARDS)]
_Move = Annotated[
    str, StringConstraints(pattern=rf"^[0-9]: (?:pass|decline|{_PLAYED}(?: {_PLAYED})*)$", max_length=200)
]
_Index = Annotated[int, Field(ge=0, lt=MAX_SEATS)]
_Count = Annotated[int, Field(ge=0, lt=2**53)]


class Verdict(StrEnum):
    TIMEOUT = "timeout"
    ILLEGAL_MOVE = "illegal_move"
    CRASH = "crash"
    OUT_OF_MEMORY = "out_of_memory"
    PROTOCOL_ERROR = "protocol_error"
    FAILED_START = "failed_start"


class Fault(Record):
    """A bot's own failure. `detail` is in the referee's words only, as replays are public."""

    bot: _Index
    leg: _Index
    verdict: Verdict
    detail: str


class Gift(Record):
    giver: _Index
    receiver: _Index
    cards: _Cards


class DealRecord(Record):
    """One deal, by seat. A fault cuts it short: `finish` is then empty, and so is `hands` if play never began."""

    players: tuple[_Index, ...]
    dealt: tuple[_Cards, ...]
    exchange: tuple[Gift, ...] = Field(max_length=MAX_SEATS)
    hands: tuple[_Cards, ...]
    leader: _Index | None
    moves: tuple[_Move, ...] = Field(max_length=MAX_MOVES)
    finish: tuple[_Index, ...]
    think_ms: tuple[_Count, ...]
    """The time charged for each of `moves`; 0 where the seat was not asked."""
    aside_ms: tuple[_Count, ...] = Field(default=(), max_length=MAX_MOVES)
    """The time charged for each other answer, in order: cards given back, and offers declined."""

    @model_validator(mode="after")
    def _fits_its_table(self) -> Self:
        seats = list(range(len(self.players)))
        if sorted(self.players) != seats or (self.finish and sorted(self.finish) != seats):
            raise ValueError("players and finish must name each seat once")
        if len(self.dealt) != len(seats) or len(self.hands) != (0 if self.leader is None else len(seats)):
            raise ValueError("there must be one hand for each seat")
        if len(self.think_ms) != len(self.moves):
            raise ValueError("there must be one think time for each move")
        if self.leader is None and (self.moves or self.finish):
            raise ValueError("play has no leader")
        named = [self.leader or 0, int(max(self.moves, default="0")[0])]
        if max(named + [max(gift.giver, gift.receiver) for gift in self.exchange]) >= len(seats):
            raise ValueError("a seat is not at the table")
        return self


class LegRecord(Record):
    seeds: tuple[_Count, ...]
    """Each bot's own seed, by its index in the replay's bots."""
    deals: tuple[DealRecord, ...]
    """Empty if a bot failed to start."""


class Replay(Record):
    rules: RulesField
    limits: Limits
    deals: int = Field(ge=1, le=MAX_DEALS)
    mirror: bool
    clock: Literal["cpu", "wall"]
    bots: tuple[str, ...]
    digests: tuple[Digest | None, ...]
    points: tuple[_Count, ...]
    faults: tuple[Fault, ...] = Field(max_length=MAX_SEATS)
    legs: tuple[LegRecord, ...] = Field(max_length=MAX_SEATS)
    untimed: tuple[_Index, ...] = Field(default=(), max_length=MAX_SEATS)
    """The bots that played with no clock."""
    parameters: tuple[ParameterValues, ...] = ()
    """Empty if every bot played with its defaults, and otherwise what was set for each."""
    renews_random: bool = False
    """Whether a bot's random numbers began anew after each decision in which it looked at its clock."""

    def parameters_of(self, bot: int) -> ParameterValues:
        return self.parameters[bot] if self.parameters else {}

    @property
    def finishes(self) -> list[list[int]]:
        """For each finished deal, the bots' indexes from President to Scum."""
        return [[deal.players[seat] for seat in deal.finish] for leg in self.legs for deal in leg.deals if deal.finish]

    @model_validator(mode="after")
    def _fits_its_rules(self) -> Self:
        per_bot = [self.bots, self.digests, self.points, *(leg.seeds for leg in self.legs)]
        if any(len(values) != self.rules.players for values in per_bot):
            raise ValueError("bots, digests, points and seeds must have one entry for each player")
        if self.parameters and len(self.parameters) != self.rules.players:
            raise ValueError("parameters must have one entry for each player")
        if any(len(deal.players) != self.rules.players for leg in self.legs for deal in leg.deals):
            raise ValueError("a deal has the wrong number of players")
        if any(bot >= self.rules.players for bot in (*self.untimed, *(fault.bot for fault in self.faults))):
            raise ValueError("a bot is not at the table")
        if any(fault.leg >= len(self.legs) for fault in self.faults):
            raise ValueError("a fault is in a leg that was not played")
        return self
