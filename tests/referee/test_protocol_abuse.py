"""Bots that break the protocol, in real containers."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from arena.referee import remote
from arena.referee.leg import NOTE_BUDGET
from tests.support.sandboxed_matches import only_fault

pytestmark = pytest.mark.docker

REFUSED = "sent something that gRPC does not allow"
FLOOD = "sent more than 128 KiB for one request"
# Where gRPC or the relay may be the first to notice, only the verdict is certain.
PROTOCOL_ERRORS = {
    "speaks_http_1": REFUSED,
    "skips_hello": "did not begin with `hello`",
    "wants_protocol_2": "did not ask for protocol 1",
    "never_ends_its_headers": "",
    "sends_a_huge_reply": "sent a message of more than 64 KiB",
    "sends_a_gigabyte": FLOOD,
    "promises_a_huge_frame": REFUSED,
    "sends_junk_as_a_message": "sent bytes that are not a BotMessage",
    "sends_junk_as_frames": REFUSED,
    "sends_a_compression_bomb": "",
    "uses_a_stale_id": "answered message 2 with another id",
    "declines_its_turn": "answered `turn` with `decline`, not `move`",
    "answers_nothing": "answered `turn` with nothing, not `move`",
    "answers_twice": "",
    "hangs_up": "ended its call",
    "floods_with_pings": "",
    "floods_with_settings": "",
    "floods_with_calls": "",
    "floods_with_empty_data": "",
    "floods_with_large_frames": FLOOD,
}


@pytest.fixture
def bounded_memory(containers):
    """Most of what a flood takes is gRPC's own memory, which only the system sees."""
    containers.entrant("raw")
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.005):
            sizes.append(process.memory_info().rss)

    with ThreadPoolExecutor(1) as threads:
        threads.submit(watch)
        yield
        done.set()
    assert max(sizes) - sizes[0] < 40 * 1024 * 1024


@pytest.mark.parametrize("way", PROTOCOL_ERRORS)
def test_it_is_a_protocol_error(containers, bounded_memory, monkeypatch, way):
    monkeypatch.setattr(remote, "EXIT_WAIT_SECONDS", 0.1)
    verdict, detail = only_fault(containers.play(containers.entrant("raw", way)))
    assert verdict == "protocol_error" and PROTOCOL_ERRORS[way] in detail, detail


@pytest.mark.parametrize("way", ["answers_late", "never_reads", "leaves_no_room", "trickles_for_ever"])
def test_silence_is_a_timeout(containers, way):
    assert only_fault(containers.play(containers.entrant("raw", way), bank_ms=0))[0] == "timeout"


@pytest.mark.parametrize(("way", "private"), [("plays_prose", "secret"), ("plays_a_thousand_cards", "too many")])
def test_text_that_is_no_move_is_quoted_to_the_owner_alone(containers, way, private):
    record = containers.play(containers.entrant("raw", way))
    assert only_fault(record) == ("illegal_move", "answered with text that is not card notation")
    assert private in record.logs[0].output[0] and "\x1b" not in record.logs[0].output[0]


def think_times(record, bot):
    deals = record.replay.legs[0].deals
    timed = [(deal, move, ms) for deal in deals for move, ms in zip(deal.moves, deal.think_ms, strict=True)]
    return [ms for deal, move, ms in timed if deal.players[int(move[0])] == bot]


def test_a_flood_between_turns_costs_the_others_nothing(containers, bounded_memory):
    honest = containers.entrant("raw", "behaves")
    record = containers.play(containers.entrant("raw", "floods_in_others_turns"), honest)
    assert only_fault(record)[0] == "protocol_error"
    assert max(think_times(record, bot=1), default=0) < 50


def test_further_connections_are_refused_and_cost_the_others_nothing(containers, bounded_memory):
    honest = containers.entrant("raw", "behaves")
    record = containers.play(containers.entrant("raw", "floods_with_connections"), honest, bank_ms=60_000)
    assert record.replay.faults == ()
    assert max(think_times(record, bot=1)) < 50


def test_a_reply_may_come_a_byte_at_a_time(containers):
    assert containers.play(containers.entrant("raw", "dribbles"), bank_ms=60_000).replay.faults == ()


def test_notes_are_cut_to_size(containers, bounded_memory):
    record = containers.play(containers.entrant("raw", "writes_long_notes"), deals=40)
    assert record.replay.faults == ()
    assert {len(note.text) for note in record.logs[0].notes} == {1_000}
    assert 0.9 * NOTE_BUDGET < 1_000 * len(record.logs[0].notes) <= NOTE_BUDGET
