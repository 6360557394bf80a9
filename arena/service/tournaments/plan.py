"""What an organiser asks for, and the plan that is fixed from it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, model_validator
from sqlalchemy import inspect, select
from sqlalchemy.orm import object_session

from arena.ranking.formats import gauntlet, knockout, swiss
from arena.ranking.formats.base import Format
from arena.ranking.formats.round_robin import RoundRobin
from arena.ranking.marks import Scheme, read_scheme
from arena.records.base import Record, RulesField
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.match import MAX_DEALS
from arena.store.tournaments import Tournament, TournamentEntry

FormatName = Literal["round-robin", "swiss", "knockout", "gauntlet"]


class TournamentRequest(Record):
    """What is left out comes from the ladder, if one is named, and otherwise from the defaults."""

    name: str | None = Field(default=None, description="Made from the format if absent")
    format: FormatName = "round-robin"
    ladder: str | None = Field(default=None, description="Gives the rules, the limits and the seeding")
    bots: list[str] = Field(default=[], description="NAME or NAME@NUMBER; the ladder's leaderboard if empty")
    top: int | None = Field(default=None, ge=1, description="Take only the leaderboard's best")
    all_bots: bool = Field(default=False, description="Take all of an owner's bots from the leaderboard, not just one")
    references: list[str] = Field(default=[], description="A gauntlet's opponents; house bots if empty")
    rules: RulesField | None = None
    limits: dict[str, int | float] = Field(default={}, description="Those to change, such as move_ms")
    deals: int | None = Field(default=None, ge=1, le=MAX_DEALS)
    mirror: bool | None = None
    matches: int | None = Field(
        default=None,
        ge=1,
        le=1_000,
        description="Round robin: the least for each entry. Swiss and knockout: at each table. Gauntlet: the most",
    )
    rounds: int | None = Field(default=None, ge=1, le=100, description="Swiss only")
    precision: float | None = Field(
        default=None, ge=0.001, le=10, description="Gauntlet only: the intervals' half-width, in points a deal"
    )
    seed: str | None = Field(default=None, min_length=1, description="The same seed deals the same cards")
    marks: list[str] = Field(default=[], description="The marking scheme, as lines such as 1.5=60")
    hold: bool = Field(default=False, description="Show nobody but the staff a result until it has been presented")
    site: str | None = Field(default=None, description="Whose the download is, such as canvas or none")

    @model_validator(mode="after")
    def _suits_the_format(self) -> Self:
        for option, only in (("rounds", "swiss"), ("precision", "gauntlet"), ("references", "gauntlet")):
            if getattr(self, option) and self.format != only:
                raise ValueError(f"only the format {only} has {option}, and this one is {self.format}")
        return self


class LadderField(Record):
    """Which of a ladder's bots enter."""

    top: int | None
    all_bots: bool
    with_failed: bool


class TournamentPlan(Record):
    format: FormatName
    rules: RulesField
    limits: Limits
    deals: int
    mirror: bool
    validation_deals: int
    matches: int | None
    rounds: int | None
    precision: float | None
    # A knockout that was started without further matches for a tie must end as it began.
    most_extra: int = 0
    # The field is taken again once the ladder has validated the uploads that came before the start.
    unsettled: LadderField | None = None

    @property
    def deals_in_a_match(self) -> int:
        return self.deals * (self.rules.players if self.mirror else 1)

    def for_field(self, players: Sequence[int], references: Sequence[int]) -> Format:
        size = self.rules.players
        match self.format:
            case "round-robin":
                return RoundRobin(players, size, self.matches)
            case "swiss":
                return swiss.Swiss(players, size, self.matches or swiss.DEFAULT_MATCHES, self.rounds)
            case "knockout":
                return knockout.Knockout(players, size, self.matches or knockout.DEFAULT_MATCHES, self.most_extra)
            case "gauntlet":
                precision = self.precision or gauntlet.DEFAULT_PRECISION
                most = self.matches or gauntlet.DEFAULT_MOST_MATCHES
                return gauntlet.Gauntlet(players, size, references, precision, most)


def plan_of(tournament: Tournament) -> TournamentPlan:
    return TournamentPlan.model_validate(tournament.plan)


def format_of(tournament: Tournament) -> Format:
    """The format, among the entries that are not broken. Players are their positions."""
    sound = [entry for entry in tournament.entries if entry.problem is None]
    layout = plan_of(tournament).for_field(
        [entry.position for entry in sound if not entry.reference],
        [entry.position for entry in sound if entry.reference],
    )
    if isinstance(layout, gauntlet.Gauntlet):
        return replace(layout, shared_matches=tournament.shared_matches, scheme=scheme_of(tournament))
    return layout


def references_of(tournament: Tournament) -> Sequence[TournamentEntry]:
    """It does not load the other entries."""
    if "entries" not in inspect(tournament).unloaded or (session := object_session(tournament)) is None:
        return [entry for entry in tournament.entries if entry.reference]
    query = select(TournamentEntry).filter_by(tournament_id=tournament.id, reference=True)
    return session.scalars(query.order_by(TournamentEntry.position)).all()


def scheme_of(tournament: Tournament) -> Scheme | None:
    if not tournament.marks:
        return None
    plan, references = plan_of(tournament), dict[str, list[int]]()
    if plan.format in ("swiss", "knockout"):
        raise ArenaError(
            f"Marks need scores that can be compared, and those of a {plan.format} cannot. Use a gauntlet."
        )
    for entry in references_of(tournament):
        references.setdefault(entry.name.casefold(), []).append(entry.position)
    return read_scheme(tournament.marks, references, plan.rules.players - 1)
