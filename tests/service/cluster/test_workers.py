"""Real workers, a real broker and `arena serve` with no Docker. The drill covers containers and PostgreSQL."""

import secrets
import shutil
import signal
import ssl
from functools import partial

import httpx
import kombu
import pytest
from sqlalchemy import select

from arena.records.errors import PlatformError
from arena.service.access import ORGANISER
from arena.service.bots import participation, submissions
from arena.service.cluster.tokens import issue_token, revoke_token, token_id_of
from arena.service.cluster.workers import record_heartbeat
from arena.service.ladders import ladders
from arena.service.reports.bots import get_submission
from arena.service.reports.status import get_job
from arena.service.reviews.reports import get_review
from arena.service.reviews.requests import request_match_review
from arena.store.jobs import Job
from arena.workers.remote.broker import QUEUE, Broker
from arena.workers.remote.messages import Heartbeat
from tests.support.cli import arena, arena_json
from tests.support.contest import write_bot
from tests.support.pages import ROOT
from tests.support.servers.cluster import NO_DOCKER, Cluster, log_entries
from tests.support.servers.daemons import Daemon, free_ports, listening
from tests.support.servers.engine_proxy import EngineProxy
from tests.support.services import missing
from tests.support.waiting import wait_for

PLAIN = ("--sandbox", "none")
SETTINGS = """
limits = { move_ms = 600000, start_ms = 600000 }
ladder.validation_deals = 1
site = { url = "https://localhost", trusted_proxies = ["127.0.0.1"] }
"""
# It plays once the test lets it, so that a match is under way for exactly as long as the test needs.
GATED = """
import os, time
from arena_sdk import Bot, run

class Gated(Bot):
    def play(self, view):
        open({folder!r} + "/waiting", "w").close()
        while not os.path.exists({folder!r} + "/go"):
            time.sleep(0.02)
        return view.legal_moves[0]

run(Gated())
"""


@pytest.fixture(scope="module")
def shared_cluster(rabbitmq, tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), rabbitmq, lease_seconds=6, settings=SETTINGS) as cluster:
        ladders.change_ladder(cluster.home, ORGANISER, "main", deals=1, mirror=False)
        cluster.start_server()
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    yield shared_cluster
    shared_cluster.stop_workers()


def validated(cluster, receipt):
    def submission():
        return get_submission(cluster.home, receipt.bot, receipt.version, ORGANISER)

    wait_for(lambda: submission().done, "the validation")
    participation.retire(cluster.home, ORGANISER, receipt.bot)
    return submission()


def start_gated(cluster, folder):
    (folder / "gated.py").write_text(GATED.format(folder=str(folder)))
    receipt = submissions.submit(cluster.home, folder / "gated.py", secrets.token_hex(4), actor=ORGANISER)
    wait_for((folder / "waiting").exists, "the match to begin")
    with cluster.home.db.read() as session:
        return receipt, session.scalars(select(Job.id).where(Job.version_id == receipt.version_id)).one()


def test_the_servers_own_commands_use_the_workers(cluster, tmp_path):
    there = {"env": cluster.environment}
    assert "No worker is ready" in arena("submit", write_bot(tmp_path, "first"), status=1, **there).stderr
    assert cluster.get("/health").json() == {"status": "degraded", "database": True, "disk": True, "playing": False}
    (cluster.folder / "east.token").write_text(arena("cluster", "issue", "east", **there).stdout)
    worker = cluster.start_worker("east", *PLAIN)

    assert arena_json("submit", write_bot(tmp_path, "first"), **there)["accepted"]
    assert arena_json("ladder", "run", "--matches", 1, **there)["matches"] == 1
    participation.retire(cluster.home, ORGANISER, "first")
    assert "my own bug" in arena("submit", write_bot(tmp_path, "bad", "crash"), status=1, **there).stdout
    options = ("--format", "knockout", "--matches", 1, "--deals", 1, "--no-mirror")
    assert arena_json("tournament", "run", "lowest", "greedy", *options, **there)["state"] == "finished"

    assert cluster.get("/health").json()["status"] == "ok"
    assert worker.stop(signal.SIGTERM) == 0
    (status,) = [each for each in arena_json("cluster", "status", **there) if each["token"] == "east"]
    assert (status["state"], status["voids"], status["jobs"]) == ("stopped", 0, [])
    assert status["done"] == sum("outcome" in entry for entry in log_entries(worker)) > 5
    assert not list((cluster.folder / "east").rglob("*.db"))
    assert any(
        entry.get("route", "").endswith("/events") and entry["status"] == 200 for entry in log_entries(cluster.server)
    )


def test_a_worker_drains_on_one_signal_and_hands_back_on_two(cluster, tmp_path):
    impatient = cluster.start_worker("impatient", *PLAIN)
    receipt, job_id = start_gated(cluster, tmp_path)
    impatient.process.terminate()
    wait_for(lambda: cluster.worker("impatient").state == "draining", "the drain")
    assert cluster.worker("impatient").jobs == [job_id]
    assert impatient.stop(signal.SIGTERM) == 0
    assert get_job(cluster.home, job_id).voids == 0

    (tmp_path / "waiting").unlink()
    patient = cluster.start_worker("patient", *PLAIN)
    wait_for((tmp_path / "waiting").exists, "the match to begin again")
    patient.process.terminate()
    wait_for(lambda: cluster.worker("patient").state == "draining", "the drain")
    (tmp_path / "go").touch()
    assert patient.process.wait(120) == 0
    assert validated(cluster, receipt).accepted


def test_the_broker_carries_only_ids_and_a_lost_message_is_sent_again(cluster, tmp_path):
    receipt = submissions.submit(cluster.home, write_bot(tmp_path, "unheard"), actor=ORGANISER)
    with cluster.home.db.read() as session:
        job_id = session.scalars(select(Job.id).where(Job.version_id == receipt.version_id)).one()
    token_id = token_id_of(cluster.home, issue_token(cluster.home, ORGANISER, "deaf").token)
    ready = Heartbeat(host="h", slots=4, sandbox="none", state="ready", problem=None, leases=())
    with kombu.Connection(cluster.broker.url) as connection:
        queue = kombu.Queue(QUEUE, durable=True)(connection.default_channel)
        queue.queue_declare()

        def steal():
            record_heartbeat(cluster.home, token_id, "0" * 32, ready)
            message = queue.get(no_ack=True, accept=["json"])
            return message if message and message.payload[0] == [job_id] else None

        message = wait_for(steal, "the job's message")
        assert (message.content_type, message.payload[1], any(message.payload[2].values())) == (
            "application/json",
            {},
            False,
        )
        publish = partial(connection.Producer().publish, routing_key=QUEUE, headers=message.headers)
        # Loading this pickle would make a folder.
        pickled = f"cos\nmkdir\n(V{tmp_path / 'unpickled'}\ntR.".encode()
        publish(pickled, content_type="application/x-python-serialize", content_encoding="binary")
        publish([["no id"], {}, {}])
    revoke_token(cluster.home, ORGANISER, "deaf")
    cluster.start_worker("attentive", *PLAIN)
    assert validated(cluster, receipt).accepted
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.docker
def test_a_worker_whose_engine_stops_pauses_and_goes_on(cluster, tmp_path):
    with EngineProxy() as engine:
        cluster.start_worker("shaky", environment={"DOCKER_HOST": engine.url})
        engine.stop()
        receipt = submissions.submit(cluster.home, write_bot(tmp_path, "unlucky"), actor=ORGANISER)
        wait_for(lambda: cluster.worker("shaky").voids, "the job to be handed back")
        wait_for(lambda: cluster.worker("shaky").state == "paused", "the pause")
        assert "Docker" in cluster.worker("shaky").problem
        with cluster.home.db.read() as session:
            assert session.scalars(select(Job.voids).where(Job.version_id == receipt.version_id)).one() == 0
        engine.start()
        assert validated(cluster, receipt).accepted
        cluster.stop_workers()


@pytest.fixture
def proxy(cluster, tmp_path):
    """nginx with the configuration in deploy/."""
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        missing("nginx (apt install nginx-light)")
    (port,) = free_ports(1)
    block = (ROOT / "deploy/nginx.conf").read_text("utf-8")
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/arena/fullchain.pem": cluster.broker.certificate,
        "/etc/arena/privkey.pem": cluster.broker.key,
        "http://127.0.0.1:8000": cluster.url,
    }.items():
        assert theirs in block
        block = block.replace(theirs, str(ours))
    folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ access_log off; {folders} {block} }}"
    )
    daemon = Daemon([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"], tmp_path / "nginx.log")
    daemon.wait_until(lambda: listening(port))
    yield f"https://localhost:{port}"
    daemon.kill()


def test_a_worker_works_over_tls_until_it_is_revoked(cluster, proxy, tmp_path, monkeypatch):
    rabbit = cluster.broker
    broker_url = rabbit.worker_url.replace("amqp:", "amqps:").replace(
        f"127.0.0.1:{rabbit.port}", f"localhost:{rabbit.tls_port}"
    )
    with pytest.raises(PlatformError, match="certificate"):
        Broker(broker_url).check()
    monkeypatch.setenv("SSL_CERT_FILE", str(rabbit.certificate))
    with pytest.raises(PlatformError, match="mismatch"):
        Broker(broker_url.replace("localhost", "127.0.0.1")).check()

    worker = cluster.start_worker("far", *PLAIN, url=proxy, environment={"ARENA_BROKER_URL": broker_url})
    (folder := tmp_path / "heavy").mkdir()
    write_bot(folder, "bot")
    (folder / "weights").write_bytes(secrets.token_bytes(3 * 2**20))
    assert validated(cluster, submissions.submit(cluster.home, folder, actor=ORGANISER)).accepted

    with httpx.Client(base_url=proxy, verify=ssl.create_default_context(), timeout=60, trust_env=False) as browser:
        assert browser.get("/metrics").status_code == 401
        joined = browser.post(
            "/signup", data={"name": "ada", "password": "a long enough phrase"}, headers={"Origin": proxy}
        )
        assert (joined.status_code, "secure" in joined.headers["set-cookie"].lower()) == (303, True)

    arena("cluster", "revoke", "far", env=cluster.environment)
    assert worker.process.wait(120) == 1
    assert "wrong or revoked" in worker.log.read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ARENA_WORKER_TOKEN": ""}, "Give a token"),
        ({"ARENA_WORKER_TOKEN": "arena_worker_0"}, "wrong or revoked"),
        ({"ARENA_BROKER_URL": "redis://worker:hunter2@127.0.0.1"}, "must look like amqps://"),
        ({"ARENA_BROKER_URL": "amqp://worker:hunter2@127.0.0.1:{port}/arena"}, "ACCESS_REFUSED"),
        (NO_DOCKER, "Docker"),
    ],
)
def test_a_worker_that_cannot_start_says_why(cluster, change, message):
    token = issue_token(cluster.home, ORGANISER, secrets.token_hex(4)).token
    environment = {"ARENA_WORKER_TOKEN": token, "ARENA_BROKER_URL": cluster.broker.worker_url}
    environment |= {name: value.format(port=cluster.broker.port) for name, value in change.items()}
    error = arena("worker", cluster.url, status=1, env=environment).stderr
    assert message in error
    assert "hunter2" not in error


def test_a_worker_makes_a_review(cluster, tmp_path):
    cluster.start_worker("east", *PLAIN)
    submission = validated(cluster, submissions.submit(cluster.home, write_bot(tmp_path, "reviewed"), actor=ORGANISER))
    asked = request_match_review(cluster.home, ORGANISER, submission.validations[0].match, "reviewed")
    wait_for(lambda: get_review(cluster.home, ORGANISER, asked).state in ("finished", "failed"), "the review")
    assert get_review(cluster.home, ORGANISER, asked).review.decisions
