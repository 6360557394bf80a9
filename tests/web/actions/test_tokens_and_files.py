import json
from datetime import timedelta

import pytest
from sqlalchemy import update

from arena.service.actions import all_actions
from arena.service.home import Home
from arena.store.accounts import Credential
from arena.store.base import now
from tests.releases.release import unpack
from tests.support.cli import arena, arena_json
from tests.support.contest import write_bot
from tests.support.pages import ROOT
from tests.support.site import running_site
from tests.web.expectations import EXPECTED
from tests.web.forms import PASSWORD
from tests.web.world import ORGANISER, OTHER, OWNER


def env(world, token):
    return {"ARENA_SERVER": world.site.url, "ARENA_TOKEN": token}


def set_on_all_tokens(world, **values):
    with world.home.db.write() as session:
        session.execute(update(Credential).where(Credential.kind == "token").values(**values))


@pytest.mark.slow
def test_a_token_for_ci_submits_does_nothing_else_and_expires(world, tmp_path):
    own = env(world, world.token.token)
    create = ("tokens", "create", "CI", "--scope", "submit", "--days", 30)
    assert "password is wrong" in arena(*create, env=own, stdin="guessed\n", status=1).stderr
    ci = env(world, arena_json(*create, env=own, stdin=f"{PASSWORD}\n")["token"])
    assert arena_json("submit", write_bot(tmp_path, "ace"), "--no-wait", env=ci)["version"] == 2
    assert "only for submitting" in arena("bots", "retire", "ace", env=ci, status=1).stderr
    headers = {"Authorization": f"Bearer {ci['ARENA_TOKEN']}"}
    for path in ("/api/v1/bots/ace/versions/1/source", "/bots/ace/logs", f"/matches/{world.match}/viewer/0"):
        assert world.client.get(path, headers=headers).status_code == 403
    assert world.client.get("/api/v1/bots/ace/versions/2", headers=headers).status_code == 200
    set_on_all_tokens(world, expires_at=now())
    assert "has expired" in world.client.get("/api/v1/me", headers=headers).json()["detail"]


def test_an_organisers_token_for_ci_is_no_organiser(world):
    headers = world.bearer(ORGANISER, "submit")
    assert world.client.get("/api/v1/bots/ace/versions/1", headers=headers).status_code == 403
    assert world.client.get("/metrics", headers=headers | {"X-Forwarded-For": "192.0.2.1"}).status_code == 403


@pytest.mark.slow
def test_the_last_releases_tokens_still_work_and_cannot_manage_the_arena(tmp_path):
    release = ROOT / "tests" / "releases" / "843ee77"
    with (release / "home.tar.gz").open("rb") as packed:
        unpack(packed, tmp_path / "home")
    with running_site(Home(tmp_path / "home")) as site:
        for name in ("organiser", "tess"):
            token = json.loads((release / "secrets.json").read_text())["tokens"][name]
            client = site.client(headers={"Authorization": f"Bearer {token}"})
            assert client.get("/api/v1/me").json()["name"] == name
            assert "cannot manage the arena" in client.get("/api/v1/users").json()["detail"]


def test_a_proof_holds_for_one_token_and_a_short_time(world):
    one, other = world.bearer(OTHER), {"Authorization": f"Bearer {world.site.token(OTHER)}"}
    assert world.client.post("/api/v1/me/proof", json={"password": PASSWORD}, headers=one).is_success
    assert [world.client.post("/api/v1/me/tokens", headers=each).status_code for each in (one, other)] == [201, 403]
    set_on_all_tokens(world, proved_at=now() - timedelta(minutes=11))
    assert world.client.post("/api/v1/me/tokens", headers=one).status_code == 403


def test_a_token_that_is_over_an_hour_old_needs_the_password_to_give_anyone_an_organisers_account(world):
    olga = world.site.client(ORGANISER)
    assert olga.post("/api/v1/users", json={"name": "otto", "organiser": True}).status_code == 201
    set_on_all_tokens(world, created_at=now() - timedelta(minutes=61))
    asked = {
        "/users": {"name": "thief", "organiser": True},
        f"/users/{OTHER}/role": {"organiser": True},
        "/users/otto/reset": {},
        "/people/merge": {"kept": "otto", "other": OTHER},
        "/sites": EXPECTED["POST /api/v1/sites"][1]["json"],
    }
    for path, body in asked.items():
        assert olga.post(f"/api/v1{path}", json=body).headers.get("x-arena-needs") == "proof", path
    assert olga.post("/api/v1/users", json={"name": "member"}).status_code == 201
    olga.post("/api/v1/me/proof", json={"password": PASSWORD})
    assert olga.post("/api/v1/users", json=asked["/users"]).status_code == 201


def test_a_request_cannot_name_a_file_on_the_server(world, tmp_path):
    file, headers = str(write_bot(tmp_path, "secret")), world.bearer(ORGANISER)
    for action in (each for each in all_actions().values() if each.files):
        path = "/api/v1" + action.path.format(**dict.fromkeys(action.in_path, "running"))
        for name in action.files:
            for body in ({"json": {name: file}}, {"data": {name: file}}):
                response = world.client.post(path, headers=headers, **body)
                assert response.status_code == 400, (action.name, name)
                assert "secret" not in response.text


def test_curl_can_send_a_roster_and_a_member_cannot(world):
    form = {"files": {"roster": ("class.csv", "Name,Email\nZoe Z,zoe@example.org\n")}, "data": {"dry_run": "true"}}
    assert world.client.post("/api/v1/roster", headers=world.bearer(OWNER), **form).status_code == 403
    found = world.client.post("/api/v1/roster", headers=world.bearer(ORGANISER), **form).json()
    assert (found["applied"], [each["account"] for each in found["changes"]]) == (False, ["zoe"])
