"""Writes a rehearsal's last position out as a pytest file."""

import json
import os
import textwrap
from collections.abc import Iterable
from pathlib import Path

from arena.records.errors import ArenaError
from arena.referee.debug.rehearsal import Position, Rehearsal
from arena.referee.debug.script import Script
from arena.referee.playback import place
from arena_sdk import Bot, Move, Rules

_TEMPLATE = '''\
"""A position from a match. The bot starts afresh here: it has no memory of earlier moves or deals."""

import runpy
import sys
from pathlib import Path

from arena_sdk import {imports}
from arena_sdk.testing import {builder}

SCRIPT = (Path(__file__).parent / {script}).resolve()
sys.path.insert(0, str(SCRIPT.parent))


def test_{name}():
    bot = {bot}()
    view = {builder}(
{arguments}
    )
{checks}
'''


def position_as_test(rehearsal: Rehearsal, script: Script, bot_type: type[Bot] | None, destination: Path) -> str:
    """The text of the file. Where the bot fails, the test asks for any legal answer, and else for the one it gave."""
    if bot_type is None or not rehearsal.positions:
        raise ArenaError("There is no position to write as a test: the bot was not asked anything.")
    at = rehearsal.positions[-1]
    arguments = [*_view_arguments(rehearsal, at), f"rules={rehearsal.replay.rules!r}", f"seed={rehearsal.start.seed}"]
    if rehearsal.start.clock:
        arguments.append(f"move_ms={rehearsal.start.clock.move_ms}")
    checks = _checks(at, rehearsal.requests[len(rehearsal.positions) - 1].give, pin=rehearsal.fault is None)
    if bot_type.__module__ == "__main__":
        bot = f'runpy.run_path(str(SCRIPT))["{bot_type.__name__}"]'
    else:
        bot = f'runpy.run_module("{bot_type.__module__}")["{bot_type.__name__}"]'
    needed = [Move.__name__] * ("Move." in checks) + [Rules.__name__] + ["parse_cards"] * ("parse_cards" in checks)
    return _TEMPLATE.format(
        imports=", ".join(needed),
        builder="view_of" if at.kind == "exchange" else "view_after",
        script=json.dumps(Path(os.path.relpath(script.file, destination.parent)).as_posix(), ensure_ascii=False),
        name=place(at.leg, at.deal, at.move).replace(",", "").replace(" ", "_"),
        bot=bot,
        arguments=textwrap.indent(",\n".join(arguments) + ",", " " * 8),
        checks=textwrap.indent(checks, " " * 4),
    )


def _view_arguments(rehearsal: Rehearsal, at: Position) -> list[str]:
    if at.kind == "exchange":
        others = at.counts[at.seat :] + at.counts[: at.seat]
        return [f'"{at.hand}"', 'kind="exchange"', f"counts={list(others)}"]
    deal = rehearsal.replay.legs[at.leg].deals[at.deal]
    asked = rehearsal.questions[len(rehearsal.positions) - 1]
    before = rehearsal.steps[: next(index for index, step in enumerate(rehearsal.steps) if step is asked)]
    # A replay leaves most declined offers unsaid, but those just before this question are needed to reach it.
    declined = [s for s in before if (s.deal, s.move, s.decision.kind) == (at.deal, at.move, "offer")]
    moves = [*deal.moves[: at.move], *(f"{step.decision.seat}: decline" for step in declined)]
    return [f"hands={_listed(deal.hands)}", f"moves={_listed(moves)}", f"leader={deal.leader}"]


def _listed(texts: Iterable[str]) -> str:
    # The spaces within an item are hidden from textwrap.
    items = " ".join(f'"{text}",'.replace(" ", "~") for text in texts)
    lines = textwrap.fill(items, 100, initial_indent=" " * 4, subsequent_indent=" " * 4).replace("~", " ")
    return f"[\n{lines}\n]" if items else "[]"


def _checks(at: Position, give: int, *, pin: bool) -> str:
    if at.kind == "exchange":
        ask = f"cards = bot.give_back(view, {give})"
        legal = f"len(cards) == {give} and all(cards.count(card) <= view.hand.count(card) for card in cards)"
        exact = f'sorted(cards) == sorted(parse_cards("{at.answer}"))'
    else:
        ask = f"move = bot.{'play' if at.kind == 'turn' else 'interject'}(view)"
        declines = "move is None or move.is_pass"
        legal = "view.is_legal(move)" if at.kind == "turn" else f"{declines} or view.is_legal(move)"
        exact = declines if at.answer == "decline" else f'move == Move.parse("{at.answer}")'
    was = f"# In the match it answered {at.recorded}." if at.recorded else "# In the match this was its fault."
    return "\n".join([ask, was, f"assert {exact if pin else legal}"])
