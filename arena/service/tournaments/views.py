"""What is reported of tournaments. These are the JSON of both the commands and the API."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from arena.ranking.formats.knockout import TieBreak
from arena.records.base import RulesField
from arena.service.tournaments.plan import FormatName
from arena.service.views import ApiModel


class TournamentView(ApiModel):
    id: int
    name: str
    format: FormatName
    state: Literal["open", "building", "checking", "running", "stalled", "finished", "cancelled"]
    reason: str | None = Field(description="Why it is stalled or was cancelled")
    ladder: str | None
    rules: RulesField
    preset: str | None
    deals: int
    mirror: bool
    precision: float | None = Field(description="The half-width that a gauntlet's intervals are to reach")
    entries: int = Field(description="Broken ones included")
    broken: int
    round: int
    rounds: int | None = Field(description="For Swiss and knockout")
    matches_played: int
    matches_planned: int = Field(description="So far as is known: a gauntlet adds more until it is precise enough")
    created_at: datetime
    ended_at: datetime | None
    published: bool = Field(default=True, description="Until then an entrant sees, and these count, only their own")
    secret_deals: bool = Field(default=False, description="A gauntlet's replays have not been released")
    held: bool = Field(default=False, description="All but the staff see it only as far as it has been presented")


class TournamentStanding(ApiModel):
    rank: int | None = Field(
        description="Shared in a full tie; null before its first match, while held or not yet out, or with a problem"
    )
    bot: str
    owner: str | None
    stored_as: str | None = Field(description="The bot's name in the arena, for its page and its logs")
    version: int | None
    digest: str | None = Field(description="The SHA-256 hash of the version")
    seed: int
    score: float | None = Field(description="Points a deal. A match that it faulted in counts as 0")
    low: float | None = Field(description="With high, the score's 95% interval")
    high: float | None
    matches: int
    faults: int
    table_points: float | None = Field(description="Swiss only, where they decide the rank")
    opponents_points: float | None = Field(description="Swiss only: the first tie-break")
    round_reached: int | None = Field(description="Knockout only, where it decides the rank")
    problem: str | None = Field(description="Why it was left out")
    account: str | None = Field(default=None, description="The user or team whose row it is; for them and the staff")
    student_id: str | None = Field(default=None, description="A team's are parted by spaces; for them and the staff")
    late: bool | None = Field(default=None, description="For its account and the staff")
    mark: str | None = Field(default=None, description="For the staff, and once it is released for its account")
    borderline: bool | None = Field(default=None, description="Its 95% interval reaches into another mark")
    disqualified: str | None = Field(
        default=None, description="Why, if that is its problem. Others get only a published reason"
    )
    table_score: float | None = Field(default=None, description="Knockout only: points a deal in round_reached")
    table_low: float | None = Field(default=None, description="With table_high, that score's 95% interval")
    table_high: float | None = None


PERSONAL_FIELDS = ("account", "student_id", "late", "mark", "borderline")
"""Publishing a tournament does not publish these."""


class TableSeat(ApiModel):
    bot: str
    seed: int
    score: float | None = Field(description="Points a deal at this table")
    faults: int
    advances: bool
    points: int | None = Field(default=None, description="Its total at this table")
    tie_break: TieBreak | None = Field(default=None, description="What puts it ahead of the next, at the same score")


class TableView(ApiModel):
    number: int
    seats: list[TableSeat] = Field(description="The entries, best first")
    house_bots: int
    matches: list[int] = Field(description="Ids, with those that a fault cut short")
    finished: bool
    extra_matches: int = Field(default=0, description="The further matches that a knockout's table played for a tie")
    ties: list[str] = Field(default=[], description="How its ties were settled, in sentences")


class RoundView(ApiModel):
    number: int
    name: str = Field(description="Such as Round 2, Semi-finals or Final")
    tables: list[TableView]


class RoundToCome(ApiModel):
    number: int
    name: str
    seats: list[int] = Field(description="How many entries each of its tables will have")


class TournamentReport(TournamentView):
    standings: list[TournamentStanding] = Field(description="Best first, and then the broken entries")
    references: list[str] = Field(description="A gauntlet's opponents")
    bracket: list[RoundView] = Field(description="For Swiss and knockout, the rounds that have been drawn")
    to_come: list[RoundToCome] = Field(default=[], description="A knockout's other rounds")


class FoundEntry(ApiModel):
    bot: str
    action: str = Field(description="add, or in a finished gauntlet also replace or keep")
    account: str | None
    student_id: str | None
    late: bool
    files: list[str]
    set_aside: list[str] = Field(description="Reports, and whatever else is no part of the bot")
    problem: str | None = Field(description="Why it cannot be read. Whether it runs is found out later")
    note: str | None
    by_name: bool = Field(description="No id says whose it is, and only its name fitted")


class FoundField(ApiModel):
    tournament: str
    site: str | None = Field(description="The course site that the download came from")
    site_reason: str = Field(default="", description="Why it was taken for that site's, or for none's")
    entries: list[FoundEntry]
    sent_nothing: list[str] = Field(description="The roster's accounts that have no entry")
    ignored: list[str] = Field(description="Files in the download that are no student's, each with the reason")
