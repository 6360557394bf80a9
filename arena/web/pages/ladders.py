"""The leaderboard, a ladder's rules, and the arena's status."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from arena.service.access import STRANGER, Actor
from arena.service.assignments.reports import has_assignments
from arena.service.cluster.workers import list_workers
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.service.reports.bots import own_bot_names
from arena.service.reports.leaderboard import leaderboard
from arena.service.reports.matches import list_matches
from arena.service.reports.standings_csv import standings_csv
from arena.service.reports.status import status
from arena.service.views import MatchFilter
from arena.web.caching import CachedRoute
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.downloads import download
from arena.web.filters import link
from arena.web.pages.assignments.students import own_assignments
from arena.web.rendering import redirect, render
from arena_sdk.president import explain

router = APIRouter(route_class=CachedRoute)

ROWS = 50
_LATEST_MATCHES = 5
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


@router.get("/")
def front_page(request: Request, home: CurrentHome, actor: CurrentActor, page: PageNumber = 1) -> Response:
    if not actor.staff and has_assignments(home, actor):
        return own_assignments(request, home, actor)
    return default_ladder_page(request, home, actor, page)


@router.get("/ladders")
def default_ladder_page(request: Request, home: CurrentHome, actor: CurrentActor, page: PageNumber = 1) -> Response:
    return ladder_page(request, home, actor, home.shared(ladders.get_ladder).name, page)


@router.get("/ladders/{name}")
def ladder_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str, page: PageNumber = 1) -> Response:
    return _standings_page(request, home, actor, name, page, season=False)


@router.get("/ladders/{name}/season")
def season_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str, page: PageNumber = 1) -> Response:
    return _standings_page(request, home, actor, name, page, season=True)


def _standings_page(request: Request, home: Home, actor: Actor, name: str, page: int, season: bool) -> Response:
    ladder = home.shared(ladders.get_ladder, name)
    # Outside a class, members can share what a stranger is shown.
    viewer = actor if actor.staff or ladder.name not in home.shared(ladders.ladder_names) else STRANGER
    latest = home.shared(list_matches, MatchFilter(ladder=ladder.name), None, _LATEST_MATCHES, viewer)
    return render(
        request,
        "site/leaderboard.html",
        ladder=ladder,
        ladder_names=home.shared(ladders.ladder_names, actor),
        standings=home.shared(leaderboard, ladder.name, (page - 1) * ROWS, ROWS, season),
        season=season,
        own_bots=own_bot_names(home, actor),
        page=page,
        latest=latest.items,
        status=home.shared(status, viewer),
        watchable=home.live.running(),
    )


@router.get("/ladders/{name}/standings.csv")
def ladder_csv(home: CurrentHome, name: str) -> Response:
    ladder = ladders.get_ladder(home, name)
    return download(standings_csv(home.shared(leaderboard, ladder.name).items), f"{ladder.name}.csv", "text/csv")


@router.get("/ladders/{name}/season.csv")
def season_csv(home: CurrentHome, name: str) -> Response:
    ladder = ladders.get_ladder(home, name)
    standings = home.shared(leaderboard, ladder.name, 0, None, True).items
    return download(standings_csv(standings), f"{ladder.name}-season.csv", "text/csv")


@router.get("/rules")
def default_rules(request: Request, home: CurrentHome) -> Response:
    return redirect(request, link("ladders", ladders.get_ladder(home).name, "rules"))


@router.get("/ladders/{name}/rules")
def rules_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    ladder = ladders.get_ladder(home, name)
    return render(
        request,
        "site/rules.html",
        ladder=ladder,
        ladder_names=ladders.ladder_names(home, actor),
        sentences=explain(ladder.rules),
        bench=home.settings.ladder,
    )


@router.get("/status")
def status_page(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    workers = list_workers(home) if actor.organiser else []
    return render(
        request, "site/status.html", status=status(home, actor), watchable=home.live.running(), workers=workers
    )
