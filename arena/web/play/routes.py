"""Choosing a game, and playing it. Routes that touch a game are async, as games live on the event loop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Form, Query, Request, Response
from fastapi.responses import JSONResponse

from arena.records.errors import NotFoundError
from arena.records.replay import Replay
from arena.service.ladders.ladders import get_ladder, list_ladders, require_visible_ladder
from arena.service.play import setup
from arena.service.play.game import PERSON, BrowserGame
from arena.service.play.games import BrowserGames
from arena.service.reviews.requests import request_game_review
from arena.web.dependencies import CurrentActor, CurrentHome, SignedIn
from arena.web.play.timeline import game_state
from arena.web.rendering import redirect, render
from arena.web.viewer.replay import ReplayTimeline
from arena_sdk.president import PRESET_SUMMARIES, PRESETS, explain

# Short, because a server that is stopping waits for its open requests.
_PATIENCE_SECONDS = 3
_LONGEST_ANSWER = 1_000


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.games = BrowserGames(app.state.home)
    try:
        yield
    finally:
        await app.state.games.close()


router = APIRouter(prefix="/play", lifespan=_lifespan)


async def _games(request: Request) -> BrowserGames:
    games: BrowserGames = request.app.state.games
    return games


CurrentGames = Annotated[BrowserGames, Depends(_games)]


async def _game(table_id: str, member: SignedIn, games: CurrentGames) -> BrowserGame:
    return games.find(table_id, str(member.person_id))


OwnGame = Annotated[BrowserGame, Depends(_game)]


@router.get("")
async def lobby(
    request: Request, home: CurrentHome, actor: CurrentActor, games: CurrentGames, ladder: str = "", bot: str = ""
) -> Response:
    off, tables = await games.why_off(), games.open_games(str(actor.person_id)) if actor.name else []

    def page() -> Response:
        bots = setup.ladder_opponents(home, ladder or None)
        everyone = [*bots, *setup.HOUSE_OPPONENTS]
        return render(
            request,
            "play/lobby.html",
            off=off,
            tables=tables,
            ladder=get_ladder(home, ladder or None),
            ladders=list_ladders(home, actor),
            bots=bots,
            suggested=sorted(everyone, key=lambda name: name != bot),
            setup=setup,
            presets=PRESETS,
            summaries=PRESET_SUMMARIES,
        )

    return await asyncio.to_thread(page)


@router.post("")
async def open_table(
    request: Request,
    home: CurrentHome,
    member: SignedIn,
    games: CurrentGames,
    opponent: Annotated[list[str], Form()],
    deals: Annotated[int, Form()],
    ladder: Annotated[str, Form()] = "",
    preset: Annotated[str, Form()] = "",
) -> Response:
    await asyncio.to_thread(require_visible_ladder, home, member, ladder)
    spec = await asyncio.to_thread(setup.game_spec, home, member.name, ladder or None, preset or None, opponent, deals)
    game = await games.open(str(member.person_id), spec)
    return redirect(request, f"/play/{game.id}")


@router.get("/{table_id}")
def table_page(request: Request, home: CurrentHome, game: OwnGame) -> Response:
    return render(request, "play/table.html", table=game, rules=explain(game.spec.rules), limits=home.settings.tables)


@router.get("/{table_id}/state")
async def state(game: OwnGame, version: int = -1, deal: Annotated[int, Query(ge=0)] = 0) -> Response:
    await game.visit(version, _PATIENCE_SECONDS)
    return JSONResponse(game_state(game, deal))


@router.post("/{table_id}/answer")
async def answer(
    game: OwnGame, question: Annotated[int, Form()], answer: Annotated[str, Form(max_length=_LONGEST_ANSWER)]
) -> Response:
    """Whether the answer was legal is told in the next state."""
    return JSONResponse({"received": game.person.answer(question, answer)})


@router.post("/{table_id}/leave")
async def leave(request: Request, game: OwnGame) -> Response:
    await game.close("left")
    return redirect(request, "/play")


@router.get("/{table_id}/replay")
def replay_page(request: Request, game: OwnGame) -> Response:
    _timeline(game)
    return render(request, "play/replay.html", table=game)


@router.get("/{table_id}/viewer")
def replay_outline(game: OwnGame) -> Response:
    return JSONResponse(_timeline(game).outline())


@router.get("/{table_id}/viewer/{index}")
def replay_deal(game: OwnGame, index: int) -> Response:
    return JSONResponse(_timeline(game).deal(index))


@router.post("/{table_id}/review")
def ask_for_review(request: Request, home: CurrentHome, member: SignedIn, game: OwnGame) -> Response:
    return redirect(request, f"/reviews/{request_game_review(home, member, game.id, _replay(game), PERSON)}")


def _timeline(game: BrowserGame) -> ReplayTimeline:
    return ReplayTimeline(_replay(game))


def _replay(game: BrowserGame) -> Replay:
    if game.replay is None:
        raise NotFoundError("A game has a replay only once it has been played to its end.")
    return game.replay
