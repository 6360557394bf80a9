"""Moves tournaments on. All that a tournament knows is in the database, so it resumes wherever it was stopped."""

from collections.abc import Sequence
from random import Random

from sqlalchemy import ColumnElement, delete, exists, select
from sqlalchemy.orm import Session

from arena.ranking.formats.base import PlannedMatch, tallies
from arena.records.errors import ArenaError
from arena.service.access import ORGANISER, Actor
from arena.service.actions import acting, note
from arena.service.bots.jobs import first_queued
from arena.service.home import Home
from arena.service.scheduling.agendas import Agenda
from arena.service.tournaments.drawing import Draws
from arena.service.tournaments.entering.from_ladder import awaited_jobs, settle_field
from arena.service.tournaments.marks.releasing import record_changes
from arena.service.tournaments.plan import format_of, plan_of
from arena.service.tournaments.reports import find_tournament, summary
from arena.service.tournaments.schedule import (
    VALIDATION_ROUND,
    queue_next,
    results_of,
    schedule_matches,
    take_in_results,
    whole_field,
)
from arena.service.tournaments.stalls import require_references, why_stalled
from arena.service.tournaments.views import TournamentView
from arena.store.assignments import Assignment, HandIn, HandInStage
from arena.store.base import now
from arena.store.bots import Version
from arena.store.jobs import PENDING, Job, JobState
from arena.store.matches import Purpose
from arena.store.tournaments import UNDER_WAY, ScheduledMatch, Tournament, TournamentEntry, TournamentState


class TournamentPlay(Agenda):
    """The agenda of one tournament, or of all, which then share its time."""

    def __init__(self, tournament_id: int | None = None) -> None:
        super().__init__()
        chosen = [] if tournament_id is None else [Tournament.id == tournament_id]
        self._under_way = select(Tournament).where(UNDER_WAY, *chosen).order_by(Tournament.id)
        self._draws = Draws()

    def prepare(self, home: Home) -> None:
        with home.db.read() as session:
            started = session.scalars(self._under_way.where(Tournament.state != TournamentState.BUILDING)).all()
            due = [
                tournament.id
                for tournament in started
                if not (_waiting(session, tournament) or _broken_reference(session, tournament))
            ]
        self._draws.start(home, due)

    def next_job(self, session: Session) -> Job | None:
        playable = {tournament.id: tournament for tournament in self._playable(session)}
        return self.shares.next_job(
            dict.fromkeys(playable, 1.0),
            lambda each: first_queued(session, _jobs_of(playable[each])) or queue_next(session, playable[each]),
        )

    def finished(self, session: Session) -> bool:
        return not self._playable(session)

    def _playable(self, session: Session) -> Sequence[Tournament]:
        """Those that are neither over nor stalled, once each has been brought up to date."""
        moving = [each for each in session.scalars(self._under_way).all() if why_stalled(session, each) is None]
        for tournament in moving:
            take_in_results(session, tournament)
            if _waiting(session, tournament):
                continue
            if tournament.state == TournamentState.BUILDING:
                settle_field(session, tournament)
                _start_validation(session, tournament)
            elif broken := _broken_reference(session, tournament):
                _cancel(session, tournament, f"The reference bot {broken.name} is broken. {broken.problem}")
            elif (planned_matches := self._draws.take(session, tournament)) is not None:
                _start_round(session, tournament, planned_matches)
        # A round that has just been drawn may need a bot that is disabled.
        return [each for each in moving if each.ended_at is None and why_stalled(session, each) is None]


def retry_tournament(home: Home, name: str) -> TournamentView:
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        if tournament.state == TournamentState.CANCELLED:
            raise ArenaError(f"The tournament {tournament.name!r} was cancelled, and cannot be resumed.")
        note(session, tournament.name)
        play_on(session, tournament)
        return summary(session, tournament)


def play_on(session: Session, tournament: Tournament) -> None:
    """Give a stalled tournament's failed jobs new attempts, or a finished gauntlet's borderline entries more play."""
    retry_jobs(session, tournament)
    if tournament.state == TournamentState.FINISHED and tournament.marks and plan_of(tournament).format == "gauntlet":
        fix_shared_matches(session, tournament)
        if format_of(tournament).next_round(results_of(session, tournament), Random()):
            require_references(session, tournament)
            tournament.state, tournament.ended_at = TournamentState.RUNNING, None


def retry_jobs(session: Session, tournament: Tournament) -> None:
    for job in session.scalars(select(Job).filter_by(tournament_id=tournament.id, state=JobState.ABANDONED)).all():
        job.state, job.voids = JobState.QUEUED, 0
        if job.purpose == Purpose.BUILD:
            session.get_one(Version, job.version_id).failure = None


def fix_shared_matches(session: Session, tournament: Tournament) -> None:
    """Before a finished gauntlet plays again, note how many matches all of its entries played."""
    if tournament.shared_matches is None:
        found = tallies(results_of(session, tournament))
        counts = [len(found[player].showings) for player in format_of(tournament).players]
        tournament.shared_matches = min(counts, default=None)


def cancel_tournament(home: Home, name: str) -> TournamentView:
    """End it for good. Its results so far are kept."""
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        if tournament.ended_at is not None:
            raise ArenaError(f"The tournament {tournament.name!r} is already {tournament.state}.")
        take_in_results(session, tournament)
        _cancel(session, tournament, "The organiser cancelled it.")
        note(session, tournament.name)
        return summary(session, tournament)


def _waiting(session: Session, tournament: Tournament) -> bool:
    unsettled = exists().where(ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.match_id.is_(None))
    return bool(session.scalar(select(unsettled | exists().where(_jobs_of(tournament)))))


def _jobs_of(tournament: Tournament) -> ColumnElement[bool]:
    return (Job.tournament_id == tournament.id) | (PENDING & awaited_jobs(tournament))


def _broken_reference(session: Session, tournament: Tournament) -> TournamentEntry | None:
    broken = (TournamentEntry.reference, TournamentEntry.problem.is_not(None))
    query = select(TournamentEntry).where(TournamentEntry.tournament_id == tournament.id, *broken)
    return session.scalar(query.order_by(TournamentEntry.position).limit(1))


def _start_round(session: Session, tournament: Tournament, planned_matches: list[PlannedMatch]) -> None:
    if planned_matches:
        schedule_matches(session, tournament, planned_matches)
        tournament.state, tournament.round = TournamentState.RUNNING, planned_matches[0].round
    else:
        tournament.state, tournament.ended_at = TournamentState.FINISHED, now()
    playing = {position for each in planned_matches for position in each.lineup}
    for entry in tournament.entries:
        entry.graded = not planned_matches or (entry.graded and entry.position not in playing)
    if not planned_matches and (assignment := session.get(Assignment, tournament.id)):
        with acting("assignments.grade", Actor("the arena")):
            record_changes(session, assignment)


def _start_validation(session: Session, tournament: Tournament) -> None:
    opponents, planned_matches = [None] * (plan_of(tournament).rules.players - 1), []
    earlier = (ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.round == VALIDATION_ROUND)
    validated = {lineup[0] for lineup in session.scalars(select(ScheduledMatch.lineup).where(*earlier))}
    # A hand-in that has passed its own check is not put at risk of a second.
    passed = (HandIn.problem.is_(None), HandIn.stage.in_((HandInStage.PRACTISING, HandInStage.DONE)))
    checked = set(session.scalars(select(HandIn.id).where(HandIn.assignment_id == tournament.id, *passed)))
    for entry in whole_field(session, tournament):
        if entry.version is None or entry.version.bot.house or entry.problem:
            continue
        if entry.position in validated or entry.version_id in checked:
            continue
        if entry.version.program is None:
            entry.problem = f"It could not be built: {entry.version.failure}"
        else:
            planned_matches.append(PlannedMatch(VALIDATION_ROUND, entry.position + 1, 1, (entry.position, *opponents)))
    schedule_matches(session, tournament, planned_matches)
    tournament.state = TournamentState.CHECKING


def _cancel(session: Session, tournament: Tournament, reason: str) -> None:
    session.execute(delete(Job).where(Job.tournament_id == tournament.id))
    unbuilt = (entry.version for entry in tournament.entries if entry.version and entry.version.program is None)
    for version in unbuilt:
        version.failure = version.failure or "Its tournament was cancelled."
    tournament.state, tournament.reason, tournament.ended_at = TournamentState.CANCELLED, reason, now()
