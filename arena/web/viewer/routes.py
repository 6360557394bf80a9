"""What the site's viewer reads: finished matches, and running ones."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.responses import JSONResponse

from arena.records.errors import NotFoundError
from arena.records.replay_file import decode
from arena.service.access import STRANGER, Actor
from arena.service.home import Home
from arena.service.reports.matches import replay_data, replay_notes
from arena.service.reports.status import get_job
from arena.service.views import JobView
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.rendering import render
from arena.web.viewer.live import LiveTimeline, WatchedMatches
from arena.web.viewer.replay import ReplayTimeline


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.watched = WatchedMatches(app.state.home.live)
    yield


router = APIRouter(lifespan=_lifespan)

# Each deal is a request of its own. The file is still read every time, as that is what checks who may see it.
_decoded = lru_cache(maxsize=8)(decode)


@router.get("/matches/{match_id}/viewer")
def replay_outline(match_id: int, home: CurrentHome, actor: CurrentActor) -> Response:
    return JSONResponse(ReplayTimeline(_decoded(replay_data(home, match_id, actor))).outline())


@router.get("/matches/{match_id}/viewer/{index}")
def replay_deal(match_id: int, index: int, home: CurrentHome, actor: CurrentActor) -> Response:
    timeline = ReplayTimeline(_decoded(replay_data(home, match_id, actor)), replay_notes(home, match_id, actor))
    return JSONResponse(timeline.deal(index))


@router.get("/live/{job_id}")
def live_page(job_id: int, request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    return render(request, "viewer/live.html", job=_match_job(home, job_id, actor))


@router.get("/live/{job_id}/viewer")
def live_outline(
    job_id: int, request: Request, home: CurrentHome, actor: CurrentActor, since: Annotated[int, Query(ge=0)] = 0
) -> Response:
    """`since` is the number of deals that the spectator does not need again."""
    # In this order, so that a job that reads as finished comes with all of its events.
    job = _match_job(home, job_id, actor)
    timeline = _timeline(request, job)
    replay = f"/matches/{job.match}" if job.match else None
    return JSONResponse({"state": job.state, "replay": replay, "match": timeline.outline(since) if timeline else None})


@router.get("/live/{job_id}/viewer/{index}")
def live_deal(job_id: int, index: int, request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    if (timeline := _timeline(request, _match_job(home, job_id, actor))) is None:
        raise NotFoundError("This match cannot be watched now.")
    return JSONResponse(timeline.deal(index))


def _match_job(home: Home, job_id: int, actor: Actor) -> JobView:
    try:
        # All who watch a public match share one look at the database.
        job = home.shared(get_job, job_id, STRANGER)
    except NotFoundError:
        job = get_job(home, job_id, actor)
    if job.purpose == "build":
        raise NotFoundError(f"Job {job_id} builds a bot, so there is nothing to watch.")
    return job


def _timeline(request: Request, job: JobView) -> LiveTimeline | None:
    watched: WatchedMatches = request.app.state.watched
    timeline = watched.timeline(job.id)
    # A match stays in memory for a while after it ends, under names that may since have been erased.
    return None if timeline and job.match and sorted(timeline.match.start["bots"]) != sorted(job.bots) else timeline
