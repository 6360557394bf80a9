"""What the commands and the API read of ladders, bots and matches.

Each imports its use case only when it runs, so that a competitor's command which only asks a server starts quickly.
"""

from typing import Annotated, Literal

from pydantic import Field

from arena.records.match import Note
from arena.service.access import Actor
from arena.service.actions import DEFAULT_LIMIT, Attachment, Cursor, Limit, Role, action
from arena.service.home import Home
from arena.service.views import (
    About,
    BotLogs,
    BotView,
    JobView,
    LadderView,
    MatchFilter,
    MatchView,
    Page,
    Standing,
    Status,
    SubmissionView,
)


@action("arena.about", Role.ANYONE, "GET /about", cached=True, submitting=True)
def show_about(home: Home, actor: Actor) -> About:
    """The server's version, its default ladder and its limits on uploads."""
    from arena.service.reports.about import about

    return about(home)


@action("arena.status", Role.ANYONE, "GET /status", cached=True, submitting=True)
def show_status(home: Home, actor: Actor) -> Status:
    """What is being played, what is waiting, and whether play is paused."""
    from arena.service.reports.status import status

    return status(home, actor)


@action("ladders.list", Role.ANYONE, "GET /ladders", cached=True)
def list_ladders(home: Home, actor: Actor) -> list[LadderView]:
    """The ladders, oldest first."""
    from arena.service.ladders import ladders

    return ladders.list_ladders(home, actor)


@action("ladders.show", Role.ANYONE, "GET /ladders/{name}", cached=True, submitting=True)
def show_ladder(home: Home, actor: Actor, name: str) -> LadderView:
    """A ladder's rules, limits and deadline."""
    from arena.service.ladders import ladders

    return ladders.get_ladder(home, name)


@action("ladders.leaderboard", Role.ANYONE, "GET /ladders/{name}/leaderboard", cached=True)
def show_leaderboard(
    home: Home, actor: Actor, name: str, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT, season: bool = False
) -> Page[Standing]:
    """A ladder's standings, best first. Once its final has begun they are the final's, unless `season` is true."""
    from arena.service.reports.leaderboard import leaderboard

    return home.shared(leaderboard, name, cursor or 0, limit, season)


@action("bots.list", Role.ANYONE, "GET /bots")
def list_bots(
    home: Home, actor: Actor, owner: str | None = None, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[BotView]:
    """The bots, in order of their first upload."""
    from arena.service.reports import bots

    return bots.list_bots(home, actor, owner, cursor or 0, limit)


@action("bots.show", Role.ANYONE, "GET /bots/{name}")
def show_bot(home: Home, actor: Actor, name: str) -> BotView:
    """A bot and its versions."""
    from arena.service.reports import bots

    return bots.get_bot(home, name, actor)


@action("bots.version", Role.MEMBER, "GET /bots/{name}/versions/{number}", submitting=True)
def show_submission(home: Home, actor: Actor, name: str, number: int) -> SubmissionView:
    """How far a version of your bot has come through its build and validation. Ask until it is `done`."""
    from arena.service.reports import bots

    return bots.get_submission(home, name, number, actor)


@action("bots.logs", Role.MEMBER, "GET /bots/{name}/logs")
def show_logs(
    home: Home,
    actor: Actor,
    name: str,
    version: Annotated[int | None, Field(description="By default, the last upload")] = None,
    match: Annotated[int | None, Field(description="Only this match")] = None,
    latest: Annotated[int, Field(ge=0, le=20, description="How many matches without a fault")] = 1,
) -> BotLogs:
    """Your bot's output and faults."""
    from arena.service.reports import logs

    return logs.bot_logs(home, actor, name, version, match, latest)


@action("matches.list", Role.ANYONE, "GET /matches")
def list_matches(
    home: Home,
    actor: Actor,
    ladder: str | None = None,
    bot: str | None = None,
    purpose: Annotated[
        Literal["ladder", "tournament", "challenge", "validation"] | None,
        Field(description="Without it, all but validation matches"),
    ] = None,
    tournament_id: int | None = None,
    faulted: Annotated[bool, Field(description="Only those that a fault ended")] = False,
    opponent: Annotated[str | None, Field(description="Only those in which `bot` met this one")] = None,
    version: Annotated[int | None, Field(description="Only those of this version of `bot`")] = None,
    lost: Annotated[bool, Field(description="Only where `bot` faulted, or trailed `opponent` or else par")] = False,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[MatchView]:
    """Finished matches, newest first."""
    from arena.service.reports import matches

    chosen = MatchFilter(
        ladder=ladder,
        bot=bot,
        purpose=purpose,
        tournament_id=tournament_id,
        faulted=faulted,
        opponent=opponent,
        version=version,
        lost=lost,
    )
    return matches.list_matches(home, chosen, cursor, limit, actor)


@action("matches.show", Role.ANYONE, "GET /matches/{match_id}")
def show_match(home: Home, actor: Actor, match_id: int) -> MatchView:
    """A match's result."""
    from arena.service.reports import matches

    return matches.get_match(home, match_id, actor)


@action("matches.replay", Role.ANYONE, "GET /matches/{match_id}/replay")
def get_replay(home: Home, actor: Actor, match_id: int) -> Attachment:
    """The replay's file, for `arena replay`."""
    from arena.service.reports import matches

    return Attachment(matches.replay_data(home, match_id, actor), matches.replay_name(match_id))


@action("matches.notes", Role.ANYONE, "GET /matches/{match_id}/notes")
def get_notes(home: Home, actor: Actor, match_id: int) -> dict[int, tuple[Note, ...]]:
    """What your own bots noted about their moves, by their index in the match."""
    from arena.service.reports import matches

    return matches.replay_notes(home, match_id, actor)


@action("matches.job", Role.ANYONE, "GET /jobs/{job_id}")
def show_job(home: Home, actor: Actor, job_id: int) -> JobView:
    """A match that is waiting or running. Once it has finished, `match` is its id."""
    from arena.service.reports.status import get_job

    return get_job(home, job_id, actor)
