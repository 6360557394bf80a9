"""The manual names only what exists."""

import re
import shlex

import pytest

from arena.cli.main import _TARGETS, _load
from arena.service.settings import Settings
from tests.support.pages import ROOT, code_blocks, text_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands_in(page):
    blocks = "\n".join(code_blocks(page, "(?:sh|console)")).replace("\\\n", "")
    lines = re.findall(r"^(?:\$ )?arena (.*)", blocks, re.MULTILINE) + re.findall(r"`arena ([^`]*)`", text_of(page))
    return [shlex.split(re.sub(r"[\[\]]|\s\|\s.*", " ", line), comments=True) for line in lines]


def all_commands():
    for name in _TARGETS:
        command = _load(name)
        yield from ([f"{name} {sub}" for sub in command.commands] if hasattr(command, "commands") else [name])


@each_page
def test_links_lead_somewhere(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", text_of(page))):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(linked), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@each_page
def test_commands_and_their_flags_exist(page):
    for name, *words in commands_in(page):
        if name in ("--help", "--version", "--local", "COMMAND"):
            continue
        command = _load(name)
        if hasattr(command, "commands") and words and not words[0].startswith("-"):
            command = command.commands[words[0]]
        known = {"--help", *(flag for param in command.params for flag in (*param.opts, *param.secondary_opts))}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, [name, *words]


@each_page
def test_benchmarks_exist(page):
    for name in re.findall(r"benchmarks((?:[./](?!py\b)\w+)+)", text_of(page)):
        assert (ROOT / f"benchmarks{name.replace('.', '/')}.py").exists(), name


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text_of(PAGES[0])] == []


def test_every_command_is_in_the_manual():
    listed = text_of("commands.md")
    assert [command for command in all_commands() if f"`arena {command}" not in listed] == []


def test_every_setting_is_in_the_manual():
    manual = "\n".join(map(text_of, PAGES))
    keys = [key for name, table in Settings().model_dump().items() for key in table or [name]]
    assert [key for key in keys if not re.search(rf"\b{key}\b", manual)] == []
