"""The pages on which the organiser and assistants see the entries and run tournaments."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from arena.service.ladders import ladders
from arena.service.operations.removal import delete_tournament
from arena.service.reports.bots import list_bots
from arena.service.settings import checked
from arena.service.tournaments import agenda
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.publishing import publish_tournament, release_deals
from arena.service.tournaments.reports import list_tournaments
from arena.web.dependencies import CurrentHome, Staff, require_organiser, require_staff
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, OptionalNumber, OptionalText, Text
from arena.web.rendering import redirect, render

router = APIRouter(prefix="/organiser", dependencies=[Depends(require_staff)])
_ORGANISER_ONLY = [Depends(require_organiser)]


@router.get("/bots")
def bots_page(request: Request, home: CurrentHome, staff: Staff, after: int = 0) -> Response:
    return render(request, "organiser/bots.html", bots=list_bots(home, staff, after=after))


@router.get("/tournaments")
def tournaments_page(request: Request, home: CurrentHome, staff: Staff) -> Response:
    return render(
        request,
        "organiser/tournaments.html",
        tournaments=list_tournaments(home, staff),
        ladder_names=ladders.ladder_names(home),
        default_ladder=ladders.get_ladder(home).name,
    )


@router.post("/tournaments")
def start_tournament(
    request: Request,
    home: CurrentHome,
    name: OptionalText = None,
    format: Text = "round-robin",
    ladder: OptionalText = None,
    bots: Text = "",
    top: OptionalNumber = None,
    deals: OptionalNumber = None,
    matches: OptionalNumber = None,
    rounds: OptionalNumber = None,
    references: Text = "",
    precision: Annotated[float | None, Form()] = None,
    hold: Checkbox = False,
) -> Response:
    asked = {"name": name, "format": format, "ladder": ladder, "top": top, "deals": deals, "matches": matches}
    particular = {"bots": _lines(bots), "rounds": rounds, "references": _lines(references), "precision": precision}
    tournament = create_tournament(home, checked(TournamentRequest, asked | particular | {"hold": hold}))
    return redirect(request, link("tournaments", tournament.name), "The field is fixed, and its matches go first.")


@router.post("/tournaments/{name}/cancel")
def cancel_tournament(request: Request, home: CurrentHome, name: str) -> Response:
    return redirect(request, link("tournaments", agenda.cancel_tournament(home, name).name))


@router.post("/tournaments/{name}/retry")
def retry_tournament(request: Request, home: CurrentHome, name: str) -> Response:
    tournament = agenda.retry_tournament(home, name)
    notice = "Its entries have played all the matches that they may." if tournament.ended_at else "It plays on."
    return redirect(request, link("tournaments", tournament.name), notice)


@router.post("/tournaments/{name}/publish", dependencies=_ORGANISER_ONLY)
def publish(
    request: Request, home: CurrentHome, name: str, undo: Checkbox = False, names: Checkbox = False
) -> Response:
    tournament = publish_tournament(home, name, not undo, names=names)
    notice = "It is private again." if undo else "It is published."
    return redirect(request, link("organiser", "tournaments", tournament.name), notice)


@router.post("/tournaments/{name}/release", dependencies=_ORGANISER_ONLY)
def release(request: Request, home: CurrentHome, name: str) -> Response:
    tournament = release_deals(home, name)
    return redirect(request, link("organiser", "tournaments", tournament.name), "Its deals are released.")


@router.post("/tournaments/{name}/delete", dependencies=_ORGANISER_ONLY)
def delete(request: Request, home: CurrentHome, name: str) -> Response:
    delete_tournament(home, name)
    return redirect(request, "/organiser/tournaments", f"{name} is deleted.")


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
