import json
import time

import pytest

from arena.records.errors import ArenaError
from arena.service import access, history
from arena.service.actions import Role, action, note
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.service.operations.actions import erase
from arena.service.site_settings import change_settings
from arena.service.tournaments.plan import plan_of
from arena.service.tournaments.reports import find_tournament
from tests.support.contest import write_bot
from tests.web.world import ASSISTANT, ORGANISER, OTHER, OWNER


def post(world, role, path, **body):
    return world.client.post(f"/api/v1{path}", json=body, headers=world.bearer(role))


def told(world, search=""):
    return world.client.get("/api/v1/history", params={"search": search}, headers=world.bearer(ORGANISER)).json()[
        "items"
    ]


def test_a_change_and_its_row_commit_together_or_not_at_all(any_home, monkeypatch):
    monkeypatch.setattr("arena.service.actions._declared", {})

    @action("test.fail", Role.ORGANISER, "POST /fail")
    def fail(home, actor):
        with home.db.write() as session:
            note(session, "main")
            raise ArenaError("No.")

    with pytest.raises(ArenaError):
        fail(any_home, access.ORGANISER)
    ladders.change_ladder(any_home, access.ORGANISER, "main", limits={"move_ms": 30})
    (event,) = history.list_history(any_home, access.ORGANISER, "MAIN").items
    assert (event.action, event.old, event.new) == ("ladders.change", {"move_ms": 200}, {"move_ms": 30})


def test_an_assistant_helps_students_on_the_record_and_cannot_touch_the_staff(world):
    post(world, ORGANISER, "/ladders/main/deadline", deadline="2999-01-01 12:00", time_zone="UTC")
    assert post(world, ASSISTANT, "/ladders/main/extensions", who=OWNER, deadline="2999-01-02 12:00").is_success
    link = post(world, ASSISTANT, f"/users/{OTHER}/reset").json()["link"]
    assert link.startswith(f"{world.site.url}/reset?secret=")
    assert [post(world, ASSISTANT, f"/users/{name}/reset").status_code for name in (ORGANISER, ASSISTANT)] == [403, 403]
    reset, extension = told(world, ASSISTANT)
    assert (reset["action"], reset["subject"], reset["actor"]) == ("users.reset", OTHER, ASSISTANT)
    assert (extension["old"], extension["new"]) == ({"until": None}, {"until": "2999-01-02 12:00 UTC"})
    assert link.partition("=")[2] not in json.dumps(told(world))


def test_erasing_a_person_clears_them_from_the_history_and_keeps_the_rest(world):
    post(world, OWNER, "/bots/ace/rename", name="lovelace")
    post(world, OWNER, "/bots/lovelace/leave")
    post(world, ORGANISER, f"/users/{OWNER}/team", team="Blue")
    post(world, ORGANISER, f"/users/{OWNER}/disable", reason="Sent her password around")
    post(world, ORGANISER, f"/users/{OTHER}/disable", reason="Asked to")
    before = told(world)
    erase(world.home, access.ORGANISER, OWNER)
    after = told(world)
    assert [each["action"] for each in after] == ["people.erase", *(each["action"] for each in before)]
    for detail in (f'"{OWNER}"', "lovelace", '"ace"', "Blue", "her password"):
        assert detail in json.dumps(before)
        assert detail not in json.dumps(after)
    assert after[1] == before[0]


def test_a_late_upload_for_someone_is_on_the_record(world, tmp_path):
    post(world, ORGANISER, "/ladders/main/deadline", deadline="2020-01-01", time_zone="UTC")
    sent = {"params": {"name": "ace", "owner": OWNER, "late": True}, "content": write_bot(tmp_path, "ace").read_bytes()}
    assert world.client.post("/api/v1/submissions", headers=world.bearer(ORGANISER), **sent).is_success
    (event,) = told(world, "bots.submit")
    assert (event["actor"], event["subject"], event["new"]) == (ORGANISER, "ace", {"version": 2, "late": True})


def test_the_sites_form_starts_a_tournament_with_its_own_terms(world):
    form = {"name": "odd", "ladder": "main", "options": "jokers=2", "move_ms": "50", "mirror": "true", "preset": ""}
    assert world.client.post("/organiser/tournaments", data=form, headers=world.bearer(ASSISTANT)).status_code == 303
    with world.home.db.read() as session:
        plan = plan_of(find_tournament(session, "odd", access.ORGANISER))
    assert (plan.rules.jokers, plan.limits.move_ms, plan.mirror) == (2, 50, True)


def test_settings_apply_with_no_restart(start_site):
    site = start_site()
    boss, stranger = site.client("olga", organiser=True), site.client()
    assert stranger.get("/api/v1/ladders").status_code == 200
    changes = {"name": "Winter Cup", "members_only": True, "failed_logins_per_hour": 1}
    assert boss.post("/api/v1/settings", json={"values": changes}).is_success
    assert stranger.get("/api/v1/ladders").status_code == 401
    about = stranger.get("/api/v1/about").json()
    assert (about["name"], about["signup"]) == ("Winter Cup", "invitation")
    guesses = [stranger.post("/api/v1/tokens", json={"name": "olga", "password": "wrong"}) for _ in range(2)]
    assert guesses[1].status_code == 429 != guesses[0].status_code

    # As a command on the server's own machine would, from another process.
    change_settings(Home(site.home.path), access.ORGANISER, {"members_only": None})
    time.sleep(0.3)
    assert stranger.get("/api/v1/ladders").status_code == 200
    assert stranger.get("/api/v1/about").json()["signup"] == "invitation"


def test_the_file_wins_and_the_page_says_so(start_site):
    site = start_site(site={"name": "From the file"})
    boss = site.client("olga", organiser=True)
    assert boss.get("/organiser/server").text.count("It is set in arena.toml, which wins") == 1
    for values, cause in (
        ({"name": "Other"}, "set in arena.toml"),
        ({"trusted_proxies": ["0.0.0.0/0"]}, "only in arena.toml"),
        ({"sing_up": "open"}, "did you mean signup"),
        ({"bots_per_owner": 0}, "greater than or equal to 1"),
        ({"url": "arena.example.org/path"}, "write it as https://"),
    ):
        assert cause in boss.post("/api/v1/settings", json={"values": values}).json()["detail"]
    # A form sends every field, and only what its user changed counts.
    change_settings(site.home, access.ORGANISER, {"bots_per_owner": 9})
    boss.post(
        "/organiser/settings",
        data={"bots_per_owner": 5, "was.bots_per_owner": 5, "url": "https://a.example", "was.url": ""},
    )
    assert (site.home.site.bots_per_owner, site.home.site.url) == (9, "https://a.example")
