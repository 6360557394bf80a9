"""What one match costs a cluster, for sizing a contest. It starts its own PostgreSQL and RabbitMQ.

Matches are the default ladder's: four legs of ten deals. First a real worker plays a few in containers. Then, to load
the server, this process plays many in its place, through the same broker and routes.
"""

import argparse
import secrets
import signal
import tempfile
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
from sqlalchemy import text

from arena.service.access import ORGANISER
from arena.service.cluster.tokens import issue_token
from arena.service.ladders import ladders
from arena.service.operations.backup import back_up
from arena.workers.remote.broker import Broker
from arena.workers.remote.messages import Claim, Delivery, Heartbeat
from arena.workers.remote.server import LeaseRefusedError, Server
from tests.support.contest import Contest, InProcessPool
from tests.support.servers.cluster import Cluster
from tests.support.servers.postgres import Postgres
from tests.support.servers.rabbitmq import RabbitMQ
from tests.support.waiting import wait_for

BOTS = 40
_RESULT_BYTES = "SELECT sum(pg_total_relation_size(name)) FROM unnest(ARRAY['matches', 'seats']::regclass[]) AS name"
_REPLAY_BYTES = "SELECT pg_total_relation_size('replays')"


def family(daemon):
    process = psutil.Process(daemon.process.pid)
    return [process, *process.children(recursive=True)]


def cpu_seconds(daemon):
    total = 0.0
    for process in family(daemon):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def memory_mb(daemon):
    total = 0
    for process in family(daemon):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 2**20


def machine_seconds():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq


def measure(home, daemons, matches):
    """Print each part's CPU time over the next `matches`, after one to warm up."""

    def rated():
        time.sleep(0.2)
        return ladders.get_ladder(home).matches

    def readings():
        return {name: cpu_seconds(daemon) for name, daemon in daemons.items()} | {"whole machine": machine_seconds()}

    warm = rated() + 1
    first = wait_for(lambda: (count := rated()) >= warm and count, "a match", 600)
    before, started = readings(), time.monotonic()
    played = wait_for(lambda: (count := rated()) >= first + matches and count, "the matches", 3_600) - first
    print(f"  {played} matches, {(time.monotonic() - started) / played:.2f} s each, load {psutil.getloadavg()[0]:.1f}")
    for name, seconds in readings().items():
        memory = f", {memory_mb(daemons[name]):.0f} MB" if name in daemons else ""
        print(f"  {name}: {(seconds - before[name]) / played * 1_000:,.0f} ms of CPU a match{memory}")


def stand_in(cluster, stack):
    """A worker whose bots run in this process."""
    server = stack.enter_context(closing(Server(cluster.url, issue_token(cluster.home, ORGANISER, "stand-in").token)))
    worker, pool, broker = secrets.token_hex(16), InProcessPool(cluster.home), Broker(cluster.broker.worker_url)
    server.beat(worker, Heartbeat(host="here", slots=1, sandbox="none", state="ready", problem=None, leases=()))

    def take(job_id):
        with suppress(LeaseRefusedError):
            task = server.claim(lease := secrets.token_hex(16), Claim(worker=worker, job=job_id)).task
            server.deliver(lease, Delivery(outcome=pool.outcome(task)))
        return True

    thread = threading.Thread(target=broker.consume, args=(1, take, lambda connected: None))
    thread.start()
    stack.callback(thread.join)
    stack.callback(broker.stop)


def stored_bytes(home, folder):
    back_up(home, folder / "backup.zip")
    with home.db.read() as session:
        sizes = {"result": session.scalar(text(_RESULT_BYTES)), "replay": session.scalar(text(_REPLAY_BYTES))}
    return {**sizes, "backup": (folder / "backup.zip").stat().st_size}, ladders.get_ladder(home).matches


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", type=int, default=8, help="Matches in containers")
    parser.add_argument("--many", type=int, default=300, help="Matches in this process")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres, broker = stack.enter_context(Postgres(durable=True)), stack.enter_context(RabbitMQ())
        # The stand-in sends one heartbeat, so the lease must outlast the run.
        cluster = stack.enter_context(Cluster(folder, broker, postgres.url(postgres.create_database()), 3_600))
        home, contest = cluster.home, Contest(cluster.home, folder)
        ladders.change_ladder(home, ORGANISER, "main", deals=10, mirror=True)
        contest.fill(4 if options.real else 0)
        cluster.start_server()
        daemons = {"server": cluster.server, "PostgreSQL": postgres.daemon, "RabbitMQ": broker.daemon}
        if options.real:
            print("A real worker, with bots that think for no time:")
            worker = cluster.start_worker("real")
            measure(home, {**daemons, "worker and referee": worker}, options.real)
            worker.stop(signal.SIGTERM, 600)
        if options.many:
            print(f"The server under load, with {BOTS} bots:")
            contest.fill(BOTS, "random")
            before, first = stored_bytes(home, folder)
            with ExitStack() as standing_in:
                stand_in(cluster, standing_in)
                measure(home, daemons, options.many)
            after, last = stored_bytes(home, folder)
            for name, size in after.items():
                print(f"  {name}: {(size - before[name]) / (last - first):,.0f} bytes a match")


if __name__ == "__main__":
    main()
