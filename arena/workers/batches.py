"""Plays a run of matches on a pool, with no database behind it."""

from collections import Counter
from collections.abc import Generator, Iterable
from itertools import islice

from arena.records.errors import PlatformError
from arena.records.jobs import MatchOutcome, MatchTask, Voided
from arena.records.match import MatchRecord, MatchSpec
from arena.workers.pool import Pool
from arena.workers.retries import Retries

_POLL_SECONDS = 0.25


def play_in_order(pool: Pool, specs: Iterable[MatchSpec], retries: Retries) -> Generator[MatchRecord, None, None]:
    """The records in the order of `specs`, which may be endless. Raises `PlatformError` if a match is given up."""
    numbered = enumerate(specs)
    unfinished: dict[int, MatchSpec] = {}
    running: set[int] = set()
    voids: Counter[int] = Counter()
    done: dict[int, MatchRecord] = {}
    due = 0
    while True:
        unfinished.update(islice(numbered, pool.capacity - len(unfinished)))
        if not retries.pausing:
            for number in sorted(unfinished.keys() - running):
                running.add(number)
                pool.submit(number, MatchTask(spec=unfinished[number]))
        while due in done:
            yield done.pop(due)
            due += 1
        if not unfinished:
            return
        for number, outcome in pool.collect(_POLL_SECONDS):
            running.remove(number)
            if isinstance(outcome, MatchOutcome):
                retries.note_success()
                done[number] = outcome.record
                del unfinished[number]
            elif isinstance(outcome, Voided):
                pool.check()  # Someone is waiting at a terminal, so a stopped engine is reported at once.
                voids[number] += 1
                if not retries.allow_another(voids[number]):
                    raise PlatformError(outcome.reason)
                retries.note_void()
