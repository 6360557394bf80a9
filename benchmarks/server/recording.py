"""What does a worker's match cost the server, beside what it cost release 843ee77?

python -m benchmarks.server.recording [--real 12] [--many 60] [--rounds 3]

Each round starts `arena serve` from each tree in turn, with its own PostgreSQL and RabbitMQ, and 40 bots on the default
ladder. First a real worker plays, with no sandbox and no spectator. Then a stand-in that sends no events plays as fast
as it can. Each figure is all the CPU time of the server's process, divided by the matches.
"""

import argparse
import asyncio
import json
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from sqlalchemy import select, update

from arena.records.jobs import MatchOutcome
from arena.referee.in_process import InProcessSeat
from arena.referee.match import play_match
from arena.store.bots import Ladder
from arena.workers.remote.broker import Broker
from arena.workers.remote.messages import Claim, Delivery, Heartbeat
from arena.workers.remote.server import LeaseRefusedError, Server
from arena_sdk import Bot
from tests.releases.release import check_out
from tests.support.cli import arena_json
from tests.support.contest import Contest
from tests.support.servers.cluster import Cluster
from tests.support.servers.postgres import Postgres
from tests.support.servers.rabbitmq import RabbitMQ
from tests.support.waiting import wait_for

RELEASE = "843ee77"
BOTS = 40


class Random(Bot):
    def play(self, view):
        return view.random.choice(view.legal_moves)


def new_token(cluster: Cluster, name: str) -> str:
    """By the command, which is the same in both trees."""
    return arena_json("cluster", "issue", name, env=cluster.environment)["token"]


def stand_in(cluster: Cluster, stack: ExitStack) -> None:
    server = stack.enter_context(closing(Server(cluster.url, new_token(cluster, "stand-in"))))
    worker, broker = secrets.token_hex(16), Broker(cluster.broker.worker_url)
    server.beat(worker, Heartbeat(host="here", slots=1, sandbox="none", state="ready", problem=None, leases=()))

    def take(job_id: int) -> bool:
        with suppress(LeaseRefusedError):
            spec = server.claim(lease := secrets.token_hex(16), Claim(worker=worker, job=job_id)).task.spec
            seats = dict.fromkeys(range(len(spec.entrants)), lambda: InProcessSeat(Random()))
            record = asyncio.run(play_match(spec, None, seats=seats))
            assert server.deliver(lease, Delivery(outcome=MatchOutcome(record=record))).refusal is None
        return True

    thread = threading.Thread(target=broker.consume, args=(1, take, lambda connected: None))
    thread.start()
    stack.callback(thread.join)
    stack.callback(broker.stop)


def milliseconds(cluster: Cluster, warm_up: int, matches: int) -> float:
    process = psutil.Process(cluster.server.process.pid)

    def rated() -> int:
        time.sleep(0.1)
        with cluster.home.db.read() as session:
            return session.scalar(select(Ladder.matches))

    def after(count: int) -> tuple[int, float]:
        return wait_for(lambda: (now := rated()) >= count and now, "the matches", 3_600), sum(process.cpu_times()[:2])

    first, before = after(rated() + warm_up)
    last, now = after(first + matches)
    return 1_000 * (now - before) / (last - first)


def measure(real: int, many: int) -> list[float]:
    """It runs on either tree's code."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        postgres, rabbit = stack.enter_context(Postgres()), stack.enter_context(RabbitMQ())
        # The stand-in sends one heartbeat, so its lease must outlast the run.
        cluster = stack.enter_context(Cluster(folder, rabbit, postgres.url(postgres.create_database()), 3_600))
        Contest(cluster.home, folder).fill(BOTS, "random")
        with cluster.home.db.write() as session:
            session.execute(update(Ladder).values(deals=10, mirror=True, auto_deals=False))
        cluster.start_server()
        figures = []
        if real:
            (folder / "real.token").write_text(new_token(cluster, "real"))
            worker = cluster.start_worker("real", "--sandbox", "none")
            figures.append(milliseconds(cluster, 3, real))
            worker.stop(signal.SIGTERM, 600)
        if many:
            stand_in(cluster, stack)
            figures.append(milliseconds(cluster, 10, many))
        return figures


def measure_in(tree: Path, real: int, many: int) -> list[float]:
    path = os.pathsep.join(map(str, (tree, tree / "sdk" / "python")))
    command = [sys.executable, "-P", __file__, "--alone", f"--real={real}", f"--many={many}"]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": path}, cwd=tree))


def main(real: int, many: int, rounds: int, alone: bool) -> None:
    if alone:
        print(json.dumps(measure(real, many)))
        return
    ratios = {name: [] for name, count in (("with a real worker", real), ("under load", many)) if count}
    with TemporaryDirectory() as scratch:
        trees = Path(__file__).resolve().parents[2], check_out(RELEASE, Path(scratch))
        for _ in range(rounds):
            for name, today, then in zip(ratios, *(measure_in(tree, real, many) for tree in trees), strict=True):
                ratios[name].append(today / then)
                print(f"{name}: {today:.0f} ms, against {then:.0f} ms (load {os.getloadavg()[0]:.1f})", flush=True)
    for name, found in ratios.items():
        print(f"A match {name} costs the server {median(found):.2f} of what it cost {RELEASE} (target: at most 0.5)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", type=int, default=12, help="Matches by a real worker")
    parser.add_argument("--many", type=int, default=60, help="Matches by the stand-in")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--alone", action="store_true", help="Measure only the code on Python's path")
    main(**vars(parser.parse_args()))
