"""Uploads. One is the whole body of its request, so that the moment of its last byte is known."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request

from arena.records.errors import PlatformError
from arena.service.assignments import hand_ins
from arena.service.assignments.views import HandInReceipt
from arena.service.bots import submissions
from arena.service.bots.submissions import Receipt
from arena.service.bots.uploads import keep_upload, submit_upload
from arena.service.home import Home
from arena.service.names import usable_name
from arena.service.reports import bots
from arena.service.views import SubmissionView
from arena.web.api.conventions import NEEDS_TOKEN
from arena.web.dependencies import FOR_SUBMITTING, CurrentHome, Member, SignedIn
from arena.web.guards.throttle import throttles
from arena.web.receiving import receive_upload, store
from arena.web.threads import on_reserved_thread

router = APIRouter(tags=["Submissions"], dependencies=NEEDS_TOKEN)

_RAW_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}
# So many characters fit in a file's name, even at four bytes each.
_LONGEST_FILE_NAME = 60


@router.post("/submissions", status_code=202, openapi_extra={"requestBody": _RAW_BODY, **FOR_SUBMITTING})
async def submit(
    request: Request,
    home: CurrentHome,
    member: SignedIn,
    name: Annotated[str | None, Query(description="By default, the name in bot.toml, the file's, or your own")] = None,
    filename: Annotated[str, Query(description="The name of the file that is sent")] = "bot.py",
    ladder: Annotated[list[str], Query(description="By default, those that the bot is on, or the default one")] = [],  # noqa: B006
    owner: Annotated[str | None, Query(description="For the organiser: whose bot it is")] = None,
    late: Annotated[bool, Query(description="For the organiser: take it after the deadline, on the record")] = False,
) -> SubmissionView:
    """Upload a new version. The body is the file itself: a `.py` file, a zip, a tar.gz or an image archive.

    It counts as received when its last byte arrives. Follow it at `/bots/{name}/versions/{number}`.
    """
    options = {"name": name, "ladders": ladder, "owner": owner, "late": late}
    receipt = await _take(request, home, member, filename, submit_upload, options)
    submission = await on_reserved_thread(bots.get_submission, home, receipt.bot, receipt.version, member)
    return submission.also_warning(receipt.warnings)


@router.post(
    "/assignments/{name}/hand-ins", status_code=202, openapi_extra={"requestBody": _RAW_BODY, **FOR_SUBMITTING}
)
async def hand_in(
    request: Request,
    home: CurrentHome,
    member: SignedIn,
    name: str,
    filename: Annotated[str, Query(description="The name of the file that is sent")] = "bot.py",
    shown_as: Annotated[str | None, Query(description="Its name on the receipt, if that is another")] = None,
    owner: Annotated[str | None, Query(description="For the organiser: the student or team that it is for")] = None,
    late: Annotated[bool, Query(description="For the organiser: take it though hand-ins have closed")] = False,
) -> HandInReceipt:
    """Hand in a bot for an assignment. The body is the file itself, and it counts from when its last byte arrives."""
    options = {"name": name, "file_name": shown_as, "owner": owner, "late": late}
    receipt = await _take(request, home, member, filename, hand_ins.hand_in, options)
    return await on_reserved_thread(hand_ins.show_hand_in, home, member, name, receipt.version_id)


async def _take(
    request: Request,
    home: Home,
    member: Member,
    filename: str,
    storing: Callable[..., Receipt],
    options: dict[str, Any],
) -> Receipt:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, not a form. With curl: --data-binary @FILE")
    limits = throttles(request)
    submissions.require_room(home)
    with limits.unanswered_uploads.holding(member.name), home.blobs.scratch() as scratch:
        # A lone bot.py is named after its folder.
        folder = usable_name((options["owner"] or member.team or member.name)[:_LONGEST_FILE_NAME])
        source = scratch / folder / usable_name(filename[-_LONGEST_FILE_NAME:])
        with limits.running_uploads.holding(member.name):
            if not member.organiser:
                limits.uploads.take(member.owner)
            try:
                source.parent.mkdir()
                received_at = await receive_upload(request, home, member, source)
                kept = await on_reserved_thread(
                    lambda: keep_upload(home, storing, member, source, received_at, **options)
                )
            except OSError as error:
                raise PlatformError(f"The upload cannot be stored: {error}") from error
        return await store(home, kept)
