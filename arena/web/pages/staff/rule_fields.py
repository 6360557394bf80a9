"""The fields for rules and limits, which the forms for ladders and tournaments share."""

from typing import Annotated, Any

from fastapi import Depends, Request

from arena.records.limits import Limits
from arena.web.pages.fields import OptionalNumber, Text
from arena_sdk.president import PRESET_SUMMARIES, PRESETS, Rules, RulesError
from arena_sdk.president.rules_text import parse_options, parse_setting

PRESET_CHOICES = {name: (PRESET_SUMMARIES[name], rules.players) for name, rules in PRESETS.items()}


async def _limits(request: Request) -> dict[str, Any]:
    form = await request.form()
    return {name: form[name] for name in Limits.model_fields if form.get(name)}


def _changes(players: OptionalNumber = None, options: Text = "") -> dict[str, Any]:
    return ({} if players is None else {"players": players}) | _house_rules(options)


def _house_rules(text: str) -> dict[str, Any]:
    """A rules file's text, or what `--set` takes, one to a line."""
    try:
        return parse_options(text)
    except RulesError:
        settings = (part for line in text.splitlines() for part in f" {line.partition('#')[0]}".split(" --set "))
        return dict(parse_setting(setting.strip()) for setting in settings if setting.strip())


RuleChanges = Annotated[dict[str, Any], Depends(_changes)]


def _rules(changes: RuleChanges, preset: Text = "classic") -> Rules:
    return Rules.from_dict({"preset": preset} | changes)


FormLimits = Annotated[dict[str, Any], Depends(_limits)]
FormRules = Annotated[Rules, Depends(_rules)]
