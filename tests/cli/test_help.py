"""Every command's help reads like a shell command's, with no trace of Python's types."""

import re

import pytest
from typer.testing import CliRunner

from arena.cli.main import _TARGETS, _load, app


def every_command(words, command):
    yield words, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from every_command([*words, name], inner)


def run(*words):
    return CliRunner().invoke(app, words, prog_name="arena", env={"COLUMNS": "80"})


def help_of(*words):
    shown = run(*words, "--help")
    assert shown.exit_code == 0
    return shown.stdout


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize("name", _TARGETS)
def test_every_command_explains_all_that_it_takes(name):
    for words, command in every_command([name], _load(name)):
        text = help_of(*words)
        assert text.startswith(f"Usage: arena {' '.join(words)} [OPTIONS]")
        usage = text.partition("\n\n")[0]
        assert not re.search(r"[{}<>]|\[\[|\.{4}", usage), usage
        assert not re.search(r"<[\w\[\]| ]+>|<=|list\[|\b(None|True|False)\]", text), text
        assert max(map(len, text.splitlines())) <= 80, text
        assert command.help, words
        for parameter in command.params:
            if parameter.hidden:
                continue
            assert parameter.help, (words, parameter.name)
            assert flat(parameter.help) in flat(text)
            for flag in (*parameter.opts, *parameter.secondary_opts):
                shown = flag if flag.startswith("-") else parameter.metavar
                assert re.search(rf"^  (\S+, )*{re.escape(shown)}[ ,\n]", text, re.MULTILINE), (words, shown)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("play", "Usage: arena play [OPTIONS] BOT BOT BOT... Play"),
        ("play", "--json Print only JSON on standard output. --help"),
        ("play", "--deals N Deals in each leg. [1 to 1000; default: 10]"),
        ("play", "--sandbox docker|none"),
        ("play", "--seed SEED"),
        ("check", "Usage: arena check [OPTIONS] BOT Build"),
        ("bots rollback", "Usage: arena bots rollback [OPTIONS] NAME [VERSION] Go"),
        ("rules show", "Usage: arena rules show [OPTIONS] [PRESET|FILE] Explain"),
        ("replay export", "-o, --output FILE"),
        ("compare", "--margin NUMBER"),
        ("new", "--build, --no-build Compile"),
        ("new", "[default: --build]"),
        ("serve", "[default: text; variable: ARENA_LOG_FORMAT]"),
    ],
)
def test_each_kind_of_parameter_is_shown_as_it_is_typed(command, expected):
    assert expected in flat(help_of(*command.split()))


def test_the_top_help_lists_every_command_under_a_heading():
    text = help_of()
    assert re.findall(r"^  (\w+)  ", text, re.MULTILINE) == list(_TARGETS)
    assert "\nWrite a bot:\n  new " in text


@pytest.mark.parametrize("words", [[], ["ladder"]])
def test_a_missing_command_shows_the_help(words):
    assert run(*words).output.strip() == help_of(*words).strip()


def test_a_missing_argument_is_named_as_in_the_usage():
    shown = run("check")
    assert shown.exit_code == 2
    assert "Usage: arena check [OPTIONS] BOT\n" in shown.stderr
    assert "Missing argument 'BOT'" in shown.stderr


@pytest.mark.parametrize(
    "words", [["\x1b[2J"], ["doctor", "\x1b[2J"], ["play", "--\x1b[2J"], ["demo", "--matches=\x1b[2J"]]
)
def test_a_mistyped_word_cannot_control_the_terminal(words):
    shown = CliRunner().invoke(app, words, color=True)
    assert shown.exit_code == 2
    assert "\x1b" not in shown.output
