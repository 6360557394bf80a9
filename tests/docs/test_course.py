"""The walkthrough's commands, in order, here and against a server. Only the matches are made short."""

import csv
from pathlib import Path

import pytest

from tests.support.classes.course import BOT, CANVAS_GRADEBOOK, save
from tests.support.pages import code_blocks

SHORTER = ["--matches", "2", "--deals", "1", "--no-mirror"]
SENT = {"abaraada_101_9001_bot.py": BOT["lowest"], "chencai_LATE_103_9003_bot.py": BOT["passer"]}


def commands(page):
    return "".join(code_blocks(page, "sh")).replace("\\\n", "").replace("2027-", "2997-").splitlines()


@pytest.mark.slow
def test_every_step_works_in_order(terminal, tmp_path):
    files = {
        "gradebook.csv": CANVAS_GRADEBOOK.replace("President", "hw1").replace(",,5,", ",,,"),
        "task.md": "Write a bot.",
    }
    save(tmp_path, files | {"next-year.csv": "Name,Student id\nEve East,2001\n", "mended.py": BOT["lowest"]})
    save(tmp_path / "starter.zip", {"bot.py": BOT["random"]})
    save(tmp_path / "submissions.zip", SENT)
    for line in commands("course.md"):
        if "leavers" in line:
            terminal.run(line, answer="n\n", status=1)
        # That one is a student's, and has a test of its own.
        if not line.startswith("arena submit mybot"):
            terminal.run(line, *(SHORTER if " create " in line else ()))
    said = "".join(terminal.said)
    for text in (
        "4 to add",
        "Found 2 entries from Canvas",
        "How late was the work of Cai Chen",
        "for 2 days late)",
        "lets them hand in again",
        "Erased 4 leavers",
    ):
        assert text in said
    with Path("links.csv").open(encoding="utf-8-sig") as file:
        assert [row["account"] for row in csv.DictReader(file) if "/reset?secret=" in row["link"]][-1] == "ddiaz"
    with Path("marked.csv").open(encoding="utf-8") as file:
        _, ada, *others = (row["hw1 (7002)"] for row in csv.DictReader(file))
    assert ada in ("40", "60", "80")
    assert others == ["EX", "75", "", ""]


@pytest.mark.slow
def test_what_cannot_be_undone_asks_first(terminal, tmp_path):
    save(tmp_path, {"from-dan.py": BOT["random"], "class/ada.py": BOT["lowest"], "class/bo.py": BOT["lowest"]})
    terminal.run("arena users add ddiaz")
    terminal.run("arena submit from-dan.py --owner ddiaz")
    terminal.run("arena tournament run class --name President --format gauntlet", *SHORTER)
    for line in commands("privacy.md"):
        terminal.run(line)
    for line in ("arena bots rename from-dan dans", "arena users erase ddiaz", "arena tournament delete President"):
        for refusal in ("n\n", ""):
            terminal.run(line, answer=refusal, status=1)
        terminal.run(line)
        terminal.run(line, status=1)
