"""The presenter's page, the scenes that it asks for, and the organiser's forms about it."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import JSONResponse

from arena.records.replay_file import decode
from arena.service.access import Actor
from arena.service.home import Home
from arena.service.presenting import actions
from arena.service.presenting.views import Scene, ShownDeal
from arena.service.reports.matches import replay_data
from arena.service.tournaments.reports import tournament_progress
from arena.web.dependencies import CurrentActor, CurrentHome, may
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, Text
from arena.web.rendering import redirect, render
from arena.web.viewer.outline import Json, deal_outline, match_outline
from arena.web.viewer.replay import ReplayTimeline

router = APIRouter(prefix="/organiser/tournaments/{name}", dependencies=[may(actions.look)])


@router.get("/present")
def presenter_page(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, rehearse: bool = False
) -> Response:
    """Presenting makes results public, so an assistant can only rehearse."""
    name = tournament_progress(home, name).name
    return render(request, "viewer/presenter.html", name=name, rehearsal=rehearse or not actions.move.allows(actor))


@router.get("/scene")
def look(
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    step: str | None = None,
    by: Annotated[int, Query(ge=-1, le=1)] = 0,
) -> Response:
    return _answer(home, actor, actions.look(home, actor, name, step, by))


@router.post("/scene")
def move(
    home: CurrentHome, actor: CurrentActor, name: str, step: Text = "", by: Annotated[int, Form(ge=-1, le=1)] = 1
) -> Response:
    return _answer(home, actor, actions.move(home, actor, name, step, by))


@router.post("/hold")
def hold(request: Request, home: CurrentHome, actor: CurrentActor, name: str, undo: Checkbox = False) -> Response:
    actions.hold(home, actor, name, not undo)
    return _back(request, name, "Its results are no longer held." if undo else "Its results are held.")


@router.post("/restart")
def start_again(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    actions.start_again(home, actor, name)
    return _back(request, name, "The presentation is back at its opening.")


@router.post("/deals")
def choose(request: Request, home: CurrentHome, actor: CurrentActor, name: str, deals: Text = "") -> Response:
    actions.choose_deals(home, actor, name, deals)
    return _back(request, name, "The choice of deals is saved.")


def _back(request: Request, name: str, notice: str) -> Response:
    return redirect(request, link("organiser", "tournaments", name), notice)


def _answer(home: Home, actor: Actor, scene: Scene) -> Response:
    answer = scene.model_dump(mode="json")
    if scene.deal:
        answer["deal"] |= _one_deal(home, actor, scene.deal)
    return JSONResponse(answer, headers={"Cache-Control": "no-store"})


def _one_deal(home: Home, actor: Actor, shown: ShownDeal) -> Json:
    """As a match of its own, since the real one's outline has the result of every deal."""
    replay = decode(replay_data(home, shown.match, actor))
    script = ReplayTimeline(replay).deal(shown.index)
    script |= {"players": [shown.order.index(bot) for bot in script["players"]], "shares": None}
    outline = match_outline(replay.rules, shown.bots, 1, 1, [deal_outline(0, 0)])
    return {"outline": outline | {"running": False, "hands_shown": True}, "script": script}
