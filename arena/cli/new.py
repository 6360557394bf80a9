"""`arena new`"""

import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.output import JsonFlag, print_json, say, tell
from arena.records.errors import ArenaError
from arena.service.starters import Language, build_command, build_starter, write_starter

_STRATEGY = {Language.PYTHON: "bot.py", Language.RUST: "src/main.rs", Language.STDIO: "bot.c"}


def new(
    name: Annotated[str, typer.Argument(help="The new bot's name, and the folder to make for it.")],
    lang: Annotated[
        Language,
        typer.Option(case_sensitive=False, help="`stdio` is a C program that talks JSON lines, as any language can."),
    ] = Language.PYTHON,
    build: Annotated[bool, typer.Option(help="Compile a Rust or C bot, so that it is ready to play.")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Start a bot: a folder with a working strategy, a test and a README."""
    if not name.strip():
        raise ArenaError("The new bot needs a name, as in: arena new mybot")
    folder = Path(name)
    files = write_starter(folder, lang)
    command = build_command(folder)
    ready = command is None or (build and _build(folder, lang, command))
    if as_json:
        print_json(
            {"folder": str(folder.resolve()), "language": lang, "files": files, "build": command, "ready": ready}
        )
        return
    say(f"Made {folder}. Its strategy is in {folder / _STRATEGY[lang]}. Next:\n", "bold")
    if folder.resolve() != Path.cwd():
        say(f"  cd {_quoted(folder)}")
    if not ready:
        say(f"  {command}")
    say("  arena play . lowest greedy thrifty\n  arena check .\n  arena submit .")
    if command:
        say(f"\nAfter each change, build it again with: {command}")
    if command and sys.platform != "linux":
        say("That build plays with --sandbox none. README.md says how to make the Linux one that a ladder needs.")


def _build(folder: Path, language: Language, command: str) -> bool:
    tell(f"Building: {command}", "dim")
    problem = build_starter(folder, language, command)
    if problem:
        tell(f"The bot is written but not built: {problem}", "yellow")
    return problem is None


def _quoted(folder: Path) -> str:
    return subprocess.list2cmdline([folder]) if sys.platform == "win32" else shlex.quote(str(folder))
