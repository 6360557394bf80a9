"""`arena new`"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.display.output import JsonFlag, command, print_json, say, tell
from arena.records.errors import ArenaError
from arena.service.authoring.starters import (
    WHOLE_EXAMPLES,
    Language,
    build_command,
    build_starter,
    language_of,
    write_starter,
)
from arena.shipped import example_bots

_STRATEGY = {
    Language.PYTHON: "bot.py",
    Language.RUST: "src/main.rs",
    Language.STDIO: "bot.c",
    Language.JAVASCRIPT: "bot.js",
    Language.JAVA: "Bot.java",
}


def new(
    name: Annotated[str, typer.Argument(help="The new bot's name, and the folder to make for it.")],
    lang: Annotated[
        Language | None,
        typer.Option(
            case_sensitive=False,
            help="By default Python, or the example's. `stdio` is a C program that reads and writes lines of JSON.",
        ),
    ] = None,
    build: Annotated[bool, typer.Option(help="Compile a Rust, C or Java bot, so that it is ready to play.")] = True,
    example: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="EXAMPLE",
            help="Copy an example: a bot such as montecarlo or expert, or learner, sb3 or notebook.",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Start a bot: a folder with a working strategy, a test and a README."""
    if not name.strip():
        raise ArenaError("The new bot needs a name, as in: arena new mybot")
    folder, lang = Path(name), lang or language_of(example)
    files = write_starter(folder, lang, example)
    builder = build_command(folder)
    trains = example in WHOLE_EXAMPLES and "train.py" in files
    ready = not trains and (builder is None or (build and _build(folder, lang, builder)))
    if as_json:
        print_json({"folder": folder.resolve(), "language": lang, "files": files, "build": builder, "ready": ready})
    elif "bot.ipynb" in files:
        say(f"Made {folder.resolve().name}. Open {folder / 'bot.ipynb'} in Jupyter, and run its cells.", "bold")
    else:
        _print_next_steps(folder, lang, builder, ready)


def _build(folder: Path, language: Language, builder: str) -> bool:
    tell(f"Building: {builder}", "dim")
    problem = build_starter(folder, language, builder)
    if problem:
        tell(f"The bot is written but not built: {problem}", "yellow")
    return problem is None


def _print_next_steps(folder: Path, language: Language, builder: str | None, ready: bool) -> None:
    say(f"Made {folder.resolve().name}. Its strategy is in {folder / _STRATEGY[language]}.", "bold")
    if not (ready or builder):
        say(f"Train it first, as its README.md says: python {folder / 'train.py'}")
    if language is Language.JAVA:
        say(f"In Docker the arena compiles it. For --sandbox none, run this in its folder after each change: {builder}")
    elif builder:
        say(f"Build it {'again' if ready else 'now, and again'} after each change. In its folder: {builder}")
        if sys.platform != "linux":
            say("That build plays with --sandbox none. README.md says how to make the Linux one that a ladder needs.")
    # A bare name could be taken for an example bot or for an option.
    bot = f".{os.sep}{folder}" if str(folder) in example_bots() or str(folder).startswith("-") else folder
    say(f"\n  {command('play', bot, 'lowest', 'greedy', 'thrifty')}")
    say(f"  {command('check', bot)}\n  {command('submit', bot)}\n")
    say("If you have no Docker, add --sandbox none to each of these.")
