"""Records what came of a job. One transaction holds the result, its replay, its ratings and the end of the job."""

import logging
import zlib

from sqlalchemy import select, update
from sqlalchemy.orm import Session, joinedload

from arena.ranking.by_title import tallies_by_title
from arena.ranking.match_length import deal_ms_after
from arena.records import replay_file
from arena.records.jobs import BuildFailed, BuildOutcome, MatchOutcome, Outcome, ReviewOutcome, Voided
from arena.records.match import MatchRecord
from arena.records.replay import Fault
from arena.service.bots.submissions import queue_validation
from arena.service.home import Home
from arena.service.ladders.entries import activate, set_state
from arena.service.scheduling.ratings import rate_match
from arena.service.scheduling.slow_bots import note_speeds
from arena.service.settings import Settings
from arena.store.bots import Entry, EntryState, Ladder, Version
from arena.store.jobs import Job, JobState
from arena.store.matches import Match, Purpose, SeatResult, StoredLog, StoredReplay
from arena.store.reviews import StoredReview
from arena.store.tournaments import ScheduledMatch, TournamentEntry
from arena.workers.retries import Retries

_log = logging.getLogger(__name__)


def settle(home: Home, job_id: int, outcome: Outcome, *, count_attempt: bool = True) -> Outcome | None:
    """Record an outcome, and return it as it was judged. None means that the job was already settled.

    A void queues the job again, until it has used up its attempts.
    """
    with home.db.write() as session:
        return settle_in(session, home.settings, job_id, outcome, count_attempt)


def settle_in(
    session: Session, settings: Settings, job_id: int, outcome: Outcome, count_attempt: bool
) -> Outcome | None:
    job = session.get(Job, job_id)
    if job is None or job.state == JobState.ABANDONED:
        return None
    outcome = _judged(session, job, outcome)
    if isinstance(outcome, Voided):
        _void(session, settings, job, outcome.reason, count_attempt)
    else:
        if isinstance(outcome, MatchOutcome):
            _record_match(session, settings, job, outcome.record)
        elif isinstance(outcome, ReviewOutcome):
            _record_review(session, job, outcome)
        else:
            _record_build(session, settings, job, outcome)
        session.delete(job)
    _log.info("job settled", extra={"job": job_id, "purpose": job.purpose.value, "outcome": outcome.kind})
    return outcome


def fault_text(fault: Fault) -> str:
    return f"{fault.verdict.replace('_', ' ')}: {fault.detail}"


def _judged(session: Session, job: Job, outcome: Outcome) -> Outcome:
    if isinstance(outcome, MatchOutcome):
        for fault in outcome.record.replay.faults:
            if name := _references_in(session, job).get(fault.bot):
                return Voided(reason=f"the reference bot {name} failed ({fault_text(fault)})")
            bot = session.get_one(Version, job.seats[fault.bot][0]).bot
            if bot.house:
                return Voided(reason=f"{bot.name} failed within these limits ({fault_text(fault)})")
    return outcome


def _references_in(session: Session, job: Job) -> dict[int, str]:
    """With a stand-in for one of these, an entry would be marked against other opponents than the rest."""
    if job.listed_as != Purpose.TOURNAMENT:
        return {}
    theirs = (ScheduledMatch.tournament_id == job.tournament_id, ScheduledMatch.match_id.is_(None))
    scheduled = session.scalar(select(ScheduledMatch).where(*theirs, ScheduledMatch.job_id == job.id))
    return reference_seats(session, scheduled) if scheduled else {}


def reference_seats(session: Session, scheduled: ScheduledMatch) -> dict[int, str]:
    """The names of a gauntlet's reference bots in a match, by their seats."""
    entries = {
        seat: session.get_one(TournamentEntry, (scheduled.tournament_id, position))
        for seat, position in enumerate(scheduled.lineup)
        if position is not None
    }
    return {seat: entry.name for seat, entry in entries.items() if entry.reference}


def _void(session: Session, settings: Settings, job: Job, reason: str, count_attempt: bool) -> None:
    job.state, job.runner_id, job.error = JobState.QUEUED, None, reason
    job.voids += count_attempt
    if Retries(settings.scheduler.attempts).allow_another(job.voids):
        return
    job.state = JobState.ABANDONED
    _log.error("Gave up job %d (%s) after %d attempts: %s", job.id, job.purpose, job.voids, reason)
    excuse = f"The arena failed, not the bot; please submit it again. The cause: {reason}"
    if job.purpose == Purpose.BUILD:
        _record_build(session, settings, job, BuildFailed(reason=excuse, log=""))
    elif job.purpose == Purpose.VALIDATION:
        entry = session.get_one(Entry, job.entry_id)
        if entry.state == EntryState.VALIDATING:
            set_state(entry, EntryState.FAILED, excuse)


def _record_build(session: Session, settings: Settings, job: Job, outcome: BuildOutcome | BuildFailed) -> None:
    version = session.get_one(Version, job.version_id)
    version.build_log = outcome.log
    version.add_warnings(outcome.warnings)
    if isinstance(outcome, BuildOutcome):
        version.program = outcome.program.model_dump(mode="json")
    else:
        version.failure = outcome.reason
    waiting = select(Entry).where(Entry.version_id == version.id, Entry.state == EntryState.VALIDATING)
    for entry in session.scalars(waiting).all():
        if isinstance(outcome, BuildOutcome):
            queue_validation(session, settings, entry)
        else:
            set_state(entry, EntryState.FAILED, "It could not be built.")


def _record_review(session: Session, job: Job, outcome: ReviewOutcome) -> None:
    data = outcome.review and zlib.compress(outcome.review.model_dump_json().encode())
    session.execute(update(StoredReview).filter_by(job_id=job.id).values(data=data, failure=outcome.failure))


def _record_match(session: Session, settings: Settings, job: Job, record: MatchRecord) -> None:
    # The session forgets a row that nothing refers to, and would read it again at each use.
    _in_memory = _rows_of(session, job)
    match = _store(session, job, record)
    note_speeds(session, job, record.replay)
    if job.purpose == Purpose.LADDER:
        rate_match(session, match, settings.ladder)
        ladder = session.get_one(Ladder, job.ladder_id)
        ladder.deal_ms = deal_ms_after(ladder.deal_ms, record.replay)
    elif job.purpose == Purpose.VALIDATION:
        entry = session.get_one(Entry, job.entry_id)
        if entry.state != EntryState.VALIDATING:
            return
        if record.replay.faults:
            set_state(entry, EntryState.FAILED, fault_text(record.replay.faults[0]))
        else:
            activate(session, entry)


def _rows_of(session: Session, job: Job) -> list[object]:
    versions = select(Version).where(Version.id.in_([version_id for version_id, _ in job.seats]))
    rows: list[object] = list(session.scalars(versions.options(joinedload(Version.bot))))
    if entry_ids := [entry_id for _, entry_id in job.seats if entry_id]:
        rows += session.scalars(select(Entry).where(Entry.id.in_(entry_ids)).options(joinedload(Entry.ladder)))
    return rows


def _store(session: Session, job: Job, record: MatchRecord) -> Match:
    # A bot may have been renamed since its job was queued.
    names = tuple(session.get_one(Version, version_id).bot.name for version_id, _ in job.seats)
    replay = record.replay.model_copy(update={"bots": names})
    places = replay.finishes
    faults = {fault.bot: fault for fault in replay.faults}
    match = Match(
        id=job.reserved_match,
        job_id=job.id,
        purpose=job.listed_as,
        ladder_id=job.ladder_id,
        tournament_id=job.tournament_id,
        slot=job.slot,
        deals=len(places),
        leg_deals=replay.deals,
        mirror=replay.mirror,
        faulted=bool(faults),
        secret=job.secret,
        by_title=tallies_by_title(replay) if job.purpose == Purpose.LADDER and not faults else None,
    )
    for position, (version_id, entry_id) in enumerate(job.seats):
        fault = faults.get(position)
        match.seats.append(
            SeatResult(
                position=position,
                bot_id=session.get_one(Version, version_id).bot_id,
                version_id=version_id,
                entry_id=entry_id,
                points=replay.points[position],
                presidents=sum(order[0] == position for order in places),
                scums=sum(order[-1] == position for order in places),
                verdict=fault.verdict.value if fault else None,
                fault_leg=fault.leg if fault else None,
                detail=fault.detail if fault else None,
            )
        )
    session.add_all([match, StoredReplay(match=match, data=replay_file.encode(replay))])
    for position, log in enumerate(record.logs):
        if any(log.output) or log.notes:
            session.add(StoredLog(match=match, position=position, data=zlib.compress(log.model_dump_json().encode())))
    session.flush()
    return match
