"""Reports on bots, and their source."""

from fastapi import APIRouter
from fastapi.responses import FileResponse

from arena.service.actions import DEFAULT_LIMIT, Cursor, Limit
from arena.service.bots.source_code import source_file
from arena.service.reports import history
from arena.service.views import HeadToHead, Page, RatingPoint, ResultsByTitle
from arena.web.api.conventions import NEEDS_TOKEN, LadderName, page_of
from arena.web.dependencies import CurrentActor, CurrentHome, SignedIn

router = APIRouter(prefix="/bots", tags=["Bots"])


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
