"""The text of `--help`. Typer's own shows Python's types, as in `--json <bool>`, which mean nothing at a shell."""

import inspect
import textwrap
from collections.abc import Sequence
from enum import Enum
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

# A longer term gets a line of its own, so that it does not squeeze every explanation.
_WIDEST_TERM = 24
_NO_BREAK = "\N{NO-BREAK SPACE}"
_PLACEHOLDERS = {"int": "N", "float": "NUMBER", "Path": "FILE"}


class PlainCommand(TyperCommand):
    def __init__(self, name: str | None, **options: Any) -> None:
        super().__init__(name, **options)
        for argument in _arguments(self):
            # Errors name an argument by its metavar too.
            argument.metavar = (argument.metavar or argument.name.upper()).strip("[]")

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *map(_usage, _arguments(self))]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_opening(self, ctx, formatter)
        _write_list(formatter, "Arguments", [(str(each.metavar), _explanation(each)) for each in _arguments(self)])
        _write_options(self, ctx, formatter)


class PlainGroup(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_opening(self, ctx, formatter)
        sections: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            if not command.hidden:
                heading = getattr(command, "rich_help_panel", None) or "Commands"
                sections.setdefault(heading, []).append((name, _paragraphs(command.help)[0]))
        for heading, rows in sections.items():
            _write_list(formatter, heading, rows, column=max(map(len, self.commands)))
        _write_options(self, ctx, formatter)
        formatter.write(f"\nTo read about a command, run `{ctx.command_path} COMMAND --help`.\n")


def _arguments(command: TyperCommand) -> list[TyperArgument]:
    return [each for each in command.params if isinstance(each, TyperArgument) and not each.hidden]


def _usage(argument: TyperArgument) -> str:
    text = str(argument.metavar)
    if argument.nargs != 1 and not text.endswith("..."):
        text += "..."
    return text if argument.required else f"[{text}]"


def _flags(option: TyperOption) -> str:
    flags = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts])
    return flags if option.is_flag else f"{flags} {_placeholder(option)}"


def _placeholder(option: TyperOption) -> str:
    if option.metavar:
        return option.metavar
    if choices := option.type_descriptor.choices:
        return "|".join(map(_as_typed, choices))
    return _PLACEHOLDERS.get(option.bare_type()) or max(option.opts, key=len).lstrip("-").upper()


def _explanation(parameter: TyperArgument | TyperOption) -> str:
    facts = []
    if isinstance(parameter, TyperOption) and parameter.required:
        facts.append("required")
    if parameter.min is not None and parameter.max is not None:
        facts.append(f"{parameter.min} to {parameter.max}")
    if default := _default(parameter):
        facts.append(f"default: {default}")
    if parameter.envvar:
        facts.append(f"variable: {parameter.envvar}")
    text = parameter.help or ""
    whole_facts = "; ".join(fact.replace(" ", _NO_BREAK) for fact in facts)
    return f"{text} [{whole_facts}]" if facts else text


def _default(parameter: TyperArgument | TyperOption) -> str:
    if isinstance(parameter.show_default, str):
        return parameter.show_default
    if not parameter.show_default or parameter.default is None:
        return ""
    if isinstance(parameter.default, bool):
        return (
            (parameter.opts if parameter.default else parameter.secondary_opts)[0] if parameter.secondary_opts else ""
        )
    return _as_typed(parameter.default)


def _as_typed(value: object) -> str:
    return str(value.value if isinstance(value, Enum) else value)


def _paragraphs(text: str | None) -> list[str]:
    return inspect.cleandoc(text or "").split("\n\n")


def _wrap(text: str, width: int) -> list[str]:
    # A flag such as --no-mirror must stay in one piece, so that it can be copied.
    lines = textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)
    return [line.replace(_NO_BREAK, " ") for line in lines]


def _write_opening(command: TyperCommand | TyperGroup, ctx: Any, formatter: Any) -> None:
    command.format_usage(ctx, formatter)
    for paragraph in _paragraphs(command.help):
        formatter.write("\n" + "".join(f"{line}\n" for line in _wrap(paragraph, formatter.width)))


def _write_options(command: TyperCommand | TyperGroup, ctx: Any, formatter: Any) -> None:
    options = [each for each in command.get_params(ctx) if isinstance(each, TyperOption) and not each.hidden]
    _write_list(formatter, "Options", [(_flags(option), _explanation(option)) for option in options])


def _write_list(formatter: Any, heading: str, rows: Sequence[tuple[str, str]], column: int = 0) -> None:
    if not rows:
        return
    column = column or max((len(term) for term, _ in rows if len(term) <= _WIDEST_TERM), default=0)
    formatter.write(f"\n{heading}:\n")
    for term, text in rows:
        lines = _wrap(text, formatter.width - column - 4)
        if len(term) > column or not lines:
            lines.insert(0, "")
        for index, line in enumerate(lines):
            formatter.write(f"  {'' if index else term:{column}}  {line}".rstrip() + "\n")
