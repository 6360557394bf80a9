"""`arena replay watch` and `arena replay export --html`, as a user runs them."""

import re
import signal
import socket
import subprocess

import httpx
import pytest
from playwright.sync_api import expect

from arena.records.errors import ArenaError
from arena.records.replay_file import encode
from arena.web.viewer.export import export_html
from arena.web.viewer.local import ReplayServer
from tests.support.cli import ARENA, arena
from tests.web.viewer.matches import played
from tests.web.viewer.pages import at, hand_of


@pytest.fixture
def replay_file(tmp_path):
    replay = played().replay
    path = tmp_path / "a match.replay"
    path.write_bytes(encode(replay))
    return replay, path


def test_watch_serves_a_file_until_it_is_interrupted(open_page, replay_file):
    replay, path = replay_file
    command = [*ARENA, "replay", "watch", str(path), "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            url = next(found[0] for line in process.stdout if (found := re.search(r"http://127\.0\.0\.1:\S+/", line)))
            page = open_page(url + "#leg=3&deal=2")
            at(page, 3, 2, 0)
            deal = replay.legs[2].deals[1]
            assert hand_of(page, deal.players[0]) == deal.dealt[0]
            for wrong in (httpx.URL(url).join("/"), httpx.URL(url).join("/match/0"), f"{url}match/8", f"{url}match/²"):
                assert httpx.get(wrong, trust_env=False).status_code == 404
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stdout.read()
    assert process.returncode == 0


def test_export_writes_the_page(open_page, replay_file, tmp_path):
    replay, path = replay_file
    page_file = tmp_path / "match.html"
    arena("replay", "export", path, "--html", page_file)
    assert page_file.read_text(encoding="utf-8").strip() == export_html(replay).strip()
    expect(open_page(page_file.as_uri()).locator(".seat-name")).to_have_text(list(replay.bots))


@pytest.mark.slow
def test_a_port_that_is_taken_is_named(replay_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ArenaError, match=f"Cannot listen on port {port}"):
            ReplayServer(replay_file[0], {}, port)
