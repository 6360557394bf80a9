"""No cached route gives anyone an answer that was worked out for the organiser."""

from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts

from arena.service import home as home_module
from arena.service.accounts import credentials
from arena.service.tournaments.publishing import publish_tournament
from arena.web import caching
from tests.web.expectations import EXPECTED
from tests.web.test_routes import ROLES, ask
from tests.web.world import HOSTILE, ORGANISER, OTHER

pytestmark = pytest.mark.slow


@pytest.fixture
def leaks(world, monkeypatch):
    """Gives the routes on which a student or a stranger gets another answer once the organiser has asked."""
    monkeypatch.setattr(home_module, "time", SimpleNamespace(time=lambda: 0))
    publish_tournament(world.home, HOSTILE, False)
    client, state = world.site.client(), world.site.app.state
    signed_in = {
        "cookie": lambda name: {"Cookie": f"arena_session={world.sessions[name]}"},
        "authorization": lambda name: {
            "Authorization": f"Bearer {credentials.create_token(world.home, name, 't').token}"
        },
    }
    routes = [
        f"GET {route.path}"
        for route in iter_route_contexts(world.site.app.routes)
        if isinstance(route.original_route, caching.CachedRoute) and "GET" in route.methods
    ]

    def answer(route, headers):
        response = ask(world, client, route, headers)
        return response.status_code, response.content

    def find(header):
        organiser, student = map(signed_in[header], (ORGANISER, OTHER))
        # A token's first use is recorded, and any commit empties the cache.
        for headers in (organiser, student):
            client.get("/api/v1/me", headers=headers)
        found, version = set(), world.home.version()
        for route in routes:
            for headers in (student, {}):
                state.answers = caching.Answers(world.home)
                own = answer(route, headers)
                state.answers = caching.Answers(world.home)
                assert answer(route, organiser)[0] == EXPECTED[route][0][ROLES.index(ORGANISER)], route
                if answer(route, headers) != own:
                    found.add(route)
        assert world.home.version() == version
        return found

    return find


@pytest.mark.parametrize("header", ["authorization", "cookie"])
def test_nobody_gets_the_organisers_answer(leaks, header):
    assert leaks(header) == set()


@pytest.mark.parametrize("header", ["authorization", "cookie"])
def test_they_would_if_the_key_lost_a_header(leaks, header, monkeypatch):
    monkeypatch.setattr(caching, "_KEY_HEADERS", set(caching._KEY_HEADERS) - {header})
    assert {"GET /tournaments/{name}", "GET /api/v1/tournaments/{name}"} <= leaks(header)
