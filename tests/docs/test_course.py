"""The walkthrough's commands, in order. Only the matches are made short, and are played in this process."""

import csv
import shlex

import pytest
from typer.testing import CliRunner

from arena.cli.main import app
from tests.support.contest import InProcessPool
from tests.support.course import BOT, CANVAS_GRADEBOOK, save
from tests.support.pages import code_blocks

SHORTER = {"ladder create": ["--deals", "1", "--no-mirror"], "tournament run": ["--matches", "2"]}
SENT = {
    "blue_101_9001_bot.py": BOT["lowest"],
    "blue_101_9002_report.pdf": "",
    "chencai_103_9003_bot.py": BOT["crash"],
}


@pytest.mark.slow
def test_every_step_works_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in ("arena.service.cluster.pool_choice", "arena.cli.commands.tournament_play"):
        monkeypatch.setattr(f"{module}.open_pool", lambda home, *_: InProcessPool(home))
    save(tmp_path, {"gradebook.csv": CANVAS_GRADEBOOK, "from-dan.py": BOT["random"], "mended.py": BOT["lowest"]})
    save(tmp_path / "submissions.zip", SENT)
    save(tmp_path / "newer-submissions.zip", SENT | {"diazdan_LATE_104_9004_bot.py": BOT["lowest"]})
    said = []

    def run(line, answer="y\n", status=0):
        _, *words = shlex.split(line)
        done = CliRunner().invoke(app, words + SHORTER.get(" ".join(words[:2]), []), input=answer)
        assert done.exit_code == status, (line, done.output, done.exception)
        said.append(done.output)

    for line in "".join(code_blocks("course.md", "sh") + code_blocks("privacy.md", "sh")).splitlines():
        run(line)
    for text in ("4 to add", "Extension for Blue", "Found 2 entries from Canvas", "sent nothing: ddiaz", "Filled in 4"):
        assert text in "".join(said)
    assert "lead to 127.0.0.1, so they open only on this machine" in said[0]
    with (tmp_path / "links.csv").open(encoding="utf-8-sig") as file:
        assert [row["account"] for row in csv.DictReader(file) if "/reset?secret=" in row["link"]][-1] == "ddiaz"
    with (tmp_path / "marked.csv").open(encoding="utf-8") as file:
        _, ada, zoe, cai, dan, test_student = (row["President (7002)"] for row in csv.DictReader(file))
    assert ada in ("40", "60", "80")
    assert (zoe, cai, float(dan), test_student) == (ada, ada, round(0.9 * int(ada), 2), "")
    assert f"Mark: {dan}\nThe entry was late." in (tmp_path / "reports" / "ddiaz.txt").read_text()

    for line in ("arena bots rename from-dan dans", "arena users erase ddiaz", "arena tournament delete President"):
        for refusal in ("n\n", ""):
            run(line, refusal, status=1)
        run(line)
        run(line, status=1)
