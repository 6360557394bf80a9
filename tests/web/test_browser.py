"""The site in Chromium. A console error fails the test."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from arena.service.ladders import ladders
from arena.service.scheduling.agendas import Challenges, Requests
from arena.service.tournaments.agenda import TournamentPlay
from arena.web.filters import link
from tests.support.browser import PHONE, overflows
from tests.support.cli import arena
from tests.support.contest import write_bot
from tests.web.forms import PASSWORD
from tests.web.serving import arena_serve
from tests.web.world import HOSTILE, ORGANISER, OWNER, PRIVATE_OUTPUT


def signed_in(world, open_page, name, path, **options):
    page = world.site.sign_in(open_page(**options), name)
    page.goto(world.site.url + path)
    return page


def drop(page, path):
    """Drag from the desktop. Playwright has no call for it, and a made-up event cannot carry a folder."""
    devtools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 640, "y": 300, "data": data})


def expect_refusal(page, text):
    expect(page.get_by_role("alert")).to_contain_text(text)
    assert all("the server responded with a status of 4" in problem for problem in page.problems)
    page.problems.clear()


@pytest.mark.docker
def test_a_newcomer_signs_up_uploads_a_zip_sees_it_rated_and_steps_through_its_replay(open_page, tmp_path):
    arena("ladder", "change", "main", "--deals", 2, "--no-mirror", "--players", 3, "--limit", "start_ms=60000")
    with arena_serve(tmp_path / "log") as (url, _):
        page = open_page(url)
        page.get_by_role("link", name="Sign up").click()
        page.get_by_label("Name").fill("Zoë")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Create the account").click()
        expect(page.get_by_role("status")).to_have_text("Welcome, Zoë.")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download mybot.zip").click()
        download.value.save_as(tmp_path / "mybot.zip")

        page.get_by_role("link", name="Upload", exact=True).click()
        page.locator("input[type=file]").set_input_files(tmp_path / "mybot.zip")
        page.get_by_role("button", name="Upload and validate").click()
        expect(page.get_by_role("status")).to_contain_text("It passed, and plays on main.", timeout=120_000)

        page.get_by_role("link", name="Leaderboard").click()
        expect(page.locator('tr.yours[data-key="mybot"] td').nth(3)).to_have_text(re.compile(r"\d\.\d\d"))
        page.locator(".match-list a").first.click()
        expect(page.locator(".seat-name", has_text="mybot")).to_be_visible()
        expect(page.locator(".play .playing-card")).to_have_count(0)
        page.get_by_role("button", name="Step forward").click()
        expect(page.locator(".play .playing-card").first).to_be_visible()
        page.get_by_role("button", name="Step back").click()
        expect(page.locator(".play .playing-card")).to_have_count(0)


def test_a_dropped_folder_is_uploaded_and_its_failure_shows_with_its_log(world, open_page, tmp_path):
    folder = tmp_path / "Übung 1"
    for inside in ("data", ".git", "env"):
        (folder / inside).mkdir(parents=True)
    write_bot(folder, "bot", "crash")
    files = {f"data/é{number}.bin": bytes(range(number)) for number in range(105)}
    for name, content in (files | {".git/HEAD": b"x", "env/pyvenv.cfg": b"x"}).items():
        (folder / name).write_bytes(content)
    page = signed_in(world, open_page, OWNER, "/upload")
    drop(page, folder)
    expect(page.locator("#chosen")).to_contain_text("Übung 1.zip")

    page.get_by_label("Name").fill("bee")
    page.get_by_role("button", name="Upload and validate").click()
    expect_refusal(page, "belongs to someone else's bot")
    page.get_by_label("Name").fill("")
    page.get_by_role("button", name="Upload and validate").click()
    expect(page.locator(".stages .current")).to_contain_text("no scheduler is running")
    world.contest.run(Requests())
    expect(page.get_by_role("status")).to_contain_text("Failed on main. crash")
    expect(page.locator("pre.output")).to_have_text(PRIVATE_OUTPUT.replace("\x1b", r"\x1b"))

    source = world.site.client(OWNER).get("/api/v1/bots/Übung 1/versions/1/source").content
    stored = zipfile.ZipFile(io.BytesIO(source))
    assert {name: stored.read(name) for name in stored.namelist() if name != "bot.py"} == files


def test_a_file_that_is_chosen_before_the_script_has_loaded_is_kept(world, open_page, tmp_path):
    page, held = world.site.sign_in(open_page(), OWNER), []
    page.route("**/upload.js", lambda route: held.append(route))
    page.goto(f"{world.site.url}/upload", wait_until="commit")
    page.locator("input[type=file]").set_input_files(write_bot(tmp_path, "eager"))
    expect(page.get_by_role("button", name="Upload and validate")).to_be_disabled()
    held[0].continue_()
    page.get_by_role("button", name="Upload and validate").click()
    page.wait_for_url("**/bots/eager/versions/1")


def test_the_leaderboard_keeps_itself_up_to_date_and_says_when_it_cannot(world, open_page):
    page = open_page()
    page.clock.install()
    page.goto(world.site.url)
    page.get_by_role("link", name="CSV").focus()
    world.contest.submit("latecomer")
    page.clock.fast_forward(4_000)
    expect(page.locator('tr[data-key="latecomer"]')).to_be_visible()
    expect(page.get_by_role("link", name="CSV")).to_be_focused()
    page.route(f"{world.site.url}/", lambda route: route.fulfill(body="A proxy's own page"))
    page.clock.fast_forward(4_000)
    expect(page.get_by_text("The server is not answering")).to_be_visible()


def test_a_challenge_opens_its_replay_when_it_is_over(world, open_page):
    page = signed_in(world, open_page, OWNER, link("bots", HOSTILE, ladder="main"))
    page.get_by_role("link", name="Challenge").click()
    expect(page.get_by_label("Opponent 1")).to_have_value(HOSTILE)
    page.get_by_label("Opponent 2").fill("beee")
    page.get_by_role("button", name="Play the match").click()
    expect_refusal(page, "Did you mean 'bee'?")
    page.get_by_label("Opponent 2").fill("bee")
    page.get_by_role("button", name="Play the match").click()
    expect(page.get_by_role("heading", name="Waiting for a free worker")).to_be_visible()
    world.contest.run(Challenges())
    expect(page.locator(".seat-name", has_text=HOSTILE)).to_be_visible()


def test_a_token_is_shown_once_and_can_be_revoked(world, open_page):
    page = signed_in(world, open_page, OWNER, "/account", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label("The token's label").fill("laptop")
    page.get_by_role("button", name="New token").click()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    token = page.evaluate("navigator.clipboard.readText()")
    client = world.site.client(headers={"Authorization": f"Bearer {token}"})
    assert client.get("/api/v1/me").json()["name"] == OWNER
    page.reload()
    assert token not in page.content()
    page.locator("form", has_text="laptop").get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("status")).to_have_text("The token is revoked.")
    assert client.get("/api/v1/me").status_code == 401


def test_the_organiser_makes_a_ladder_with_a_deadline_in_their_own_zone(world, open_page):
    page = signed_in(world, open_page, ORGANISER, "/organiser", timezone_id="America/New_York")
    page.get_by_label("Name").fill("Spring")
    page.get_by_label("Deadline").fill("2999-03-01T17:00")
    page.get_by_role("button", name="Create the ladder").click()
    expect(page.get_by_role("status")).to_have_text("The ladder Spring is open.")
    ladder = ladders.get_ladder(world.home, "Spring")
    assert (ladder.deadline.isoformat(), ladder.mirror) == ("2999-03-01T22:00:00+00:00", True)
    page.get_by_role("button", name="Take it away").click()
    expect(page.get_by_role("status")).to_have_text("The ladder has no deadline.")
    page.get_by_role("button", name="Close the season").click()
    expect(page.get_by_role("heading", name="Final standings of Spring")).to_be_visible()


def test_no_page_is_wider_than_a_phone(world, open_page):
    page = world.site.sign_in(open_page(viewport=PHONE), ORGANISER)
    named = [link(*path, HOSTILE) for path in (["bots"], ["ladders"], ["tournaments"], ["organiser", "users"])]
    plain = (
        "/ /rules /matches /start /api /status /upload /account /bots/broken/logs /bots/broken/versions/1 /organiser"
    )
    for path in [*named, *plain.split(), "/organiser/users", "/organiser/audit"]:
        assert page.goto(world.site.url + path).ok
        assert not overflows(page), path


def test_standings_leave_room_for_names_on_a_phone(world, open_page):
    world.contest.run(TournamentPlay())
    page = open_page(viewport=PHONE)
    for path in ("/", link("tournaments", HOSTILE), "/tournaments/running"):
        page.goto(world.site.url + path)
        assert page.locator(".ranking-bot").first.bounding_box()["width"] >= 100, path
        assert page.locator(".ranking").evaluate("table => table.offsetWidth <= table.parentNode.clientWidth"), path
