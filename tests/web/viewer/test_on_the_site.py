"""Replays and running matches under the site's own policy and accounts."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from arena.records.jobs import MatchOutcome
from arena.service.scheduling.results import settle
from tests.web.viewer.matches import HOSTILE_NAMES, played, queued
from tests.web.viewer.pages import at, hand_of, top_of_pile


@pytest.fixture(scope="module")
def match():
    events = []
    return played(names=HOSTILE_NAMES, sink=events.append), events


def noted_bots(deal):
    return {deal["players"][step["seat"]] for step in deal["steps"] if "note" in step}


def test_notes_reach_only_a_bots_owner_and_the_organiser(start_site, open_page, match):
    site, (record, _) = start_site(), match
    settle(site.home, queued(site.home, record.replay), MatchOutcome(record=record))
    clients = [site.client("boss", organiser=True), site.client("bob"), site.client("eve"), site.client()]
    deals = [client.get("/matches/1/viewer/0").json() for client in clients]
    assert list(map(noted_bots, deals)) == [{0, 1, 2, 3}, {1, 2}, set(), set()]

    number, step = next((number, step) for number, step in enumerate(deals[1]["steps"]) if "note" in step)
    page = site.sign_in(open_page(), "bob")
    page.goto(f"{site.url}/matches/1#leg=1&deal=1&step={number}")
    expect(page.locator(".note bdi")).to_have_text(step["note"])
    expect(page.locator(".seat-name")).to_have_text(list(HOSTILE_NAMES))

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Step forward").click()
    page.get_by_role("button", name="Copy a link to this move").click()
    assert page.evaluate("navigator.clipboard.readText()") == f"{site.url}/matches/1#leg=1&deal=1&step={number + 1}"

    page.route("**/viewer/7", lambda route: route.fulfill(status=503, json={"detail": "The disk is full."}), times=1)
    page.evaluate("location.hash = '#leg=4&deal=2'")
    expect(page.get_by_role("alert")).to_have_text("The disk is full.")
    page.evaluate("location.hash = '#leg=4&deal=2&step=1'")
    at(page, 4, 2, 1)
    assert ["503" in problem for problem in page.problems] == [True]
    page.problems.clear()


def test_a_secret_match_stays_shut_once_the_organiser_has_opened_it(start_site, match):
    site, (record, _) = start_site(), match
    settle(site.home, queued(site.home, record.replay, secret=True), MatchOutcome(record=record))
    for path in ("/matches/1/viewer", "/matches/1/viewer/0"):
        assert site.client("boss", organiser=True).get(path).status_code == 200
        assert site.client("bob").get(path).status_code == 403


def test_a_running_match_is_followed_with_its_hands_hidden(start_site, open_page, match):
    site, (record, events) = start_site(), match
    job = queued(site.home, record.replay)
    page = open_page(f"{site.url}/live/{job}")
    expect(page.get_by_text("waiting for its turn")).to_be_visible()

    first, second = [index for index, event in enumerate(events) if event.kind == "played"][:2]
    for event in events[: first + 1]:
        site.home.live.add(job, event)
    at(page, 1, 1, 1)
    assert top_of_pile(page) == events[first].data["move"]
    assert {card for bot in range(4) for card in hand_of(page, bot).split()} == {"??"}
    expect(page.get_by_label("Cards on show")).to_have_count(0)

    page.get_by_label("Speed").select_option("8")
    for event in events[first + 1 : second + 1]:
        site.home.live.add(job, event)
    at(page, 1, 1, 1 + second - first)
    assert top_of_pile(page) == events[second].data["move"]

    for event in events[second + 1 :]:
        site.home.live.add(job, event)
    settle(site.home, job, MatchOutcome(record=record))
    expect(page.get_by_role("link", name="Open the replay")).to_have_attribute("href", "/matches/1")
    page.evaluate("location.hash = '#leg=4&deal=2&step=9999'")
    expect(page.locator(".banner")).to_contain_text("win")


@pytest.mark.parametrize("faulty", [False, True])
def test_a_live_match_shows_no_result_ahead_of_its_cards(start_site, open_page, match, faulty):
    site, (record, (*events, end)) = start_site(), match
    job, fault = queued(site.home, record.replay), {"bot": 1, "leg": 3, "verdict": "crash", "detail": "It stopped."}
    for event in (*events, replace(end, data=end.data | {"faults": [fault] * faulty})):
        site.home.live.add(job, event)
    page = open_page(f"{site.url}/live/{job}")
    page.get_by_role("button", name="Pause").click()
    page.evaluate("location.hash = '#leg=1&deal=2&step=0'")
    at(page, 1, 2, 0)
    lines = page.locator(".trace").evaluate_all("lines => lines.map(line => line.points.length)")
    assert (lines, sum(map(int, page.locator(".standings td.number").all_inner_texts()))) == ([2] * 4, 6)
    expect(page.locator(".ticks span, .badge.bad:not(.live), .notice.bad:visible")).to_have_count(0)

    page.evaluate("location.hash = '#leg=4&deal=2&step=9999'")
    expect(page.locator(".standings")).to_contain_text("Final")
    expect(page.get_by_role("button", name="Go to the fault")).to_have_count(int(faulty))


def test_a_match_that_was_not_shown_live_leads_to_its_replay(start_site, open_page, match):
    site, (record, _) = start_site(), match
    job = queued(site.home, record.replay)
    settle(site.home, job, MatchOutcome(record=record))
    page = open_page(f"{site.url}/live/{job}")
    page.wait_for_url("**/matches/1")
    assert site.client().get(f"/live/{job}/viewer/0").status_code == 404
