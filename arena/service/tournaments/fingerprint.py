"""Tells cheaply whether a tournament has changed, so that what was worked out from it can be kept."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.store.accounts import User
from arena.store.assignments import Assignment, OwnDeadline, SetMark
from arena.store.bots import Bot, Ladder, Version
from arena.store.jobs import Job, JobState
from arena.store.matches import Match
from arena.store.people import OutsideId, Person, Team
from arena.store.tournaments import EntryPerson, ScheduledMatch, Tournament, TournamentEntry


def fingerprint(session: Session, tournament: Tournament) -> object:
    """It must cover all that a report or a draw reads. A finished match's result never changes."""
    own, entries = Tournament.id == tournament.id, TournamentEntry.tournament_id == tournament.id
    queries = (
        select(Assignment.deadline).where(Assignment.id == tournament.id),
        *(select(each.__table__).where(each.assignment_id == tournament.id) for each in (OwnDeadline, SetMark)),
        select(Tournament.__table__, Ladder.name).outerjoin_from(Tournament, Ladder).where(own),
        select(TournamentEntry.__table__, Bot.__table__, Version.program.is_(None), Team.name)
        .outerjoin_from(TournamentEntry, Version)
        .outerjoin(Bot, Bot.id == Version.bot_id)
        .outerjoin(Team, Team.id == TournamentEntry.team_id)
        .where(entries)
        .order_by(TournamentEntry.position),
        select(EntryPerson.position, EntryPerson.person_id, Person.handle, User.name, OutsideId.value)
        .outerjoin_from(EntryPerson, Person)
        .outerjoin(User, User.id == Person.user_id)
        .outerjoin(OutsideId, OutsideId.person_id == Person.id)
        .where(EntryPerson.tournament_id == tournament.id)
        .order_by(EntryPerson.id, OutsideId.id),
        select(func.count(), func.count(ScheduledMatch.match_id)).where(ScheduledMatch.tournament_id == tournament.id),
        # A job's id is never used again, but a deleted match's can be.
        select(func.count(), func.max(Match.job_id)).where(Match.tournament_id == tournament.id),
        select(Job.id, Job.error).where(Job.tournament_id == tournament.id, Job.state == JobState.ABANDONED),
    )
    return [session.connection().execute(query).all() for query in queries]
