"""Tournaments' standings and brackets."""

from fastapi import APIRouter, Request, Response

from arena.service.reports.status import status
from arena.service.tournaments import reports
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.downloads import download
from arena.web.rendering import render
from arena_sdk.president import explain

router = APIRouter(prefix="/tournaments")


@router.get("")
def tournaments_page(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    return render(request, "site/tournaments.html", tournaments=reports.list_tournaments(home, actor))


@router.get("/{name}")
def tournament_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    report = reports.tournament_report(home, name, actor)
    return render(
        request, "site/tournament.html", report=report, sentences=explain(report.rules), status=status(home, actor)
    )


@router.get("/{name}/standings.csv")
def tournament_csv(home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    report = reports.tournament_report(home, name, actor)
    return download(reports.standings_csv(report.standings), f"{report.name}.csv", "text/csv")
