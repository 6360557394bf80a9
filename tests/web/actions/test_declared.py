"""Goes through every declared action. Its sample request is the one in `tests.web.expectations`."""

import ast
from contextlib import suppress
from importlib import import_module

import pytest
from sqlalchemy import func, select

from arena.service.actions import Action, Role, all_actions
from arena.store.operations.history import Event
from arena.web import app  # noqa: F401
from tests.support.pages import ROOT
from tests.web.expectations import EXPECTED
from tests.web.test_routes import ROLES, ask
from tests.web.world import ASSISTANT, ORGANISER

ACTIONS = all_actions()
ADMITTED = {
    Role.ANYONE: set(ROLES),
    Role.MEMBER: set(ROLES) - {None},
    Role.STAFF: {ORGANISER, ASSISTANT},
    Role.ORGANISER: {ORGANISER},
}
WITHOUT_A_COMMAND = {
    "The presenter is a page, which a terminal cannot show.": "presenting.look presenting.move presenting.restart "
    "presenting.deals",
    "`arena tournament publish --hold` does it.": "presenting.hold",
}
WITHOUT_A_PAGE = {
    "The public pages show these, with more around them, from the same reports.": "arena.about arena.status bots.list "
    "bots.logs bots.show bots.version ladders.leaderboard ladders.list ladders.show matches.job matches.list "
    "matches.notes matches.replay matches.show",
    "A page's own form enters the version that the owner points at.": "bots.rollback",
}


def route_of(action):
    return f"{action.method} /api/v1{action.path}"


def events(world):
    with world.home.db.read() as session:
        return session.scalar(select(func.count()).select_from(Event))


def used_in(*folders):
    """The names of the actions that these folders' code refers to, other than to guard a page."""
    found = set()
    for file in (file for folder in folders for file in (ROOT / folder).rglob("*.py")):
        tree, names = ast.parse(file.read_text(encoding="utf-8")), {}
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("arena."):
                for alias in node.names:
                    with suppress(ImportError):
                        import_module(f"{node.module}.{alias.name}")
                    names[alias.asname or alias.name] = getattr(import_module(node.module), alias.name)
            elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("may", "file_form"):
                node.args = []
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                value = getattr(names.get(node.value.id), node.attr, None)
            else:
                value = names.get(node.id) if isinstance(node, ast.Name) else None
            found |= {value.name} if isinstance(value, Action) else set()
    return found


@pytest.mark.parametrize(
    ("folders", "reasons"),
    [(["arena/cli"], WITHOUT_A_COMMAND), (["arena/web/pages", "arena/web/viewer"], WITHOUT_A_PAGE)],
    ids=["command", "page"],
)
def test_every_action_has_one_or_a_reason(folders, reasons):
    assert ACTIONS.keys() - used_in(*folders) == {name for names in reasons.values() for name in names.split()}


@pytest.mark.slow
@pytest.mark.parametrize("name", ACTIONS)
def test_each_role_and_each_kind_of_token(world, name):
    action, route, client = ACTIONS[name], route_of(ACTIONS[name]), world.client
    for role, status in zip(ROLES, EXPECTED[route][0], strict=True):
        assert role in ADMITTED[action.role] or status == (403 if role else 401), role
        before = events(world)
        response = ask(world, client, route, world.bearer(role))
        assert response.status_code == status or response.headers.get("x-arena-needs") == "proof", (role, response.text)
        if not (response.is_success and action.method != "GET"):
            assert events(world) == before, role
            continue
        if action.recorded and not action.long:
            assert events(world) > before, role
        world.rewind()
    for scope, refused in (("compete", action.role in (Role.STAFF, Role.ORGANISER)), ("submit", not action.submitting)):
        if refused:
            response = ask(world, client, route, world.bearer(ORGANISER, scope))
            assert (response.status_code, "This token" in response.text) == (403, True), scope
