import json
import re
from contextlib import closing

import pytest

from arena.service.authoring.demo import enter_examples
from arena.service.home import Home
from tests.support.cli import arena
from tests.support.contest import Contest
from tests.support.servers.engine_proxy import EngineProxy


@pytest.mark.slow
def test_without_docker_the_demo_says_so_and_goes_on(arena_home, tmp_path):
    with closing(Home(arena_home)) as home:
        contest = Contest(home, tmp_path)
        done = arena("demo", "--matches", 1, env={"DOCKER_HOST": "unix:///nonexistent/docker.sock"})
        assert "--sandbox none" in done.stderr
        assert f"replay watch {contest.matches()[-1].id}" in done.stdout
        assert "serve" in done.stdout
        assert sorted(contest.board()) == ["greedy", "lowest", "random", "thrifty"]
        assert enter_examples(home).ladder == "main"
        assert contest.states("thrifty") == ["active"]


@pytest.mark.slow
def test_the_demo_leaves_a_real_contest_alone(arena_home, tmp_path):
    with closing(Home(arena_home)) as home:
        contest = Contest(home, tmp_path)
        contest.submit("greedy")
        assert enter_examples(home) == enter_examples(home)
        contest.play(1, "demo")
        assert sorted(contest.board("demo")) == ["greedy-2", "lowest", "random", "thrifty"]
        assert (list(contest.board("main")), contest.states("greedy")) == (["greedy"], ["active"])


@pytest.mark.docker
def test_an_engine_that_can_start_nothing_costs_the_demo_no_image():
    with EngineProxy() as engine:
        engine.reply("GET /images/json.*runtime", [])
        engine.answer("POST .*/start", 500, "exec /sbin/docker-init: operation not permitted")
        done = arena("demo", "--matches", 1, "--json", env={"DOCKER_HOST": engine.url})
    assert json.loads(done.stdout)["sandbox"] == "none" and "not permitted" in done.stderr
    looked_for = {match[1] for request in engine.requests if (match := re.match("GET /images/(.+):", request))}
    assert looked_for == {"president-arena/empty"}


@pytest.mark.docker
def test_a_sandbox_that_fails_after_its_check_does_not_end_the_demo():
    with EngineProxy() as engine:
        engine.answer("GET /images/president-arena/bot-", 500, "no space left on device")
        done = arena("demo", "--matches", 1, "--json", env={"DOCKER_HOST": engine.url})
    assert "each in its own container" in done.stderr and "no space left" in done.stderr
    report = json.loads(done.stdout)
    assert report["sandbox"] == "none"
    assert [(row["matches"], row["faults"]) for row in report["leaderboard"]] == [(1, 0)] * 4
