"""Bots that abuse their container, in real matches. Those that abuse the protocol are in tests/referee."""

import json
import socket
from pathlib import Path

import pytest

from arena.records.replay import Verdict
from arena.sandbox import SandboxSettings, open_sandbox
from tests.sandbox.running import build, containers_of, match, owner_of
from tests.sandbox.uploads import BOT

pytestmark = pytest.mark.docker

UNRULY = Path(__file__).parent / "bots/unruly.py"
SHORT_CLOCK = {"move_ms": 500, "bank_ms": 0}


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    with open_sandbox("docker", SandboxSettings(), tmp_path_factory.mktemp("unruly") / "state") as sandbox:
        yield sandbox
        for artifact in sandbox.installed():
            sandbox.uninstall(artifact)


@pytest.fixture(scope="module")
def honest(sandbox):
    return build(sandbox, {"bot.py": BOT, "secret-weights": "1 2 3"}).program


@pytest.fixture(autouse=True)
def nothing_is_left(sandbox):
    yield
    assert containers_of(owner_of(sandbox)) == []
    assert list(sandbox.socket_folder().iterdir()) == []


def unruly(sandbox, *how):
    program = build(sandbox, UNRULY).program
    return program.model_copy(update={"command": (*program.command, *map(str, how))})


def findings(record):
    """What the bot printed last in each leg of a match that had no fault."""
    assert record.replay.faults == (), record.logs[0].output
    return [json.loads(output.splitlines()[-1]) for output in record.logs[0].output]


def verdicts(record):
    return [(fault.bot, fault.verdict) for fault in record.replay.faults]


@pytest.mark.parametrize("how", ["floods_output", "forks_without_end", "ignores_signals"])
def test_one_that_never_answers_is_the_only_one_to_time_out(sandbox, honest, how):
    record = match(sandbox, [unruly(sandbox, how), honest], **SHORT_CLOCK, output_kb=4, processes=32)
    assert verdicts(record) == [(0, Verdict.TIMEOUT)]
    assert len(record.logs[0].output[0]) == (4096 if how == "floods_output" else 0)


def test_one_that_only_talks_a_lot_plays_on(sandbox):
    record = match(sandbox, [unruly(sandbox, "chatters")])
    assert record.replay.faults == ()
    assert "line 19999" in record.logs[0].output[0] and "line 19998" in record.logs[0].output[0]
    assert len(record.logs[0].output[0]) == 64 * 1024


def test_eats_memory(sandbox, honest):
    record = match(sandbox, [unruly(sandbox, "eats_memory"), honest], memory_mb=96)
    assert verdicts(record) == [(0, Verdict.OUT_OF_MEMORY)]


def test_forks_until_it_is_refused(sandbox):
    [children] = findings(match(sandbox, [unruly(sandbox, "forks")], processes=48))
    assert 0 < children < 48


def test_fills_its_disk(sandbox):
    [found] = findings(match(sandbox, [unruly(sandbox, "fills_disk")], tmp_mb=4))
    assert found["mb"] == {"/tmp": 4, "/dev/shm": 16}
    assert found["files"] <= 1024


def test_cannot_reach_a_listener_that_a_plain_process_can(sandbox, new_sandbox):
    plain = new_sandbox("none")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        listener.setblocking(False)
        assert findings(match(sandbox, [unruly(sandbox, "calls", port)])) == [False]
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert findings(match(plain, [unruly(plain, "calls", port)])) == [True]


def test_finds_nothing_of_other_bots_or_of_ours(sandbox, honest, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", "secret")
    [found] = findings(match(sandbox, [unruly(sandbox, "looks_around", "secret-weights"), honest]))
    assert (found["found"], found["sockets"], found["processes"]) == ([], ["/.arena.sock"], 2)
    assert [name for name in found["environment"] if "ARENA" in name or "proxy" in name.lower()] == ["ARENA_ADDRESS"]
    # The same search does find a file of its own.
    assert findings(match(sandbox, [unruly(sandbox, "looks_around", "unruly.py")]))[0]["found"] == ["unruly.py"]


def test_a_note_never_reaches_the_next_leg(sandbox):
    legs = findings(match(sandbox, [unruly(sandbox, "leaves_a_note")], mirror=True))
    assert len(legs) == 3
    assert all(leg["left"] and not leg["found"] and not leg["marked"] for leg in legs)
