"""Writes a rehearsal's last position out as a pytest file."""

import json
import os
import textwrap
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from arena.records.errors import ArenaError
from arena.referee.debug.rehearsal import Position, Rehearsal
from arena.referee.debug.script import Script
from arena.referee.playback import place
from arena.referee.seat import Request
from arena_sdk import Bot
from arena_sdk.president import Card, Event, Move, format_cards

_TEMPLATE = '''\
import runpy
import sys
from pathlib import Path

from arena_sdk.hooks import Hooks
{parameters_import}from arena_sdk.president import {imports}

SCRIPT = (Path(__file__).parent / {script}).resolve()
sys.path.insert(0, str(SCRIPT.{root}))


def test_{name}():
    """Seat {at.seat} holds {at.hand}, and is {at.facing}."""
    bot = {bot}()
    view = lead_up(bot)
{checks}


def lead_up(bot):
    """Ask the bot the leg's earlier questions, so that its memory and its random numbers are as in the match."""
    observer = Observer(RULES, deals={start.deals}, seed={start.seed})
    hooks = Hooks(bot)
    hooks.start(RULES, {start.deals}, observer.random)
    for number, (kind, count, bank_ms, events) in enumerate(QUESTIONS, start=1):
{renewal}        observer.see(events)
        view = observer.view(kind, move_ms={move_ms}, bank_ms=bank_ms)
        hooks.see(events)
        if number == len(QUESTIONS):
            return view
        if kind == "exchange":
            bot.give_back(view, count)
        else:
            (bot.play if kind == "turn" else bot.interject)(view)


# fmt: off
M, C = Move.parse, parse_cards
RULES = {start.rules!r}
# The kind of question, the cards to give back, the bank, and what the seat had seen since the last one.
QUESTIONS = [
{questions}
]
'''


def position_as_test(rehearsal: Rehearsal, script: Script, bot_type: type[Bot] | None, destination: Path) -> str:
    """The text of the file. Where the bot fails, the test asks for any legal answer, and else for the one it gave."""
    if bot_type is None or not rehearsal.positions:
        raise ArenaError("There is no position to write as a test: the bot was not asked anything.")
    at, requests = rehearsal.positions[-1], rehearsal.requests[: len(rehearsal.positions)]
    defined_in = script.module if bot_type.__module__ == "__main__" else bot_type.__module__
    module = f'run_module("{defined_in}")' if defined_in else "run_path(str(SCRIPT))"
    bot, values = f'runpy.{module}["{bot_type.__name__}"]', rehearsal.replay.parameters_of(rehearsal.bot)
    events = {type(event).__name__ for request in requests for event in request.events}
    return _TEMPLATE.format(
        imports=", ".join(sorted({"Move", "Observer", "Rules", "parse_cards"} | events)),
        script=json.dumps(Path(os.path.relpath(script.file, destination.parent)).as_posix(), ensure_ascii=False),
        root=f"parents[{script.module.count('.')}]" if script.module else "parent",
        name=place(at.leg, at.deal, at.move).replace(",", "").replace(" ", "_"),
        at=at,
        bot=f"with_parameters({bot}, **{values!r})" if values else bot,
        parameters_import="from arena_sdk.parameters import with_parameters\n" if values else "",
        checks=textwrap.indent(_checks(at, requests[-1].give, pin=rehearsal.fault is None), " " * 4),
        start=rehearsal.start,
        move_ms=rehearsal.start.clock.move_ms if rehearsal.start.clock else None,
        renewal="        observer.renew_random()\n" * rehearsal.start.renews_random,
        questions="\n".join(map(_question, requests)),
    )


def _question(request: Request) -> str:
    # Lines break only between events, whose own spaces are hidden from textwrap meanwhile.
    head = f'("{request.kind}", {request.give}, {request.bank_ms}, ['.replace(" ", "~")
    events = ", ".join(_event(event).replace(" ", "~") for event in request.events)
    return textwrap.fill(
        f"{head}{events}]),", 120, initial_indent=" " * 4, subsequent_indent=" " * 8, break_long_words=False
    ).replace("~", " ")


def _event(event: Event) -> str:
    values = [getattr(event, field.name) for field in fields(event) if getattr(event, field.name) is not field.default]
    return f"{type(event).__name__}({', '.join(map(_value, values))})"


def _value(value: object) -> str:
    if isinstance(value, Move):
        return f'M("{value}")'
    if isinstance(value, Iterable) and any(isinstance(item, Card) for item in value):
        return f'C("{format_cards(value)}")'
    return repr(value)


def _checks(at: Position, give: int, *, pin: bool) -> str:
    if at.kind == "exchange":
        ask = f"cards = list(bot.give_back(view, {give}))"
        legal = f"len(cards) == {give} and all(cards.count(card) <= view.hand.count(card) for card in cards)"
        exact = f'sorted(cards) == sorted(parse_cards("{at.answer}"))'
    else:
        ask = f"move = bot.{'play' if at.kind == 'turn' else 'interject'}(view)"
        declines = "move is None or move.is_pass"
        legal = "view.is_legal(move)" if at.kind == "turn" else f"{declines} or view.is_legal(move)"
        exact = declines if at.answer == "decline" else f'move == Move.parse("{at.answer}")'
    was = f"# In the match it answered {at.recorded}." if at.recorded else "# In the match this was its fault."
    return "\n".join([ask, was, f"assert {exact if pin else legal}"])
