"""Walks every route as a stranger, another user, the owner and the organiser."""

from urllib.parse import quote

import pytest
from fastapi.routing import iter_route_contexts

from tests.web.expectations import EXPECTED
from tests.web.forms import csrf_of
from tests.web.world import HOSTILE, ORGANISER, OTHER, OWNER, PRIVATE_NOTE, PRIVATE_OUTPUT

ROLES = (None, OTHER, OWNER, ORGANISER)
CHANGING = [route for route in EXPECTED if not route.startswith("GET ")]
# Bob's own bot is in the same matches, but it writes no notes and no route is asked for its output.
PRIVATE = (PRIVATE_OUTPUT.split()[0], PRIVATE_NOTE)


@pytest.fixture(scope="module")
def client(_shared_world):
    return _shared_world.site.client()


def ask(world, client, route, headers):
    method, template = route.split()
    request = dict(EXPECTED[route][1])
    request.pop("shows_private", None)
    name = "ace" if "/bots/" in template else "main" if "/ladders/" in template else quote(HOSTILE, safe="")
    values = {"name": name, "match_id": world.match, "job_id": world.job, "token_id": world.token.id, "index": 0}
    values |= {"number": 1, "invitation_id": 1, "language": "python", "digest": "0" * 64}
    values |= dict.fromkeys(("table_id", "worker_id", "lease_id"), "0" * 32) | request.pop("path", {})
    path = template.format(**values) + request.pop("suffix", "")
    client.cookies.clear()
    return client.request(method, path, headers=headers | request.pop("headers", {}), **request)


def in_a_browser(world, role):
    if role is None:
        return {}
    return {"Cookie": f"arena_session={world.sessions[role]}", "X-CSRF-Token": csrf_of(world.sessions[role])}


def test_every_route_has_an_expectation(world):
    routes = iter_route_contexts(world.site.app.routes)
    found = {f"{method} {route.path}" for route in routes for method in route.methods or ["GET"] if method != "HEAD"}
    assert found == set(EXPECTED)


@pytest.mark.parametrize("route", EXPECTED)
def test_each_role_gets_what_it_may_and_no_more(world, client, route):
    statuses, request = EXPECTED[route]
    for role, status in zip(ROLES, statuses, strict=True):
        if route in CHANGING:
            world.rewind()
        before = world.changes()
        response = ask(world, client, route, in_a_browser(world, role))
        assert response.status_code == status, (role, response.text[:300])
        if status >= 400 or route not in CHANGING:
            assert world.changes() == before, role
        leaks = any(secret in response.text for secret in PRIVATE)
        assert leaks == (request.get("shows_private", False) and role in (OWNER, ORGANISER)), role
        assert world.token.token not in response.text
        assert "$argon2" not in response.text
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert response.headers["x-content-type-options"] == "nosniff"
        if "html" in response.headers.get("content-type", ""):
            assert "<img src=x" not in response.text
            assert "<script>alert" not in response.text


@pytest.mark.parametrize("route", CHANGING)
def test_a_cookie_alone_changes_nothing(world, client, route):
    genuine = in_a_browser(world, ORGANISER)
    forgeries = [
        {"Cookie": genuine["Cookie"]},
        genuine | {"X-CSRF-Token": in_a_browser(world, OTHER)["X-CSRF-Token"]},
        genuine | {"Origin": "https://elsewhere.example"},
        genuine | {"Origin": "null"},
        genuine | {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ]
    before = world.changes()
    assert [ask(world, client, route, headers).status_code for headers in forgeries] == [403] * len(forgeries)
    assert world.changes() == before


def test_the_api_marks_just_the_routes_that_need_a_token(world, client):
    for path, methods in client.get("/api/v1/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            assert ("security" in operation) == (EXPECTED[f"{method.upper()} {path}"][0][0] == 401), path


def test_no_accounts_token_opens_the_workers_routes(world, client):
    headers = {"Authorization": f"Bearer {world.site.token(ORGANISER)}"}
    assert {ask(world, client, route, headers).status_code for route in EXPECTED if "/cluster/" in route} == {401}


def test_a_match_whose_cards_will_be_dealt_again_is_the_organisers_alone(world, client):
    world.make_secret(world.match)
    cards = ["GET /api/v1/matches/{match_id}/replay", "GET /api/v1/matches/{match_id}/export"]
    for route in [*cards, "GET /matches/{match_id}/viewer", "GET /matches/{match_id}/viewer/{index}"]:
        statuses = [ask(world, client, route, in_a_browser(world, role)).status_code for role in ROLES]
        assert statuses == [403, 403, 403, 200]
    as_owner = in_a_browser(world, OWNER)
    assert "not public yet" in ask(world, client, "GET /matches/{match_id}", as_owner).text
    for path in (f"/bots/ace/logs?match={world.match}", f"/api/v1/matches/{world.match}/notes"):
        response = client.get(path, headers=as_owner)
        assert response.status_code == 200
        assert not any(secret in response.text for secret in PRIVATE)
