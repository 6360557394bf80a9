"""Playing with and against the bots that are on a server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sqlalchemy import delete, update
from typer.testing import CliRunner

from arena.cli.main import app
from arena.cli.own_versions import own_version
from arena.cli.remote.client import Client
from arena.cli.remote.saved_login import Login
from arena.records.errors import ArenaError, NotAllowedError, NotFoundError, PlatformError
from arena.sandbox.bundles import file_digest
from arena.service.home import Home
from arena.service.reports.bots import get_bot
from arena.service.scheduling.agendas import Challenges, Forever
from arena.store.matches import StoredReplay
from arena.store.tournaments import Tournament
from arena_sdk.replays import read_dataset
from tests.support.cli import arena, arena_json
from tests.support.contest import Contest
from tests.web.world import HOSTILE, ORGANISER, OTHER, OWNER


@pytest.fixture
def log_in(world, monkeypatch):
    def log_in(name):
        own_version.cache_clear()
        monkeypatch.setenv("ARENA_SERVER", world.site.url)
        monkeypatch.setenv("ARENA_TOKEN", world.site.token(name))

    yield log_in
    own_version.cache_clear()


@pytest.mark.slow
def test_an_owner_plays_her_submitted_versions_on_her_own_machine(world, log_in, arena_home):
    world.contest.submit("ace", "passer", by=OWNER)
    log_in(OWNER)
    played = arena_json("play", "ace", "ACE@v1", "lowest", "--sandbox", "none", "--deals", 1, "--no-mirror")
    assert (played["bots"], played["faults"]) == (["ace@2", "ace@1", "lowest"], [])
    assert ["thinking aloud" in "".join(output) for output in played["output"]] == [False, True, False]
    assert "no answer has changed" in arena("debug", played["replay"], "ace@1").stdout
    compared = arena_json("compare", "ace@1", "ace@2", "--fast", "--max-pairs", 1, "--deals", 1, "--workers", 1)
    assert (compared["pairs"], compared["faults"]) == (1, [])
    assert not (arena_home / "arena.db").exists()


def test_a_name_alone_is_the_version_that_plays_and_not_a_later_failure(world, log_in):
    world.contest.submit("ace", "crash", by=OWNER)
    log_in(OWNER)
    assert own_version("ace").name == "ace@1"
    assert file_digest(own_version("ace@2").path) == get_bot(world.home, "ace").versions[1].digest
    with pytest.raises(NotFoundError, match=r"ace has no version 3\. Its latest is 2"):
        own_version("ace@3")
    with pytest.raises(NotFoundError, match="'bots/typo' is not a file, a folder, a bot on http"):
        own_version("bots/typo")
    assert own_version("thrifty") is None
    log_in(HOSTILE)
    assert own_version(HOSTILE).name == f"{HOSTILE}@1"


@pytest.mark.parametrize(("who", "bot"), [(OTHER, "ace"), (ORGANISER, "ace@1"), (ORGANISER, "loose")])
def test_others_source_is_never_fetched_even_for_the_organiser(log_in, monkeypatch, who, bot):
    log_in(who)
    monkeypatch.setattr(Client, "download", lambda *_: pytest.fail("it was downloaded"))
    with pytest.raises(NotAllowedError, match=f"is not your bot.* challenge YOUR_BOT {bot}"):
        own_version(bot)


def test_a_teams_bot_is_each_members_own(world, log_in):
    world.share_adas_work()
    log_in(OTHER)
    assert own_version("ace").name == "ace@1"


def test_files_that_differ_from_the_version_are_not_run(log_in, monkeypatch):
    log_in(OWNER)
    monkeypatch.setattr(Client, "download", lambda _, __, file: file.write(b"PK cut short"))
    with pytest.raises(PlatformError, match="did not arrive whole"):
        own_version("ace")


@pytest.mark.slow
def test_a_bot_that_was_submitted_on_this_machine_can_still_be_named(log_in, arena_home, tmp_path, capsys):
    Contest(Home(arena_home), tmp_path).queue("bee")
    log_in(OWNER)
    assert own_version("bee@1") is None
    assert "submitted on this machine" in capsys.readouterr().err


@pytest.mark.slow
def test_a_challenge_waits_for_its_result_and_links_to_it(world, log_in):
    log_in(OWNER)
    queued = json.loads(CliRunner().invoke(app, ["challenge", "ace", "--no-wait", "--json"]).stdout)
    assert (queued["state"], queued["match"]) == ("queued", None)
    assert world.site.client().get(queued["url"]).status_code == 200
    assert "arena submit thrifty" in str(CliRunner().invoke(app, ["challenge", "thrifty", "ace"]).exception)
    stop = threading.Event()
    thread = threading.Thread(target=world.contest.run, args=(Challenges(), Forever()), kwargs={"stop": stop})
    thread.start()
    try:
        said = CliRunner().invoke(app, ["challenge", "ace@1", "bee"]).stdout
    finally:
        stop.set()
        thread.join()
    match = world.contest.matches(bot="bee", purpose="challenge")[-1]
    assert f"Watch it: {world.site.url}/matches/{match.id}" in said
    assert f"bee v1 {match.points[1]} " in " ".join(said.split())


@pytest.mark.slow
def test_with_no_server_a_challenge_is_played_here(arena_home, tmp_path):
    contest = Contest(Home(arena_home), tmp_path)
    contest.submit("mine")
    played = arena_json("challenge", "mine", "--sandbox", "none")
    assert (played["state"], played["url"], played["match"]["bots"][0]) == ("finished", None, "mine")
    assert [match.id for match in contest.matches(purpose="challenge")] == [played["match"]["id"]]


@pytest.mark.parametrize(("retry_after", "waits"), [("7", [7, 7]), (None, [5, 5]), ("3000", [])])
def test_a_server_that_says_to_slow_down_is_obeyed(monkeypatch, retry_after, waits):
    statuses, slept = [429, 429, 200], []

    class Busy(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(statuses.pop(0))
            if retry_after:
                self.send_header("Retry-After", retry_after)
            self.end_headers()
            self.wfile.write(b'{"detail": "Too many."}')

    monkeypatch.setattr("arena.cli.remote.client.sleep", slept.append)
    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        client = Client(Login(url=f"http://127.0.0.1:{server.server_port}"))
        if waits:
            assert client.send("GET", "/matches").status_code == 200
        else:
            with pytest.raises(ArenaError, match="Too many"):
                client.send("GET", "/matches")
        server.shutdown()
    assert slept == waits


@pytest.mark.slow
def test_a_dataset_from_a_server_holds_only_the_matches_that_the_caller_may_watch(world, log_in, tmp_path):
    rated = [match.id for match in world.contest.matches(ladder="main", purpose="ladder")]
    world.make_secret(rated[0])
    with world.home.db.write() as session:
        session.execute(delete(StoredReplay).where(StoredReplay.match_id == rated[1]))
        session.execute(update(Tournament).values(published=False))
    assert world.contest.matches(purpose="tournament")
    log_in(OTHER)
    said = CliRunner().invoke(app, ["dataset", "-o", str(tmp_path / "rows")]).stderr
    assert {example.match for example in read_dataset(tmp_path / "rows")} == set(map(str, rated[2:]))
    assert "Left out 1 match whose cards are not public yet" in said
    assert "Left out 1 match whose replay is no longer stored" in said
