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

from arena.service.home import Home
from arena.service.ladders.ladders import find_ladder
from arena.service.scheduling.pairing import queue_ladder_match
from arena.store.base import now
from tests.support.simulated.made_up import FIRST_ID, fill_ladder
from tests.support.site import running_site

MATCHES_FOR_EACH_BOT = 100


def actions(stack: ExitStack, bots: int) -> dict[str, Callable[[], object]]:
    rng, home = Random(bots), Home(Path(stack.enter_context(TemporaryDirectory())))
    fill_ladder(home, bots, MATCHES_FOR_EACH_BOT, rng)
    client = stack.enter_context(running_site(home)).client(follow_redirects=True)

    def get(path: str) -> Callable[[], object]:
        return lambda: client.get(path.format(bot=f"bot{FIRST_ID + rng.randrange(bots)}")).raise_for_status()

    def change() -> None:
        """Each view is then computed afresh."""
        with home.db.write() as session:
            find_ladder(session, None).matches += 1

    def pick() -> None:
        with home.db.write() as session:
            job = queue_ladder_match(session, home.settings, find_ladder(session, None), rng, now())
            assert job is not None
            session.delete(job)

    return {
        "a commit": change,
        "leaderboard": get("/ladders/main"),
        "bot page": get("/bots/{bot}"),
        "match list": get("/matches"),
        "match list of a ladder": get("/matches?ladder=main"),
        "match list of a bot": get("/matches?bot={bot}"),
        "picking a table": pick,
    }


def milliseconds(arena: dict[str, Callable[[], object]], name: str) -> float:
    arena["a commit"]()
    started = time.perf_counter()
    arena[name]()
    return 1000 * (time.perf_counter() - started)


def main(bots: int, requests: int) -> None:
    with ExitStack() as stack:
        small, large = actions(stack, bots), actions(stack, 10 * bots)
        gc.freeze()  # As `arena serve` does once it has started.
        print(f"{'median ms at':24}{bots:>7,}{10 * bots:>7,}  ratio  95th percentile at {10 * bots:,} bots")
        for name in list(small)[1:]:
            times = [(milliseconds(small, name), milliseconds(large, name)) for _ in range(requests + 5)][5:]
            few, many = zip(*times, strict=True)
            ratio, slow = median(many) / median(few), quantiles(many, n=20)[-1]
            print(f"{name:24}{median(few):7.1f}{median(many):7.1f}{ratio:7.2f}{slow:7.1f}")
    print("target: a ratio of at most 2, and under 100 ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=200, help="in the smaller arena")
    parser.add_argument("--requests", type=int, default=200)
    main(**vars(parser.parse_args()))
