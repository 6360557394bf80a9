"""The commands, against a server."""

import json
import stat
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena.cli.backends.local import LocalBackend
from arena.cli.backends.remote.backend import RemoteBackend
from arena.cli.backends.remote.client import Client
from arena.cli.backends.remote.saved_login import Login, current_login, save_login, server_url
from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.service.accounts import credentials
from arena.service.home import Home
from arena.service.scheduling.agendas import Forever, Requests
from arena.service.views import About, MatchFilter
from tests.support.cli import arena, arena_json
from tests.support.contest import write_bot
from tests.web.forms import PASSWORD
from tests.web.world import HOSTILE, ORGANISER, OTHER, OWNER, PRIVATE_NOTE


def remote(world, name):
    return RemoteBackend(Client(Login(url=world.site.url, token=world.site.token(name))))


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
    "call",
    [
        lambda arena, _: arena.ladder(None),
        lambda arena, _: arena.ladders(),
        lambda arena, _: arena.leaderboard(HOSTILE),
        lambda arena, _: arena.matches(MatchFilter(bot=HOSTILE), None),
        lambda arena, _: arena.matches(MatchFilter(purpose="validation", faulted=True), 1),
        lambda arena, match: (arena.replay(match), arena.notes(match)),
        lambda arena, match: arena.logs("ace", None, match, 1),
        lambda arena, _: (arena.bots(), arena.bot(HOSTILE)),
    ],
)
def test_the_server_reports_what_the_arena_itself_would(world, call):
    assert call(remote(world, ORGANISER), world.match) == call(LocalBackend(world.home, "none"), world.match)


@pytest.mark.slow
def test_an_owner_moves_a_bot_and_others_cannot(world):
    ada, bob = remote(world, OWNER), remote(world, OTHER)
    assert {note.text for notes in ada.notes(world.match).values() for note in notes} == {PRIVATE_NOTE}
    assert bob.notes(world.match) == {}
    with pytest.raises(NotAllowedError, match="Only its owner"):
        bob.retire("ace", None)
    with pytest.raises(NotFoundError, match="Nothing can be named"):
        ada.bot("../me")
    ada.leave("ace", None)
    assert "ace" not in world.contest.board("main")
    with validating(world):
        assert ada.roll_back("ace", None, None, wait=True).accepted
        assert ada.enter("ace", "empty", None, wait=True).accepted
    assert "ace" in world.contest.board("main").keys() & world.contest.board("empty").keys()
    ada.retire("ace", 1)
    assert ada.bot("ace").versions[0].state == "retired"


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
        (200, {}, "does not answer as this version of the arena expects"),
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
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(ArenaError, match=cause):
            client.get(About, "/about")
