from contextlib import closing

from arena.service.authoring.demo import enter_examples
from arena.service.home import Home
from tests.support.cli import arena
from tests.support.contest import Contest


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


def test_the_demo_leaves_a_real_contest_alone(arena_home, tmp_path):
    with closing(Home(arena_home)) as home:
        contest = Contest(home, tmp_path)
        contest.submit("greedy")
        assert enter_examples(home) == enter_examples(home)
        contest.play(1, "demo")
        assert sorted(contest.board("demo")) == ["greedy-2", "lowest", "random", "thrifty"]
        assert (list(contest.board("main")), contest.states("greedy")) == (["greedy"], ["active"])
