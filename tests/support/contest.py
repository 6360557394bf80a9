"""A whole arena whose matches are played in this process, by the real referee, in milliseconds."""

import asyncio
import functools
import itertools
import zipfile
from concurrent.futures import ThreadPoolExecutor

from arena.records.errors import PlatformError
from arena.records.jobs import MatchOutcome, MatchTask, Voided
from arena.referee.in_process import InProcessSeat
from arena.referee.match import play_match
from arena.service.access import ORGANISER
from arena.service.bots import submissions
from arena.service.ladders import ladders
from arena.service.reports import bots
from arena.service.reports.leaderboard import leaderboard
from arena.service.reports.matches import list_matches
from arena.service.scheduling.agendas import Challenges, LadderPlay, Requests
from arena.service.scheduling.scheduler import Scheduler
from arena.service.views import MatchFilter
from arena.workers.execute import Executor
from arena_sdk import Bot
from tests.support.classes.people import member

STYLES = {
    "lowest": "return view.legal_moves[0]",
    "random": "return view.random.choice(view.legal_moves)",
    "passer": "return view.legal_moves[-1]",
    "noting": "view.note('my secret plan'); print('thinking aloud'); return view.legal_moves[0]",
    "illegal": "return Move.parse('2S 2H 2D 2C')",
    "crash": "print('about to fail'); raise RuntimeError('my own bug')",
    # Validation legs have more deals than these tests' ladder legs, so this one passes and then always faults.
    "sly": "return view.legal_moves[0] if view.deals > 2 else Move.parse('2S 2H 2D 2C')",
}
_SOURCE = """\
from arena_sdk import Bot, Move, run

class Player(Bot):
    def play(self, view):
        {play}

if __name__ == "__main__":
    run(Player())
# {remark}
"""
_drafts = itertools.count()


def write_bot(folder, name, style="lowest"):
    """Each file differs from all others, as a new upload would."""
    path = folder / f"{name}.py"
    path.write_text(_SOURCE.format(play=STYLES[style], remark=next(_drafts)), encoding="utf-8")
    return path


@functools.cache
def _bot_class(bundle):
    with zipfile.ZipFile(bundle) as files:
        source = files.read(next(name for name in files.namelist() if name.endswith(".py")))
    exec(source, scope := {"__name__": "uploaded"})
    return next(value for value in scope.values() if isinstance(value, type) and Bot in value.__bases__)


class InProcessPool:
    """It finishes one task each time that it is asked, the oldest first."""

    spare = 0

    def __init__(self, home, capacity=2):
        self.home = home
        self.capacity = capacity
        self.running = []
        self.started = []

    def submit(self, job_id, task):
        self.running.append((job_id, task))
        self.started.append((job_id, task))

    def collect(self, timeout):
        if not self.running:
            return []
        job_id, task = self.running.pop(0)
        # Playwright keeps an event loop running in the test's own thread.
        with ThreadPoolExecutor(1) as threads:
            return [(job_id, threads.submit(self.outcome, task).result())]

    def outcome(self, task):
        if not isinstance(task, MatchTask):
            with self.home.open_sandbox("none") as sandbox, self.home.blobs.scratch() as scratch:
                outcome = Executor(sandbox).execute(task, self.home.blobs.fetch, scratch / "artifact")
                if outcome.kind == "built":
                    self.home.blobs.for_builds.keep(scratch / "artifact", outcome.program.artifact)
                return outcome
        try:
            classes = [_bot_class(self.home.blobs.fetch(entrant.digest)) for entrant in task.spec.entrants]
        except PlatformError as error:  # A bot was deleted while its match waited.
            return Voided(reason=str(error))
        seats = {index: lambda kind=kind: InProcessSeat(kind()) for index, kind in enumerate(classes)}
        return MatchOutcome(record=asyncio.run(play_match(task.spec, None, seats=seats)))

    def check(self):
        pass

    def close(self):
        self.running.clear()


class Contest:
    def __init__(self, home, folder):
        self.home = home
        self.folder = folder
        ladders.change_ladder(home, ORGANISER, "main", deals=2, mirror=False)

    def queue(self, name, style="lowest", ladders=(), by=None, **options):
        """`by` is the name of an account, which is made if it is new."""
        options.setdefault("actor", member(self.home, by) if by else ORGANISER)
        return submissions.submit(self.home, write_bot(self.folder, "upload", style), name, ladders, **options)

    def submit(self, name, style="lowest", ladders=(), **options):
        return self.validated(self.queue(name, style, ladders, **options))

    def validated(self, receipt):
        self.run(Requests())
        return bots.get_submission(self.home, receipt.bot, receipt.version, ORGANISER)

    def fill(self, count=4, style="lowest"):
        for number in range(count):
            self.queue(f"bot{number}", style)
        self.run(Requests())

    def play(self, matches, ladder=None):
        play = LadderPlay(self.home.settings, ladder, matches)
        self.run(Requests(), Challenges())
        self.run(play)
        return play.played

    def run(self, *agendas, pool=None, **options):
        pool = pool or InProcessPool(self.home)
        Scheduler(self.home, pool, agendas).run(**options)
        return pool

    def board(self, ladder=None):
        return {row.bot: row for row in leaderboard(self.home, ladder).items}

    def matches(self, **chosen):
        return list_matches(self.home, MatchFilter(**chosen), limit=10_000, actor=ORGANISER).items[::-1]

    def states(self, name):
        return [version.state for version in bots.get_bot(self.home, name, ORGANISER).versions]
