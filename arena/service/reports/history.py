"""How a bot has been doing on a ladder. Each report looks at its latest matches, so its cost stays flat."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import Annotated

from pydantic import Field
from sqlalchemy import Select, select
from sqlalchemy.orm import Session, aliased

from arena.ranking.by_title import Tally, added, lead_in_match
from arena.ranking.intervals import estimate
from arena.service.access import STRANGER, Actor
from arena.service.actions import Role, action
from arena.service.bots.versions import find_bot, find_version
from arena.service.home import Home
from arena.service.ladders.ladders import find_ladder
from arena.service.views import HeadToHead, RatingPoint, ResultsByTitle, Rivals, TitleResult
from arena.store.bots import Bot, Entry, Version
from arena.store.matches import Match, SeatResult
from arena_sdk.president.titles import title

LATEST_MATCHES = 500


def rating_history(home: Home, name: str, ladder: str | None = None, actor: Actor = STRANGER) -> list[RatingPoint]:
    """Its rating after each match, oldest first."""
    with home.db.read() as session:
        seats = _rated_seats(session, name, ladder, actor).subquery()
        rows = session.execute(
            select(seats.c.match_id, Version.number, seats.c.mu, seats.c.sigma)
            .join(Version, Version.id == seats.c.version_id)
            .order_by(seats.c.match_id)
        )
        return [RatingPoint(match=match, version=number, mu=mu, sigma=sigma) for match, number, mu, sigma in rows]


def head_to_head(
    home: Home, name: str, ladder: str | None = None, actor: Actor = STRANGER, version: int | None = None
) -> list[HeadToHead]:
    """Its record against each opponent, the most often met first. A fault is a loss to all, and ranks nobody else."""
    with home.db.read() as session:
        own, other = _rated_seats(session, name, ladder, actor, version).subquery(), aliased(SeatResult)
        rows = session.execute(
            select(
                Bot.name,
                own.c.points - other.points,
                own.c.verdict,
                other.verdict,
                Match.faulted,
                Match.deals,
                Match.id,
            )
            .select_from(own)
            .join(Match, Match.id == own.c.match_id)
            .join(other, (other.match_id == own.c.match_id) & (other.bot_id != own.c.bot_id))
            .join(Bot, Bot.id == other.bot_id)
        )
        records = defaultdict[str, Counter[int]](Counter)
        # A house bot may take several seats, and those share their luck.
        leads = defaultdict[str, defaultdict[int, list[float]]](lambda: defaultdict(list))
        for opponent, lead, own_fault, their_fault, faulted, deals, match in rows:
            if own_fault or their_fault:
                records[opponent][-1 if own_fault else 1] += 1
            elif not faulted:
                records[opponent][(lead > 0) - (lead < 0)] += 1
                leads[opponent][match].append(lead / deals)
    most_met = sorted(records.items(), key=lambda item: (-item[1].total(), item[0]))
    return [_record(rival, tally, list(map(fmean, leads[rival].values()))) for rival, tally in most_met]


def _record(opponent: str, tally: Counter[int], leads: list[float]) -> HeadToHead:
    found = estimate(leads) if leads else None
    margin, radius = (found.mean, found.radius) if found else (None, None)
    return HeadToHead(opponent=opponent, wins=tally[1], draws=tally[0], losses=tally[-1], margin=margin, radius=radius)


@action("bots.rivals", Role.ANYONE, "GET /bots/{name}/rivals")
def rivals(
    home: Home,
    actor: Actor,
    name: str,
    ladder: Annotated[str | None, Field(description="By default, the one on which it played last")] = None,
    version: Annotated[int | None, Field(description="By default, the one that played last")] = None,
) -> Rivals:
    """A version's margin against each opponent in its latest rated matches, with a 95% interval."""
    with home.db.read() as session:
        bot = find_bot(session, name, actor)
        seats = select(SeatResult).where(SeatResult.bot_id == bot.id, SeatResult.mu.is_not(None))
        if version is not None:
            seats = seats.where(SeatResult.version_id == find_version(session, bot, version).id)
        if ladder is not None:
            seats = seats.join(Entry).where(Entry.ladder_id == find_ladder(session, ladder).id)
        last = session.scalar(seats.order_by(SeatResult.match_id.desc()).limit(1))
        if last is None or last.entry is None:
            return Rivals(bot=bot.name, ladder=find_ladder(session, ladder).name, version=version, rivals=[])
        name, ladder, version = bot.name, last.entry.ladder.name, last.version.number
    found = head_to_head(home, name, ladder, actor, version)
    found.sort(key=lambda each: (each.radius is None, (each.margin or 0) + (each.radius or 0)))
    return Rivals(bot=name, ladder=ladder, version=version, rivals=found)


def results_by_title(home: Home, name: str, ladder: str | None = None, actor: Actor = STRANGER) -> ResultsByTitle:
    """How the version that played last did with each title, beside how its opponents did with the same."""
    with home.db.read() as session:
        seats = _rated_seats(session, name, ladder, actor).subquery()
        rows = session.execute(
            select(Version.number, seats.c.position, Match.by_title)
            .select_from(seats)
            .join(Version, Version.id == seats.c.version_id)
            .join(Match, Match.id == seats.c.match_id)
            .order_by(seats.c.match_id.desc())
        ).all()
    version = next((number for number, _, tallies in rows if tallies), None)
    matches = [(position, tallies) for number, position, tallies in rows if tallies and number == version]
    by_title = defaultdict[str, list[tuple[int, Sequence[Tally]]]](list)
    for position, tallies in matches:
        by_place = list(zip(*tallies, strict=True))
        for held, (first, *more) in _places_of_titles(len(tallies)).items():
            merged = [added([row[at] for at in (first, *more)]) for row in tallies] if more else by_place[first]
            by_title[held].append((position, merged))
    titles = [_title_result(held, found) for held, found in by_title.items()]
    # Legs of one deal have no titles.
    return ResultsByTitle(version=version, matches=len(matches), titles=titles if any(t.deals for t in titles) else [])


@cache
def _places_of_titles(players: int) -> dict[str, list[int]]:
    """A large table has several Citizens."""
    names = [title(place, players) for place in range(players)]
    return {name: [place for place in range(players) if names[place] == name] for name in names}


def _title_result(held: str, matches: list[tuple[int, Sequence[Tally]]]) -> TitleResult:
    """Each match is the bot's position in it, and every bot's tally with this title."""
    deals, points = added([tallies[position] for position, tallies in matches])
    leads = [each for position, tallies in matches if (each := lead_in_match(tallies, position)) is not None]
    lead = estimate(leads) if leads else None
    return TitleResult(
        title=held,
        deals=deals,
        points_per_deal=points / deals if deals else None,
        lead=lead and lead.mean,
        radius=lead and lead.radius,
    )


def _rated_seats(
    session: Session, name: str, ladder: str | None, actor: Actor, version: int | None = None
) -> Select[SeatResult]:
    bot = find_bot(session, name, actor)
    entries = select(Entry.id).where(Entry.bot_id == bot.id, Entry.ladder_id == find_ladder(session, ladder).id)
    rated = select(SeatResult).where(
        SeatResult.bot_id == bot.id, SeatResult.entry_id.in_(entries), SeatResult.mu.is_not(None)
    )
    if version is not None:
        rated = rated.where(SeatResult.version_id == find_version(session, bot, version).id)
    return rated.order_by(SeatResult.match_id.desc()).limit(LATEST_MATCHES)
