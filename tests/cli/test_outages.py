import subprocess
import time
from contextlib import closing

import pytest

from arena.service.home import Home
from tests.support.cli import ARENA
from tests.support.contest import Contest
from tests.support.servers.engine_proxy import EngineProxy


@pytest.mark.docker
def test_a_stopped_engine_pauses_the_ladder_and_costs_no_bot_anything(arena_home, tmp_path, monkeypatch):
    with closing(Home(arena_home)) as home, EngineProxy() as engine:
        contest = Contest(home, tmp_path)
        contest.fill()
        monkeypatch.setenv("DOCKER_HOST", engine.url)
        run = [*ARENA, "ladder", "run", "--matches", "2", "--workers", "1"]
        with subprocess.Popen(run, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as ladder:
            try:
                while not contest.matches():
                    assert ladder.poll() is None, ladder.stderr.read()
                    time.sleep(0.02)
                engine.stop()
                paused = ladder.stderr.readline()
                engine.start()
                assert (ladder.stderr.read(), ladder.wait()) == ("Play goes on.\n", 0)
            finally:
                ladder.terminate()
        assert paused.startswith("Play is paused")
        assert "Docker engine" in paused
        assert {(row.matches, row.faults) for row in contest.board().values()} == {(2, 0)}
