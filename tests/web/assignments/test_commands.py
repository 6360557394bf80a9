"""The commands of a student, and those of tournaments on an assignment."""

import json

import pytest

from arena.cli.remote.saved_login import Login, save_login
from arena.service.home import Home
from tests.support.classes.course import BOT, save
from tests.support.contest import write_bot

QUICK = "--matches 2 --deals 1 --no-mirror"


def rows(terminal, name="hw1"):
    return {row["account"]: row for row in json.loads(terminal.run(f"arena assignment show {name} --json"))["students"]}


@pytest.mark.slow
@pytest.mark.parametrize("terminal", ["on a server"], indirect=True)
def test_a_student_hands_in_and_reads_their_mark(terminal, tmp_path, arena_home):
    def log_in(name, **role):
        save_login(Home(arena_home), Login(url=terminal.site.url, token=terminal.site.token(name, **role)))

    terminal.run(f"arena assignment create hw1 --mark 0=80 --mark missing=0 --practice 0 {QUICK}")
    terminal.site.account("bo")
    log_in("ada")
    receipt = json.loads(terminal.run("arena submit --assignment hw1 --json", write_bot(tmp_path, "mybot")))
    assert (receipt["check"], receipt["counts"], receipt["file_name"]) == ("passed", True, "mybot.py")
    failed = terminal.run("arena submit --assignment hw1", write_bot(tmp_path, "mybot", "crash"), status=1)
    assert f"Hand-in {receipt['id']} counts in its place" in failed
    log_in("olga", organiser=True)
    terminal.run("arena assignment grade hw1")
    assert {name: row["mark"] for name, row in rows(terminal).items()} == {"ada": "80", "bo": "0"}
    log_in("ada")
    assert [(row["account"], row["state"], row["late"], row["mark"]) for row in rows(terminal).values()] == [
        ("ada", "handed-in", False, None)
    ]
    terminal.run("arena assignment release hw1", status=1)
    log_in("olga", organiser=True)
    terminal.run("arena assignment release hw1", answer="")
    log_in("ada")
    assert "Mark: 80" in terminal.run("arena assignment show hw1")
    assert "request" in terminal.run("arena assignment regrade hw1 Why?")


@pytest.mark.slow
@pytest.mark.parametrize("terminal", ["here"], indirect=True)
def test_the_commands_of_tournaments_take_an_assignments_name(terminal, tmp_path):
    terminal.run(f"arena assignment create hw1 {QUICK}")
    download = save(tmp_path / "class", {"ada.py": BOT["lowest"], "bo.py": BOT["crash"]})
    terminal.run("arena tournament marks hw1 0=70 late=-5")
    terminal.run("arena tournament run --name hw1 --format gauntlet", download)
    terminal.run("arena tournament add hw1 --for bo --late --yes", write_bot(tmp_path, "mended"))
    standings = json.loads(terminal.run("arena tournament export hw1 --json"))
    assert {row["bot"]: row["mark"] for row in standings} == {"ada": "70", "bo": "65"}
    assert '"70, less 5 for one day late"' in terminal.run("arena assignment export hw1")
