"""`arena serve` and `arena users`."""

import socket

import httpx
import pytest

from arena.records.errors import ArenaError, DockerUnavailableError
from arena.service.access import ORGANISER
from arena.service.home import Home
from arena.service.operations import background
from arena.service.reports.status import status
from arena.service.settings import read_settings
from tests.support.cli import arena, arena_json
from tests.support.contest import Contest, InProcessPool, write_bot
from tests.support.waiting import wait_for
from tests.web.forms import PASSWORD
from tests.web.serving import arena_serve


@pytest.mark.slow
def test_without_docker_the_site_serves_and_says_why_nothing_plays(tmp_path):
    no_docker = f"unix://{tmp_path}/no-docker.sock"
    with (
        arena_serve(tmp_path / "log", DOCKER_HOST=no_docker) as (url, founding),
        httpx.Client(trust_env=False) as client,
    ):
        wait_for(lambda: "Docker" in (client.get(f"{url}/api/v1/status", timeout=60).json()["pause_cause"] or ""))
        public = client.get(url, timeout=60).text
        assert "Play is paused.</strong> The server has no working Docker engine" in public
        assert "No Docker engine answers" not in public

        form = {"name": "olga", "password": PASSWORD, "invitation": founding.partition("=")[2]}
        assert (
            "No Docker engine answers"
            in client.post(f"{url}/signup", data=form, follow_redirects=True, timeout=60).text
        )

        elsewhere = {"ARENA_HOME": str(tmp_path / "competitor")}
        arena("login", url, stdin=f"olga\n{PASSWORD}\n", env=elsewhere)
        queued = arena_json("submit", write_bot(tmp_path, "patient"), "--no-wait", env=elsewhere)
        assert (queued["state"], queued["waiting_for"]) == ("building", "Waiting: play is paused")
        assert arena_json("users", "invite")["link"].startswith(f"{url}/signup?invitation=")
    assert (tmp_path / "log").read_text().count("Play is paused") == 1


@pytest.mark.slow
def test_play_starts_by_itself_once_the_trouble_is_over(arena_home, tmp_path, monkeypatch):
    home, troubles = Home(arena_home), [DockerUnavailableError("No Docker engine answers."), KeyError("a bug")]
    contest = Contest(home, tmp_path)
    contest.queue("waiting")

    def open_pool(*_):
        if troubles:
            raise troubles[0]
        return InProcessPool(home)

    monkeypatch.setattr(background, "open_pool", open_pool)
    monkeypatch.setattr(background, "_RETRY_SECONDS", 0.2)
    with background.scheduling(home):
        for words in ("No Docker", "failed with KeyError"):
            wait_for(lambda words=words: words in (status(home, ORGANISER).pause_reason or ""))
            troubles.pop(0)
        wait_for(contest.matches)
        assert not status(home).paused
    assert status(home).schedulers == 0


@pytest.mark.slow
def test_a_port_that_is_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in arena("serve", "--port", port, status=1).stderr


@pytest.mark.parametrize(
    "line", ['url = "arena.example"', 'url = "https://a.example/arena"', 'trusted_proxies = ["*"]']
)
def test_a_wrong_setting_is_named(tmp_path, line):
    (tmp_path / "arena.toml").write_text(f"[site]\n{line}\n")
    with pytest.raises(ArenaError, match=f"site.{line.split()[0]}: "):
        read_settings(tmp_path / "arena.toml")


@pytest.mark.slow
def test_the_users_commands(start_site):
    client = start_site().client()

    def works(report):
        return client.get(httpx.URL(report["link"]).raw_path.decode()).status_code == 200

    added = arena_json("users", "add", "[b]Olga", "--organiser")
    assert (added["organiser"], added["has_password"], works(added)) == (True, False, True)
    reset = arena_json("users", "reset-password", "[b]olga")
    assert (works(added), works(reset)) == (False, True)
    arena("users", "disable", "[b]olga", "--reason", "Away\x1b[2J")
    assert not works(reset)
    assert "last organiser" in arena("users", "demote", "[b]olga", status=1).stderr
    arena("users", "add", "deputy", "--organiser")
    assert not arena_json("users", "demote", "[b]olga")["organiser"]
    listed = arena("users", "list").stdout
    assert ("[b]Olga" in listed, r"disabled: Away\x1b[2J" in listed) == (True, True)
    assert "Did you mean '[b]Olga'?" in arena("users", "enable", "[b]Olg", status=1).stderr

    invitation = arena_json("users", "invite", "Year 12", "--uses", 30)
    assert works(invitation)
    assert arena_json("users", "invitations", "--revoke", 1) == []
    assert not works(invitation)
