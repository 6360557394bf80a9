import json
import logging
import os
import subprocess
import sys
import time
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from arena.cli.display.log_format import configure_logs
from arena.service.access import ORGANISER
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.service.operations import upkeep
from arena.service.scheduling.runners import registered
from arena.service.settings import Settings, checked
from arena.store.matches import StoredReplay
from arena.workers.remote.cache import Cache
from arena_sdk.president import Rules
from tests.support.contest import Contest
from tests.support.site import running_site
from tests.support.waiting import wait_for

ELSEWHERE = {"X-Forwarded-For": "192.0.2.1"}


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


@pytest.fixture
def own_logging():
    handlers, level = logging.root.handlers[:], logging.getLogger("arena").level
    yield
    logging.root.handlers[:] = handlers
    logging.getLogger("arena").setLevel(level)
    logging.captureWarnings(False)


@pytest.mark.slow
def test_the_metrics_count_what_happened(contest):
    name = 'a "quoted" {ladder}'
    ladders.create_ladder(contest.home, ORGANISER, name, Rules.preset("classic"))
    contest.submit("good")
    contest.submit("bad", "crash")
    contest.play(2)
    contest.queue("waiting", ladders=[name])
    with running_site(contest.home) as site:
        client = site.client()
        client.request("BREW", "/made/up")
        client.get("/matches/123456/viewer")
        found = samples(client)
        assert client.get("/metrics", headers=ELSEWHERE).status_code == 401
        assert site.client("ada").get("/metrics", headers=ELSEWHERE).status_code == 403
        assert site.client("boss", organiser=True).get("/metrics", headers=ELSEWHERE).status_code == 200
    assert (found["arena_matches_total",], found["arena_faulted_matches_total",]) == (4, 1)
    assert found["arena_jobs", "build", "queued"] == found["arena_entries", name, "validating"] == 1
    assert found["arena_http_request_seconds_count", "GET", "/matches/{match_id}/viewer", "404"] >= 1
    assert not [key for key in found if {"BREW", "/made/up"} & set(key)]


def test_health_follows_the_scheduler_the_disk_and_the_database(postgres, arena_home):
    name = postgres.create_database()
    with running_site(home := Home(arena_home, Settings(database_url=postgres.url(name)))) as site:
        client = site.client()
        assert client.get("/health").json()["status"] == "degraded"
        with registered(home, capacity=1):
            assert client.get("/health").json() == {"status": "ok", "database": True, "disk": True, "playing": True}
            home.settings = checked(Settings, {"scheduler": {"min_free_mb": 2**40}})
            assert client.get("/health").json()["disk"] is False
        postgres.drop_database(name)
        assert (client.head("/health").status_code, client.get("/health").json()["status"]) == (503, "down")
        assert samples(client)["arena_database_up",] == 0


def test_no_text_can_forge_a_line_of_the_log(capsys, own_logging):
    hostile = 'bot\n{"level": "info"}\x1b[2J'
    configure_logs("json")
    logging.getLogger("arena.test").info("%s", hostile, extra={"job": 7})
    entry = json.loads(capsys.readouterr().err)
    assert {**entry, "time": 0} == {"time": 0, "level": "info", "logger": "arena.test", "message": hostile, "job": 7}
    configure_logs("text")
    logging.getLogger("arena.test").warning("%s", hostile)
    assert capsys.readouterr().err.splitlines()[1:] == [r'    {"level": "info"}\x1b[2J']


def test_the_server_prunes_by_itself(arena_home, tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep, "_FIRST_PRUNE_SECONDS", 0)
    with closing(Home(arena_home, checked(Settings, {"retention": {"replay_days": 0}}))) as home:
        Contest(home, tmp_path).fill(1)

        def replay_is_gone():
            with home.db.read() as session:
                return session.get(StoredReplay, 1) is None

        assert not replay_is_gone()
        with upkeep.upkeep(home):
            wait_for(replay_is_gone, "retention")


def test_a_workers_cache_drops_the_idle_and_the_least_recently_used(tmp_path):
    for name, hours in {"expired": 50, "held": 49, "older": 5, "newer": 4, "just used": 0}.items():
        (tmp_path / name).write_bytes(b"x" * 10)
        os.utime(tmp_path / name, (time.time() - hours * 3_600,) * 2)
    uninstalled = []
    for most_bytes, gone in ((100, ["expired"]), (30, ["expired", "older"]), (0, ["expired", "older", "newer"])):
        Cache(tmp_path, most_bytes, idle_seconds=48 * 3_600).trim({"held"}, uninstalled.append)
        assert uninstalled == gone
    assert sorted(path.name for path in tmp_path.iterdir()) == ["held", "just used"]


@pytest.mark.slow
def test_one_machine_imports_nothing_of_the_cluster_extra(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["celery", "kombu", "amqp", "psycopg"]))
import arena.cli.commands.backup
import arena.cli.commands.cluster, arena.cli.commands.prune
import arena.cli.commands.serve, arena.cli.commands.worker
from arena.service.home import Home
from arena.service.cluster.pool_choice import open_pool
from arena.web.app import create_app
create_app(Home.default())
open_pool(Home.default(), "none").close()
import os
os.environ["ARENA_BROKER_URL"] = "amqp://127.0.0.1"
open_pool(Home.default())
"""
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False).stderr
    assert error.strip().endswith("need the cluster extra: pip install 'president-arena[cluster]'")
