"""The About page and announcements."""

import html
import re
from contextlib import closing
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from arena.service import access, posts
from arena.service.home import Home
from arena.service.operations.backup import back_up
from arena.service.operations.erasure import erase
from arena.service.operations.restore import restore
from arena.store.base import now
from arena.store.posts import Post
from tests.web.forms import browser_client, csrf_of
from tests.web.world import HEADLINE, ORGANISER, OWNER


def test_an_organiser_writes_and_a_visitor_notices(world, open_page):
    visitor = open_page(world.site.url)
    visitor.get_by_role("button", name="Dismiss").click()
    visitor.reload()
    expect(visitor.locator("#news")).to_have_text("")

    page = world.site.sign_in(open_page(), ORGANISER)
    page.goto(f"{world.site.url}/organiser/announcements")
    text = "| Prize |\n|--:|\n| Cake |\n\n![Map](/map.png) <script>alert(1)</script>"
    page.get_by_label("Title").fill("x" * 121)
    page.get_by_label("Text").fill(text)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("cell", name="Cake")).to_have_css("text-align", "right")
    page.get_by_role("button", name="Announce it").click()
    expect(page.get_by_role("alert")).to_contain_text("at most 120 characters")
    assert ["400" in problem for problem in page.problems] == [True]
    page.problems.clear()
    page.get_by_label("Title").fill("The final is on Friday")
    page.get_by_role("button", name="Announce it").click()
    expect(page.get_by_role("status")).to_have_text("It is announced.")

    # The leaderboard that is already open learns of it.
    visitor.get_by_role("link", name="The final is on Friday").click()
    expect(visitor.locator(".announcement:target")).to_contain_text("Map <script>alert(1)</script>")
    visitor.wait_for_load_state()
    visitor.goto(world.site.url)
    expect(visitor.locator("#news")).to_have_text("")

    page.get_by_role("link", name="Edit or remove").first.click()
    expect(page.get_by_label("Text")).to_have_value(text)
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("heading", level=3)).to_have_text([HEADLINE])


def test_the_about_text_is_written_changed_and_removed(start_site):
    site = start_site()
    site.account(ORGANISER, organiser=True)
    organiser, visitor = browser_client(site, ORGANISER), site.client()
    assert 'href="/about"' not in visitor.get("/").text
    widest = "🂡" * posts.LONGEST_TEXT
    for revision, text in enumerate(("# Prizes\r\n\r\nCake", widest)):
        assert organiser.post("/organiser/about", data={"text": text, "revision": revision}).status_code == 303
    assert (widest in visitor.get("/about").text, 'href="/about"' in visitor.get("/").text) == (True, True)
    organiser.post("/organiser/about", data={"text": " ", "revision": 2})
    assert "written nothing here yet" in visitor.get("/about").text


@pytest.mark.parametrize(
    ("route", "form", "cause"),
    [
        ("announcements", {"title": " "}, "needs a title"),
        ("announcements", {"text": "long " * 4001}, "this one has 20,004"),
        ("about", {"text": "|a" * 99 + "\n" + "|-" * 99 + "\nb" * 99}, "Make it simpler"),
        ("announcements/1", {"revision": "0"}, "changed since you opened it"),
        ("announcements/99999999999", {}, "may have been removed"),
    ],
)
def test_a_refused_text_comes_back_without_javascript(world, route, form, cause):
    form, before = {"title": "News", "text": "\n</textarea> & mine"} | form, world.changes()
    answer = world.site.client(cookies={"arena_session": world.sessions[ORGANISER]}).post(
        f"/organiser/{route}", data=form | {"csrf": csrf_of(world.sessions[ORGANISER])}
    )
    assert (answer.status_code, cause in answer.text, world.changes()) == (400, True, before)
    assert html.unescape(re.search("<textarea[^>]*>\n(.*?)</textarea>", answer.text, re.DOTALL)[1]) == form["text"]


def test_announcements_are_edited_paged_and_stop_being_new(world):
    client = world.site.client(cookies={"arena_read": "junk"})
    for number in range(20):
        newest = posts.announce(world.home, access.ORGANISER, f"Number {number}", "").id
    form = {"title": "Corrected", "text": "*Now*", "revision": 1}
    browser_client(world.site, ORGANISER).post(f"/organiser/announcements/{newest}", data=form)
    first = client.get("/about").text
    assert re.findall("<h3><bdi>(.*?)<", first) == ["Corrected", *(f"Number {n}" for n in range(18, -1, -1))]
    assert (first.count("· edited"), "<em>Now</em>" in first) == (1, True)
    assert 'id="announcement-1"' in client.get(re.search('rel="next" href="(.*?)"', first)[1]).text
    assert "Corrected" in client.get("/matches").text
    with world.home.db.write() as session:
        session.execute(update(Post).values(created_at=now() - timedelta(days=posts.NEWS_DAYS)))
    assert "Corrected" not in client.get("/matches").text


def test_a_site_for_members_tells_a_stranger_no_news(start_site):
    site = start_site(site={"members_only": True})
    posts.announce(site.home, access.ORGANISER, "Room 101", "")
    assert "Room 101" in site.client(OWNER).get("/matches").text
    for path in ("/login", "/about", "/nowhere"):
        assert "Room 101" not in site.client().get(path, headers={"Accept": "text/html"}, follow_redirects=True).text


@pytest.mark.slow
def test_posts_are_backed_up_and_erasing_names_those_to_edit(world, tmp_path):
    posts.save_about_text(world.home, access.ORGANISER, "Last year **Ada** won.", 0)
    posts.announce(world.home, access.ORGANISER, "Well played", "The winner is `ace`.")
    posts.announce(world.home, access.ORGANISER, "Canada", "A new place.")
    back_up(world.home, tmp_path / "arena.zip")
    with closing(Home(tmp_path / "new")) as new:
        restore(new, tmp_path / "arena.zip")
        for read in (posts.about_text, posts.list_announcements):
            assert read(new, access.STRANGER) == read(world.home, access.STRANGER)
    assert erase(world.home, OWNER).left_to_do.endswith(": About; Well played")
