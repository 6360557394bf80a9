"""The commands, against a server."""

import json
import stat
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena.cli.calling import call, every
from arena.cli.reading import ladder_named, latest_matches, standings_of
from arena.cli.remote.client import Client
from arena.cli.remote.saved_login import Login, current_login, save_login, server_url
from arena.cli.waiting import validated
from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.service import competing
from arena.service.accounts import credentials
from arena.service.home import Home
from arena.service.reports import actions as reports
from arena.service.scheduling.agendas import Forever, Requests
from arena.service.tournaments import actions as tournaments
from arena.service.views import About, MatchFilter
from tests.support.cli import arena, arena_json
from tests.support.contest import write_bot
from tests.web.forms import PASSWORD
from tests.web.world import HOSTILE, ORGANISER, OTHER, OWNER, PRIVATE_NOTE


def log_in(monkeypatch, world, name):
    monkeypatch.setenv("ARENA_SERVER", world.site.url)
    monkeypatch.setenv("ARENA_TOKEN", world.site.token(name))


@contextmanager
def validating(world):
    stop = threading.Event()
    thread = threading.Thread(target=world.contest.run, args=(Requests(), Forever()), kwargs={"stop": stop})
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.mark.slow
def test_a_competitors_day(world, arena_home, tmp_path):
    assert "password is wrong" in arena("login", world.site.url, "--name", OWNER, stdin="guess\n", status=1).stderr
    assert f"as {OWNER}" in arena("login", f"{world.site.url}/start", "--name", "ADA", stdin=f"{PASSWORD}\r\n").stdout
    assert stat.S_IMODE((arena_home / "login.json").stat().st_mode) == 0o600
    token = json.loads((arena_home / "login.json").read_text())["token"]

    with validating(world):
        assert (
            "fresh v1 passed its validation and plays on main" in arena("submit", write_bot(tmp_path, "fresh")).stdout
        )
        failed = arena("submit", write_bot(tmp_path, "fresh", "crash"), status=1)
    assert "fresh v2 was not accepted" in failed.stderr
    assert (r"\x1b[2J" in failed.stdout, "\x1b" in failed.stdout) == (True, False)
    assert {row["bot"] for row in arena_json("leaderboard")} == set(world.contest.board("main")) >= {"fresh"}
    assert [match["id"] for match in arena_json("matches")] == [match.id for match in world.contest.matches()]
    assert arena_json("logs", "fresh")["faults"][0]["fault"]["verdict"] == "crash"
    assert "ace" in arena_json("replay", "export", world.match)["bots"]
    reviewed = arena_json("review", world.match, "--bot", "ace", "--effort", 0.1)
    assert reviewed["decisions"][0]["replay"] == str(world.match)
    assert not (arena_home / "arena.db").exists()

    assert arena_json("logout") == {"server": None, "user": None}
    assert credentials.token_actor(world.home, token) is None
    assert arena_json("leaderboard") == []


@pytest.mark.slow
def test_a_token_from_the_site_outlives_logging_out(world):
    assert arena_json("login", world.site.url, "--token", "-", stdin=f"{world.token.token}\n")["user"] == OWNER
    arena("logout")
    assert credentials.token_actor(world.home, world.token.token)


@pytest.mark.parametrize(
    "read",
    [
        lambda _: (ladder_named(None), call(reports.list_ladders), standings_of(HOSTILE)),
        lambda _: latest_matches(MatchFilter(bot=HOSTILE), None),
        lambda _: latest_matches(MatchFilter(purpose="validation", faulted=True), 1),
        lambda match: (call(reports.get_replay, match).data, call(reports.get_notes, match)),
        lambda match: call(reports.show_logs, "ace", None, match, 1),
        lambda _: (list(every(reports.list_bots, limit=2)), call(reports.show_bot, HOSTILE)),
        lambda _: (call(tournaments.list_tournaments), call(tournaments.show_tournament, HOSTILE)),
    ],
)
def test_the_server_reports_what_the_arena_itself_would(world, read, monkeypatch):
    monkeypatch.setenv("ARENA_HOME", str(world.home.path))
    here = read(world.match)
    log_in(monkeypatch, world, ORGANISER)
    assert read(world.match) == here


@pytest.mark.slow
def test_an_owner_moves_a_bot_and_others_cannot(world, monkeypatch):
    log_in(monkeypatch, world, OTHER)
    assert call(reports.get_notes, world.match) == {}
    with pytest.raises(NotAllowedError, match="Only its owner"):
        call(competing.retire, "ace")
    log_in(monkeypatch, world, OWNER)
    assert {note.text for notes in call(reports.get_notes, world.match).values() for note in notes} == {PRIVATE_NOTE}
    with pytest.raises(NotFoundError, match="Nothing can be named"):
        call(reports.show_bot, "../me")
    call(competing.leave, "ace")
    assert "ace" not in world.contest.board("main")
    with validating(world):
        assert validated(lambda: call(competing.roll_back, "ace"), "none", wait=True).accepted
        assert validated(lambda: call(competing.enter, "ace", "empty"), "none", wait=True).accepted
    assert "ace" in world.contest.board("main").keys() & world.contest.board("empty").keys()
    assert call(competing.retire, "ace", 1).versions[0].state == "retired"


@pytest.mark.slow
def test_a_competitors_command_loads_no_database_to_ask_a_server(world, monkeypatch, tmp_path):
    log_in(monkeypatch, world, OWNER)
    for words in (["leaderboard"], ["submit", write_bot(tmp_path, "ace"), "--no-wait"], ["bots", "leave", "ace"]):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "arena", *words], capture_output=True, text=True
        )
        assert (done.returncode, "sqlalchemy" in done.stderr) == (0, False), words


@pytest.mark.slow
def test_an_entrant_follows_the_servers_tournaments_and_cannot_run_them(world, monkeypatch, arena_home):
    log_in(monkeypatch, world, OWNER)
    assert [each["name"] for each in arena_json("tournament", "list")] == ["running", HOSTILE]
    assert arena_json("tournament", "show", HOSTILE, "--follow")["state"] == "finished"
    assert "Only the organiser and assistants" in arena("tournament", "cancel", "running", status=1).stderr
    assert not (arena_home / "arena.db").exists()
    assert json.loads(arena("--local", "tournament", "list", "--json").stdout) == []


def test_a_saved_token_goes_to_its_own_server_only(arena_home, monkeypatch):
    home = Home(arena_home)
    save_login(home, Login(url="https://one.example", token="saved"))
    monkeypatch.setenv("ARENA_SERVER", "ONE.example/")
    assert current_login(home).token == "saved"
    monkeypatch.setenv("ARENA_SERVER", "two.example")
    assert current_login(home) == Login(url="https://two.example")
    monkeypatch.setenv("ARENA_TOKEN", "given")
    assert current_login(home) == Login(url="https://two.example", token="given")


def test_addresses_as_people_type_them():
    assert server_url(" localhost:8000 ") == "http://localhost:8000"
    assert server_url("http://[::1]:8000/bots/ace?x=1") == "http://[::1]:8000"
    for wrong in ("", "ftp://host", "http://", "host:port", "http://ada:secret@host", "two words", "http://["):
        with pytest.raises(ArenaError, match="is not a site's address"):
            server_url(wrong)


@pytest.mark.parametrize(
    ("status", "headers", "cause"),
    [
        (200, {}, "does not answer as this command expects"),
        (502, {}, "answered 502 Bad Gateway"),
        (308, {"Location": "/elsewhere"}, "redirects to /elsewhere"),
    ],
)
def test_what_is_not_an_arena_gets_a_clear_error(status, headers, cause):
    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"<html>")

    with HTTPServer(("127.0.0.1", 0), Other) as server:
        client = Client(Login(url=f"http://127.0.0.1:{server.server_port}"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(ArenaError, match=cause):
            client.get(About, "/about")
        server.shutdown()
