"""`time_left` never runs slower than the charge, and stands still only while a bot waits for a core."""

import json
import subprocess
import sys

import pytest

from arena_sdk.bridge.child import Child
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.timing.charge import ChargeTimer, Timer, timer_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the CPU clock")

# It is the leader of a session, as a bot is.
TIMED = """\
import json, os, pickle, subprocess, sys, threading, time
from arena_sdk.timing.charge import ChargeTimer

def burn(seconds, timer=float):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        timer()

def fork(work):
    if not (pid := os.fork()):
        work()
        os._exit(0)
    return pid

timer = ChargeTimer()
timer.answered()
{before}
wall, asked = time.perf_counter(), timer.asked()
{during}
print(json.dumps([timer() - asked, time.perf_counter() - wall]))
"""


def timed(during, before=""):
    """The seconds by the timer, and by the wall clock."""
    code = TIMED.format(before=before, during=during)
    return json.loads(subprocess.check_output([sys.executable, "-c", code], start_new_session=True))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("during", "before"),
    [
        ("burn(0.1)", ""),
        ("time.sleep(0.05); burn(0.05, timer)", ""),
        ("t = threading.Thread(target=burn, args=[0.05, timer]); t.start(); t.join(); time.sleep(0.05)", ""),
        ("pid = fork(lambda: burn(0.05)); burn(0.05, timer); os.waitpid(pid, 0)", ""),
        ("pid = fork(lambda: burn(0.05)); burn(0.05); os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT); timer()", ""),
        ("burn(0.03)", "burn(0.1)"),
        ("timer = pickle.loads(pickle.dumps(timer)); time.sleep(0.1)", ""),
    ],
    ids=["work", "sleep", "thread", "ended child", "child", "between turns", "copy"],
)
def test_all_that_is_charged_is_counted(during, before):
    counted, _ = timed(f"{during}; time.sleep(0.002)", before)
    assert counted > 0.095


@pytest.mark.slow
def test_waiting_for_a_core_is_not_counted():
    # The rivals are no part of the bot, since they are orphans. Each ends by itself.
    rivals = """\
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
for _ in range(3):
    os.waitpid(fork(lambda: fork(lambda: burn(0.15))), 0)
timer.answered()"""
    counted, wall = timed("burn(0.1, timer)", rivals)
    assert 0.095 < counted < 0.7 * wall


def test_only_a_referee_that_charges_cpu_time_gets_the_timer():
    assert type(timer_for(pb.Start(clock=pb.Clock(move_ms=200, cpu=True)))) is ChargeTimer
    assert type(timer_for(pb.Start(clock=pb.Clock(move_ms=200)))) is type(timer_for(pb.Start())) is Timer


ASKER = """\
import json, time
def left():
    print('{"time_left": true}', flush=True)
    return json.loads(input())["time_left_ms"]
input(); print('{"ready": true, "wants_end": true}', flush=True)
input(); first = left(); time.sleep(0.05)
print(json.dumps({"move": "pass", "note": json.dumps([first, left()])}), flush=True)
assert json.loads(input())["type"] == "end"; print('{"ready": true}', flush=True)
"""


@pytest.mark.parametrize("clock", [None, pb.Clock(move_ms=60_000), pb.Clock(move_ms=60_000, cpu=True)], ids=range(3))
def test_the_bridge_tells_the_time_and_the_end(clock):
    with Child([sys.executable, "-S", "-c", ASKER]) as child:
        assert child.answer(pb.RefereeMessage(start=pb.Start(clock=clock))).ready.wants_end
        first, later = json.loads(child.answer(pb.RefereeMessage(turn=pb.Choice())).note)
        assert child.answer(pb.RefereeMessage(end=pb.End())).HasField("ready")
    assert 0 < later <= first - 45 <= 60_000 if clock else first is later is None
