"""What the arena is doing now."""

from collections.abc import Collection

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.records.errors import NotFoundError
from arena.service.access import STRANGER, Actor
from arena.service.home import Home
from arena.service.ladders.pace import is_resting
from arena.service.scheduling.runners import live_runners
from arena.service.views import JobView, Status
from arena.service.visibility import visible_jobs, visible_ladders, visible_matches, visible_timing
from arena.store.base import LARGEST_ID
from arena.store.bots import Ladder, Version
from arena.store.jobs import PENDING, Job, JobState
from arena.store.matches import Match, Purpose


def status(home: Home, actor: Actor = STRANGER) -> Status:
    with home.db.read() as session:
        runners = live_runners(home, session)
        alive = [runner.id for runner in runners]
        shown = visible_jobs(actor)
        under_way = (Job.state == JobState.RUNNING, Job.runner_id.in_(alive))
        running = session.scalars(select(Job).where(*under_way, shown)).all()
        paused = next((runner for runner in runners if runner.paused_reason), None)
        ladders = session.scalars(select(Ladder).where(visible_ladders(actor)).order_by(Ladder.id)).all()
        return Status(
            schedulers=len(runners),
            capacity=sum(runner.capacity for runner in runners),
            paused=paused is not None,
            pause_cause=paused.paused_cause if paused else None,
            pause_reason=paused.paused_reason if paused and actor.organiser else None,
            queued=(session.scalar(select(func.count()).where(PENDING, shown)) or 0) - len(running),
            abandoned=session.scalar(select(func.count()).where(Job.state == JobState.ABANDONED, shown)) or 0,
            reviewing=session.scalar(select(func.count()).where(*under_way, Job.purpose == Purpose.REVIEW)) or 0,
            resting=[each.name for each in ladders if is_resting(session, home.settings, each)],
            running=[_view(session, job, alive) for job in sorted(running, key=lambda job: job.id)],
        )


def get_job(home: Home, job_id: int, actor: Actor = STRANGER) -> JobView:
    """A job that is still to do, or the match that it became."""
    with home.db.read() as session:
        if 0 < job_id <= LARGEST_ID:
            if job := session.scalar(select(Job).where(Job.id == job_id, visible_jobs(actor))):
                return _view(session, job, [runner.id for runner in live_runners(home, session)])
            if match := session.scalar(
                select(Match).where(Match.job_id == job_id, visible_matches(actor), visible_timing(actor))
            ):
                return JobView(
                    id=job_id,
                    purpose=match.purpose.value,
                    state="finished",
                    ladder=match.ladder.name if match.ladder else None,
                    bots=[seat.bot.name for seat in match.seats],
                    started_at=None,
                    voids=0,
                    match=match.id,
                )
    raise NotFoundError(f"There is no job {job_id}.")


def _view(session: Session, job: Job, alive: Collection[str]) -> JobView:
    version_ids = [version_id for version_id, _ in job.seats] or [job.version_id]
    orphaned = job.state == JobState.RUNNING and job.runner_id not in alive
    return JobView(
        id=job.id,
        purpose=job.listed_as.value,
        state="queued" if orphaned else job.state.value,
        ladder=session.get_one(Ladder, job.ladder_id).name if job.ladder_id else None,
        bots=[session.get_one(Version, version_id).bot.name for version_id in version_ids],
        started_at=job.started_at,
        voids=job.voids,
        match=None,
    )
