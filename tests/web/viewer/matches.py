"""Real matches for the viewer to show, played in this process."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest

from arena.records.match import Entrant, MatchSpec
from arena.records.replay import Verdict
from arena.referee.in_process import InProcessSeat
from arena.referee.match import play_match
from arena.referee.seat import SeatFaultError
from arena.service.bots.jobs import queue_match
from arena.service.bots.owners import record_authors
from arena.service.bots.versions import add_version
from arena.store.bots import Bot as StoredBot
from arena.store.matches import Purpose
from arena_sdk import Bot, Rules
from tests.support.classes.people import member

NAMES = ("ada", "bishop", "cardsharp", "deuce", "echo", "fox", "grace", "hopper", "ivy", "juno")
OWNERS = ("ann", "bob", "bob")
HOSTILE_NAMES = (
    "</script><script>alert(1)</script>",
    '"><img src=x onerror=alert(2)>',
    "{{ 7 * 7 }} ${alert(3)} <!--",
    "\u202eWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW🂡",
)


class Chancer(Bot):
    """Plays at random, takes half of its offers, and leaves a note that says what it played."""

    def play(self, view):
        move = view.random.choice(view.legal_moves)
        view.note(f"chose {move}")
        return move

    def interject(self, view):
        return view.random.choice([None, view.legal_moves[0]])


class TimedSeat(InProcessSeat):
    """Reports a think time of one millisecond for each legal move."""

    def __init__(self):
        super().__init__(Chancer())

    async def ask(self, request):
        return (await super().ask(request))._replace(think_ms=len(request.legal_moves))


def failing(leg, question):
    """A seat that times out on that question of that leg, or does not start in it if `question` is None."""
    legs = iter(range(10))

    class Failing(TimedSeat):
        async def start(self, start):
            self.left = question if next(legs) == leg else -1
            if self.left is None:
                raise SeatFaultError(Verdict.FAILED_START, "exited with status 1 before it connected")
            await super().start(start)

        async def ask(self, request):
            if self.left == 0:
                raise SeatFaultError(Verdict.TIMEOUT, "took more than 2,200 ms")
            self.left -= 1
            return await super().ask(request)

    return Failing


def played(preset="classic", *, deals=2, mirror=True, names=NAMES, seats=None, sink=None, seed="viewer", **options):
    rules = Rules.preset(preset, **options)
    entrants = tuple(Entrant(name=name) for name in names[: rules.players])
    spec = MatchSpec(rules=rules, entrants=entrants, deals=deals, mirror=mirror, seed=seed)
    everyone = dict.fromkeys(range(rules.players), TimedSeat) | (seats or {})
    # In a thread of its own, as Playwright keeps an event loop running in this one.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, play_match(spec, None, seats=everyone, sink=sink)).result()


def states(deal):
    """Each step of a deal with the whole table and seats after it, put together as the browser does."""
    table, seats = {}, [{} for _ in deal["players"]]
    for step in deal["steps"]:
        table = table | step.get("table", {})
        seats = [seat | step.get("seats", {}).get(str(index), {}) for index, seat in enumerate(seats)]
        yield step, table, seats


def queued(home, replay, **columns):
    people = [member(home, name).person_id for name in OWNERS]
    with home.db.write() as session:
        bots = [StoredBot(name=name, key=name, person_id=each) for name, each in zip_longest(replay.bots, people)]
        versions = [add_version(session, bot, "0" * 64, 1) for bot in bots]
        for version, person_id in zip(versions, people, strict=False):
            record_authors(version, [person_id], None)
        spec = MatchSpec(rules=replay.rules, entrants=tuple(Entrant(name=name) for name in replay.bots))
        return queue_match(session, Purpose.CHALLENGE, spec, versions, **columns).id
