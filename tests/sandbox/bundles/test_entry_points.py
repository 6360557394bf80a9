"""Which Python file starts a bot, judged by what its code does."""

import json

import pytest

from arena.records.errors import SubmissionError
from tests.sandbox.running import build, match
from tests.sandbox.uploads import BOT, FORMS, elf, folder_of

CLASS = BOT.removesuffix("run(Lowest())\n")
GUARDED = CLASS + 'if __name__ == "__main__":\n    run(Lowest())\n'
MAIN = "from arena_sdk import run\nfrom bot import Lowest\n\nrun(Lowest())\n"
IN_FUNCTION = CLASS + "def main():\n    run(Lowest())\n"
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": BOT}], "nbformat": 4}, indent=1)


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        ({"bot.py": CLASS, "main.py": MAIN}, "main.py"),
        ({"bot.py": CLASS + "# run(Lowest())\n'''\nrun(Lowest())\n'''", "play.py": MAIN}, "play.py"),
        ({"bot.py": "import sys\nsys.path.append('.')\n" + CLASS, "main.py": MAIN}, "main.py"),
        ({"bot.py": IN_FUNCTION, "go.py": "import bot\nbot.main()"}, "go.py"),
        ({"bot.py": IN_FUNCTION, "go.py": "from bot import *\nmain()"}, "go.py"),
        ({"bot.py": CLASS, "go.py": "import arena_sdk as a, bot; a.run(bot.Lowest())"}, "go.py"),
        ({"bot.py": CLASS, "go.py": "from arena_sdk import (\r\n  Bot,\r\n  run as go,\r\n)\r\ngo(X())"}, "go.py"),
        (
            {"player.py": GUARDED, "cards.py": "", "train.py": "import player, subprocess\nsubprocess.run(1)"},
            "player.py",
        ),
        ({"main.py": "def main():\n    print('Hello from uv')\nmain()", "player.py": GUARDED}, "player.py"),
        ({"main.py": "import player", "player.py": GUARDED}, "player.py"),
        ({"train.py": "import numpy", "player.py": "type X[T] = list[T]\n" + GUARDED}, "player.py"),
        ({"bot.py": CLASS, "main.py": MAIN, "test_bot.py": MAIN, "old.py": BOT}, "main.py"),
    ],
)
def test_the_entry_point_is_the_file_that_calls_run(packer, files, entry):
    packer.pack(files)
    assert packer.command() == ["python", entry]


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": GUARDED},
        {"bot.py": IN_FUNCTION + "main()"},
        {"bot.py": "import inner", "inner.py": BOT},
        {
            "bot.py": CLASS + "from lib import go\ngo()",
            "lib/__init__.py": "from .a import go",
            "lib/a.py": "go = 1\n" + BOT,
        },
        {"bot.py": CLASS + "import grpc\ngrpc.insecure_channel('')"},
        {"bot.py": CLASS + "import course_kit\ncourse_kit.play(Lowest())"},
        {"bot.py": CLASS + "import os\nos.execv('./player', [''])", "player": elf()},
        {"bot.py": CLASS + "import player", "player.cpython-311-x86_64-linux-gnu.so": elf()},
        {"bot.py": CLASS + "exec('run(Lowest())')"},
        {"bot.py": CLASS + "import atexit\n@atexit.register\ndef go():\n    run(Lowest())"},
        {"bot.py": CLASS + "class App:\n    def go(self):\n        run(Lowest())\nApp().go()"},
        {"bot.py": CLASS + "import arena_sdk\ngetattr(arena_sdk, 'run')(Lowest())"},
        {"bot.py": CLASS + f"WEIGHTS = {[0.5] * 60_000}\nrun(Lowest())"},
        {
            "bot.py": "try:\n    from .cards import x\nexcept ImportError:\n    from cards import x\n" + BOT,
            "cards.py": "",
        },
    ],
)
def test_whatever_may_play_as_bot_py_still_does(packer, files):
    packer.pack(files | {"main.py": GUARDED})
    assert packer.command() == ["python", "bot.py"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"bot.py": CLASS},
            r"bot.py never calls `run`.*end:\n  if __name__ == \"__main__\":\n      run\(Lowest\(\)\)$",
        ),
        ({"bot.py": IN_FUNCTION}, "bot.py never calls `run`"),
        ({"a.py": "", "b.py": CLASS.replace(", run", "")}, "b.py never calls.*\n  from arena_sdk import run\n"),
        ({"b.py": CLASS, "a.py": BOT, "bot.toml": "command = 'python b.py'"}, "b.py never calls `run`"),
        ({"a.py": BOT, "b.py": BOT, "c.py": ""}, r"not clear which file starts the bot: a.py, b.py\."),
    ],
)
def test_what_cannot_play_is_refused_with_its_cure(packer, files, message):
    with pytest.raises(SubmissionError, match=message):
        packer.pack(files)


def test_another_file_that_would_play_is_a_warning(packer):
    [warning] = packer.pack({"bot.py": GUARDED, "my_bot.py": GUARDED, "test_bot.py": BOT}).warnings
    assert warning.startswith("It runs bot.py, but my_bot.py also calls `run`.")
    assert packer.pack({"bot.py": "import rival\n" + BOT, "rival.py": GUARDED, "notes.ipynb": NOTEBOOK}).warnings == ()
    assert packer.pack({"bot.py": BOT, "my_bot.py": BOT, "bot.toml": "command = 'bot.py'"}).warnings == ()


def package(folder, script, line):
    return {f"{folder}__init__.py": "", f"{folder}cards.py": "RANKS = 13", f"{folder}{script}": f"{line}\n{GUARDED}"}


RELATIVE, ABSOLUTE = "from .cards import RANKS", "from fox.cards import RANKS"
PACKAGES = [
    (package("fox/", "bot.py", RELATIVE), "fox.bot"),
    (package("fox/", "__main__.py", RELATIVE), "fox"),
    (package("Desktop/fox/", "player.py", ABSOLUTE) | {"Desktop/fox/bot.toml": "name = 'Fox'"}, "fox/player.py"),
    (package("fox/", "bot.py", ABSOLUTE) | {"requirements.txt": ""}, "fox/bot.py"),
    (package("fox-main/", "bot.py", "from . import cards"), "mybot.bot"),
    (package("random/", "bot.py", RELATIVE), "mybot.bot"),
    (package("fox/", "ai/bot.py", "from ..cards import RANKS"), "fox.ai.bot"),
    (package("src/fox/", "bot.py", ABSOLUTE) | {"pyproject.toml": ""}, "arena_sdk.launch src fox.bot"),
    (package("fox/", "cli.py", ABSOLUTE) | {"fox/__main__.py": "from .cli import *\nrun(Lowest())"}, "fox"),
]


@pytest.mark.parametrize(("files", "module"), PACKAGES)
def test_a_package_runs_as_one(packer, tmp_path, files, module):
    [digest] = {packer.pack(files, form).digest for form in FORMS}
    assert packer.command() == ["python", *([module] if "/" in module else ["-m", *module.split()])]
    assert packer.pack_path(packer.bundle.rename(tmp_path / "again")).digest == digest


def test_the_package_itself_may_be_given(packer, tmp_path):
    packer.pack_path(folder_of(tmp_path / "fox", package("", "bot.py", ABSOLUTE)))
    assert packer.command() == ["python", "fox/bot.py"]


def test_a_folder_that_is_named_after_a_library_is_no_package(packer):
    packer.pack({"torch/bot.py": "from torch.utils import data\n" + BOT, "torch/utils.py": ""})
    assert packer.command() == ["python", "bot.py"]
    packer.pack({"deck/bot.py": "import deck\n" + BOT, "deck/cards.py": "", "deck/requirements.txt": "deck"})
    assert packer.command() == ["python", "bot.py"]


def test_packages_play(either):
    programs = [build(either, PACKAGES[number][0]).program for number in (1, 7)]
    record = match(either, programs)
    assert record.replay.faults == (), [log.output for log in record.logs]
