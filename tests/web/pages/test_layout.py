"""Where things stand on the screen."""

from playwright.sync_api import expect

from arena.records.jobs import MatchOutcome
from arena.service.scheduling.results import settle
from arena.store.matches import Match
from tests.support.browser import DESKTOP, PHONE, overflows
from tests.web.viewer.matches import played, queued
from tests.web.viewer.pages import at, collisions, resize
from tests.web.world import ORGANISER

LOW_LAPTOP = {"width": 1280, "height": 720}


def edges(locator, *sides):
    """The different places at which these sides of the elements stand."""
    script = "(all, sides) => all.map(each => sides.map(side => Math.round(each.getBoundingClientRect()[side])))"
    return set(map(tuple, locator.evaluate_all(script, sides)))


def test_the_viewers_controls_are_on_a_low_screen(start_site, open_page):
    site, page = start_site(), open_page(viewport=LOW_LAPTOP)
    for number, players in enumerate((4, 6, 10), 1):
        record = played(
            deals=1, mirror=False, players=players, names=[f"{players}-{seat}" * 6 for seat in range(players)]
        )
        settle(site.home, queued(site.home, record.replay), MatchOutcome(record=record))
        page.goto(f"{site.url}/matches/{number}#step=2")
        at(page, 1, 1, 2)
        ((bottom,),) = edges(page.locator(".controls"), "bottom")
        assert (bottom <= LOW_LAPTOP["height"], collisions(page)) == (True, []), (players, bottom)


def test_an_annulled_match_stays_in_line(world, open_page):
    with world.home.db.write() as session:
        session.get_one(Match, world.match).annulled = True
    page = open_page()
    for path in ("/", "/matches"):
        page.goto(world.site.url + path)
        expect(page.get_by_text("Annulled")).to_be_visible()
        for viewport in (DESKTOP, {"width": 900, "height": 700}, PHONE):
            page.set_viewport_size(viewport)
            assert len(edges(page.locator(".match-seats"), "left", "right")) == 1, (path, viewport)
            assert len(edges(page.locator(".match-list .entry"), "height")) == 1, (path, viewport)
    page.set_viewport_size(LOW_LAPTOP)
    page.goto(f"{world.site.url}/matches/{world.match}#step=2")
    at(page, 1, 1, 2)
    ((bottom,),) = edges(page.locator(".controls"), "bottom")
    assert bottom <= LOW_LAPTOP["height"]
    # The cards grow though the table's width stays, so the hands must be spread again.
    resize(page, LOW_LAPTOP | {"height": 1080})
    assert collisions(page) == []


def test_a_phone_squeezes_no_heading_and_hides_no_ladder(world, open_page):
    page = world.site.sign_in(open_page(viewport=PHONE), ORGANISER)
    page.goto(f"{world.site.url}/account")
    assert len(edges(page.locator(".card-head h2"), "height")) == 1
    page.goto(f"{world.site.url}/ladders/empty")
    assert page.get_by_role("navigation", name="Ladders").evaluate("tabs => tabs.scrollWidth <= tabs.clientWidth")


def test_the_sites_tabs_keep_to_one_line(world, open_page):
    page = world.site.sign_in(open_page(), ORGANISER)
    page.goto(world.site.url)
    tabs = page.get_by_role("navigation", name="Site")
    for width in (1280, 1120, 704, 320, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert len(edges(tabs.locator("> :visible"), "top")) == 1, width
        assert tabs.evaluate("tabs => tabs.scrollWidth <= tabs.clientWidth") and not overflows(page), width
    tabs.get_by_role("button", name="More").click()
    tabs.get_by_role("link", name="Get started").click()
    page.wait_for_url("**/start")
