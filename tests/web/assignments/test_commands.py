"""The manual's course, from the arena's own machine and from another."""

import json
import re
from pathlib import Path

import pytest

from arena.cli.remote.saved_login import Login, save_login
from arena.service.home import Home
from tests.support.contest import write_bot
from tests.support.course import BOT, CANVAS_GRADEBOOK, save
from tests.support.organising import terminal  # noqa: F401
from tests.support.pages import ROOT

QUICK = "--matches 2 --deals 1 --no-mirror"


def rows(terminal, name="hw1"):  # noqa: F811
    return {row["account"]: row for row in json.loads(terminal.run(f"arena assignment show {name} --json"))["students"]}


def test_the_commands_of_the_manual(terminal, tmp_path):  # noqa: F811
    Path("gradebook.csv").write_text(CANVAS_GRADEBOOK.replace("President", "hw1"), "utf-8", newline="")
    Path("next-year.csv").write_text("Name,Student id\nEve East,2001\n")
    Path("task.md").write_text("Write a bot.")
    save(tmp_path / "starter.zip", {"bot.py": BOT["random"]})
    save(
        tmp_path / "submissions.zip",
        {"abaraada_101_9001_bot.py": BOT["lowest"], "chencai_LATE_103_9003_bot.py": BOT["passer"]},
    )
    write_bot(tmp_path, "mended")
    manual = (ROOT / "docs" / "course.md").read_text("utf-8")
    for line in (
        "".join(re.findall(r"^```sh\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)).replace("\\\n", "").splitlines()
    ):
        # The first is a student's, and the rest of the line is the manual's.
        if not line.startswith("arena submit mybot"):
            terminal.run(line.replace("2027-", "2997-") + (f" {QUICK}" if " create " in line else ""))
    assert re.search(r'"Abara, Ada",101,00417,aabara,"Games, A",17.50,[468]0,', Path("marked.csv").read_text("utf-8"))
    assert '"Games, B","12.00",75,' in Path("marked.csv").read_text("utf-8")


@pytest.mark.parametrize("terminal", ["on a server"], indirect=True)
def test_a_student_hands_in_and_reads_their_mark(terminal, tmp_path, arena_home):  # noqa: F811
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


@pytest.mark.parametrize("terminal", ["here"], indirect=True)
def test_the_commands_of_tournaments_take_an_assignments_name(terminal, tmp_path):  # noqa: F811
    terminal.run(f"arena assignment create hw1 {QUICK}")
    download = save(tmp_path / "class", {"ada.py": BOT["lowest"], "bo.py": BOT["crash"]})
    terminal.run("arena tournament marks hw1 0=70 late=-5")
    terminal.run("arena tournament run --name hw1 --format gauntlet", download)
    terminal.run("arena tournament add hw1 --for bo --late --yes", write_bot(tmp_path, "mended"))
    standings = json.loads(terminal.run("arena tournament export hw1 --json"))
    assert {row["bot"]: row["mark"] for row in standings} == {"ada": "70", "bo": "65"}
    assert '"70, less 5 for one day late"' in terminal.run("arena assignment export hw1")
