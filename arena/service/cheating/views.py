"""What an audit and a disqualification report. These are the JSON of the commands."""

from typing import Literal

from pydantic import Field

from arena.service.views import ApiModel


class Ruling(ApiModel):
    bot: str
    reason: str | None = Field(description="Null if the bot was reinstated")
    public_reason: str | None = Field(default=None, description="What all but the staff and its owner are told")
    ladders: list[str]
    tournaments: list[str]

    @property
    def places(self) -> list[str]:
        ladders = (f"the ladder {each}" for each in self.ladders)
        return [*ladders, *(f"the tournament {each}" for each in self.tournaments)]


class MoveLink(ApiModel):
    """Legs, deals and moves count from 1. Moves are plays and passes; move 0 is the exchange."""

    bot: str
    match: int
    leg: int
    deal: int
    move: int
    path: str = Field(description="Where the site shows it")


class CodeExcerpt(ApiModel):
    file: str
    line: int = Field(description="The number of its first line")
    text: str


class Evidence(ApiModel):
    basis: Literal["source", "decisions", "favours"]
    summary: str
    share: float | None = Field(default=None, description="Source: how much of the smaller one's own code is in both")
    chance: float | None = Field(
        default=None, description="Favours: at most the chance that luck gives any of the pairs this much evidence"
    )
    passages: list[tuple[CodeExcerpt, CodeExcerpt]] = Field(default=[], description="In the order of the bots")
    moves: list[MoveLink] = Field(default=[])


class Suspect(ApiModel):
    kind: Literal["copy", "collusion"]
    bots: list[str] = Field(description="For a copy, the earlier upload first. For collusion, the helper first")
    owners: list[str | None]
    disqualified: list[bool]
    evidence: list[Evidence]


class AuditReport(ApiModel):
    ladder: str | None
    tournament: str | None
    suspects: list[Suspect]
    bots: int
    matches: int = Field(description="Those whose replays are still stored")
    matches_read: int
    pairs: int = Field(description="The pairs that were tested for collusion")
    gaps: list[str] = Field(description="What could not be examined")
