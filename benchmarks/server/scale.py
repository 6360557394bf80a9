"""Do the site's main pages, and picking the next table, stay quick as a ladder grows tenfold?

python -m benchmarks.server.scale [--bots 200] [--requests 200]

Two arenas are filled with made-up results, 100 matches for each bot, and served on loopback. Requests alternate between
them. Picking a table is the scheduler's whole step, from its queries to the queued job.
"""

import argparse
import gc
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from sqlalchemy import insert, update

from arena.service.bots.house import ensure_house_bots, house_version
from arena.service.home import Home
from arena.service.ladders.ladders import find_ladder
from arena.service.scheduling.pairing import queue_ladder_match
from arena.store.base import now
from arena.store.bots import Bot, Entry, EntryState, Ladder, Version
from arena.store.matches import Match, Purpose, SeatResult
from tests.support.site import running_site

MATCHES_FOR_EACH_BOT = 100
FIRST_ID = 100
BATCH = 10_000


def fill(home: Home, bots: int, rng: Random) -> None:
    ensure_house_bots(home)
    ids = range(FIRST_ID, FIRST_ID + bots)
    skills = dict(zip(ids, sorted(rng.gauss(25, 6) for _ in ids), strict=True))
    with home.db.write() as session:
        model, ladder = house_version(session, "lowest"), find_ladder(session, None).id
        built = {"number": 1, "digest": model.digest, "size": model.size, "program": model.program}
        session.execute(
            insert(Bot), [{"id": n, "name": f"bot{n}", "key": f"bot{n}", "owner": f"o{n // 2}"} for n in ids]
        )
        session.execute(insert(Version), [{"id": n, "bot_id": n} | built for n in ids])
        session.execute(insert(Entry), [_entry(n, ladder, skills[n], rng) for n in ids])
        total = bots * MATCHES_FOR_EACH_BOT
        for first in range(1, total + 1, BATCH):
            batch = range(first, min(first + BATCH, total + 1))
            played = {"purpose": Purpose.LADDER, "ladder_id": ladder, "deals": 40}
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


def actions(stack: ExitStack, bots: int) -> dict[str, Callable[[], object]]:
    rng, home = Random(bots), Home(Path(stack.enter_context(TemporaryDirectory())))
    fill(home, bots, rng)
    client = stack.enter_context(running_site(home)).client(follow_redirects=True)

    def get(path: str) -> Callable[[], object]:
        return lambda: client.get(path.format(bot=f"bot{FIRST_ID + rng.randrange(bots)}")).raise_for_status()

    def pick() -> None:
        with home.db.write() as session:
            job = queue_ladder_match(session, home.settings, find_ladder(session, None), rng, now())
            assert job is not None
            session.delete(job)

    return {
        "leaderboard": get("/ladders/main"),
        "bot page": get("/bots/{bot}"),
        "match list": get("/matches"),
        "match list of a ladder": get("/matches?ladder=main"),
        "match list of a bot": get("/matches?bot={bot}"),
        "picking a table": pick,
    }


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - started)


def main(bots: int, requests: int) -> None:
    with ExitStack() as stack:
        small, large = actions(stack, bots), actions(stack, 10 * bots)
        gc.freeze()  # As `arena serve` does once it has started.
        print(f"{'median ms at':24}{bots:>7,}{10 * bots:>7,}  ratio  95th percentile at {10 * bots:,} bots")
        for name in small:
            times = [(milliseconds(small[name]), milliseconds(large[name])) for _ in range(requests + 5)][5:]
            few, many = zip(*times, strict=True)
            ratio, slow = median(many) / median(few), quantiles(many, n=20)[-1]
            print(f"{name:24}{median(few):7.1f}{median(many):7.1f}{ratio:7.2f}{slow:7.1f}")
    print("target: a ratio of at most 2, and under 100 ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=200, help="in the smaller arena")
    parser.add_argument("--requests", type=int, default=200)
    main(**vars(parser.parse_args()))
