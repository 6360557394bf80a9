"""Unrated matches against chosen bots."""

from collections.abc import Sequence
from itertools import cycle, islice

from sqlalchemy import func, select

from arena.records.errors import ArenaError, NotAllowedError
from arena.records.text import counted
from arena.service.access import Actor
from arena.service.bots.house import HOUSE_BOTS, SEARCHER, ensure_house_bots, house_version, opponent_name
from arena.service.bots.jobs import ladder_spec, queue_match
from arena.service.bots.versions import playable_version, require_public
from arena.service.home import Home
from arena.service.ladders.ladders import find_ladder, require_visible_ladder
from arena.store.jobs import PENDING, Job
from arena.store.matches import Purpose


def challenge(
    home: Home,
    actor: Actor,
    bots: Sequence[str],
    ladder: str | None = None,
    most_pending: int | None = None,
    matches: int = 1,
) -> list[int]:
    """Queue matches under a ladder's rules, each with new cards, and return their jobs' ids.

    The first bot is the actor's own. Each is `NAME` or `NAME@NUMBER`, and house bots take the seats that are left.
    """
    require_visible_ladder(home, actor, ladder)
    with home.db.read() as session:
        bots = [*bots[:1], *(opponent_name(session, name, actor) for name in bots[1:])]
    ensure_house_bots(home, [*HOUSE_BOTS, SEARCHER] if f"house:{SEARCHER}" in bots else HOUSE_BOTS)
    with home.db.write() as session:
        found = find_ladder(session, ladder)
        size = found.rules["players"]
        if not 1 <= len(bots) <= size:
            raise ArenaError(f"A challenge on {found.name!r} seats from 1 to {size} bots, not {len(bots)}.")
        versions = [playable_version(session, reference, found, actor=actor) for reference in bots]
        for version in versions:
            require_public(session, version.bot)
        actor.require(versions[0].bot.owned_by, f"send {versions[0].bot.name} into a challenge")
        asker = actor.owner.key
        waiting = select(func.count()).where(PENDING, Job.purpose == Purpose.CHALLENGE, Job.requested_by == asker)
        if most_pending is not None and (session.scalar(waiting) or 0) >= most_pending:
            raise NotAllowedError(f"You may have {counted(most_pending, 'challenge')} waiting. Let one finish first.")
        versions += [house_version(session, name) for name in islice(cycle(HOUSE_BOTS[::-1]), size - len(bots))]
        specs = [ladder_spec(home.settings, found, versions) for _ in range(matches)]
        columns = {"ladder_id": found.id, "requested_by": asker}
        return [queue_match(session, Purpose.CHALLENGE, spec, versions, **columns).id for spec in specs]
