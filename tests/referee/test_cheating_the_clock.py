"""No way of stalling escapes the clock, in real containers, and none voids the match."""

import pytest

from tests.support.sandboxed_matches import only_fault

pytestmark = pytest.mark.docker


@pytest.mark.parametrize(
    "way",
    ["spins", "naps_in_bursts", "wakes_every_10_ms", "starves_itself", "hands_work_to_a_child", "stops_itself"],
)
def test_stalling_is_a_timeout(containers, way):
    record = containers.play(containers.entrant("unruly", way), move_ms=100, bank_ms=50)
    assert only_fault(record)[0] == "timeout"
    assert record.replay.clock == "cpu"


def test_computing_in_others_turns_is_charged(containers):
    slow = containers.entrant("unruly", "thinks_30_ms", clocked=False)
    cheat = containers.entrant("unruly", "computes_in_others_turns")
    record = containers.play(cheat, slow, deals=10, move_ms=20, bank_ms=200)
    assert only_fault(record)[0] == "timeout"
    assert record.replay.untimed == (1,)


def test_opponents_that_take_the_cpu_cost_an_honest_bot_nothing(containers):
    hog = containers.entrant("unruly", "computes_in_others_turns", clocked=False)
    record = containers.play(
        containers.entrant("unruly", "thinks_30_ms"), hog, hog, hog, deals=1, move_ms=60, bank_ms=0
    )
    assert record.replay.faults == ()


def test_the_bank_pays_for_slow_moves_until_it_is_empty(containers):
    record = containers.play(containers.entrant("unruly", "thinks_30_ms"), deals=5, move_ms=10, bank_ms=100)
    verdict, detail = only_fault(record)
    charged = [ms for deal in record.replay.legs[0].deals for ms in (*deal.think_ms, *deal.aside_ms) if ms > 10]
    assert verdict == "timeout" and charged and min(charged) >= 25
    assert f"the {100 - sum(ms - 10 for ms in charged)} ms left in its bank" in detail
