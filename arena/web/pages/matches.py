"""The list of matches, one match, and a match that is still to come."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.routing import APIRoute

from arena.records.errors import ArenaError
from arena.records.review import REVIEWED_TOGETHER
from arena.service.ladders.ladders import ladder_names
from arena.service.names import name_key
from arena.service.reports import matches
from arena.service.reports.status import get_job, status
from arena.service.reviews.reports import reviews_of_match
from arena.service.tournaments.reports import tournament_name
from arena.service.views import MatchFilter, MatchView, Page
from arena.web.caching import CachedRoute
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.downloads import download
from arena.web.filters import link
from arena.web.rendering import redirect, render

router = APIRouter(route_class=CachedRoute)

_ROWS = 30


def _filter(
    ladder: str = "",
    bot: str = "",
    purpose: str = "",
    tournament: int | None = None,
    faulted: bool = False,
    opponent: str = "",
    version: Annotated[int | Literal[""], Query()] = "",
    lost: bool = False,
) -> MatchFilter:
    return MatchFilter(
        ladder=ladder or None,
        bot=bot.strip() or None,
        purpose=purpose or None,
        tournament_id=tournament,
        faulted=faulted,
        opponent=opponent.strip() or None,
        version=None if version == "" else version,
        lost=lost,
    )


Chosen = Annotated[MatchFilter, Depends(_filter)]


@router.get("/matches")
def matches_page(
    request: Request, home: CurrentHome, actor: CurrentActor, chosen: Chosen, before: int | None = None
) -> Response:
    try:
        found, problem = matches.list_matches(home, chosen, before, _ROWS, actor), None
    except ArenaError as error:
        # The filters stay on the page, to be corrected.
        found, problem = Page[MatchView](items=[]), str(error)
    own = matches.own_bots(home, found.items[0].id, actor) if chosen.bot and found.items else set()
    return render(
        request,
        "site/matches.html",
        matches=found,
        problem=problem,
        chosen=chosen,
        before=before,
        reviewable=REVIEWED_TOGETHER if name_key(chosen.bot or "") in map(name_key, own) else 0,
        most_in_a_zip=matches.MOST_IN_A_ZIP,
        tournament=tournament_name(home, chosen.tournament_id, actor),
        ladder_names=ladder_names(home, actor),
    )


def replays_zip(home: CurrentHome, actor: CurrentActor, chosen: Chosen) -> Response:
    return download(matches.replays_zip(home, chosen, actor), "replays.zip", "application/zip")


# It is too large to keep in the cache of pages.
router.add_api_route("/replays.zip", replays_zip, route_class_override=APIRoute)


@router.get("/matches/{match_id}")
def match_page(request: Request, home: CurrentHome, actor: CurrentActor, match_id: int) -> Response:
    match = matches.get_match(home, match_id, actor)
    return render(
        request,
        "site/match.html",
        match=match,
        tournament=tournament_name(home, match.tournament_id, actor),
        no_replay=matches.why_no_replay(home, match_id, actor),
        own=matches.own_bots(home, match_id, actor),
        reviews=reviews_of_match(home, actor, match_id),
    )


@router.get("/jobs/{job_id}")
def job_page(request: Request, home: CurrentHome, actor: CurrentActor, job_id: int) -> Response:
    job = get_job(home, job_id, actor)
    if job.match is not None:
        return redirect(request, link("matches", job.match))
    return render(request, "site/job.html", job=job, status=status(home, actor), watchable=home.live.running())
