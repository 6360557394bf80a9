"""Tournaments' standings and brackets."""

import math

from fastapi import APIRouter, Request, Response

from arena.service.access import STRANGER, Actor
from arena.service.reports.status import status
from arena.service.tournaments import reports
from arena.service.tournaments.feedback import entrants_reports
from arena.web.caching import CachedRoute
from arena.web.dependencies import CurrentActor, CurrentHome, SignedIn
from arena.web.downloads import download
from arena.web.pages.ladders import PageNumber
from arena.web.rendering import render
from arena_sdk.president import explain

router = APIRouter(prefix="/tournaments", route_class=CachedRoute)

# A knockout of this many still has its whole bracket on one page.
ROWS = 64


@router.get("")
def tournaments_page(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    return render(request, "site/tournaments.html", tournaments=reports.list_tournaments(home, actor))


@router.get("/{name}")
def tournament_page(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, page: PageNumber = 1, results: bool = False
) -> Response:
    """A page has so many rows of the standings, and from each round the tables that would seat as many."""
    report = reports.tournament_report(home, name, actor)
    # The staff's screen may be the projector, so they too get held results only by asking.
    held_back = report.held and not (actor.staff and (results or not report.published))
    if held_back and actor.staff:
        report = reports.tournament_report(home, name, STRANGER)
    ranked = [row for row in report.standings if not row.problem]
    left_out = [row for row in report.standings if row.problem]
    pages = max(1, math.ceil(max(len(ranked), len(left_out)) / ROWS))
    page, tables = min(page, pages), math.ceil(ROWS / report.rules.players)
    rounds = (
        each.model_copy(update={"tables": each.tables[(page - 1) * tables :][:tables]}) for each in report.bracket
    )
    # Only those whose row it is, and the staff, are told whether it was late.
    seeds = {row.seed for row in report.standings if row.late is not None and not actor.staff}
    own = [(row, index // ROWS + 1) for index, row in enumerate(ranked) if row.seed in seeds]
    viewer = actor if actor.staff and not held_back else STRANGER
    return render(
        request,
        "site/tournament.html",
        report=report.model_copy(update={"standings": [], "bracket": []}),
        ranked=ranked[(page - 1) * ROWS :][:ROWS],
        left_out=left_out[(page - 1) * ROWS :][:ROWS],
        leaders=ranked[:3],
        champions=[row for row in ranked if row.rank == 1] if report.state == "finished" else [],
        round_names=[each.name for each in report.bracket] + [each.name for each in report.to_come],
        to_come=[each.model_copy(update={"seats": each.seats[:tables]}) for each in report.to_come if page == 1],
        in_play=home.shared(reports.matches_in_play, report.id, viewer) if report.bracket else {},
        rounds=[each for each in rounds if each.tables],
        own_elsewhere=[(row, its_page) for row, its_page in own if row.rank and its_page != page],
        own_rows=[row for row in report.standings if row.seed in seeds],
        held_back=held_back,
        results=results and "true",
        page=page,
        pages=pages,
        sentences=explain(report.rules),
        status=home.shared(status, viewer),
    )


@router.get("/{name}/standings.csv")
def tournament_csv(home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    report = reports.tournament_report(home, name, actor)
    return download(reports.standings_csv(report.standings), f"{report.name}.csv", "text/csv")


@router.get("/{name}/report.txt")
def own_report(home: CurrentHome, member: SignedIn, name: str) -> Response:
    texts = entrants_reports(home, name, Actor(member.name, person_id=member.person_id))
    return download("\n".join(texts.values()), next(iter(texts)), "text/plain")
