"""Each verdict, earned by a real bot in a real container. `play` also checks that nothing is left behind."""

import re

import pytest

from arena.referee.verify import verify
from tests.support.sandboxed_matches import only_fault

pytestmark = pytest.mark.docker


@pytest.mark.parametrize(
    ("way", "limits", "verdict", "detail"),
    [
        ("sleeps", {"bank_ms": 50}, "timeout", "used more than 200 ms for the move and the 50 ms left in its bank"),
        ("plays_a_card_it_lacks", {}, "illegal_move", r"(played|led) (\w\w).*: seat \d does not hold \2"),
        ("gives_a_card_it_lacks", {}, "illegal_move", r"gave back JK: seat \d does not hold JK"),
        ("exits", {}, "crash", "exited with status 0"),
        ("segfaults", {}, "crash", r"exited with status 139 \(SIGSEGV\)"),
        ("eats_memory", {"memory_mb": 64, "bank_ms": 60_000}, "out_of_memory", "needed more than its 64 MB of memory"),
        ("eats_memory_while_loading", {"memory_mb": 64}, "out_of_memory", "needed more than its 64 MB of memory"),
        ("never_connects", {"start_ms": 500}, "failed_start", "did not connect and say `hello` within 500 ms"),
    ],
)
def test_the_bot_is_blamed(containers, way, limits, verdict, detail):
    record = containers.play(containers.entrant("unruly", way), deals=20, **limits)
    given, words = only_fault(record)
    assert given == verdict and re.fullmatch(detail, words), (given, words)
    assert verify(record.replay) is None


def test_after_a_crash_only_the_owner_gets_the_output(containers):
    record = containers.play(containers.entrant("unruly", "raises"), containers.entrant("lowest"))
    assert only_fault(record) == ("crash", "exited with status 1")
    (output,) = record.logs[0].output
    assert output.startswith("about to fail\n") and output.endswith("RuntimeError: a private remark\n")
    assert record.logs[1].output == ("",)
    assert "private remark" not in record.replay.model_dump_json()


def test_output_and_errors_keep_the_order_in_which_they_were_written(containers):
    record = containers.play(containers.entrant("unruly", "writes_to_both_streams"))
    assert record.logs[0].output[0].split() == [str(number) for number in range(500)]


def test_every_bot_that_fails_to_start_is_blamed_and_no_other(containers):
    broken = containers.entrant("unruly", "fails_to_load")
    record = containers.play(broken, containers.entrant("lowest"), broken)
    assert [(fault.bot, fault.verdict, fault.detail) for fault in record.replay.faults] == [
        (bot, "failed_start", "exited with status 1 before it was ready") for bot in (0, 2)
    ]
    assert "a_module_that_is_missing" in record.logs[2].output[0]
    assert record.replay.legs[0].deals == () and verify(record.replay) is None
