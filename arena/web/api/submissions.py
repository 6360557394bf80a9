"""Uploads, and changes to which version plays where."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import Field

from arena.records.base import Record
from arena.records.errors import PlatformError
from arena.service.bots import participation, submissions
from arena.service.names import usable_name
from arena.service.reports import bots
from arena.service.views import BotView, SubmissionView
from arena.web.api.conventions import NEEDS_TOKEN
from arena.web.dependencies import CurrentHome, SignedIn
from arena.web.receiving import AskedAt, in_turn, receive_upload
from arena.web.throttle import throttles
from arena.web.throttled_actions import validation_turn

router = APIRouter(tags=["Submissions"], dependencies=NEEDS_TOKEN)

_RAW_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}
# So many characters fit in a file's name, even at four bytes each.
_LONGEST_FILE_NAME = 60


class OnLadder(Record):
    ladder: str | None = Field(default=None, description="By default, the default ladder")


class OneVersion(Record):
    version: int | None = None


class VersionOnLadder(OneVersion, OnLadder):
    pass


@router.post("/submissions", status_code=202, openapi_extra={"requestBody": _RAW_BODY})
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
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, not a form. With curl: --data-binary @FILE")
    site, limits = home.settings.site, throttles(request)
    quota = None if member.organiser else submissions.Quota(site.bots_per_owner, site.stored_mb_per_owner)
    submissions.require_room(home)
    with limits.unanswered_uploads.holding(member.name), home.blobs.scratch() as scratch:
        # A lone bot.py is named after its folder.
        folder = usable_name((owner or member.team or member.name)[:_LONGEST_FILE_NAME])
        source = scratch / folder / usable_name(filename[-_LONGEST_FILE_NAME:])
        with limits.running_uploads.holding(member.name):
            if not member.organiser:
                limits.uploads.take(member.owner)
            try:
                source.parent.mkdir()
                received_at = await receive_upload(request, home, member, source)
            except OSError as error:
                raise PlatformError(f"The upload cannot be stored: {error}") from error

        def store() -> SubmissionView:
            receipt = submissions.submit(
                home, source, name, ladder, actor=member, owner=owner, received_at=received_at, quota=quota, late=late
            )
            submission = bots.get_submission(home, receipt.bot, receipt.version, member)
            return submission.also_warning(receipt.warnings)

        return await in_turn(member.name, store)


@router.post("/bots/{name}/enter", status_code=202)
def enter(
    request: Request, home: CurrentHome, member: SignedIn, asked_at: AskedAt, name: str, choice: VersionOnLadder
) -> SubmissionView:
    """Enter a stored version on a ladder: by default, the newest that plays."""
    with validation_turn(request, member):
        receipt = participation.enter(home, member, name, choice.ladder, choice.version, asked_at=asked_at)
    return bots.get_submission(home, receipt.bot, receipt.version, member)


@router.post("/bots/{name}/rollback", status_code=202)
def roll_back(
    request: Request, home: CurrentHome, member: SignedIn, asked_at: AskedAt, name: str, choice: VersionOnLadder
) -> SubmissionView:
    """Go back to a version: by default the one before the current, on all the bot's ladders."""
    with validation_turn(request, member):
        receipt = participation.roll_back(home, member, name, choice.version, choice.ladder, asked_at=asked_at)
    return bots.get_submission(home, receipt.bot, receipt.version, member)


@router.post("/bots/{name}/leave")
def leave(home: CurrentHome, member: SignedIn, asked_at: AskedAt, name: str, choice: OnLadder) -> BotView:
    """Take your bot off a ladder."""
    participation.leave(home, member, name, choice.ladder, asked_at=asked_at)
    return bots.get_bot(home, name, member)


@router.post("/bots/{name}/retire")
def retire(home: CurrentHome, member: SignedIn, asked_at: AskedAt, name: str, choice: OneVersion) -> BotView:
    """Take a version out of play, or with no `version` the whole bot. Its results stay."""
    participation.retire(home, member, name, choice.version, asked_at=asked_at)
    return bots.get_bot(home, name, member)
