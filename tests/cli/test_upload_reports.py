"""What the commands say of an upload: which file runs, with which packages, and what may be a mistake."""

import json
import subprocess
import sys

import pytest

from tests.sandbox.uploads import BOT, folder_of
from tests.support.cli import arena
from tests.support.wheels import make_wheel

SCRIPT = BOT.replace("run(Lowest())", 'if __name__ == "__main__":\n    run(Lowest())')


@pytest.mark.slow
def test_check_and_submit_say_what_runs_and_warn_once(arena_home, tmp_path):
    make_wheel(tmp_path / "wheels", "deck", "1.0")
    folder_of(arena_home, {"arena.toml": f"[sandbox]\npackage_folder = '{tmp_path / 'wheels'}'"})
    bot = folder_of(tmp_path / "fox", {"bot.py": BOT, "my_bot.py": BOT, "requirements.txt": "deck\npywin32==306"})
    checked = arena("check", bot, "--sandbox", "none", "--json")
    report = json.loads(checked.stdout)
    assert (report["command"], report["pins"], len(report["warnings"])) == (["python", "bot.py"], ["deck==1.0"], 2)
    submitted = arena("submit", bot, "--sandbox", "none")
    assert "It runs `python bot.py` with deck==1.0." in submitted.stdout
    for done in (checked, submitted):
        said = " ".join(done.stderr.split())
        assert (said.count("my_bot.py also calls `run`"), said.count("pywin32==306")) == (1, 1)


@pytest.mark.slow
def test_a_package_can_be_checked_and_debugged(arena_home, tmp_path):
    files = {"__init__.py": "", "cards.py": "", "__main__.py": f"from . import cards\n{SCRIPT}"}
    bot = folder_of(tmp_path / "fox", files)
    assert "It runs `python -m fox` with no packages of its own." in arena("check", bot, "--sandbox", "none").stdout
    arena("debug", arena_home / "last.replay", bot, "--deal", 1, "--write-test", tmp_path / "test_fox.py")
    script = "import test_fox; [test() for name, test in vars(test_fox).items() if name.startswith('test_')][0]"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
