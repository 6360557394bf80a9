"""Real processes on real sockets: a sound client through whole matches, and clients that go wrong."""

import socket
import sys
from pathlib import Path

import pytest

from arena_sdk.bridge.failures import BridgeError
from arena_sdk.uecda import connection
from arena_sdk.uecda.connection import Connection
from tests.support.cli import arena_json

CLIENT = Path(__file__).with_name("client")


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["none", pytest.param("docker", marks=pytest.mark.docker)])
def test_a_client_that_checks_its_tables_plays_a_leg(sandbox):
    bots = [CLIENT, CLIENT, "random", "random", "greedy"]
    options = ["--rules", "uecda", "--deals", 12, "--no-mirror", "--seed", "uecda", "--sandbox", sandbox]
    result = arena_json("play", *bots, *options)
    assert (result["faults"], sum(result["points"])) == ([], 120)
    assert "bridge:" not in str(result["output"])


def client(source):
    connect = "import socket, struct, sys, time; s = socket.create_connection(('127.0.0.1', {port}))\n"
    return [sys.executable, "-S", "-c", connect + source]


GREET = "s.sendall(struct.pack('>120i', 20070, *[0] * 119))\n"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (client("s.sendall(struct.pack('>i', 20140)); s.recv(1)"), "speaks the text protocol"),
        (client("s.sendall(b'GET / '); s.recv(1)"), "an unknown protocol"),
        (client("sys.exit(3)"), "exited with status 3 before it greeted"),
        (client(GREET + "s.recv(4); s.sendall(b'half')"), "ended in the middle of a game"),
        ([sys.executable, "-S", "-c", "", "{port}"], "ended before it connected. It must connect to 127.0.0.1, port"),
        (["./absent", "{port}"], "cannot start ./absent"),
    ],
    ids=range(6),
)
def test_a_failure_is_explained(command, words, capfd):
    with pytest.raises(BridgeError), Connection(command) as bridge:
        bridge.open()
        bridge.send(0)
        bridge.receive()
    assert words in capfd.readouterr().err


def test_a_silent_client_is_refused(monkeypatch, capfd):
    monkeypatch.setattr(connection, "_SILENCE_SECONDS", 0.05)
    with pytest.raises(BridgeError), Connection(client("s.recv(1)")) as bridge:
        bridge.open()
    assert "2006 protocol" in capfd.readouterr().err


def test_without_a_port_in_the_command_bridges_share_the_default(monkeypatch, capfd):
    monkeypatch.setattr(connection, "_BUSY_PORT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        monkeypatch.setattr(connection, "DEFAULT_PORT", port)
        command = [word.replace("{port}", str(port)) for word in client(GREET + "s.sendall(s.recv(4)); s.recv(1)")]
        with pytest.raises(BridgeError), Connection(command) as bridge:
            bridge.open()
    assert f"port {port} is in use" in capfd.readouterr().err
    with Connection(command) as first, Connection(command) as second:
        first.open()
        second.open()
        first.send(1)
        second.send(2)
        assert (first.receive(1), second.receive(1)) == ([1], [2])
