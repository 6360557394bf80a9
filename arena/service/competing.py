"""What owners, and the organiser, do with bots that are stored.

Each imports its use case only when it runs, so that a competitor's command which only asks a server starts quickly.
"""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from arena.service.access import Actor
from arena.service.actions import Role, action
from arena.service.home import Home
from arena.service.views import BotView, ChallengeView, SubmissionView

MOST_MATCHES = 20
_Ladder = Annotated[str | None, Field(description="By default, the default ladder")]


@action("bots.enter", Role.MEMBER, "POST /bots/{name}/enter", status=202, throttle="uploads")
def enter(
    home: Home,
    actor: Actor,
    name: str,
    ladder: _Ladder = None,
    version: int | None = None,
    asked_at: datetime | None = None,
) -> SubmissionView:
    """Enter a stored version on a ladder: by default, the newest that plays."""
    from arena.service.bots import participation
    from arena.service.reports.bots import get_submission

    receipt = participation.enter(home, actor, name, ladder, version, asked_at=asked_at)
    return get_submission(home, receipt.bot, receipt.version, actor)


@action("bots.rollback", Role.MEMBER, "POST /bots/{name}/rollback", status=202, throttle="uploads")
def roll_back(
    home: Home,
    actor: Actor,
    name: str,
    version: int | None = None,
    ladder: str | None = None,
    asked_at: datetime | None = None,
) -> SubmissionView:
    """Go back to a version: by default the one before the current, on all the bot's ladders."""
    from arena.service.bots import participation
    from arena.service.reports.bots import get_submission

    receipt = participation.roll_back(home, actor, name, version, ladder, asked_at=asked_at)
    return get_submission(home, receipt.bot, receipt.version, actor)


@action("bots.leave", Role.MEMBER, "POST /bots/{name}/leave")
def leave(home: Home, actor: Actor, name: str, ladder: _Ladder = None, asked_at: datetime | None = None) -> BotView:
    """Take your bot off a ladder."""
    from arena.service.bots import participation
    from arena.service.reports.bots import get_bot

    participation.leave(home, actor, name, ladder, asked_at=asked_at)
    return get_bot(home, name, actor)


@action("bots.retire", Role.MEMBER, "POST /bots/{name}/retire")
def retire(
    home: Home, actor: Actor, name: str, version: int | None = None, asked_at: datetime | None = None
) -> BotView:
    """Take a version out of play, or with no `version` the whole bot. Its results stay."""
    from arena.service.bots import participation
    from arena.service.reports.bots import get_bot

    participation.retire(home, actor, name, version, asked_at=asked_at)
    return get_bot(home, name, actor)


@action("bots.rename", Role.MEMBER, "POST /bots/{bot}/rename", throttle="uploads")
def rename(home: Home, actor: Actor, bot: str, name: str) -> BotView:
    """Give your bot another name, in its past results and replays too. It counts as an upload."""
    from arena.service.bots.renaming import rename_bot
    from arena.service.reports.bots import get_bot

    return get_bot(home, rename_bot(home, actor, bot, name), actor)


@action("bots.disable", Role.ORGANISER, "POST /bots/{name}/disable")
def disable(
    home: Home, actor: Actor, name: str, reason: Annotated[str, Field(description="Everyone can read it")] = ""
) -> BotView:
    """Stop a bot from playing and from being uploaded again."""
    from arena.service.bots import participation
    from arena.service.reports.bots import get_bot

    participation.disable_bot(home, name, reason.strip() or "Disabled by the organiser.")
    return get_bot(home, name, actor)


@action("bots.enable", Role.ORGANISER, "POST /bots/{name}/enable")
def enable(home: Home, actor: Actor, name: str) -> BotView:
    """Let a disabled or benched bot play again."""
    from arena.service.bots import participation
    from arena.service.reports.bots import get_bot

    participation.enable_bot(home, name)
    return get_bot(home, name, actor)


@action("matches.challenge", Role.MEMBER, "POST /challenges", status=202, recorded=False, throttle="challenges")
def challenge(
    home: Home,
    actor: Actor,
    bots: Annotated[
        list[str], Field(description="Your own first. Each is NAME or NAME@VERSION; house bots fill the table")
    ],
    ladder: Annotated[str | None, Field(description="Whose rules and limits apply")] = None,
    matches: Annotated[int, Field(ge=1, le=MOST_MATCHES)] = 1,
) -> ChallengeView:
    """Queue unrated matches. Follow each at `/jobs/{job_id}`."""
    from arena.service.bots import challenges
    from arena.service.reports.status import get_job

    most_pending = None if actor.organiser else home.site.pending_challenges
    jobs = challenges.challenge(home, actor, bots, ladder, most_pending, matches)
    return ChallengeView(**dict(get_job(home, jobs[0], actor)), jobs=jobs)
