"""The work that a worker is given, and what it sends back."""

from typing import Annotated, Literal

from pydantic import Field

from arena.records.base import Digest, Record
from arena.records.match import MatchRecord, MatchSpec
from arena.records.program import Program
from arena.records.review import Review


class BuildTask(Record):
    kind: Literal["build"] = "build"
    bundle: Digest

    @property
    def files(self) -> set[str]:
        """The digests of the stored files that it needs."""
        return {self.bundle}


class MatchTask(Record):
    kind: Literal["match"] = "match"
    spec: MatchSpec
    live: bool = False
    report_stages: bool = False

    @property
    def files(self) -> set[str]:
        return {entrant.program.artifact for entrant in self.spec.entrants if entrant.program}


class ReviewTask(Record):
    kind: Literal["review"] = "review"
    replay: bytes
    """As a file."""
    bot: int
    most_deals: int

    @property
    def files(self) -> set[str]:
        return set()


class BuildOutcome(Record):
    kind: Literal["built"] = "built"
    program: Program
    log: str
    warnings: tuple[str, ...] = ()


class BuildFailed(Record):
    """The bundle is to blame."""

    kind: Literal["build_failed"] = "build_failed"
    reason: str
    log: str
    warnings: tuple[str, ...] = ()


class MatchOutcome(Record):
    kind: Literal["played"] = "played"
    record: MatchRecord


class ReviewOutcome(Record):
    """It has a `review`, or a `failure` that trying again would only repeat."""

    kind: Literal["reviewed"] = "reviewed"
    review: Review | None = None
    failure: str | None = None


class Voided(Record):
    """The platform is to blame, so the same task will be tried again."""

    kind: Literal["voided"] = "voided"
    reason: str


Task = Annotated[BuildTask | MatchTask | ReviewTask, Field(discriminator="kind")]
Outcome = Annotated[BuildOutcome | BuildFailed | MatchOutcome | ReviewOutcome | Voided, Field(discriminator="kind")]


def is_clean(outcome: Outcome) -> bool:
    """Whether it holds no failure that a broken platform might have caused."""
    if isinstance(outcome, MatchOutcome):
        return not outcome.record.replay.faults
    return isinstance(outcome, BuildOutcome | ReviewOutcome)
