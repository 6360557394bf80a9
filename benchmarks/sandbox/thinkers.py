"""Bots that think until `time_left` is low: in each language, and in each way that a Python bot can spend time."""

import shlex
import subprocess

from arena.service.authoring.starters import Language, build_command, write_starter

_PYTHON = """\
import os, threading
from arena_sdk import Bot, run

def think(view):
    while view.time_left > 0.005:
        sum(range(2000))

def python(view):
    think(view)

def thread(view):
    worker = threading.Thread(target=think, args=[view])
    worker.start()
    worker.join()

def child(view):
    if not (pid := os.fork()):
        for _ in range(10**8):
            pass
        os._exit(0)
    think(view)
    os.kill(pid, 9)
    os.waitpid(pid, 0)

class Thinker(Bot):
    def play(self, view):
        {way}(view)
        return view.legal_moves[0]

run(Thinker())
"""
_WAYS = ("python", "thread", "child")
# A starter, its strategy's file, the line after which it thinks, and how.
_STARTERS = {
    "c": (
        Language.STDIO,
        "bot.c",
        "Json play(Json turn) {",
        "while (time_left_ms() > 5) for (volatile int n = 0; n < 500000; n++);",
    ),
    "rust": (
        Language.RUST,
        "src/main.rs",
        "fn play(&mut self, view: &View) -> Move {",
        "while view.time_left().is_some_and(|left| left.as_millis() >= 5) {}",
    ),
    "javascript": (
        Language.JAVASCRIPT,
        "bot.js",
        "export function play(turn, _timeLeft) {",
        "while (_timeLeft() > 20) new Array(100).fill(0).map(Math.random).sort();",
    ),
    "java": (
        Language.JAVA,
        "Bot.java",
        "public String play(Json turn, Countdown time) {",
        "while (time.millisLeft() > 20) new java.util.Random().ints(100).boxed().sorted().toList();",
    ),
}
THINKERS = (*_WAYS, *_STARTERS)


def write_thinker(name, folder):
    if name in _WAYS:
        folder.mkdir()
        (folder / "bot.py").write_text(_PYTHON.format(way=name))
        return folder
    language, file, line, thinking = _STARTERS[name]
    write_starter(folder, language)
    source = (folder / file).read_text()
    assert line in source
    (folder / file).write_text(source.replace(line, f"{line}\n{thinking}"))
    if command := build_command(folder):
        subprocess.run(shlex.split(command), cwd=folder, check=True)
    return folder
