"""The scheduler's part in assignments: checks, practice matches, and starting to grade when the time has come."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from arena.service.access import Actor
from arena.service.actions import acting
from arena.service.assignments.checking import UNFINISHED, move_hand_ins_on
from arena.service.assignments.grading import enter_hand_ins
from arena.service.bots.jobs import first_queued
from arena.service.course.enrolment import begin_grading
from arena.service.scheduling.agendas import Agenda
from arena.service.tournaments.marks.releasing import record_changes, show_matches_if_due
from arena.service.tournaments.schedule import VALIDATION_ROUND, queue_next
from arena.service.tournaments.stalls import why_stalled
from arena.store.assignments import Assignment, Enrolment, HandIn
from arena.store.base import now
from arena.store.jobs import PENDING, Job
from arena.store.tournaments import ScheduledMatch, Tournament, TournamentState


class HandInPlay(Agenda):
    """For one assignment, or for all. Builds and checks go ahead of practice, as someone is waiting for each."""

    weight = 2.0

    def __init__(self, name: str | None = None, *, practice: bool = True) -> None:
        super().__init__()
        self._chosen = [] if name is None else [Assignment.id.in_(select(Tournament.id).filter_by(name=name))]
        self._rounds = [ScheduledMatch.round == VALIDATION_ROUND, *([ScheduledMatch.round > 0] if practice else [])]
        self._practice = practice

    def next_job(self, session: Session) -> Job | None:
        if not (busy := self._move_on(session)):
            return None
        if job := first_queued(session, Job.tournament_id.in_(_with_jobs(busy))):
            return job
        practices = [each.practice for each in busy if each.practice]
        jobs = (queue_next(session, practice, rounds) for rounds in self._rounds for practice in practices)
        return next(filter(None, jobs), None)

    def finished(self, session: Session) -> bool:
        busy = self._move_on(session)
        waiting = (ScheduledMatch.match_id.is_(None), ScheduledMatch.job_id.is_(None))
        due = exists().where(ScheduledMatch.tournament_id.in_([each.practice_id for each in busy]), *waiting)
        due = due if self._practice else due.where(self._rounds[0])
        if session.scalar(select(due | exists().where(PENDING, Job.tournament_id.in_(_with_jobs(busy))))):
            return False
        return not any(
            each.grading
            and each.has_news
            and each.tournament.state != TournamentState.CANCELLED
            and why_stalled(session, each.tournament) is None
            for each in busy
        )

    def _move_on(self, session: Session) -> list[Assignment]:
        """Brings up to date, and returns, those that have anything to do."""
        _end_waits(session)
        is_due = Assignment.grade_at_deadline & (Assignment.deadline < now()) & ~Assignment.put_away
        busy = (
            Assignment.id.in_(select(HandIn.assignment_id).where(UNFINISHED))
            | (Assignment.grading & Assignment.has_news)
            | (~Assignment.grading & is_due)
            | Assignment.show_matches
        )
        found = session.execute(select(Assignment, is_due).where(busy, *self._chosen).order_by(Assignment.id)).all()
        for assignment, due in found:
            if assignment.practice:
                move_hand_ins_on(session, assignment, assignment.practice)
            if due and not assignment.grading:
                begin_grading(session, assignment)
            enter_hand_ins(session, assignment)
            show_matches_if_due(session, assignment)
        return [assignment for assignment, _ in found]


def _end_waits(session: Session) -> None:
    """Show their results to those whose extensions have ended since the release."""
    ended = select(Enrolment.assignment_id).where(Enrolment.withheld_until < now())
    due = select(Assignment).where(Assignment.id.in_(ended), Assignment.released_at.is_not(None))
    for assignment in session.scalars(due).all():
        with acting("assignments.release", Actor("the arena")):
            record_changes(session, assignment)


def _with_jobs(assignments: list[Assignment]) -> list[int | None]:
    """Until grading begins, nobody else builds the reference bots."""
    unstarted = [each.id for each in assignments if each.tournament.state == TournamentState.OPEN]
    return [*unstarted, *(each.practice_id for each in assignments)]
