import importlib
import re
import runpy
import shlex
import subprocess
import sys

import pytest

from arena.service.authoring.starters import Language, write_starter
from arena_sdk.matches import play_matches
from arena_sdk.president import PRESETS
from tests.support.cli import arena
from tests.support.pages import code_blocks, text_of

PAGE = "writing-a-bot.md"
# Only to keep the test short.
SHORTER = {
    "play": ["--deals", "2", "--no-mirror"],
    "ladder": ["--matches", "1"],
    "compare": ["--max-pairs", "1", "--deals", "1"],
    "review": ["--effort", "0.2"],
    "tune": ["--matches", "8", "--max-pairs", "1", "--deals", "1"],
}
SANDBOXED = ("play", "check", "compare", "submit", "ladder")


def save(block, folder, guesses):
    file = folder / block.splitlines()[0].removeprefix("# ")
    file.write_text(block.replace("GUESSES = 60", f"GUESSES = {guesses}"))


def run(line, folder):
    program, *words = shlex.split(line)
    if program == "python":
        return subprocess.check_output([sys.executable, *words], cwd=folder, text=True)
    assert program == "arena"
    sandbox = ["--sandbox", "none"] if words[0] in SANDBOXED and "--fast" not in words else []
    return arena(*words, *SHORTER.get(words[0], []), *sandbox, cwd=folder).stdout


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_every_step_works_in_order(tmp_path, plain_pytest):
    _, steps = text_of(PAGE).split("## 1.")
    said = {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", steps, re.DOTALL | re.MULTILINE):
        if language == "python":
            save(block, tmp_path, guesses=10)
        elif language == "sh":
            said |= {line: run(line, tmp_path) for line in block.splitlines()}
    assert "mybot" in said["arena leaderboard"]
    assert "3 passed" in said["python -m pytest mybot"]
    score, margin = re.search(r"([\d.]+) ± ([\d.]+)", said["python mybot/measure.py"]).groups()
    assert float(score) - float(margin) > 1.5


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_the_search_and_the_finished_bot_play_under_every_preset(preset, tmp_path, monkeypatch):
    write_starter(tmp_path / "mybot", Language.PYTHON)
    monkeypatch.syspath_prepend(tmp_path / "mybot")
    bots = []
    try:
        for block in code_blocks(PAGE, "python"):
            save(block, tmp_path, guesses=1)
            if block.startswith("# mybot/bot.py"):
                importlib.invalidate_caches()
                bots.append(runpy.run_path(tmp_path / "mybot/bot.py")["MyBot"])
    finally:
        sys.modules.pop("saver", None)
        sys.modules.pop("planner", None)
    search, finished = bots
    players = PRESETS[preset].players
    scores = play_matches([search, *[finished] * (players - 1)], preset, matches=1, deals=2, move_ms=None)
    assert sum(score.mean for score in scores) == pytest.approx(players * (players - 1) / 2)
