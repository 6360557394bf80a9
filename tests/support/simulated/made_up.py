"""Fills an arena on SQLite with many bots and made-up results, far faster than they could be played."""

from collections.abc import Sequence
from random import Random

from sqlalchemy import func, insert, select, update

from arena.service.access import ORGANISER
from arena.service.bots.house import ensure_house_bots, house_version
from arena.service.home import Home
from arena.service.ladders.ladders import find_ladder
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest, format_of
from arena.service.tournaments.reports import find_tournament
from arena.service.tournaments.schedule import schedule_matches, slot
from arena.store.base import now
from arena.store.bots import Author, Bot, Entry, EntryState, Ladder, Version
from arena.store.matches import Match, Purpose, SeatResult
from arena.store.people import Person
from arena.store.tournaments import ScheduledMatch, TournamentState

FIRST_ID = 100
_BATCH = 10_000
_BY_TITLE = [[[9, 20], [9, 15], [9, 12], [9, 7]]] * 4


def fill_ladder(home: Home, bots: int, matches_for_each: int, rng: Random, owners: Sequence[int] = ()) -> None:
    """The bots are bot100, bot101 and so on, and all play as `lowest`. `owners` has a person's id for each.

    By default each has a new owner with no account: o100, o101 and so on.
    """
    ensure_house_bots(home)
    ids = range(FIRST_ID, FIRST_ID + bots)
    skills = dict(zip(ids, sorted(rng.gauss(25, 6) for _ in ids), strict=True))
    with home.db.write() as session:
        model, ladder = house_version(session, "lowest"), find_ladder(session, None).id
        built = {"number": 1, "digest": model.digest, "size": model.size, "program": model.program}
        if not owners:
            session.add_all(people := [Person(handle=f"o{n}") for n in ids])
            session.flush()
            owners = [person.id for person in people]
        whose = {n: {"person_id": person} for n, person in zip(ids, owners, strict=True)}
        session.execute(insert(Bot), [{"id": n, "name": f"bot{n}", "key": f"bot{n}"} | whose[n] for n in ids])
        session.execute(insert(Version), [{"id": n, "bot_id": n} | built for n in ids])
        session.execute(insert(Author), [{"version_id": n} | whose[n] for n in ids])
        session.execute(insert(Entry), [_entry(n, ladder, skills[n], rng) for n in ids])
        total = bots * matches_for_each
        for first in range(1, total + 1, _BATCH):
            batch = range(first, min(first + _BATCH, total + 1))
            played = {"purpose": Purpose.LADDER, "ladder_id": ladder, "deals": 40, "by_title": _BY_TITLE}
            matches = [{"id": m, "job_id": -m, "faulted": False, "finished_at": now()} | played for m in batch]
            session.execute(insert(Match.__table__), matches)
            session.execute(insert(SeatResult.__table__), [seat for m in batch for seat in _seats(m, ids, skills, rng)])
        session.execute(update(Ladder).values(matches=total))


def _entry(bot: int, ladder: int, mu: float, rng: Random) -> dict:
    matches, sigma = rng.randint(350, 450), rng.uniform(0.15, 0.3)
    place = {"id": bot, "bot_id": bot, "version_id": bot, "ladder_id": ladder, "listed": True, "joined_after": 0}
    figures = {"mu": mu, "sigma": sigma, "score": mu - 3 * sigma, "matches": matches, "deals": 40 * matches}
    return place | figures | {"state": EntryState.ACTIVE, "points": 60 * matches}


def _seats(match: int, ids: range, skills: dict[int, float], rng: Random) -> list[dict]:
    """Four bots that are near in skill, as the matchmaker would seat them."""
    start = rng.randrange(len(ids) - 40)
    return [
        {"match_id": match, "position": position, "bot_id": bot, "version_id": bot, "entry_id": bot}
        | {"points": rng.randint(45, 75), "presidents": 10, "scums": 10, "mu": skills[bot], "sigma": 0.2}
        for position, bot in enumerate(rng.sample(ids[start : start + 40], 4))
    ]


def start_tournament(home: Home, name: str, played: float, rng: Random, **options) -> None:
    """A public tournament of the ladder's bots, with this share of its first round played."""
    create_tournament(home, TournamentRequest(name=name, ladder="main", **options))
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        schedule_matches(session, tournament, format_of(tournament).next_round([], rng))
        tournament.state, tournament.round, tournament.published = TournamentState.RUNNING, 1, True
        drawn = session.scalars(select(ScheduledMatch).where(ScheduledMatch.tournament_id == tournament.id)).all()
        first = 1 + (session.scalar(select(func.max(Match.id))) or 0)
        chosen = dict(enumerate(drawn[: round(played * len(drawn))], first))
        if not chosen:
            return
        same = {"purpose": Purpose.TOURNAMENT, "tournament_id": tournament.id, "deals": 40, "faulted": False}
        matches = [{"id": m, "job_id": -m, "slot": slot(scheduled)} | same for m, scheduled in chosen.items()]
        session.execute(insert(Match.__table__), matches)
        versions = {entry.position: entry.version for entry in tournament.entries} | {
            None: house_version(session, "greedy")
        }
        seats = [
            {"match_id": m, "position": seat, "bot_id": versions[player].bot_id, "version_id": versions[player].id}
            | {"points": rng.randint(45, 75), "presidents": 10, "scums": 10}
            for m, scheduled in chosen.items()
            for seat, player in enumerate(scheduled.lineup)
        ]
        session.execute(insert(SeatResult.__table__), seats)
        for m, scheduled in chosen.items():
            scheduled.match_id = m
