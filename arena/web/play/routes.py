"""Choosing a game, and playing it. Routes that touch a table are async, as tables live on the event loop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Form, Query, Request, Response
from fastapi.responses import JSONResponse

from arena.records.errors import NotFoundError
from arena.service.ladders import get_ladder, list_ladders
from arena.service.tables import setup
from arena.service.tables.room import Room
from arena.service.tables.table import Table
from arena.web.dependencies import CurrentActor, CurrentHome, SignedIn
from arena.web.play.story import table_state
from arena.web.rendering import redirect, render
from arena.web.viewer.replay import ReplayStory
from arena_sdk.president import PRESET_SUMMARIES, PRESETS, explain

# Short, because a server that is stopping waits for its open requests.
_PATIENCE_SECONDS = 3
_LONGEST_ANSWER = 1_000


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.room = Room(app.state.home)
    try:
        yield
    finally:
        await app.state.room.close()


router = APIRouter(prefix="/play", lifespan=_lifespan)


async def _room(request: Request) -> Room:
    room: Room = request.app.state.room
    return room


CurrentRoom = Annotated[Room, Depends(_room)]


async def _table(table_id: str, member: SignedIn, room: CurrentRoom) -> Table:
    return room.find(table_id, member.name)


OwnTable = Annotated[Table, Depends(_table)]


@router.get("")
async def lobby(
    request: Request, home: CurrentHome, actor: CurrentActor, room: CurrentRoom, ladder: str = "", bot: str = ""
) -> Response:
    off, tables = await room.why_off(), room.open_tables(actor.name) if actor.name else []

    def page() -> Response:
        bots = setup.ladder_opponents(home, ladder or None)
        everyone = [*bots, *setup.HOUSE_OPPONENTS]
        return render(
            request,
            "play/lobby.html",
            off=off,
            tables=tables,
            ladder=get_ladder(home, ladder or None),
            ladders=list_ladders(home),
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
    room: CurrentRoom,
    opponent: Annotated[list[str], Form()],
    deals: Annotated[int, Form()],
    ladder: Annotated[str, Form()] = "",
    preset: Annotated[str, Form()] = "",
) -> Response:
    spec = await asyncio.to_thread(setup.table_spec, home, member.name, ladder or None, preset or None, opponent, deals)
    table = await room.open(member.name, spec)
    return redirect(request, f"/play/{table.id}")


@router.get("/{table_id}")
def table_page(request: Request, home: CurrentHome, table: OwnTable) -> Response:
    return render(request, "play/table.html", table=table, rules=explain(table.spec.rules), limits=home.settings.tables)


@router.get("/{table_id}/state")
async def state(table: OwnTable, version: int = -1, deal: Annotated[int, Query(ge=0)] = 0) -> Response:
    await table.visit(version, _PATIENCE_SECONDS)
    return JSONResponse(table_state(table, deal))


@router.post("/{table_id}/answer")
async def answer(
    table: OwnTable, question: Annotated[int, Form()], answer: Annotated[str, Form(max_length=_LONGEST_ANSWER)]
) -> Response:
    """Whether the answer was legal is told in the next state."""
    return JSONResponse({"received": table.person.answer(question, answer)})


@router.post("/{table_id}/leave")
async def leave(request: Request, table: OwnTable) -> Response:
    await table.close("left")
    return redirect(request, "/play")


@router.get("/{table_id}/replay")
def replay_page(request: Request, table: OwnTable) -> Response:
    _story(table)
    return render(request, "play/replay.html", table=table)


@router.get("/{table_id}/viewer")
def replay_outline(table: OwnTable) -> Response:
    return JSONResponse(_story(table).outline())


@router.get("/{table_id}/viewer/{index}")
def replay_deal(table: OwnTable, index: int) -> Response:
    return JSONResponse(_story(table).deal(index))


def _story(table: Table) -> ReplayStory:
    if table.replay is None:
        raise NotFoundError("A game has a replay only once it has been played to its end.")
    return ReplayStory(table.replay)
