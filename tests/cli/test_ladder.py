import csv
import io
import signal
import subprocess
import time
from contextlib import closing

import docker
import psutil
import pytest

from arena.service.reports.status import status
from tests.support.cli import ARENA, arena, arena_json
from tests.support.contest import write_bot
from tests.support.drills.kills import drill

pytestmark = pytest.mark.slow


@pytest.mark.docker
def test_from_submission_to_leaderboard_in_docker(contest, tmp_path):
    assert arena_json("submit", write_bot(tmp_path, "mine", "noting"))["accepted"]
    refused = arena("submit", write_bot(tmp_path, "mine", "crash"), status=1)
    assert "RuntimeError: my own bug" in refused.stdout
    assert "mine v2 was not accepted" in refused.stderr
    assert arena_json("ladder", "run", "--matches", 2) == {"matches": 2}
    (row,) = arena_json("leaderboard")
    assert (row["bot"], row["version"], row["matches"], row["sigma"] < 8) == ("mine", 1, 2, True)
    first, second = arena_json("matches")
    assert (first["id"] < second["id"], sum(first["points"]), len(first["bots"])) == (True, 12, 4)
    arena("replay", "verify", second["id"])
    assert "my own bug" in arena("logs", "mine").stdout
    assert "thinking aloud" in arena("logs", "mine", "--match", first["id"]).stdout


@pytest.mark.docker
def test_ctrl_c_leaves_no_container_and_loses_no_match(contest, arena_home):
    contest.fill()
    arena("ladder", "change", "main", "--deals", 1000)
    with subprocess.Popen([*ARENA, "ladder", "run", "--workers", "1"], stderr=subprocess.PIPE, text=True) as ladder:
        try:
            while not (containers := _containers_of(ladder.pid)):
                assert ladder.poll() is None, ladder.stderr.read()
                time.sleep(0.1)
            family = psutil.Process(ladder.pid).children(recursive=True)
        finally:
            ladder.send_signal(signal.SIGINT)
        assert "Traceback" not in ladder.stderr.read()
    assert ladder.returncode == 130
    with closing(docker.from_env()) as client:
        assert not containers & {container["Id"] for container in client.api.containers(all=True)}
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in psutil.wait_procs(family, timeout=10)[1])
    assert (status(contest.home).queued, contest.matches()) == (1, [])


def _containers_of(pid):
    """Those that mount a socket on which one of the process's workers listens, or did."""
    sockets = set()
    for child in psutil.Process(pid).children():
        if "arena.workers.process" in child.cmdline():
            sockets |= {connection.laddr for connection in child.net_connections("unix")}
    with closing(docker.from_env()) as client:
        return {c["Id"] for c in client.api.containers() if sockets & {mount["Source"] for mount in c["Mounts"]}}


def test_a_killed_ladder_carries_on():
    assert drill(kills=2, sandbox="none")["matches"] >= 3


def test_names_stay_text_in_tables_and_spreadsheets(contest):
    names = ["=SUM(A1)", "[bold]x", 'Zoë, "Z"']
    for name in names:
        contest.queue(name, owner="@owner")
    contest.play(2)
    for command in (["leaderboard"], ["matches"], ["bots", "list"]):
        shown = arena(*command).stdout
        assert all(name in shown for name in names)
    rows = list(csv.DictReader(io.StringIO(arena("leaderboard", "--csv").stdout.removeprefix("\ufeff"))))
    assert {(row["bot"], row["owner"]) for row in rows} == {(name, "'@owner") for name in ["'=SUM(A1)", *names[1:]]}


def test_an_organiser_runs_a_season(contest):
    options = ("--rules", "royal", "--players", 3, "--deals", 1, "--no-mirror", "--limit", "move_ms=500")
    created = arena_json("ladder", "create", "Cup", *options, "--deadline", "2999-01-01", "--time-zone", "UTC")
    assert (created["preset"], created["rules"]["players"], created["limits"]["move_ms"]) == ("royal", 3, 500)
    for name in ("a", "a", "b", "cheat"):
        contest.submit(name, ladders=["cup"])
    assert arena_json("bots", "rollback", "a", "--no-wait")["state"] == "validating"
    contest.play(2)
    assert arena_json("ratings", "annul", "cheat")["matches"] == 2
    assert arena_json("bots", "disable", "cheat", "--reason", "It cheats.")["disabled"] == "It cheats."
    closed = arena("ladder", "close", "cup", "--min-matches", 1, "--sandbox", "none").stdout
    assert "Cup: the final, " in closed
    assert "a v1" in closed
    assert "cheat" not in closed
    assert "stored ratings are the same" in arena("ratings", "rebuild", "--check").stdout
    assert "is closed" in arena("ladder", "run", "--ladder", "cup", status=1).stderr


def test_a_ladder_with_no_bots_says_so():
    assert "No bot is waiting" in arena("ladder", "run", "--matches", 1, "--sandbox", "none", status=1).stderr
