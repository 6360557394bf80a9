"""The record of a match. Cards and moves are in the rule book's notation; legs and deals count from 0."""

from enum import StrEnum
from typing import Literal

from arena.records.base import Digest, Record, RulesField
from arena.records.limits import Limits


class Verdict(StrEnum):
    TIMEOUT = "timeout"
    ILLEGAL_MOVE = "illegal_move"
    CRASH = "crash"
    OUT_OF_MEMORY = "out_of_memory"
    PROTOCOL_ERROR = "protocol_error"
    FAILED_START = "failed_start"


class Fault(Record):
    """A bot's own failure. `detail` is in the referee's words only, as replays are public."""

    bot: int
    leg: int
    verdict: Verdict
    detail: str


class Gift(Record):
    giver: int
    receiver: int
    cards: str


class DealRecord(Record):
    """One deal, by seat. A fault cuts it short: `finish` is then empty, and so is `hands` if play never began."""

    players: tuple[int, ...]
    dealt: tuple[str, ...]
    exchange: tuple[Gift, ...]
    hands: tuple[str, ...]
    leader: int | None
    moves: tuple[str, ...]
    finish: tuple[int, ...]
    think_ms: tuple[int, ...]
    """The time charged for each of `moves`; 0 where the seat was not asked."""


class LegRecord(Record):
    seeds: tuple[int, ...]
    """Each bot's own seed, by its index in the replay's bots."""
    deals: tuple[DealRecord, ...]


class Replay(Record):
    rules: RulesField
    limits: Limits
    deals: int
    mirror: bool
    clock: Literal["cpu", "wall"]
    bots: tuple[str, ...]
    digests: tuple[Digest | None, ...]
    points: tuple[int, ...]
    faults: tuple[Fault, ...]
    legs: tuple[LegRecord, ...]
