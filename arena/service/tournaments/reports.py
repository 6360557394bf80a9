"""Finds tournaments, and reports their progress, standings and brackets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.ranking.formats.gauntlet import Gauntlet
from arena.ranking.formats.knockout import Knockout
from arena.ranking.formats.swiss import Swiss
from arena.records.errors import NotFoundError
from arena.records.text import spreadsheet_csv
from arena.service.access import ORGANISER, STRANGER, Actor
from arena.service.home import Home
from arena.service.ladders.ladders import preset_name
from arena.service.names import name_key, no_such
from arena.service.tournaments.bracket import bracket_of, matches_by_slot, rounds_to_come
from arena.service.tournaments.marks.of_students import marks_of
from arena.service.tournaments.marks.releasing import as_released
from arena.service.tournaments.plan import format_of, plan_of
from arena.service.tournaments.presented import as_presented
from arena.service.tournaments.schedule import VALIDATION_ROUND, field_with_people, results_of
from arena.service.tournaments.stalls import JOB_FAILED, failed_job, why_stalled
from arena.service.tournaments.standings import public_row, standings_of
from arena.service.tournaments.steps import step_of
from arena.service.tournaments.views import (
    TournamentReport,
    TournamentStanding,
    TournamentView,
)
from arena.service.visibility import sees_all_results, sees_whole_field, visible_jobs, visible_tournaments
from arena.store.assignments import Assignment
from arena.store.base import LARGEST_ID
from arena.store.jobs import Job, JobState
from arena.store.tournaments import ScheduledMatch, Tournament


@dataclass(frozen=True)
class WholeReport:
    """All that is costly to work out. Viewers share it, and it reaches one only through `_shown_to`."""

    report: TournamentReport
    public_rows: list[TournamentStanding]
    seeds_by_person: Mapping[int | None, set[int]]
    public_reason: str | None


def find_tournament(session: Session, name: str, actor: Actor) -> Tournament:
    visible = visible_tournaments(actor)
    if (tournament := session.scalar(select(Tournament).where(Tournament.key == name_key(name), visible))) is None:
        raise no_such("tournament", name, session.scalars(select(Tournament.name).where(visible)))
    return tournament


def list_tournaments(home: Home, actor: Actor) -> list[TournamentView]:
    """Newest first."""
    with home.db.read() as session:
        tournaments = session.scalars(
            select(Tournament).where(visible_tournaments(actor)).order_by(Tournament.id.desc())
        ).all()
    return [_listed(home, tournament, actor) for tournament in tournaments]


def tournament_name(home: Home, tournament_id: int | None, actor: Actor) -> str | None:
    if tournament_id is None or not 0 < tournament_id <= LARGEST_ID:
        return None
    with home.db.read() as session:
        return session.scalar(select(Tournament.name).where(Tournament.id == tournament_id, visible_tournaments(actor)))


def tournament_progress(home: Home, name: str) -> TournamentView:
    with home.db.read() as session:
        return summary(session, find_tournament(session, name, ORGANISER))


def tournament_report(home: Home, name: str, actor: Actor, *, own_rows: bool = False) -> TournamentReport:
    """With `own_rows`, an entrant gets only theirs, each with its true seed."""
    # All who ask for a public tournament share one look at the database.
    if (tournament := home.shared(_public_tournament, name)) is None:
        with home.db.read() as session:
            tournament = find_tournament(session, name, actor)
    return _shown_to(
        _whole_report(home, tournament, actor), tournament, actor, _own_mark(home, tournament, actor), own_rows
    )


def matches_in_play(home: Home, tournament_id: int, actor: Actor) -> dict[str, list[int]]:
    """The ids of its running jobs, by ROUND.TABLE."""
    unplayed = (ScheduledMatch.tournament_id == tournament_id, ScheduledMatch.match_id.is_(None))
    running = (
        select(Job.id, ScheduledMatch.round, ScheduledMatch.table)
        .join_from(ScheduledMatch, Job, Job.id == ScheduledMatch.job_id)
        .where(*unplayed, ScheduledMatch.job_id.is_not(None), Job.state == JobState.RUNNING, visible_jobs(actor))
    )
    found: dict[str, list[int]] = {}
    with home.db.read() as session:
        for job_id, round_number, table in session.execute(running.order_by(Job.id)):
            found.setdefault(f"{round_number}.{table}", []).append(job_id)
    return found


def standings_csv(standings: Sequence[TournamentStanding]) -> str:
    return spreadsheet_csv([TournamentStanding.model_fields, *(dict(row).values() for row in standings)])


def summary(session: Session, tournament: Tournament) -> TournamentView:
    """As the staff see it."""
    plan, layout = plan_of(tournament), format_of(tournament)
    proper = (ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.round != VALIDATION_ROUND)
    drawn, played = session.execute(select(func.count(), func.count(ScheduledMatch.match_id)).where(*proper)).one()
    field = [entry for entry in tournament.entries if not entry.reference]
    stalled = why_stalled(session, tournament)
    return TournamentView(
        id=tournament.id,
        name=tournament.name,
        format=plan.format,
        state="stalled" if stalled else tournament.state.value,
        reason=stalled or tournament.reason,
        ladder=tournament.ladder.name if tournament.ladder else None,
        rules=plan.rules,
        preset=preset_name(plan.rules),
        deals=plan.deals,
        mirror=plan.mirror,
        precision=layout.precision if isinstance(layout, Gauntlet) else None,
        entries=len(field),
        broken=sum(entry.problem is not None for entry in field),
        round=tournament.round,
        rounds=layout.last if isinstance(layout, Swiss | Knockout) else None,
        matches_played=played,
        matches_planned=drawn + layout.matches_after(tournament.round),
        created_at=tournament.created_at,
        ended_at=tournament.ended_at,
        published=tournament.published,
        held=tournament.held,
        secret_deals=plan.format == "gauntlet" and not tournament.deals_released,
    )


def _public_tournament(home: Home, name: str) -> Tournament | None:
    with home.db.read() as session:
        return session.scalar(select(Tournament).where(Tournament.key == name_key(name), visible_tournaments(STRANGER)))


def _whole_report(home: Home, tournament: Tournament, actor: Actor) -> WholeReport:
    report = _latest_report if sees_all_results(tournament, actor) else _presented_report
    return home.shared_until_revised(report, tournament.id)


def _latest_report(home: Home, tournament_id: int) -> WholeReport:
    with home.db.read() as session:
        return _new_report(session, _undeleted(session, tournament_id))


def _presented_report(home: Home, tournament_id: int) -> WholeReport:
    whole = home.shared_until_revised(_latest_report, tournament_id).report
    with home.db.read() as session:
        tournament = _undeleted(session, tournament_id)
        return _with_public_rows(session, tournament, as_presented(session, tournament, whole, step_of(tournament)))


def _latest_summary(home: Home, tournament_id: int) -> tuple[TournamentView, str | None]:
    """With its reason for the public."""
    with home.db.read() as session:
        view = summary(session, tournament := _undeleted(session, tournament_id))
        return view, _public_reason(session, tournament, view)


def _undeleted(session: Session, tournament_id: int) -> Tournament:
    if (tournament := session.get(Tournament, tournament_id)) is None:
        raise NotFoundError("The tournament has just been deleted.")
    return tournament


def _new_report(session: Session, tournament: Tournament) -> WholeReport:
    entries = field_with_people(session, tournament)
    layout, results = format_of(tournament), results_of(session, tournament)
    view = summary(session, tournament)
    bracket = (
        bracket_of(session, tournament, layout, results, matches_by_slot(session, tournament)) if view.rounds else []
    )
    report = TournamentReport(
        **dict(view),
        standings=standings_of(
            session, tournament, layout, results, finished=view.state == "finished", with_marks=True
        ),
        references=[entry.name for entry in entries if entry.reference],
        bracket=bracket,
        to_come=[] if tournament.ended_at else rounds_to_come(layout, len(bracket)),
    )
    return _with_public_rows(session, tournament, report)


def _with_public_rows(session: Session, tournament: Tournament, report: TournamentReport) -> WholeReport:
    entries = field_with_people(session, tournament)
    seeds: dict[int | None, set[int]] = {}
    for entry in entries:
        for person_id in entry.person_ids:
            seeds.setdefault(person_id, set()).add(entry.position + 1)
    rows = [public_row(row, entries[row.seed - 1]) for row in report.standings]
    return WholeReport(report, rows, seeds, _public_reason(session, tournament, report))


def _own_mark(home: Home, tournament: Tournament, actor: Actor) -> dict[int, str | None]:
    """Their released mark, by the seed of the entry that counts for them."""
    if actor.staff or actor.person_id is None or tournament.held:
        return {}
    with home.db.read() as session:
        if (assignment := session.get(Assignment, tournament.id)) is None or assignment.released_at is None:
            return {}
        marks = marks_of(session, assignment, [actor.person_id])
        released, entry = (
            as_released(session, assignment, marks).get(actor.person_id),
            marks[actor.person_id].work.entry,
        )
        return {entry.position + 1: released.mark} if released and entry else {}


def _shown_to(
    whole: WholeReport,
    tournament: Tournament,
    actor: Actor,
    marks: Mapping[int, str | None] | None = None,
    own_rows: bool = False,
) -> TournamentReport:
    report = whole.report
    if actor.staff:
        return report
    changes: dict[str, object] = {"reason": whole.public_reason}
    theirs = whole.seeds_by_person.get(actor.person_id, set())
    own = [_with_mark(row, (marks or {}).get(row.seed)) for row in report.standings if row.seed in theirs]
    if sees_whole_field(tournament, actor) and not own_rows:
        by_seed = {row.seed: row for row in own}
        rows = [by_seed.get(row.seed, row) for row in whole.public_rows]
        if report.format == "gauntlet":  # Its seeds decide nothing, and the last ones would show who was late.
            rows = [row.model_copy(update={"seed": number}) for number, row in enumerate(rows, 1)]
        changes["standings"] = rows
    else:
        played = sum(row.matches for row in own)
        changes |= {"standings": own, "entries": len(own), "broken": sum(row.problem is not None for row in own)}
        changes |= {"matches_played": played, "matches_planned": played, "rounds": None}
        changes |= {"bracket": [], "to_come": []}
    return report.model_copy(update=changes)


def _with_mark(row: TournamentStanding, mark: str | None) -> TournamentStanding:
    return row.model_copy(update={"mark": mark, "borderline": row.borderline if mark else None})


def _listed(home: Home, tournament: Tournament, actor: Actor) -> TournamentView:
    if not (sees_whole_field(tournament, actor) and sees_all_results(tournament, actor)):
        return TournamentView(**dict(_shown_to(_whole_report(home, tournament, actor), tournament, actor)))
    view, public_reason = home.shared_until_revised(_latest_summary, tournament.id)
    return view if actor.staff else view.model_copy(update={"reason": public_reason})


def _public_reason(session: Session, tournament: Tournament, view: TournamentView) -> str | None:
    """The arena's own error can name the server's files, and who is disabled is nobody else's business."""
    if view.state != "stalled":
        return view.reason
    return f"{JOB_FAILED}." if failed_job(session, tournament) else "It is waiting for the organiser."
