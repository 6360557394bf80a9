"""The leaderboard, a ladder's rules, and the arena's status."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from arena.service.cluster.workers import list_workers
from arena.service.ladders import ladders
from arena.service.reports.leaderboard import leaderboard
from arena.service.reports.matches import list_matches
from arena.service.reports.standings_csv import standings_csv
from arena.service.reports.status import status
from arena.service.views import MatchFilter
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.downloads import download
from arena.web.filters import link
from arena.web.rendering import redirect, render
from arena_sdk.president import explain

router = APIRouter()

ROWS = 50
_LATEST_MATCHES = 5
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


@router.get("/")
def front_page(request: Request, home: CurrentHome, actor: CurrentActor, page: PageNumber = 1) -> Response:
    return ladder_page(request, home, actor, ladders.get_ladder(home).name, page)


@router.get("/ladders/{name}")
def ladder_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str, page: PageNumber = 1) -> Response:
    ladder = ladders.get_ladder(home, name)
    return render(
        request,
        "site/leaderboard.html",
        ladder=ladder,
        ladder_names=ladders.ladder_names(home),
        standings=leaderboard(home, ladder.name, (page - 1) * ROWS, ROWS),
        page=page,
        latest=list_matches(home, MatchFilter(ladder=ladder.name), None, _LATEST_MATCHES, actor).items,
        status=status(home, actor),
        watchable=home.live.running(),
    )


@router.get("/ladders/{name}/standings.csv")
def ladder_csv(home: CurrentHome, name: str) -> Response:
    ladder = ladders.get_ladder(home, name)
    return download(standings_csv(leaderboard(home, ladder.name).items), f"{ladder.name}.csv", "text/csv")


@router.get("/rules")
def default_rules(request: Request, home: CurrentHome) -> Response:
    return redirect(request, link("ladders", ladders.get_ladder(home).name, "rules"))


@router.get("/ladders/{name}/rules")
def rules_page(request: Request, home: CurrentHome, name: str) -> Response:
    ladder = ladders.get_ladder(home, name)
    return render(
        request,
        "site/rules.html",
        ladder=ladder,
        ladder_names=ladders.ladder_names(home),
        sentences=explain(ladder.rules),
        bench=home.settings.ladder,
    )


@router.get("/status")
def status_page(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    workers = list_workers(home) if actor.organiser else []
    return render(
        request, "site/status.html", status=status(home, actor), watchable=home.live.running(), workers=workers
    )
