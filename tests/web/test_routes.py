"""Walks every route as a stranger, another user, the owner, the organiser and an assistant."""

import re
from urllib.parse import quote

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select

from arena.service import access
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report
from arena.store.jobs import Job
from arena.store.matches import Match
from arena.web.guards.csrf import FROM_COURSE_SITES
from tests.support.contest import write_bot
from tests.web.expectations import EXPECTED
from tests.web.forms import csrf_of
from tests.web.world import ASSISTANT, HOSTILE, ORGANISER, OTHER, OWNER, PRIVATE_NOTE, PRIVATE_OUTPUT

ROLES = (None, OTHER, OWNER, ORGANISER, ASSISTANT)
CHANGING = [route for route in EXPECTED if not route.startswith("GET ")]
# Bob's own bot is in the same matches, but it writes no notes and no route is asked for its output.
PRIVATE = (PRIVATE_OUTPUT.split()[0], PRIVATE_NOTE)


@pytest.fixture(scope="module")
def client(_shared_world):
    return _shared_world.site.client()


def ask(world, client, route, headers, **path):
    method, template = route.split()
    request = dict(EXPECTED[route][1])
    request.pop("shows_private", None)
    name = "ace" if "/bots/" in template else "main" if "/ladders/" in template else quote(HOSTILE, safe="")
    values = {"name": name, "match_id": world.match, "job_id": world.job, "token_id": world.token.id, "index": 0}
    values |= {"number": 1, "invitation_id": 1, "language": "python", "digest": "0" * 64}
    values |= dict.fromkeys(("table_id", "worker_id", "lease_id"), "0" * 32) | request.pop("path", {}) | path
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


@pytest.mark.slow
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
        trusted = role in (OWNER, ORGANISER, ASSISTANT) and status < 400
        assert leaks == (request.get("shows_private", False) and trusted), role
        assert world.token.token not in response.text
        assert "$argon2" not in response.text
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert response.headers["x-content-type-options"] == "nosniff"
        if "html" in response.headers.get("content-type", ""):
            assert "<img src=x" not in response.text
            assert "<script>alert" not in response.text


@pytest.mark.slow
def test_a_teammate_gets_what_the_owner_does_but_not_her_tokens(world, client):
    for route, (statuses, request) in EXPECTED.items():
        if statuses[1] != statuses[2] or request.get("shows_private"):
            world.rewind()
            world.share_adas_work()
            response = ask(world, client, route, in_a_browser(world, OTHER))
            assert response.status_code == statuses[1 if "/tokens" in route or "/move" in route else 2], route
            assert any(secret in response.text for secret in PRIVATE) == request.get("shows_private", False), route


@pytest.mark.parametrize("route", [route for route in CHANGING if route.split()[1] not in FROM_COURSE_SITES])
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


@pytest.mark.slow
def test_a_match_whose_cards_will_be_dealt_again_is_for_the_staff_alone(world, client):
    world.make_secret(world.match)
    cards = ["GET /api/v1/matches/{match_id}/replay", "GET /api/v1/matches/{match_id}/export"]
    for route in [*cards, "GET /matches/{match_id}/viewer", "GET /matches/{match_id}/viewer/{index}"]:
        statuses = [ask(world, client, route, in_a_browser(world, role)).status_code for role in ROLES]
        assert statuses == [403, 403, 403, 200, 200]
    as_owner = in_a_browser(world, OWNER)
    assert "not public yet" in ask(world, client, "GET /matches/{match_id}", as_owner).text
    for path in (f"/bots/ace/logs?match={world.match}", f"/api/v1/matches/{world.match}/notes"):
        response = client.get(path, headers=as_owner)
        assert response.status_code == 200
        assert not any(secret in response.text for secret in PRIVATE)


class Graded:
    """Private tournaments among Ada's bot, Bob's, and a file of Zelda's, who has no account."""

    def __init__(self, world, folder):
        files = [write_bot(folder, "zelda-40417", "passer")]
        for name, layout in (("exam", "gauntlet"), ("quiz", "round-robin"), ("waiting", "knockout")):
            request = TournamentRequest(name=name, format=layout, bots=["ace", "bee"], matches=2, deals=1, mirror=False)
            made = create_tournament(world.home, request, files)
            if name != "waiting":
                world.contest.run(TournamentPlay(made.id))
        reports = [tournament_report(world.home, name, access.ORGANISER) for name in ("exam", "quiz")]
        self.tournaments = [report.id for report in reports]
        with world.home.db.read() as session:
            played = session.scalars(select(Match).where(Match.tournament_id.in_(self.tournaments))).all()
            self.seats = {match.id: {seat.bot.name for seat in match.seats} for match in played}
            self.jobs = [played[-1].job_id, session.scalar(select(Job.id).where(Job.tournament_id == made.id))]

    def answers(self, world, client, role):
        """Every GET route as it is usually asked, and again with each private thing that fits its path."""
        headers = in_a_browser(world, role)
        for route in (route for route in EXPECTED if route not in CHANGING and ".whl" not in route):
            paths = [{}]
            if "/tournaments/{name}" in route:
                paths += [{"name": name} for name in ("exam", "quiz", "waiting", "exan")]
            elif "/bots/{name}" in route:
                paths += [{"name": name} for name in ("bee", "exam:zelda-40417", "exam:zelda-40418")]
            elif "{match_id}" in route:
                paths += [{"match_id": number} for number in list(self.seats)[::4]]
            elif "{job_id}" in route:
                paths += [{"job_id": number} for number in self.jobs]
            yield from ((route, path, ask(world, client, route, headers, **path)) for path in paths)
        for query in ("purpose=validation", "bot=exam:zelda-40418", *(f"tournament={n}" for n in self.tournaments)):
            yield query, {}, client.get(f"/matches?{query}", headers=headers)


def test_no_route_shows_a_private_name_or_score(world, client, tmp_path):
    graded = Graded(world, tmp_path)
    for role in (None, OTHER, OWNER):
        for route, path, response in graded.answers(world, client, role):
            assert response.status_code < 500, (role, route, path)
            # An error repeats the name that was asked for, and that tells nothing.
            said = response.text.replace(f"named {path.get('name')!r}", "")
            assert "zelda-40417" not in said, (role, route, path)
            if role is None:
                assert not re.search(r"\b(exam|quiz)\b(?!:zelda-40418)", said), (route, path)
            if "job_id" in path or "zelda" in path.get("name", "") or (role is None and "match_id" in path):
                assert response.status_code in (401, 404), (role, route, path)
    assert any("zelda-40417" in response.text for _, _, response in graded.answers(world, client, ASSISTANT))

    def get(role, path):
        return client.get(f"/api/v1{path}", headers=in_a_browser(world, role))

    for role, own in ((OWNER, "ace"), (OTHER, "bee")):
        for name in ("exam", "quiz", "waiting"):
            report = get(role, f"/tournaments/{name}").json()
            assert ([row["bot"] for row in report["standings"]], report["bracket"]) == ([own], [])
            assert (report["entries"], report["matches_played"]) == (1, report["standings"][0]["matches"])
            assert (
                len(
                    client.get(
                        f"/tournaments/{name}/standings.csv", headers=in_a_browser(world, role)
                    ).text.splitlines()
                )
                == 2
            )
        assert [each["entries"] for each in get(role, "/tournaments").json()["items"][:3]] == [1, 1, 1]
        alone = {n for n, bots in graded.seats.items() if {bot for bot in bots if "house:" not in bot} == {own}}
        assert len(alone) == 4
        assert {n for n in graded.seats if get(role, f"/matches/{n}").status_code == 200} == alone
        assert {each["id"] for each in get(role, "/matches").json()["items"]} & set(graded.seats) < alone
    assert get(None, "/status").json()["queued"] == get(ORGANISER, "/status").json()["queued"] - 1
    for name, status in (("exam:zelda-40417", 404), ("exam:zelda-40418", 404)):
        refused = client.post("/api/v1/challenges", json={"bots": ["ace", name]}, headers=in_a_browser(world, OWNER))
        assert (refused.status_code, "Did you mean" in refused.text) == (status, False)
        alike = {"new_name": name.replace(":", "\uff1a")}
        assert client.post("/bots/ace/rename", data=alike, headers=in_a_browser(world, OWNER)).status_code == 400

    client.post("/organiser/tournaments/exam/publish", headers=in_a_browser(world, ORGANISER))
    rows = get(None, "/tournaments/exam").json()["standings"]
    assert {(row["bot"], row["account"]) for row in rows} == {("ace", None), ("bee", None), ("zelda-40417", None)}
    replay = f"/matches/{get(None, f'/matches?tournament_id={graded.tournaments[0]}').json()['items'][0]['id']}/replay"
    assert get(None, replay).status_code == 403
    client.post("/organiser/tournaments/exam/release", headers=in_a_browser(world, ORGANISER))
    assert get(None, replay).status_code == 200
