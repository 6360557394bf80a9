"""What goes into the referee, and what comes out."""

import secrets
from typing import Literal, Self

from pydantic import Field, model_validator

from arena.records.base import Digest, ParameterValues, Record, RulesField
from arena.records.limits import Limits
from arena.records.program import Program
from arena.records.replay import Replay

DEFAULT_DEALS = 10
MAX_DEALS = 1_000

HouseBot = Literal["random", "lowest", "greedy", "thrifty"]


def new_seed() -> str:
    """A secret 128-bit match seed."""
    return secrets.token_hex(16)


class Entrant(Record):
    """One player of a match. A person, or a bot that runs inside the referee's process, has no `program`."""

    name: str
    digest: Digest | None = None
    program: Program | None = None
    clocked: bool = True
    house: HouseBot | None = None
    """The shipped example that plays this seat, inside the referee's process."""
    parameters: ParameterValues = Field(default_factory=dict)
    """Those that are set. Only an author's own commands set any."""

    def __hash__(self) -> int:
        return hash((self.name, self.digest, self.program, frozenset(self.parameters.items())))


class MatchSpec(Record):
    """All that decides a match, but for the bots' own choices."""

    rules: RulesField
    entrants: tuple[Entrant, ...]
    seed: str = Field(default_factory=new_seed, description="Any text; the shuffles and the bots' seeds come from it")
    deals: int = Field(default=DEFAULT_DEALS, ge=1, le=MAX_DEALS)
    mirror: bool = True
    limits: Limits = Limits()
    seating: tuple[int, ...] | None = Field(
        default=None, description="Entrants' indexes round the table in the first leg; drawn from the seed if absent"
    )
    bot_salt: str = Field(default="", description="Changes the bots' own seeds and leaves the shuffles alone")

    @model_validator(mode="after")
    def _fills_the_table(self) -> Self:
        if len(self.entrants) != self.rules.players:
            raise ValueError(f"the rules seat {self.rules.players} players, but {len(self.entrants)} bots were given")
        if self.seating is not None and sorted(self.seating) != list(range(len(self.entrants))):
            raise ValueError("the seating must name each entrant once")
        return self


class Note(Record):
    """What a bot said about one of its moves. `move` indexes the deal's moves."""

    leg: int
    deal: int
    move: int
    text: str


class PrivateLog(Record):
    """What only a bot's owner may see: the end of its output in each leg that began, and its notes."""

    output: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()


class MatchRecord(Record):
    """A played match. `logs` runs parallel to the replay's bots."""

    replay: Replay
    logs: tuple[PrivateLog, ...]
