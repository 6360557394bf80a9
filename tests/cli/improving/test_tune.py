import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest

from arena.cli.commands import tune
from arena.records.errors import ArenaError
from arena.service.authoring.search import Round, Search, require_optimiser
from arena.service.authoring.tuning import read_progress
from arena_sdk import Parameter
from tests.support.cli import ARENA

QUICK = ["--against", "lowest", "--deals", "1", "--workers", "1"]


def test_the_search_finds_the_top_of_a_noisy_hill_and_keeps_to_the_ranges():
    search, noise = Search({"x": Parameter(0.0, 0, 100), "n": Parameter(1, 1, 6)}, {}, "s"), Random(0)
    for _ in range(30):
        points = search.ask()
        tried = [search.values(point) for point in points]
        assert all(0 <= each["x"] <= 100 and each["n"] in range(1, 7) for each in tried)
        scores = [noise.gauss(0, 0.02) - (each["x"] / 100 - 0.7) ** 2 - abs(each["n"] - 6) / 5 for each in tried]
        search.tell(Round(points=points, scores=scores))
    assert search.winner() == {"x": pytest.approx(70, abs=10), "n": 6}


def test_without_the_optimiser_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "cmaes", None)
    with pytest.raises(ArenaError, match=r"president-arena\[tune\]"):
        require_optimiser()


@pytest.mark.slow
def test_a_killed_search_goes_on_to_the_same_winner_unless_something_changed(timid, run_here, tmp_path):
    words = ["tune", "timid", *QUICK, "--matches", "60", "--max-pairs", "20"]
    whole = json.loads(run_here(*words, "--seed", "s", "--json").stdout)
    assert whole["gain"] and whole["winner"]["shyness"] < 0.3
    assert whole["confirmation"]["seed"] == "s/confirm-5"

    words += ["--state", "state.json"]
    with subprocess.Popen([*ARENA, *words, "--seed", "s"], env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        while not Path("state.json").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert len(read_progress(Path("state.json")).rounds) < 5
    Path("timid/more.py").write_text("")
    with pytest.raises(ArenaError, match="a change in the bot's files and the rules"):
        run_here(*words, "--rules", "party")
    Path("timid/more.py").unlink()
    resumed = run_here(*words)
    assert "Going on from the saved search" in resumed.stderr
    assert f"name the bot as {whole['confirmation']['new']}\n" in resumed.stdout
    assert re.search(rf"shyness = Parameter\({whole['winner']['shyness']}, 0.0, 1.0\)", resumed.stdout)


@pytest.mark.slow
def test_it_says_when_it_found_no_gain(timid, run_here):
    done = run_here("tune", "timid", "--only", "idle", *QUICK, "--matches", 1, "--max-pairs", 3)
    assert "No gain was found" in done.stdout
    assert "Parameter(" not in done.stdout
    for remark in ("1 round will find little", "No gain can be proved in fewer than", "Round 1 of 1"):
        assert remark in done.stderr


@pytest.mark.slow
def test_a_round_is_saved_before_it_is_announced(timid, run_here, monkeypatch):
    saved = {}
    monkeypatch.setattr(tune, "tell", lambda text, *_: saved.update({text: read_progress(Path("state.json"))}))
    run_here("tune", "timid", "--only", "idle", *QUICK, "--matches", 1, "--max-pairs", 1, "--state", "state.json")
    assert len(saved["Round 1 of 1 is over."].rounds) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "message"),
    [("", "declares no parameters"), ("x = Parameter(1, 0, 2)", "a fault ended every match")],
)
def test_a_bot_that_cannot_be_tuned_is_told_why(make_bot, run_here, body, message):
    bot = make_bot("broken", f"{body}\ndef play(self, view): 1 / 0")
    with pytest.raises(ArenaError, match=message):
        run_here("tune", bot, *QUICK)


def test_another_file_is_not_taken_for_a_saved_search(tmp_path):
    (tmp_path / "notes.json").write_text('{"my": "notes"}')
    with pytest.raises(ArenaError, match="is not the state of a search"):
        read_progress(tmp_path / "notes.json")
