"""Rehearses a Python bot by running its own script in this process, so that breakpoints work."""

import os
import pdb
import runpy
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Any

import arena_sdk.answers
import arena_sdk.hooks
import arena_sdk.running
import arena_sdk.seated
from arena.records.errors import ArenaError
from arena.records.replay import Verdict
from arena.referee import in_process
from arena.referee.debug.rehearsal import Rehearsal
from arena.referee.seat import Answer, Request, SeatFaultError
from arena.sandbox.bundles.plan import LAUNCHER
from arena_sdk import Bot, _given
from arena_sdk.running import hosted_by
from arena_sdk.seated import SeatedBot

METHODS = {"turn": "play", "offer": "interject", "exchange": "give_back"}

_CALLERS = (arena_sdk.answers, arena_sdk.hooks, arena_sdk.running, arena_sdk.seated, in_process, runpy)
_OUR_FRAMES = (__file__, "<frozen runpy>", *(module.__file__ for module in _CALLERS))


@dataclass(frozen=True)
class Script:
    """`python FILE ARGUMENTS`, run in `folder`. `packages` holds what its requirements installed."""

    folder: Path
    file: Path
    arguments: tuple[str, ...]
    packages: Path
    module: str | None = None
    """Its dotted name, if it runs as part of a package."""

    @property
    def root(self) -> Path:
        """The folder that its imports start from."""
        return self.file.parents[self.module.count(".") if self.module else 0]


class _Finished(BaseException):
    """Leaves the script at its call of `run`, as the end of a leg would."""


class ScriptRun:
    """With `step_in`, the last question is asked under pdb."""

    def __init__(self, script: Script, rehearsal: Rehearsal, *, step_in: bool = False) -> None:
        self._script = script
        self._rehearsal = rehearsal
        self._step_in = step_in
        self.bot_type: type[Bot] | None = None

    def run(self) -> None:
        try:
            with (
                _as_main(self._script, self._feed),
                _given.giving(self._rehearsal.replay.parameters_of(self._rehearsal.bot)),
            ):
                if self._script.module:
                    runpy.run_module(self._script.module, run_name="__main__", alter_sys=True)
                else:
                    runpy.run_path(str(self._script.file), run_name="__main__")
        except _Finished:
            return
        except KeyboardInterrupt as interrupt:
            print(bots_traceback(interrupt), end="", file=sys.stderr)
            raise
        except (Exception, SystemExit) as error:
            self._rehearsal.fail(SeatFaultError(Verdict.FAILED_START, _raised(error), bots_traceback(error)))
        else:
            detail = "ended without calling arena_sdk.run (if it has a client of its own, use --own-process)"
            self._rehearsal.fail(SeatFaultError(Verdict.FAILED_START, detail))

    def _feed(self, bot: Bot) -> None:
        self.bot_type = type(bot)
        seated = in_process.seated(bot, self._rehearsal.start)
        try:
            self._ask_all(bot, seated)
        finally:
            self._end(seated)
        raise _Finished

    def _ask_all(self, bot: Bot, seated: SeatedBot) -> None:
        requests = self._rehearsal.requests
        try:
            for request in requests:
                if self._step_in and request is requests[-1]:
                    setattr(bot, METHODS[request.kind], _under_pdb(getattr(bot, METHODS[request.kind])))
                started = time.perf_counter()
                with _overtime_alarm(self._rehearsal.overtime_ms()):
                    answer = self._ask(seated, request)
                self._rehearsal.hear(answer, 0 if self._step_in else int((time.perf_counter() - started) * 1000))
        except SeatFaultError as fault:
            self._rehearsal.fail(fault)

    def _end(self, seated: SeatedBot) -> None:
        rehearsal = self._rehearsal
        came_through = len(rehearsal.positions) == len(rehearsal.questions) and not rehearsal.fault
        try:
            seated.end(rehearsal.last_events if came_through else [])
        except (Exception, SystemExit) as error:
            rehearsal.output += SeatFaultError(Verdict.CRASH, _raised(error), bots_traceback(error)).after_the_leg()

    def _ask(self, seated: SeatedBot, request: Request) -> Answer:
        try:
            return in_process.answer_of(seated, request)
        except (Exception, SystemExit) as error:
            self._rehearsal.hear_nothing()
            verdict = Verdict.OUT_OF_MEMORY if isinstance(error, MemoryError) else Verdict.CRASH
            raise SeatFaultError(verdict, _raised(error), bots_traceback(error)) from None


def find_script(source: Path, command: tuple[str, ...], unpacked: Path, packages: Path) -> Script | None:
    """The script that `command` runs, among the author's own files if it can be; None if it runs no Python file."""
    if command[:2] == ("python", "-m") and len(command) > 2:
        return _find_module(source.resolve(), command[2:], unpacked, packages)
    if len(command) < 2 or command[0] != "python" or not command[1].lower().endswith(".py"):
        return None
    source, entry = source.resolve(), command[1]
    if source.suffix.lower() == ".py" and source.is_file():
        return Script(source.parent, source, command[2:], packages)
    folder = next((place for place in (source, *source.glob("*/")) if (place / entry).is_file()), unpacked)
    if not (folder / entry).is_file():
        raise ArenaError(f"The bot has no file {entry}.")
    return Script(folder, folder / entry, command[2:], packages)


def _find_module(source: Path, words: tuple[str, ...], unpacked: Path, packages: Path) -> Script | None:
    root, name, *arguments = words[1:] if words[0] == LAUNCHER and len(words) > 2 else (".", *words)
    for folder in (source, *source.glob("*/"), source.parent, unpacked):
        for module in (f"{name}.__main__", name):
            entry = Path(root, *module.split(".")).with_suffix(".py")
            file = folder / entry
            if (unpacked / entry).is_file() and file.is_file() and (folder is unpacked or file.is_relative_to(source)):
                return Script(folder, file, tuple(arguments), packages, module)
    return None


@contextmanager
def _as_main(script: Script, host: Callable[[Bot], None]) -> Iterator[None]:
    """Give the script what its own process would have. Its modules are then forgotten, as each leg starts anew."""
    argv, path, modules = sys.argv, sys.path[:], set(sys.modules)
    sys.argv = [str(script.file), *script.arguments]
    sys.path[:0] = map(str, (script.root, script.packages, script.folder))
    try:
        with chdir(script.folder), hosted_by(host):
            yield
    finally:
        sys.argv, sys.path[:] = argv, path
        for name in set(sys.modules) - modules:
            file = Path(getattr(sys.modules[name], "__file__", None) or os.devnull)
            if file.is_relative_to(script.folder) and "site-packages" not in file.parts and file.suffix == ".py":
                del sys.modules[name]


@contextmanager
def _overtime_alarm(allowed_ms: int | None) -> Iterator[None]:
    """Show where the bot is once its time is up, since it may never return."""
    if allowed_ms is None or sys.gettrace():
        yield
        return
    thread = threading.get_ident()

    def show() -> None:
        stack = traceback.extract_stack(sys._current_frames()[thread])
        asked = max((depth for depth, frame in enumerate(stack) if frame.filename in _OUR_FRAMES), default=0)
        where = "".join(traceback.format_list(stack[asked + 1 :]))
        print(f"The {allowed_ms:,} ms that the bot had are up. Ctrl-C stops it. It is at:\n{where}", file=sys.stderr)

    alarm = threading.Timer(allowed_ms / 1000, show)
    alarm.start()
    try:
        yield
    finally:
        alarm.cancel()


class _Debugger(pdb.Pdb):
    def set_quit(self) -> None:
        super().set_quit()
        raise _Finished


def _under_pdb(method: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: _Debugger().runcall(method, *arguments)


def _raised(error: BaseException) -> str:
    return f"raised {type(error).__name__}"


def bots_traceback(error: BaseException, callers: tuple[str, ...] = ()) -> str:
    """From the bot's own code on. `callers` are any other files of ours that led to it."""
    frames: TracebackType | None = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_code.co_filename in (*_OUR_FRAMES, *callers):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))
