"""Finds out which parameters a bot declares, and reads the values that an author gives them."""

import json
import math
import re
from contextlib import suppress
from typing import Any

from arena.records.base import ParameterValues
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.match import Entrant, MatchSpec
from arena.service.authoring.sources import local_source
from arena.service.authoring.workbench import Workbench
from arena.service.bots.house_code import house_entrants
from arena_sdk import Parameter, Rules, _given

# The colon of a drive or an address is followed by a slash.
_WITH_VALUES = re.compile(r"(.+):([^:/\\]*)", re.DOTALL)
_SHOWN_LINES = 15


def split_reference(text: str) -> tuple[str, ParameterValues | None]:
    """`BOT:NAME=VALUE,NAME=VALUE` as the bot and its values, which are None if there is no colon."""
    if local_source(text) or not (found := _WITH_VALUES.fullmatch(text)):
        return text, None
    values: ParameterValues = {}
    for setting in filter(str.strip, found[2].split(",")):
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not (name and equals):
            raise ArenaError(f"Write parameters as BOT:NAME=VALUE,NAME=VALUE, such as thrifty:passing=2, not {text!r}.")
        if name in values:
            raise ArenaError(f"{text!r} sets {name} twice.")
        values[name] = _number(name, value)
    return found[1], values


def written(values: ParameterValues) -> str:
    """As they follow the colon."""
    return ",".join(f"{name}={value}".removesuffix(".0") for name, value in values.items())


def declared_by(workbench: Workbench, bot: Entrant, limits: Limits) -> dict[str, Parameter[Any]]:
    """The bot is started and asked, in the workbench's sandbox, so its code runs nowhere that a match would not."""
    if bot.program is None:
        raise ArenaError(f"{bot.name} is the house's bot, which plays with its defaults. Name the example: {bot.house}")
    asked, others = bot.model_copy(update={"parameters": _given.LIST_THEM}), [house_entrants()["lowest"]] * 3
    limits = limits.model_copy(update={"output_kb": Limits().output_kb})
    record = workbench.play(MatchSpec(rules=Rules(), entrants=(asked, *others), deals=1, mirror=False, limits=limits))
    output = record.logs[0].output[0]
    _, mark, listing = output.rpartition(_given.LISTING)
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        if mark:
            return {name: Parameter(*each) for name, each in json.loads(listing.partition("\n")[0]).items()}
    if record.replay.faults:
        shown = "".join(f"\n  | {line}" for line in output.splitlines()[-_SHOWN_LINES:])
        raise ArenaError(f"{bot.name} {record.replay.faults[0].detail}, so its parameters are not known.{shown}")
    raise ArenaError(f"{bot.name} has no parameters: only a bot on the Python SDK, the Rust SDK or the bridge has any.")


def _number(name: str, text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return int(text) if re.fullmatch(r"[-+]?\d+", text) else number
    raise ArenaError(f"The parameter {name} needs a number, not {text!r}.")
