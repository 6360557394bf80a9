"""`arena archive`, on a contest with something private of every kind."""

import base64
import gzip
import html
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from arena.records import replay_file
from arena.service import posts
from arena.service.access import ORGANISER
from arena.service.accounts import users
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.publishing import publish_tournament
from arena.service.tournaments.reports import tournament_report
from tests.support.cli import arena_json
from tests.support.contest import write_bot
from tests.web.viewer.pages import at, top_of_pile
from tests.web.world import HOSTILE, OWNER, PRIVATE_NOTE, PRIVATE_OUTPUT

pytestmark = pytest.mark.slow

AWKWARD = ("con", "index", "a b", "a-b", "機械")
# Fewer than are public, whether or not a tie gave the final further matches.
REPLAYS = 6


@pytest.fixture(scope="module")
def archive(_shared_world, tmp_path_factory):
    """Its folder, the command's report, and what it must not hold."""
    world, folder = _shared_world, tmp_path_factory.mktemp("archive")
    world.rewind()
    users.add_user(world.home, "lurker-7731")
    for name in AWKWARD:
        world.contest.queue(name, by="bob" if name == "con" else None)
    world.contest.play(2, "main")
    for name, entry in (("exam-5150", "zelda-40417"), ("shown", "yorick")):
        request = TournamentRequest(name=name, format="gauntlet", matches=2, deals=1, mirror=False)
        world.contest.run(TournamentPlay(create_tournament(world.home, request, [write_bot(folder, entry)]).id))
    publish_tournament(world.home, "shown")
    about = "[Ace](/bots/ace#form), [nobody](/bots/ghost), [yours](/account), [it](/tournaments/shown) & <b>"
    posts.save_about_text(world.home, ORGANISER, about, 0)
    hidden = [match.id for match in world.contest.matches() if match.secret]
    # Ada has a private review of the first.
    posts.announce(
        world.home, ORGANISER, "Watch", " ".join(f"[this](/matches/{each})" for each in (world.match, *hidden))
    )
    env = {"ARENA_HOME": str(world.home.path)}
    report = arena_json("archive", folder / "a site", "--replays", REPLAYS, env=env)
    private = ["lurker-7731", "exam-5150", "zelda-40417", PRIVATE_OUTPUT.split()[0], PRIVATE_NOTE, "legal_moves[0]"]
    private += [world.token.token, world.sessions[OWNER], "$argon2", str(world.home.path), '"review":']
    final = tournament_report(world.home, HOSTILE, ORGANISER).bracket[-1].tables[0].matches
    return folder / "a site", report, {"words": private, "final": final, "hidden_cards": hidden, "linked": world.match}


def unpacked(file):
    if file.suffix == replay_file.SUFFIX:
        return replay_file.decode(file.read_bytes()).model_dump_json()
    text = file.read_text("utf-8")
    packed = "".join(re.findall('id="match">(.*?)</script>', text, re.DOTALL)).split()
    return text + "".join(gzip.decompress(base64.b64decode(line)).decode() for line in packed)


def test_every_link_leads_to_a_file_and_every_file_is_linked(archive):
    folder, report, _ = archive
    reached = [folder / "index.html"]
    for page in (file for file in reached if file.suffix == ".html"):
        text = page.read_text("utf-8")
        assert not re.search("<form|<input|<button|data-refresh|<img src=x|<b>&|scheduler is", text), page
        for target in re.findall(' (?:href|src)="([^"]*)"', text):
            path, _, anchor = html.unescape(target).partition("#")
            file = (page.parent / path).resolve() if path else page
            assert file.is_file() and file.is_relative_to(folder), (page, target)
            assert not anchor or f'id="{anchor}"' in file.read_text("utf-8")
            reached += [file] if file not in reached else []
    assert {*reached, folder / "archive.json"} == {file for file in folder.rglob("*") if file.is_file()}
    assert report["pages"] == sum(file.suffix == ".html" for file in reached)
    assert '<a href="bots/ace.html#form">Ace</a>, <a>nobody</a>, <a>yours</a>' in unpacked(folder / "about.html")


def test_each_bot_has_a_page_under_a_name_that_any_disk_takes(archive):
    pages = list((archive[0] / "bots").iterdir())
    assert all(re.fullmatch(r"(?!con\.)[a-z0-9][a-z0-9_-]*\.html", page.name) for page in pages)
    assert {html.unescape(re.search("<h1><bdi>(.*?)<", unpacked(page))[1]) for page in pages} >= {*AWKWARD, HOSTILE}


def test_nothing_private_is_in_any_file(archive):
    folder, report, secrets = archive
    everything = "".join(f"{file.name} {unpacked(file)}" for file in folder.rglob("*") if file.is_file())
    assert ("yorick" in everything, '"deal_started"' in everything) == (True, True)
    assert [word for word in secrets["words"] if word in everything] == []
    assert secrets["hidden_cards"] and not set(secrets["hidden_cards"]) & set(report["replays"])


def test_the_final_comes_first_within_the_bound_and_replays_share_the_viewer(archive):
    folder, report, secrets = archive
    first = [*secrets["final"], secrets["linked"]]
    assert (report["replays"][: len(first)], len(report["replays"]), report["more_replays"]) == (first, REPLAYS, True)
    pages = [page for page in (folder / "matches").iterdir() if page.stem.isdigit() and page.suffix == ".html"]
    assert sorted(int(page.stem) for page in pages) == sorted(report["replays"])
    assert {re.search('<script defer [^>]*src="(.*?)"', unpacked(page))[1] for page in pages} == {
        "../static/site-replay.js"
    }
    assert f"limited to {REPLAYS} replays" in unpacked(folder / "replays.html")


@pytest.fixture(params=["from-disk", "from-a-static-host"])
def front_page(request, archive):
    if request.param == "from-disk":
        yield (archive[0] / "index.html").as_uri()
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=archive[0].parent)) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}/a%20site/"
        host.shutdown()


def test_a_browser_goes_from_the_front_page_through_the_final(archive, open_page, front_page):
    page = open_page(front_page, timezone_id="Asia/Tokyo")
    expect(page.locator(".hero")).to_have_css("border-radius", "14px")
    expect(page.locator("time").first).to_have_attribute("title", re.compile("GMT\\+9"))
    page.get_by_role("link", name="Tournaments").click()
    page.get_by_role("link", name=HOSTILE).click()
    page.get_by_role("link", name=f"#{archive[2]['final'][0]}").click()
    at(page, 1, 1, 0)
    assert top_of_pile(page) == ""
    page.get_by_role("button", name="Step forward").click()
    at(page, 1, 1, 1)
    assert top_of_pile(page) != ""
    page.evaluate("location.hash = '#leg=1&deal=2&step=3'")
    at(page, 1, 2, 3)
