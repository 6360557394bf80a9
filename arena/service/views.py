"""What the service reports. These are the JSON of both the commands and the API, so a key is never taken away."""

from collections.abc import Iterable
from datetime import datetime
from typing import Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from arena.records.base import RulesField
from arena.records.limits import Limits
from arena.records.match import Note
from arena.records.replay import Fault
from arena.records.text import program_text

_Item = TypeVar("_Item")


class ApiModel(BaseModel):
    # Unknown keys are ignored, since a server may gain them.
    model_config = ConfigDict(frozen=True)


class Page(ApiModel, Generic[_Item]):
    items: list[_Item]
    next: int | None = Field(default=None, description="The cursor of the next page, if there is one")


NO_PUBLIC_REASON = "The reason is not public."


class Disqualified(ApiModel):
    bot: str
    reason: str


class FinalView(ApiModel):
    """The matches that end a season, among one bot of each owner."""

    begun: bool = Field(description="It begins once the uploads that were in time have been validated")
    bots: int
    played: int
    most_matches: int = Field(description="It may end sooner. Neither this nor `played` counts matches with a fault")
    match_seconds: float = Field(description="About how long one match keeps a worker busy")


class LadderView(ApiModel):
    name: str
    rules: RulesField
    preset: str | None = Field(description="The preset that these rules are, at any table size")
    limits: Limits
    deals: int
    mirror: bool
    validation_deals: int
    rating_system: str
    state: Literal["open", "closing", "closed"]
    accepts_entries: bool
    deadline: datetime | None
    time_zone: str | None
    min_matches: int
    bots: int
    matches: int
    auto_deals: bool = Field(default=False, description="It chooses the length of its rated matches")
    rated_deals: int | None = Field(default=None, description="Deals in each leg of its next rated match")
    resting: bool = Field(default=False, description="Its ratings are settled, so it plays only after a change")
    disqualified: list[Disqualified] = Field(default=[], description="They have no rank, and `bots` leaves them out")
    final: FinalView | None = Field(default=None, description="Once it is closing, unless its minimum of matches is 0")


class Provisional(ApiModel):
    """A new version that is being placed while the old one keeps the bot's rank."""

    version: int
    rating: float
    mu: float
    sigma: float
    matches: int


class Standing(ApiModel):
    rank: int
    best_rank: int = Field(description="With worst_rank, the range that holds the true rank 90% of the time")
    worst_rank: int
    bot: str
    owner: str | None
    version: int
    rating: float = Field(description="mu - 3 sigma, and in a final just mu")
    mu: float
    sigma: float
    matches: int
    points_per_deal: float | None
    president_rate: float | None
    scum_rate: float | None
    faults: int
    placed: bool
    benched: str | None = Field(description="Why it does not play")
    provisional: Provisional | None
    chance_best: float | None = Field(default=None, description="In a final, the chance that it is truly the best")
    too_close_to_next: bool | None = Field(default=None, description="In a final, the next bot may well be better")


class MatchFilter(ApiModel):
    """Validation matches are left out unless `purpose` asks for them."""

    ladder: str | None = None
    bot: str | None = None
    purpose: str | None = None
    tournament_id: int | None = None
    faulted: bool = False
    opponent: str | None = None
    version: int | None = None
    lost: bool = False


class MatchView(ApiModel):
    id: int
    purpose: Literal["validation", "challenge", "tournament", "ladder"]
    ladder: str | None
    tournament_id: int | None
    finished_at: datetime | None = Field(description="Null while its tournament is held, as a gap could tell of a tie")
    bots: list[str]
    versions: list[int]
    points: list[int]
    deals: int = Field(description="Finished deals, in all legs")
    faults: list[Fault]
    annulled: bool
    secret: bool = Field(description="Its cards will be dealt again, so its replay is not public yet")
    held: bool = Field(default=False, description="Its result has not been presented, so only the staff see it")


class EntryView(ApiModel):
    ladder: str
    state: Literal["validating", "failed", "active", "benched", "disabled", "replaced", "withdrawn"]
    reason: str | None
    rating: float | None
    mu: float | None
    sigma: float | None
    matches: int
    late_by: str | None = Field(default=None, description="Who entered it after the deadline; for its owner alone")
    disqualified: str | None = Field(default=None, description="Why the bot has no rank there, and does not play")


class VersionView(ApiModel):
    bot: str
    version: int
    own: bool = Field(default=False, description="It was uploaded for you, or for your team while you were in it")
    digest: str
    size: int
    received_at: datetime | None = Field(description="For its authors and the staff, as it shows who was late")
    state: Literal["building", "validating", "failed", "active", "benched", "inactive", "retired"]
    failure: str | None = Field(description="Why it could not be built; for its owner alone")
    pins: list[str] = Field(description="The packages that it was built with; for its owner alone")
    entries: list[EntryView] = Field(description="Its latest run on each ladder")


class BotView(ApiModel):
    name: str
    owner: str | None
    own: bool = Field(default=False, description="You or your team own it")
    team_owned: bool = False
    house: bool
    disabled: str | None
    versions: list[VersionView] = Field(description="Oldest first")


class Validation(ApiModel):
    match: int
    ladder: str
    fault: Fault | None
    output: str


class SubmissionView(VersionView):
    """A version on its way in, as its owner sees it."""

    done: bool
    accepted: bool = Field(description="It passed on every ladder that it was sent to")
    waiting_for: str | None
    command: list[str] = Field(default=[], description="What starts it, once it is built")
    warnings: list[str] = Field(default=[], description="What is allowed, but may be a mistake")
    build_log: str
    validations: list[Validation]

    @property
    def summary(self) -> str:
        return program_text(self.command, self.pins)

    def also_warning(self, warnings: Iterable[str]) -> Self:
        """With the warnings that only the sender of the upload has been given."""
        every = [*(" ".join(warning.split()) for warning in warnings), *self.warnings]
        return self.model_copy(update={"warnings": list(dict.fromkeys(every))})


class MatchLog(ApiModel):
    match: int
    purpose: str
    finished_at: datetime | None
    fault: Fault | None
    output: list[str] = Field(description="The end of its output in each leg")
    notes: list[Note]
    viewable: bool = Field(default=True, description="False for a match with other entrants of a private tournament")


class BotLogs(ApiModel):
    bot: str
    version: int
    failure: str | None
    build_log: str
    faults: list[MatchLog] = Field(description="Every match that this version lost by a fault, oldest first")
    matches: list[MatchLog] = Field(description="Its latest other matches, oldest first")


class RatingPoint(ApiModel):
    match: int
    version: int
    mu: float
    sigma: float


class HeadToHead(ApiModel):
    opponent: str
    wins: int
    draws: int
    losses: int
    margin: float | None = Field(description="The bot's points a deal less this opponent's, in matches with no fault")
    radius: float | None = Field(description="Half of the width of the margin's 95% interval")


class Rivals(ApiModel):
    bot: str
    ladder: str
    version: int | None = Field(description="Null if the bot has played no rated match there")
    rivals: list[HeadToHead] = Field(description="Those that most surely beat it come first")


class TitleResult(ApiModel):
    title: str = Field(description="What the bot was when these deals began")
    deals: int
    points_per_deal: float | None
    lead: float | None = Field(description="Its points a deal less its opponents' with this title, match by match")
    radius: float | None = Field(description="Half of the width of the lead's 95% interval")


class ResultsByTitle(ApiModel):
    version: int | None = Field(description="The one that played last, whose results alone these are")
    matches: int
    titles: list[TitleResult] = Field(description="From President to Scum")


class JobView(ApiModel):
    id: int
    purpose: Literal["build", "validation", "challenge", "tournament", "ladder"]
    state: Literal["queued", "running", "abandoned", "finished"]
    ladder: str | None
    bots: list[str]
    started_at: datetime | None
    voids: int
    match: int | None = Field(description="The finished match")


class ChallengeView(JobView):
    """The job of its first match."""

    jobs: list[int] = Field(description="The ids of all of its matches' jobs")


class Status(ApiModel):
    schedulers: int
    capacity: int = Field(description="Matches that can run at once")
    paused: bool
    pause_cause: str | None = Field(description="Why play is paused, in words for anyone")
    pause_reason: str | None = Field(description="For the organiser alone")
    queued: int
    abandoned: int
    running: list[JobView]
    resting: list[str] = Field(default=[], description="The ladders that are settled, and so do not play")
    reviewing: int = Field(default=0, description="Workers that are busy with reviews, which are private")


class UploadLimits(ApiModel):
    max_packed_mb: int
    max_unpacked_mb: int
    max_files: int
    max_image_mb: int


class About(ApiModel):
    name: str
    version: str
    signup: Literal["open", "invitation"]
    signs_in_elsewhere: bool = Field(default=False, description="Its users may have no password")
    default_ladder: str
    uploads: UploadLimits
