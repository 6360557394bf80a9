"""Connections that send nothing, or next to nothing."""

import re
import signal
import socket
import time
from contextlib import ExitStack, suppress

import httpx
import pytest

from arena.web import connections, server
from tests.support.cli import ARENA
from tests.support.servers.daemons import Daemon
from tests.support.waiting import wait_for

HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
FORM = b"POST /login HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\n"


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def connect(url, sent=b"", source="127.0.0.1"):
            address = ("127.0.0.1", int(url.rpartition(":")[2]))
            connection = stack.enter_context(socket.create_connection(address, 60, (source, 0)))
            connection.sendall(sent)
            return connection

        yield connect


@pytest.fixture
def little_patience(monkeypatch):
    for name in ("_HEAD_SECONDS", "_TRANSFER_SECONDS", "_GRACE_SECONDS"):
        monkeypatch.setattr(connections, name, 0.15)


def dropped(connection):
    """Reads on to the end, if that has come."""
    connection.setblocking(False)
    try:
        while connection.recv(2**20):
            pass
    except BlockingIOError:
        return False
    except ConnectionResetError:
        pass
    return True


@pytest.mark.parametrize(
    "sent",
    [b"", b"GET / HTTP/1.1\r\nX: ", FORM + b"Content-Length: 99999\r\n\r\n", HEALTH + b"GET / HTTP/1.1\r\nX: "],
    ids=["nothing", "half a head", "no body", "half a second request"],
)
@pytest.mark.parametrize("trickle", [b"", b"a"])
def test_one_that_keeps_the_server_waiting_is_dropped(start_site, little_patience, connect, sent, trickle, caplog):
    connection = connect(start_site().url, sent)

    def still_trickling():
        with suppress(OSError):
            connection.send(trickle)
        return not dropped(connection)

    wait_for(lambda: not still_trickling(), seconds=30)
    assert not caplog.records


def test_one_that_never_reads_its_answer_is_dropped(start_site, little_patience, connect):
    site = start_site()
    site.app.get("/large")(lambda: "x" * 2**24)
    connection = connect(site.url, HEALTH.replace(b"health", b"large"))
    wait_for(lambda: connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) or not _can_send(connection), seconds=30)


def _can_send(connection):
    try:
        return connection.send(b"\n")
    except OSError:
        return False


def test_the_time_that_the_server_takes_is_not_held_against_the_client(start_site, little_patience):
    site = start_site()
    site.app.get("/slow")(lambda: time.sleep(0.7) or "done")
    assert site.client().get("/slow").json() == "done"


def test_when_there_are_too_many_the_address_with_the_most_loses_its_oldest(start_site, monkeypatch, connect):
    monkeypatch.setattr(server, "_MOST_CONNECTIONS", 40)
    monkeypatch.setattr(connections, "_HEAD_SECONDS", 600)
    site = start_site()
    patient = connect(site.url, source="127.0.0.2")
    crowd = [connect(site.url) for _ in range(49)]
    assert site.client().get("/health").status_code == 200
    assert [dropped(each) for each in crowd] == [True] * 11 + [False] * 38
    patient.sendall(HEALTH)
    assert patient.recv(12) == b"HTTP/1.1 200"


@pytest.mark.slow
def test_more_silent_connections_than_the_server_may_open_files_do_not_stop_it(tmp_path, connect, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    log = tmp_path / "log"
    daemon = Daemon(["sh", "-c", 'ulimit -n 512; exec "$@"', "sh", *ARENA, "serve", "--port", 0], log)
    try:
        daemon.wait_until(lambda: "Ctrl-C" in log.read_text())
        url = re.search(r"http://127\.0\.0\.1:\d+", log.read_text())[0]
        for _ in range(700):
            connect(url)
        assert httpx.get(url, trust_env=False, timeout=60).status_code == 200
    finally:
        daemon.stop(signal.SIGINT)
    assert "Traceback" not in log.read_text()
    assert log.read_text().count("idle ones are being dropped") == 1
