import csv
import json

import pytest

from tests.support.cli import arena, arena_json
from tests.support.contest import write_bot

pytestmark = pytest.mark.slow

QUICK = ("--deals", 2, "--set", "players=3", "--limit", "move_ms=5000", "--limit", "start_ms=60000")


@pytest.mark.docker
def test_a_teacher_ranks_a_folder_in_one_command(folder, tmp_path):
    write_bot(folder, "ada")
    write_bot(folder, "[bold]bob", "passer")
    (folder / "cat.py").write_text("def play(:\n")
    grades = tmp_path / "grades.csv"
    printed = arena("tournament", "run", folder, "--matches", 2, "--no-mirror", *QUICK, "--csv", grades).stdout
    assert "[bold]bob" in printed
    assert "cat: failed start" in printed
    assert "SyntaxError" in printed
    with grades.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["owner"]: row for row in csv.DictReader(file)}
    assert {owner: row["matches"] for owner, row in rows.items()} == {"ada": "2", "[bold]bob": "2", "cat": "0"}
    assert arena("tournament", "export", "class").stdout == grades.read_text(encoding="utf-8")


def test_a_queued_tournament_is_resumed_shown_and_listed():
    options = ("--format", "knockout", "--matches", 1, "--no-mirror", *QUICK)
    assert arena_json("tournament", "run", "lowest", "greedy", *options, "--no-wait")["state"] == "building"
    assert "not final" in arena("tournament", "export", "knockout").stderr
    report = arena_json("tournament", "resume", "knockout", "--sandbox", "none")
    assert (report["state"], report["bracket"][0]["name"]) == ("finished", "Final")
    assert "1 house bot" in arena("tournament", "show", "knockout").stdout
    assert "finished" in arena("tournament", "list").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("tournament", "run", "no/such/folder"), "There is no file or folder"),
        (("tournament", "run", "."), "There are no submissions"),
        (("tournament", "run", "lowest", "--csv", "no/such/grades.csv"), "--csv needs a file"),
        (("compare", "greedy", "lowest", "random"), "put --against before it"),
    ],
)
def test_mistakes_are_named(folder, arguments, message):
    assert message in arena(*arguments, status=1, cwd=folder).stderr


def test_compare_takes_a_ladders_rules_and_several_opponents(tmp_path):
    arena("ladder", "create", "trio", "--no-mirror", *QUICK)
    options = ("--ladder", "trio", "--against", "lowest", "random", "--max-pairs", 2, "--sandbox", "none")
    result = arena_json("compare", "greedy", write_bot(tmp_path, "old", "passer"), *options, "--seed", "\udce9")
    assert (result["verdict"], result["against"], result["deals"]) == ("too_close", ["lowest", "random"], 8)
    assert result["difference"] > 0


def test_compare_gives_no_verdict_on_a_bot_that_keeps_crashing(tmp_path):
    bots = (write_bot(tmp_path, "new", "crash"), write_bot(tmp_path, "old", "illegal"))
    done = arena("compare", *bots, "--against", "lowest", *QUICK, "--sandbox", "none", "--json", status=1)
    assert json.loads(done.stdout)["verdict"] is None
    assert "keep ending in a fault" in done.stderr
