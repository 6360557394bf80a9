"""A repeated view is computed once, and reaches only those who may see it."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from arena.service import access
from arena.service import home as home_module
from arena.service.accounts import credentials
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.service.tournaments import reports
from arena.service.tournaments.entering.doubts import credit
from arena.service.tournaments.publishing import publish_tournament
from arena.store.bots import Bot
from arena.store.tournaments import TournamentEntry
from arena.web import caching
from arena.web.pages import ladders as ladder_pages
from tests.support.simulated.made_up import fill_ladder, start_tournament
from tests.web.world import ORGANISER, OTHER, OWNER

PAGES = ["/", "/ladders/main", "/tournaments/running", "/bots/ace", "/api/v1/tournaments/running", "/api/v1/status"]


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """It stands still unless a test moves it."""
    clock = SimpleNamespace(now=0, time=lambda: clock.now)
    monkeypatch.setattr(home_module, "time", clock)
    return clock


@pytest.fixture
def counted(monkeypatch):
    def counted(module, name):
        calls, real = [], getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, **named: calls.append(1) or real(*given, **named))
        return calls

    return counted


def signed_in(world, name):
    return world.site.client(cookies={"arena_session": world.sessions[name]})


@pytest.mark.parametrize("path", PAGES)
def test_an_unchanged_poll_gets_304_even_after_a_change_elsewhere(world, path):
    client = world.site.client()
    first = client.get(path)
    credentials.create_token(world.home, OTHER, "elsewhere")
    for tag in (first.headers["etag"], f'"other", W/{first.headers["etag"]}'):
        again = client.get(path, headers={"If-None-Match": tag})
        assert (again.status_code, again.content, again.headers["cache-control"]) == (304, b"", "private, no-cache")
    assert client.get(path, headers={"If-None-Match": '"other"'}).content == first.content


def test_a_crowd_costs_one_leaderboard_and_one_page_for_each_viewer(world, counted):
    boards, pages = counted(ladder_pages, "leaderboard"), counted(ladder_pages, "render")
    clients = [world.site.client(), signed_in(world, OWNER), signed_in(world, OTHER)]
    with ThreadPoolExecutor(12) as threads:
        texts = list(threads.map(lambda client: client.get("/").text, clients * 4))
    assert (len(boards), len(pages), len(set(texts))) == (1, 3, 3)
    assert [text.count('class="yours"') for text in texts[:3]] == [0, 1, 1]
    assert 'data-key="ace" class="yours"' in texts[1]


def test_a_tournament_is_worked_out_again_only_when_it_changes(world, counted):
    client, computed = world.site.client(), counted(reports, "standings_of")
    client.get("/tournaments/running")
    computed.clear()
    world.contest.play(1, "main")
    for viewer in (client, signed_in(world, OWNER), world.site.client(ORGANISER)):
        assert viewer.get("/api/v1/tournaments/running").status_code == 200
    assert not computed
    with world.home.db.write() as session:
        session.execute(update(TournamentEntry).where(TournamentEntry.name == "ace").values(name="renamed"))
        session.execute(update(Bot).where(Bot.name == "bee").values(name="stored-anew"))
    assert "renamed" in (page := client.get("/tournaments/running").text)
    assert "stored-anew" in page
    assert len(computed) == 1


@pytest.mark.parametrize("path", ["/tournaments/running", "/api/v1/tournaments/running"])
def test_what_another_process_hides_is_gone_at_once_and_nobody_gets_anothers_view(world, path):
    stranger, owner, organiser = world.site.client(), signed_in(world, OWNER), signed_in(world, ORGANISER)
    tags = [client.get(path).raise_for_status().headers["etag"] for client in (stranger, owner)]
    with closing(Home(world.home.path)) as elsewhere:
        publish_tournament(elsewhere, "running", False)
    whole = organiser.get(path)
    assert "onerror" in whole.text
    for tag in (tags[0], whole.headers["etag"]):
        assert stranger.get(path, headers={"If-None-Match": tag}).status_code == 404
    own = owner.get(path, headers={"If-None-Match": tags[1]})
    assert (own.status_code, own.text.count("onerror")) == (200, 0)


def test_a_revoked_token_gets_nothing_from_memory(world):
    client = world.site.client(headers={"Authorization": f"Bearer {world.token.token}"})
    assert [client.get("/api/v1/status").status_code for _ in range(3)] == [200] * 3
    credentials.revoke_secret(world.home, world.token.token)
    assert client.get("/api/v1/status").status_code == 401


def test_a_deadline_is_seen_to_pass_with_no_commit(world, clock, monkeypatch):
    deadline = ladders.set_deadline(world.home, access.ORGANISER, "main", "2999-01-01 12:00", "UTC").deadline
    client, clock.now = world.site.client(), deadline.timestamp() - 0.001
    assert client.get("/api/v1/ladders/main").json()["accepts_entries"]
    clock.now += 0.002
    monkeypatch.setattr(ladders, "now", lambda: deadline.replace(microsecond=1_000))
    assert not client.get("/api/v1/ladders/main").json()["accepts_entries"]


def test_on_a_strained_server_only_a_page_that_refreshes_itself_skips_an_update(world, monkeypatch):
    client = world.site.client()
    tag = client.get("/", headers={"X-Refresh": "1"}).headers["etag"]
    poll = {"X-Refresh": "1", "If-None-Match": tag}
    ladders.set_deadline(world.home, access.ORGANISER, "main", "2999-01-01", "UTC")
    monkeypatch.setattr(caching, "_BURST_SECONDS", -math.inf)
    monkeypatch.setattr(caching, "_MOST_BEHIND_SECONDS", math.inf)
    assert client.get("/", headers=poll).status_code == 304
    assert "2999" in client.get("/", headers={"If-None-Match": tag}).text
    monkeypatch.setattr(caching, "_MOST_BEHIND_SECONDS", 0)
    assert "2999" in client.get("/", headers=poll).text


def test_a_notice_is_cleared_each_time_that_it_is_shown(world):
    for _ in range(2):
        response = world.site.client(cookies={"arena_notice": "Saved."}).get("/")
        assert ("Saved." in response.text, "arena_notice" in response.headers["set-cookie"]) == (True, True)


def test_what_is_kept_is_bounded(world, monkeypatch):
    client, answers = world.site.client(), world.site.app.state.answers
    monkeypatch.setattr(caching, "_MOST_BYTES", 3 * len(client.get("/").content))
    for number in range(6):
        client.get(f"/?{number}")
    assert (len(answers._kept), answers._bytes) == (3, sum(len(each.body) for each in answers._kept.values()))


@pytest.mark.slow
def test_a_long_tournament_has_pages_but_its_json_and_csv_are_whole(start_site):
    site = start_site()
    fill_ladder(site.home, 72, 0, Random(1))
    start_tournament(site.home, "long", 1, Random(1), format="swiss", matches=1)
    client = site.client()
    rows = client.get("/api/v1/tournaments/long").json()["standings"]
    assert len(rows) == len(client.get("/tournaments/long/standings.csv").text.splitlines()) - 1 == 72
    pages = [client.get("/tournaments/long", params={"page": page}).text for page in (1, 2, 3)]
    assert [(page.count("<tr data-key"), page.count("<article")) for page in pages] == [(64, 16), (8, 2), (8, 2)]
    assert all(f'data-key="{row["bot"]}"' in pages[index // 64] for index, row in enumerate(rows))
    site.account("ada")
    credit(site.home, access.ORGANISER, f"entry:{rows[-1]['seed']}", ["ada"], "long")
    last = site.client("ada").get("/tournaments/long").text
    assert f'<a href="/tournaments/long?page=2">rank {rows[-1]["rank"]}</a>' in last
