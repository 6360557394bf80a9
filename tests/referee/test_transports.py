"""The same protocol in a container, as a plain process, over TCP and in this process."""

import asyncio
import gc
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
import pytest

from arena.referee import grpc_server
from arena.referee.verify import verify_against
from arena_sdk.client import serve
from arena_sdk.generated import president_v1_pb2 as pb
from tests.support.pages import code_blocks
from tests.support.sandboxed_matches import Whimsical, only_fault, play_here, seats_for, spec_for


def moves(record):
    assert record.replay.faults == ()
    return [(deal.exchange, deal.moves) for leg in record.replay.legs for deal in leg.deals]


@pytest.mark.docker
def test_the_same_seed_gives_the_same_moves_in_docker_and_as_plain_processes(containers, processes):
    played = []
    for sandboxed in (containers, processes):
        spec = spec_for("party", [sandboxed.entrant("random"), sandboxed.entrant("thrifty")], deals=3, mirror=False)
        record = asyncio.run(sandboxed.match(spec))
        assert verify_against(record.replay, spec) is None
        played.append(moves(record))
    assert played[0] == played[1]


@pytest.mark.parametrize("rules", ["party", "uecda"])
def test_a_bot_plays_the_same_in_a_process_of_its_own(processes, rules):
    spec = spec_for(rules, [processes.entrant("lowest")], deals=4, mirror=False)
    apart = asyncio.run(processes.match(spec, seats=seats_for(spec, Whimsical)))
    together = play_here(spec, Whimsical, seats={0: seats_for(spec_for())[0]})
    assert moves(apart) == moves(together)


@pytest.mark.docker
def test_the_client_in_the_docs_plays_as_the_sdks_does(containers, tmp_path):
    (source,) = code_blocks("protocol.md", "python")
    (tmp_path / "bot.py").write_text(source, encoding="utf-8")
    record = containers.play(containers.entrant(str(tmp_path)), rules="party", deals=10)
    assert moves(record) == moves(play_here(spec_for("party", deals=10, mirror=False)))


@pytest.fixture
def tcp(monkeypatch):
    monkeypatch.setattr(grpc_server, "UNIX_SOCKETS", False)


def test_strangers_on_a_port_can_neither_take_the_seat_nor_get_the_bot_blamed(processes, tcp, monkeypatch):
    bot = processes.entrant("lowest")
    strangers = []

    async def start(program, limits, address, environment, start=processes.sandbox.start):
        assert address.startswith("127.0.0.1:") and len(environment["ARENA_SEAT_TOKEN"]) == 32
        for words in [b"", b"GET / HTTP/1.1\r\n\r\n"] * 20:
            strangers.append(await asyncio.to_thread(socket.create_connection, address.split(":")))
            strangers[-1].sendall(words)
        async with grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
            impostor = pb.BotMessage(hello=pb.Hello(protocol=1, token="é" * 32)).SerializeToString()
            for first in (impostor, b"\xff"):
                assert (
                    await channel.stream_stream("/president.v1.Referee/PlayLeg")(iter([first])).read() is grpc.aio.EOF
                )
        return await start(program, limits, address, environment)

    monkeypatch.setattr(processes.sandbox, "start", start)
    try:
        assert processes.play(bot, bank_ms=120_000, start_ms=120_000).replay.faults == ()
    finally:
        for stranger in strangers:
            stranger.close()


def test_a_bot_on_a_port_answers_for_what_it_sends_after_its_token(processes, tcp):
    record = processes.play(processes.entrant("raw", "uses_a_stale_id"), bank_ms=120_000, start_ms=120_000)
    assert only_fault(record) == ("protocol_error", "answered message 2 with another id")


def test_with_no_meter_the_wall_clock_is_used_and_the_replay_says_so(processes, monkeypatch):
    async def start(*arguments, start=processes.sandbox.start):
        bot = await start(*arguments)
        bot.meter = None
        return bot

    monkeypatch.setattr(processes.sandbox, "start", start)
    record = processes.play(processes.entrant("raw", "never_reads"), move_ms=50, bank_ms=0, start_ms=120_000)
    assert only_fault(record)[0] == "timeout" and record.replay.clock == "wall"


def test_a_wrong_return_value_is_explained_to_the_owner(processes):
    record = processes.play(processes.entrant("unruly", "returns_a_number"))
    assert only_fault(record)[0] == "crash"
    assert (
        "play must return a Move, such as view.legal_moves[0] or PASS, or a move's text, not 7"
        in record.logs[0].output[0]
    )


@pytest.mark.slow
def test_matches_leave_no_files_or_threads_open_even_to_the_collector(processes):
    def held_after(ways):
        for way in ways:
            processes.play(processes.entrant("raw", way), deals=1)
        for thread in set(threading.enumerate()) - threads:
            thread.join(10)
        return psutil.Process().num_fds(), set(threading.enumerate()) - threads

    processes.play(processes.entrant("raw", "behaves"), deals=1)
    threads = set(threading.enumerate())
    gc.collect()
    gc.disable()
    try:
        files, _ = held_after(["behaves"])
        later_files, new_threads = held_after(["behaves", "floods_with_pings", "skips_hello", "plays_prose"])
        assert later_files <= files and not new_threads
    finally:
        gc.enable()


@pytest.mark.slow
def test_matches_may_run_on_several_event_loops_at_once(processes, caplog):
    specs = [spec_for(entrants=[processes.entrant("raw", "behaves")] * 2, deals=deals) for deals in (1, 1, 2)]
    with ThreadPoolExecutor(3) as threads:
        records = list(threads.map(lambda spec: asyncio.run(processes.match(spec)), specs))
    assert [record.replay.faults for record in records] == [()] * 3
    assert caplog.text == ""


@pytest.mark.parametrize("address", ["", "unix:{}/nobody"])
def test_a_bot_with_no_referee_says_so(address, monkeypatch, tmp_path):
    monkeypatch.setenv("ARENA_ADDRESS", address.format(tmp_path))
    with pytest.raises(SystemExit, match="Cannot reach the referee" if address else "arena play"):
        serve(print)
