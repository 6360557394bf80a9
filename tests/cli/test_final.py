import json

import pytest

from arena.service.access import ORGANISER
from arena.service.bots.submissions import submit
from arena.service.ladders import ladders
from tests.support.contest import write_bot


@pytest.mark.slow
def test_a_season_ends_with_a_final_here_and_on_a_server(terminal, tmp_path):
    ladders.change_ladder(terminal.home, ORGANISER, "main", deals=2, mirror=False)
    for name, owner in (("one", "ada"), ("two", "ada"), ("three", "bo")):
        submit(terminal.home, write_bot(tmp_path, name), name, actor=ORGANISER, owner=owner)
    assert "two will play in the final of main" in terminal.run("arena bots choose two")
    closed = terminal.run("arena ladder close main --min-matches 1")
    assert "Its final has 2 bots" in terminal.said[-1] and "at most 4 in all" in " ".join(terminal.said[-1].split())
    assert "main: the final" in closed and "two v1" in closed and "one v1" not in closed
    assert "one v1" in terminal.run("arena leaderboard --ladder main --season")
    for flag, count in (("", 2), ("--all-bots", 3)):
        found = json.loads(terminal.run(f"arena tournament run --ladder main --dry-run --json {flag}"))
        assert len(found["entries"]) == count
