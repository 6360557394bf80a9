"""Reports on bots, and their names."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse

from arena.records.base import Record
from arena.service.bots.renaming import rename_bot
from arena.service.bots.source_code import source_file
from arena.service.reports import bots, history, logs
from arena.service.views import BotLogs, BotView, HeadToHead, Page, RatingPoint, ResultsByTitle, SubmissionView
from arena.web.api.conventions import DEFAULT_LIMIT, NEEDS_TOKEN, Cursor, LadderName, Limit, page_of
from arena.web.dependencies import CurrentActor, CurrentHome, SignedIn
from arena.web.throttled_actions import validation_turn

router = APIRouter(prefix="/bots", tags=["Bots"])


@router.get("")
def list_bots(
    home: CurrentHome,
    actor: CurrentActor,
    owner: str | None = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[BotView]:
    """The bots, in order of their first upload."""
    return bots.list_bots(home, actor, owner, cursor or 0, limit)


@router.get("/{name}")
def get_bot(home: CurrentHome, actor: CurrentActor, name: str) -> BotView:
    """A bot and its versions."""
    return bots.get_bot(home, name, actor)


@router.get("/{name}/ratings")
def get_ratings(
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    ladder: LadderName = None,
    cursor: Cursor = None,
    limit: Limit = history.LATEST_MATCHES,
) -> Page[RatingPoint]:
    """Its rating after each of its latest 500 matches, oldest first."""
    return page_of(history.rating_history(home, name, ladder, actor), cursor, limit)


@router.get("/{name}/head-to-head")
def get_head_to_head(
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    ladder: LadderName = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[HeadToHead]:
    """Its record against each opponent in its latest 500 matches, the most often met first."""
    return page_of(history.head_to_head(home, name, ladder, actor), cursor, limit)


@router.get("/{name}/titles")
def get_titles(home: CurrentHome, actor: CurrentActor, name: str, ladder: LadderName = None) -> ResultsByTitle:
    """Its points a deal in its latest 500 matches, by the title that it held when each deal began."""
    return history.results_by_title(home, name, ladder, actor)


@router.get("/{name}/logs", dependencies=NEEDS_TOKEN)
def get_logs(
    home: CurrentHome,
    member: SignedIn,
    name: str,
    version: Annotated[int | None, Query(description="By default, the last upload")] = None,
    match: Annotated[int | None, Query(description="Only this match")] = None,
    latest: Annotated[int, Query(ge=0, le=20, description="How many matches without a fault")] = 1,
) -> BotLogs:
    """Your bot's output and faults."""
    return logs.bot_logs(home, member, name, version, match, latest)


@router.get("/{name}/versions/{number}", dependencies=NEEDS_TOKEN)
def get_submission(home: CurrentHome, member: SignedIn, name: str, number: int) -> SubmissionView:
    """How far a version of your bot has come through its build and validation. Ask until it is `done`."""
    return bots.get_submission(home, name, number, member)


@router.get(
    "/{name}/versions/{number}/source",
    dependencies=NEEDS_TOKEN,
    response_class=FileResponse,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def get_source(home: CurrentHome, member: SignedIn, name: str, number: int) -> FileResponse:
    """The files of a version of your bot: a zip, or a tar for an image."""
    path, file_name = source_file(home, member, name, number)
    return FileResponse(path, filename=file_name, media_type="application/octet-stream")


class NewName(Record):
    name: str


@router.post("/{name}/rename", dependencies=NEEDS_TOKEN)
def rename(request: Request, home: CurrentHome, member: SignedIn, name: str, new: NewName) -> BotView:
    """Give your bot another name, in its past results and replays too. It counts as an upload."""
    with validation_turn(request, member):
        return bots.get_bot(home, rename_bot(home, member, name, new.name), member)
