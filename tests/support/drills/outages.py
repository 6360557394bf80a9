"""Two workers play a season in containers while a worker, the broker, the database and the server each fail."""

import signal
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress

import docker
import psutil
from sqlalchemy import select, text

from arena.records import replay_file
from arena.referee.verify import verify
from arena.sandbox.containers.engine import OWNER_LABEL
from arena.service.access import ORGANISER
from arena.service.ladders import ladders
from arena.service.reports.leaderboard import leaderboard
from arena.service.scheduling.ratings import rebuild_ratings
from arena.store.bots import Entry
from arena.store.jobs import Job
from arena.store.matches import Match, Purpose, SeatResult, StoredReplay
from tests.support.cli import arena
from tests.support.servers.cluster import Cluster
from tests.support.servers.postgres import Postgres
from tests.support.servers.rabbitmq import RabbitMQ
from tests.support.waiting import wait_for

BOTS = ("random", "lowest", "greedy", "thrifty")
WORKERS = ("east", "west")
# The database keeps its own account of what was scheduled, as a job's row goes when its result is recorded.
_AUDIT = (
    "CREATE TABLE drill_scheduled (job_id integer, purpose text)",
    """CREATE FUNCTION drill_note() RETURNS trigger LANGUAGE plpgsql AS
       'BEGIN INSERT INTO drill_scheduled VALUES (NEW.id, NEW.purpose); RETURN NULL; END'""",
    "CREATE TRIGGER drill_note AFTER INSERT ON jobs FOR EACH ROW EXECUTE FUNCTION drill_note()",
)


class Drill:
    def __init__(self, cluster, postgres, outage_seconds, report):
        self.cluster, self.home, self.postgres = cluster, cluster.home, postgres
        self.outage_seconds, self.report = outage_seconds, report
        self.workers = {}
        self.owners = {name: set() for name in WORKERS}
        self.killed_job = None

    def run(self, matches):
        """The problems that it found."""
        self._begin()
        failures = (self._kill_worker, self._restart_broker, self._restart_database, self._restart_server)
        for number, failure in enumerate(failures, 1):
            self._play_until(max(self._rated() + 1, matches * number // 5))
            self.report(f"After {self._rated()} matches: {failure.__doc__}")
            failure()
        self._play_until(max(self._rated() + 1, matches))
        ladders.close_ladder(self.home, ORGANISER, "main", 0)
        wait_for(lambda: ladders.get_ladder(self.home, "main").state == "closed", "the last matches", 300)
        statuses = [worker.stop(signal.SIGTERM) for worker in self.workers.values()]
        return self._problems(matches) + [f"A worker ended with status {status}." for status in statuses if status]

    def _begin(self):
        ladders.change_ladder(self.home, ORGANISER, "main", deals=2, mirror=False)
        with self.home.db.write() as session:
            for statement in _AUDIT:
                session.execute(text(statement))
        self.cluster.start_server()
        self.workers = {name: self.cluster.start_worker(name) for name in WORKERS}
        for bot in BOTS:
            arena("submit", bot, "--no-wait", env=self.cluster.environment)
        wait_for(lambda: len(leaderboard(self.home, "main").items) == len(BOTS), "the bots' validation", 300)

    def _kill_worker(self):
        """a worker and its referee are killed in the middle of a match."""
        process = psutil.Process(self.workers["east"].process.pid)

        def caught_playing():
            if not self._playing("east"):
                return False
            # While it is suspended it cannot deliver, so the match that it holds is certain to be lost.
            process.suspend()
            time.sleep(0.2)
            if (jobs := self.cluster.worker("east").jobs) and self._playing("east"):
                return jobs[0]
            return process.resume()

        self.killed_job = wait_for(caught_playing, "a match on the first worker")
        for victim in (*process.children(), process):
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        self.workers["east"].kill()
        self.workers["east"] = self.cluster.start_worker("east")

    def _restart_broker(self):
        """the broker is restarted."""
        self._restart(self.cluster.broker.stop, self.cluster.broker.start)

    def _restart_database(self):
        """the database crashes, and recovers."""
        self._restart(self.postgres.stop, self.postgres.start)

    def _restart_server(self):
        """the server is killed, and started again."""
        self._restart(self.cluster.server.kill, self.cluster.start_server)

    def _restart(self, stop, start):
        wait_for(lambda: any(map(self._playing, WORKERS)), "a match to be running")
        stop()
        time.sleep(self.outage_seconds)
        start()
        before = {name: self.cluster.worker(name).done for name in WORKERS}
        wait_for(lambda: all(self.cluster.worker(name).done > before[name] for name in WORKERS), "both workers", 300)

    def _rated(self):
        return ladders.get_ladder(self.home, "main").matches

    def _play_until(self, count):
        while (rated := self._rated()) < count:
            wait_for(lambda rated=rated: time.sleep(0.2) or self._rated() > rated, "another match", 300)

    def _playing(self, worker):
        return any(container["State"] == "running" for container in self._containers(worker))

    def _containers(self, worker):
        """Those of every sandbox that this worker has been seen to open."""
        self.owners[worker] |= {note.stem for note in (self.cluster.folder / worker).glob("*/*/owners/*/*.owner")}
        filters = ({"label": f"{OWNER_LABEL}={owner}"} for owner in self.owners[worker])
        with closing(docker.from_env()) as engine:
            return [container for each in filters for container in engine.api.containers(all=True, filters=each)]

    def _problems(self, matches):
        with self.home.db.read() as session:
            scheduled = Counter(session.scalars(text("SELECT job_id FROM drill_scheduled WHERE purpose = 'ladder'")))
            recorded = Counter(session.scalars(select(Match.job_id).where(Match.purpose == Purpose.LADDER)))
            killed_recorded = session.scalar(select(Match.id).where(Match.job_id == self.killed_job))
            rated = Counter(session.scalars(select(SeatResult.entry_id).where(SeatResult.mu.is_not(None))))
            counted = Counter({entry.id: entry.matches for entry in session.scalars(select(Entry))})
            faults = session.scalars(select(SeatResult.verdict).where(SeatResult.verdict.is_not(None))).all()
            left = session.scalars(select(Job.id)).all()
            replays = [replay_file.decode(data) for data in session.scalars(select(StoredReplay.data))]
        (rebuilt,) = rebuild_ratings(self.home, "main", check=True)
        self.report(
            f"{scheduled.total()} scheduled, {recorded.total()} recorded, {self._rated()} rated, {len(faults)} faults."
        )
        checks = {
            f"Fewer than {matches} matches were played.": recorded.total() >= matches,
            "The matches recorded are not the matches scheduled.": recorded == scheduled,
            "The match of the killed worker was not played again.": killed_recorded,
            "A match was rated more or less than once.": +rated == +counted and rated.total() == 4 * recorded.total(),
            "Rating the recorded matches afresh gives other ratings.": not rebuilt.changed,
            f"Bots were given faults: {faults}.": not faults,
            f"Jobs were left over: {left}.": not left,
            "A stored replay does not verify.": not any(map(verify, replays)),
            "Containers were left behind.": not any(map(self._containers, WORKERS)),
        }
        return [problem for problem, holds in checks.items() if not holds]


def drill(folder, matches, lease_seconds, outage_seconds, report=print):
    with ExitStack() as stack:
        postgres, broker = stack.enter_context(Postgres(durable=True)), stack.enter_context(RabbitMQ())
        cluster = stack.enter_context(Cluster(folder, broker, postgres.url(postgres.create_database()), lease_seconds))
        return Drill(cluster, postgres, outage_seconds, report).run(matches)
