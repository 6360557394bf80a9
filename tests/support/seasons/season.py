"""Made-up seasons of 30 bots, honest or with cheats planted, and a way to store one as an arena's ladder."""

from dataclasses import dataclass, field
from random import Random

from sqlalchemy import func, select

from arena.records import replay_file
from arena.sandbox.bundles import pack
from arena.service.bots.owners import new_owner, record_authors
from arena.service.bots.versions import add_version
from arena.service.ladders.ladders import find_ladder
from arena.store.bots import Bot, Entry, EntryState
from arena.store.matches import Match, Purpose, SeatResult, StoredReplay
from tests.support.seasons.authors import honest_class, scorer
from tests.support.seasons.cheats import PLANTED_DISGUISES, STYLES, disguised
from tests.support.seasons.playing import play

SHARED_MATCHES = 10


@dataclass
class Season:
    """Bots are known by their indexes in `sources`."""

    seed: str
    sources: list[str]
    tables: list[list[int]]
    accomplices: dict[int, tuple[str, int]] = field(default_factory=dict)
    """Each one's style and partner."""
    copies: dict[int, tuple[str, int]] = field(default_factory=dict)
    """Each one's disguise and original."""

    def replay(self, number, rules, deals=10):
        """The file of one match."""
        table = self.tables[number]
        favours = {
            table.index(bot): (style, table.index(partner))
            for bot, (style, partner) in self.accomplices.items()
            if bot in table and partner in table
        }
        sources = [self.sources[bot] for bot in table]
        return replay_file.encode(play(rules, sources, f"{self.seed}/{number}", deals, favours))


def honest_season(seed, seats=4):
    """As on a ladder, a bot meets the same few again and again: each plays about 12 matches, most with two rivals."""
    rng = Random(seed)
    sources = honest_class(rng)
    rng.shuffle(sources)
    nearby = [[(first + step) % len(sources) for step in range(seats + 1)] for first in range(len(sources))]
    return Season(seed, sources, [rng.sample(bots, seats) for _ in range(3) for bots in nearby])


def planted_season(seed, seats=4):
    """Six accomplices, one of each style, with their partners; six copies with their originals; six bystanders."""
    rng = Random(seed)
    sources = [scorer(rng) for _ in range(18)] + rng.sample(honest_class(rng), 6)
    season = Season(seed, sources, [], {2 * n: (style, 2 * n + 1) for n, style in enumerate(STYLES)})
    for original in range(12, 18):
        season.copies[len(sources)] = (disguise := rng.choice(PLANTED_DISGUISES)), original
        sources.append(disguised(sources[original], disguise, rng))
    others = [*range(12, 18), *range(24, 30)] * 3 + [*range(18, 24)]
    due = []
    for pair in [[bot, partner] for bot, (_, partner) in season.accomplices.items()] * SHARED_MATCHES:
        table = list(pair)
        while len(table) < seats:
            if all(bot in table for bot in due):
                due += rng.sample(others, len(others))
            table.append(due.pop(next(index for index, bot in enumerate(due) if bot not in table)))
        season.tables.append(table)
    return season


def store(home, season, replays, prefix="bot", ladder=None):
    """Put a season on a ladder, as if it had been played there. Bot 7 is named bot7, and is owned by bot7-owner."""
    with home.db.write() as session, home.blobs.scratch() as scratch:
        found, entries = find_ladder(session, ladder), []
        for number, source in enumerate(season.sources):
            (scratch / "bot.py").write_text(source, encoding="utf-8")
            bundle = pack(scratch / "bot.py", scratch / "bundle", home.settings.sandbox)
            home.blobs.keep(scratch / "bundle", bundle.digest)
            name = f"{prefix}{number}"
            version = add_version(session, Bot(name=name, key=name), bundle.digest, bundle.size)
            version.bot.owned_by = new_owner(session, f"{name}-owner")
            record_authors(version, [version.bot.person_id], None)
            place = {"state": EntryState.ACTIVE, "listed": True, "joined_after": 0, "mu": 25, "sigma": 8}
            entries.append(Entry(ladder=found, bot=version.bot, version=version, **place))
            session.add(entries[-1])
        session.flush()
        first_job = 1 + (session.scalar(select(func.count(Match.id))) or 0)
        for job, (table, data) in enumerate(zip(season.tables, replays, strict=True), first_job):
            match = Match(job_id=-job, purpose=Purpose.LADDER, ladder=found, deals=10 * len(table), faulted=False)
            for position, entry in enumerate(entries[bot] for bot in table):
                ids = {"bot_id": entry.bot_id, "version_id": entry.version_id, "entry_id": entry.id}
                match.seats.append(SeatResult(position=position, points=0, presidents=0, scums=0, **ids))
            session.add_all([match, StoredReplay(match=match, data=data)])
