"""Why a tournament cannot go on until someone acts. It stalls, since no entry may pay for any of these."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.service.tournaments.plan import plan_of
from arena.store.bots import Bot, Version
from arena.store.jobs import Job, JobState
from arena.store.tournaments import ScheduledMatch, Tournament, TournamentEntry

JOB_FAILED = "The arena could not run one of its jobs"


def failed_job(session: Session, tournament: Tournament) -> Job | None:
    return session.scalar(select(Job).filter_by(tournament_id=tournament.id, state=JobState.ABANDONED).limit(1))


def why_stalled(session: Session, tournament: Tournament) -> str | None:
    if job := failed_job(session, tournament):
        return f"{JOB_FAILED}: {job.error}"
    if tournament.ended_at is not None:
        return None
    return _lost_reference(session, tournament) or _disabled_entry(session, tournament)


def require_references(session: Session, tournament: Tournament) -> None:
    """A finished gauntlet must not be opened again if it could never finish."""
    if reason := _lost_reference(session, tournament):
        raise ArenaError(reason)


def _lost_reference(session: Session, tournament: Tournament) -> str | None:
    lost = (TournamentEntry.tournament_id == tournament.id, TournamentEntry.reference, Version.removed_at.is_not(None))
    name = session.scalar(select(TournamentEntry.name).join(Version).where(*lost).limit(1))
    return name and (
        f"The reference bot {name} was erased, and a gauntlet's opponents never change. Grade with a new gauntlet."
    )


def _disabled_entry(session: Session, tournament: Tournament) -> str | None:
    """Where a prize is at stake a disabled bot forfeits, but a mark must come from play."""
    entries = select(TournamentEntry.position, TournamentEntry.name).join(Version).join(Bot, Bot.id == Version.bot_id)
    stopped = entries.where(
        TournamentEntry.tournament_id == tournament.id,
        ~TournamentEntry.reference,
        TournamentEntry.disqualified.is_(None),
        Bot.disabled_reason.is_not(None),
        Version.removed_at.is_(None),
    )
    names = dict(session.execute(stopped).all())
    if not names or not (tournament.marks or plan_of(tournament).format == "gauntlet"):
        return None
    unplayed = (ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.match_id.is_(None))
    due = {
        position for lineup in session.scalars(select(ScheduledMatch.lineup).where(*unplayed)) for position in lineup
    }
    waiting = ", ".join(name for position, name in sorted(names.items()) if position in due)
    return f"It waits for what is disabled: {waiting}. Enable each, or disqualify it here." if waiting else None
