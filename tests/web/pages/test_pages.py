"""What the pages say, and what the organiser's forms do."""

import html
import re
from datetime import UTC, datetime

import pytest
from sqlalchemy import delete

from arena.service import access
from arena.service.ladders import ladders
from arena.service.scheduling.agendas import LadderPlay, Requests
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.reports import tournament_report
from arena.service.views import RatingPoint
from arena.store.matches import StoredReplay
from arena.web.filters import link
from arena.web.pages import ladders as ladder_pages
from arena.web.pages.chart import rating_chart
from arena_sdk.president import Rules, explain
from tests.support.cli import arena
from tests.web.forms import browser_client, refusal
from tests.web.world import HOSTILE, ORGANISER, OWNER


def links_in(page):
    return {html.unescape(url).partition("#")[0] for url in re.findall(r'(?:href|src)="([^"#][^"]*)"', page)}


def crawl(client):
    """Every page that links lead to from the front page."""
    seen, waiting = {}, {"/"}
    while waiting:
        path = waiting.pop()
        assert re.match("/(?!/)|/$", path), f"{path} is not on this site"
        response = seen[path] = client.get(path, follow_redirects=True)
        assert response.status_code == 200, path
        # The manual links to other sites, and has a test of its own.
        if "html" in response.headers["content-type"] and not path.startswith("/manual"):
            # One page of each kind is enough for the parameters that multiply them.
            kinds = {re.sub(r"=[^&]*|\d+", "", each) for each in seen.keys() | waiting}
            fresh = {re.sub(r"=[^&]*|\d+", "", each): each for each in sorted(links_in(response.text))}
            waiting |= {each for kind, each in fresh.items() if kind not in kinds}
    return seen


@pytest.mark.slow
def test_every_link_works_and_names_stay_text(world):
    pages = crawl(browser_client(world.site, ORGANISER))
    assert {link(*path, HOSTILE) for path in (["bots"], ["ladders"], ["tournaments"], ["organiser", "users"])} <= set(
        pages
    )
    for path, response in pages.items():
        if "html" in response.headers["content-type"]:
            assert not re.search(r"<img src=x|<script>|<style| style=|<[^>]* on[a-z]+=\"", response.text), path


@pytest.mark.slow
def test_an_empty_arena_has_no_broken_page(start_site):
    site = start_site(tables={"max_open": 0})
    site.account(ORGANISER, organiser=True)
    pages = crawl(browser_client(site, ORGANISER))
    assert "No bot is here yet" in pages["/"].text
    assert "No scheduler is running" in pages["/status"].text


def test_the_leaderboard_is_paged_in_order(world, monkeypatch):
    monkeypatch.setattr(ladder_pages, "ROWS", 3)
    first, second, beyond = (world.site.client().get("/", params={"page": page}).text for page in (1, 2, 3))
    shown = [html.unescape(name) for name in re.findall('data-key="([^"]*)"', first + second)]
    assert shown == list(world.contest.board("main"))
    assert ('rel="next"' in first, 'rel="next"' in second, "does not reach" in beyond) == (True, False, True)


@pytest.mark.parametrize(
    "chosen", [{"bot": "broken", "purpose": "validation"}, {"purpose": "tournament"}, {"ladder": "main"}]
)
def test_the_match_list_is_filtered(world, chosen):
    page = world.site.client().get("/matches", params={"bot": "", "ladder": "", "purpose": ""} | chosen).text
    expected = [match.id for match in reversed(world.contest.matches(**chosen))]
    assert expected
    assert list(map(int, re.findall(r'href="/matches/(\d+)"', page))) == expected


def test_a_mistyped_filter_stays_to_be_corrected(world):
    page = html.unescape(world.site.client().get("/matches?bot=acee").text)
    assert 'value="acee"' in page
    assert "Did you mean 'ace'?" in page


def test_a_match_outlives_its_replay(world):
    with world.home.db.write() as session:
        session.execute(delete(StoredReplay))
    page = world.site.client().get(f"/matches/{world.match}").text
    assert ("no longer stored" in page, "/bots/ace" in page, "data-source" in page) == (True, True, False)


def test_the_chart_draws_each_version_within_its_frame():
    history = [(1, 25, 5), (1, 30, 2), (2, 30, 10)]
    chart = rating_chart([RatingPoint(match=n, version=v, mu=mu, sigma=s) for n, (v, mu, s) in enumerate(history)])
    assert chart.ticks == [(100, 0), (80, 10), (60, 20), (40, 30), (20, 40), (0, 50)]
    assert [each.rating for each in chart.stretches] == ["0.0,80.0 50.0,52.0 100.0,52.0", "100.0,100.0 100.0,100.0"]


def test_the_organiser_creates_a_ladder_whose_rules_are_explained(world):
    form = {"name": "Cup", "preset": "revolution", "players": "5", "options": "pass_locks = true\r\n", "deals": "3"}
    form |= {"move_ms": "50", "memory_mb": "", "deadline": "2999-07-01T17:00", "time_zone": "europe/paris"}
    assert browser_client(world.site, ORGANISER).post("/organiser/ladders", data=form).status_code == 303
    ladder = ladders.get_ladder(world.home, "cup")
    assert ladder.rules == Rules.preset("revolution", players=5, pass_locks=True)
    assert (ladder.deals, ladder.mirror, ladder.limits.move_ms, ladder.limits.memory_mb) == (3, False, 50, 512)
    assert ladder.deadline == datetime(2999, 7, 1, 15, tzinfo=UTC)
    page = html.unescape(world.site.client().get("/ladders/cup/rules").text)
    assert all(text in page for text in [*explain(ladder.rules), "50 ms", "2999-07-01 17:00 Europe/Paris"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("route", "form", "cause"),
    [
        ("ladders", {"name": "MAIN"}, "already a ladder"),
        ("ladders", {"name": "new", "options": "jokres = 2"}, "Did you mean jokers?"),
        ("ladders", {"name": "new", "players": "0"}, "players"),
        ("ladders", {"name": "new", "move_ms": "fast"}, "move_ms"),
        ("ladders/main/deadline", {"deadline": "2999-01-01T12:00"}, "needs its time zone"),
        ("ladders/main/deadline", {"deadline": "", "time_zone": "UTC"}, "Choose a date"),
        ("tournaments", {"format": "knockout", "rounds": "3"}, "only the format swiss"),
        ("tournaments", {"ladder": "empty"}, "has no bots yet"),
        ("invitations", {"uses": "0"}, "1 to 10,000"),
    ],
)
def test_an_organisers_mistake_is_named(world, route, form, cause):
    status, detail = refusal(browser_client(world.site, ORGANISER).post(f"/organiser/{route}", data=form))
    assert status == 400
    assert cause in detail


@pytest.mark.slow
def test_nobody_has_a_rank_before_their_first_match(world):
    client, env = world.site.client(), {"ARENA_HOME": str(world.home.path)}
    assert [row["rank"] for row in client.get("/api/v1/tournaments/running").json()["standings"]] == [None] * 4
    for path, rows in (("/tournaments/running", 4), (link("ladders", HOSTILE), 1)):
        assert re.findall('ranking-place">(.*?)<', client.get(path).text) == ["–"] * rows
        assert "<circle" not in client.get(path).text
    for words, rows in ((["tournament", "show", "running"], 4), (["leaderboard", "--ladder", HOSTILE], 1)):
        assert re.findall(r"^ *(\d+|-) ", arena(*words, env=env).stdout, re.MULTILINE) == ["-"] * rows


@pytest.mark.slow
def test_a_season_that_is_closed_on_the_site_plays_out_and_freezes(world):
    assert "may yet trade places" in world.site.client().get("/ladders/main").text
    browser_client(world.site, ORGANISER).post("/organiser/ladders/main/close", data={"min_matches": "2"})
    assert browser_client(world.site, OWNER).post("/bots/ace/leave", data={"ladder": "main"}).status_code == 403
    world.contest.run(Requests(), LadderPlay(world.home.settings, "main"))
    page = world.site.client().get("/ladders/main").text
    assert ("Final standings" in page, "data-refresh" in page, "may yet" in page) == (True, False, False)
    assert min(row.matches for row in world.contest.board("main").values()) >= 2


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["round-robin", "swiss", "knockout", "gauntlet"])
def test_a_tournament_from_the_site_shows_at_every_stage(world, kind):
    organiser = browser_client(world.site, ORGANISER)
    organiser.post("/organiser/tournaments/running/cancel")
    form = {"name": "Cup", "format": kind, "ladder": "main", "bots": "ace\r\n bee \r\nbroken\r\n", "matches": "2"}
    assert organiser.post("/organiser/tournaments", data=form | {"deals": "1", "top": ""}).status_code == 303
    stages = {}

    def look():
        if (state := tournament_report(world.home, "Cup", access.ORGANISER).state) not in stages:
            stages[state] = organiser.get("/tournaments/Cup")

    world.contest.run(Requests(), TournamentPlay(), on_step=look)
    assert {"running", "finished"} <= set(stages)
    assert {response.status_code for response in stages.values()} == {200}
    ranked = [row.bot for row in tournament_report(world.home, "Cup", access.ORGANISER).standings if row.rank]
    assert re.findall('data-key="([^"]*)"', stages["finished"].text) == ranked
    assert "Left out" in stages["finished"].text
