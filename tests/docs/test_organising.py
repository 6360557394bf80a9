"""The organiser's walkthroughs, on the arena's own machine and from another home folder."""

import csv
import json
from zipfile import ZipFile

import pytest

from tests.support.classes.course import BOT, save
from tests.support.pages import code_blocks
from tests.web.forms import PASSWORD

pytestmark = pytest.mark.slow

SHORTER = {
    "arena ladder create": "--deals 1 --no-mirror",
    "arena tournament run": "--matches 1 --deals 1 --no-mirror",
    "arena archive": "--replays 1",
}


def lines(page, *starts):
    found = [line for line in "".join(code_blocks(page, "sh")).splitlines() if line.startswith(starts)]
    assert found
    return found


def follow(terminal, page, *starts, **options):
    for line in lines(page, *starts):
        more = next((words for start, words in SHORTER.items() if line.startswith(start)), "")
        terminal.run(line, *more.split(), **options)


def fill_the_ladder(terminal, folder):
    terminal.run("arena ladder change main --deals 1 --no-mirror")
    for name, style in (("thrifty", "lowest"), ("greedy", "random"), ("mimic", "lowest")):
        save(folder, {f"{name}.py": BOT[style]})
        terminal.run(f"arena submit {name}.py")


def test_ladders_and_cheating(terminal, tmp_path):
    fill_the_ladder(terminal, tmp_path)
    if terminal.site:
        assert "A server plays its ladders by itself" in terminal.run("arena ladder run --matches 4", status=1)
    else:
        follow(terminal, "ladders.md", "arena ladder run")
    follow(terminal, "ladders.md", "arena leaderboard", "arena ladder create", "arena ladder deadline")
    terminal.run("arena submit thrifty.py --ladder autumn")
    follow(terminal, "ladders.md", "arena ladder close", "arena ratings")
    autumn = json.loads(terminal.run("arena ladder show autumn --json"))
    assert (autumn["state"], autumn["preset"], autumn["time_zone"]) == ("closed", "uecda", "Europe/Paris")
    assert "among 3 bots" in terminal.run("arena audit")
    terminal.run("arena tournament run --name hw2 --format gauntlet --matches 1 --all-bots --ladder main")
    save(tmp_path / "skeleton.zip", {"bot.py": BOT["lowest"]})
    follow(terminal, "cheating.md", "arena audit", "arena bots disqualify")
    rows = json.loads(terminal.run("arena tournament show hw2 --json"))["standings"]
    assert [row["bot"] for row in rows if row["disqualified"]] == ["mimic"]

    history = json.loads(terminal.run("arena history autumn --json"))
    assert [each["action"] for each in history][:2] == ["ladders.create", "ladders.deadline"]
    assert history[1]["actor"] == ("olga" if terminal.site else None)
    assert "deadline: none → 2027-03-01 17:00 Europe/Paris" in terminal.run("arena history")


def test_tournaments(terminal, tmp_path):
    fill_the_ladder(terminal, tmp_path)
    sent = {"ann.py": BOT["lowest"], "ben/bot.py": BOT["random"], "ben/.git/HEAD": "", "cy.py": BOT["crash"]}
    save(tmp_path / "submissions", sent | {"di.py": BOT["random"], "ed.py": BOT["lowest"]})
    follow(terminal, "tournaments.md", "arena tournament run")
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig") as file:
        assert {row["bot"]: bool(row["problem"]) for row in csv.DictReader(file)} == {
            **dict.fromkeys(("ann", "ben", "di", "ed"), False),
            "cy": True,
        }
    listed = json.loads(terminal.run("arena tournament list --json"))
    assert [each["state"] for each in listed] == ["finished"] * len(lines("tournaments.md", "arena tournament run"))
    assert listed[-1]["name"] == "submissions"
    assert "ann" in terminal.run("arena tournament show submissions --follow")
    terminal.run("arena tournament delete submissions")
    assert len(json.loads(terminal.run("arena tournament list --json"))) == len(listed) - 1


def test_the_site_and_its_upkeep(terminal, tmp_path):
    fill_the_ladder(terminal, tmp_path)
    follow(terminal, "site.md", "arena settings", "arena posts", "arena history")
    assert terminal.home.read_site().signup == "invitation"
    follow(terminal, "operating.md", "arena backup", answer=f"{PASSWORD}\n")
    assert "manifest.json" in ZipFile(tmp_path / "arena-monday.zip").namelist()
    assert (tmp_path / "arena-monday.zip").stat().st_mode & 0o077 == 0
    follow(terminal, "operating.md", "arena archive")
    assert "thrifty" in (tmp_path / "winter-contest" / "index.html").read_text(encoding="utf-8")
    assert terminal.run("arena cluster issue east").startswith("arena_worker_")
    assert "east" in terminal.run("arena cluster list")
    assert "Revoked east" in terminal.run("arena cluster revoke east")
    assert "Replays" in terminal.run("arena prune --dry-run")
    if terminal.site:
        for line in ("arena restore arena-monday.zip", "arena serve", "arena demo"):
            assert "works only on the machine that holds the arena" in terminal.run(line, status=1)
