"""Matches, their replays, and challenges."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from arena.records import replay_file
from arena.records.base import Record
from arena.records.match import Note
from arena.records.replay_export import export
from arena.service.reports import matches, status
from arena.service.views import JobView, MatchFilter, MatchView, Page
from arena.web.api.conventions import DEFAULT_LIMIT, NEEDS_TOKEN, Cursor, Limit
from arena.web.dependencies import CurrentActor, CurrentHome, SignedIn
from arena.web.downloads import download
from arena.web.throttled_actions import queue_challenge

router = APIRouter(tags=["Matches"])


class Challenge(Record):
    bots: list[str] = Field(description="Your own first. Each is NAME or NAME@VERSION; house bots fill the table")
    ladder: str | None = Field(default=None, description="Whose rules and limits apply")


@router.get("/matches")
def list_matches(
    home: CurrentHome,
    actor: CurrentActor,
    ladder: str | None = None,
    bot: str | None = None,
    purpose: Annotated[
        Literal["ladder", "tournament", "challenge", "validation"] | None,
        Query(description="Without it, all but validation matches"),
    ] = None,
    tournament_id: int | None = None,
    faulted: Annotated[bool, Query(description="Only those that a fault ended")] = False,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[MatchView]:
    """Finished matches, newest first."""
    chosen = MatchFilter(ladder=ladder, bot=bot, purpose=purpose, tournament_id=tournament_id, faulted=faulted)
    return matches.list_matches(home, chosen, cursor, limit, actor)


@router.get("/matches/{match_id}")
def get_match(home: CurrentHome, actor: CurrentActor, match_id: int) -> MatchView:
    """A match's result."""
    return matches.get_match(home, match_id, actor)


@router.get(
    "/matches/{match_id}/replay",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def get_replay(home: CurrentHome, actor: CurrentActor, match_id: int) -> Response:
    """The replay's file, for `arena replay`."""
    return download(matches.replay_data(home, match_id, actor), f"match-{match_id}{replay_file.SUFFIX}")


@router.get("/matches/{match_id}/export")
def export_replay(home: CurrentHome, actor: CurrentActor, match_id: int) -> dict[str, Any]:
    """Every hand and move, as `arena replay export --json` prints them."""
    return export(replay_file.decode(matches.replay_data(home, match_id, actor)))


@router.get("/matches/{match_id}/notes")
def get_notes(home: CurrentHome, actor: CurrentActor, match_id: int) -> dict[int, tuple[Note, ...]]:
    """What your own bots noted about their moves, by their index in the match."""
    return matches.replay_notes(home, match_id, actor)


@router.post("/challenges", status_code=202, dependencies=NEEDS_TOKEN)
def create_challenge(request: Request, home: CurrentHome, member: SignedIn, challenge: Challenge) -> JobView:
    """Queue an unrated match. Follow it at `/jobs/{job_id}`."""
    return status.get_job(home, queue_challenge(request, member, challenge.bots, challenge.ladder))


@router.get("/jobs/{job_id}")
def get_job(home: CurrentHome, actor: CurrentActor, job_id: int) -> JobView:
    """A match that is waiting or running. Once it has finished, `match` is its id."""
    return status.get_job(home, job_id, actor)
