"""Callers ask a sandbox what it can do, so a new kind is held to the same checks as the old ones."""

import ast
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

import arena
from arena.records.errors import ArenaError
from arena.records.program import SandboxKind
from arena.sandbox import KINDS, Sandbox, sandbox_class
from arena.sandbox.checks import Check, Report
from arena.service.home import Home
from arena.service.scheduling.pools import local_pool


class NewKind(Sandbox):
    """It has what a sandbox must have, and says nothing of isolation."""

    kind = "new"
    build = install = uninstall = installed = start = socket_folder = None

    def close(self):
        pass


class LeakyKind(NewKind):
    def probe(self):
        return Report("1", "2", "jail", False, "", (Check("network", False, True, "has a route", "Unplug it."),))


@pytest.mark.parametrize(("new", "refusal"), [(NewKind, "cannot show that it isolates"), (LeakyKind, "has a route")])
def test_a_new_kind_runs_no_ladder_until_it_shows_that_it_holds(arena_home, monkeypatch, new, refusal):
    monkeypatch.setitem(KINDS, "new", f"{__name__}:{new.__name__}")
    with closing(Home(arena_home)) as home, pytest.raises(ArenaError, match=refusal):
        local_pool(home, "new")


def test_each_name_opens_its_own_kind():
    assert [sandbox_class(kind).kind for kind in KINDS] == list(get_args(SandboxKind))


@pytest.mark.slow
def test_no_code_compares_a_sandbox_with_the_name_of_a_kind():
    def names_a_kind(node):
        return getattr(node, "value", None) in tuple(KINDS) or getattr(node, "id", None) == "NO_SANDBOX"

    found = [
        f"{file}:{node.lineno}"
        for file in Path(arena.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Compare)
        and any(word in ast.unparse(node.left) for word in ("kind", "sandbox"))
        and any(map(names_a_kind, ast.walk(node)))
    ]
    assert found == []
