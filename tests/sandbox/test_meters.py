"""Finding and reading cgroups of both versions, and the bound on output."""

import os
import threading
import time
from pathlib import Path

import pytest

from arena.records.limits import Limits
from arena.sandbox import meters, output
from arena.sandbox.containers.confinement import bound_seat
from arena.sandbox.meters import CgroupMeter, cgroup_folders, container_meter
from tests.sandbox.running import engine, seat_socket
from tests.support.waiting import wait_for

V1 = "35 25 0:30 / /sys/fs/cgroup/cpu,cpuacct rw shared:15 - cgroup cgroup rw,cpu,cpuacct\n"
V1_MEMORY = "36 25 0:31 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
V2 = "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
HYBRID = "26 25 0:23 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
ROOTLESS = "user.slice/user-1000.slice/user@1000.service/user.slice/docker-abc.scope"


@pytest.mark.parametrize(
    ("membership", "mounts", "expected"),
    [
        ("5:memory:/x\n4:cpu,cpuacct:/docker/abc\n", V1_MEMORY + V1, [(1, "cpu,cpuacct/docker/abc")]),
        ("0::/system.slice/docker-abc.scope\n", V2, [(2, "system.slice/docker-abc.scope")]),
        (f"0::/{ROOTLESS}\n", V2, [(2, ROOTLESS)]),
        ("4:cpu,cpuacct:/d/abc\n0::/d/abc\n", HYBRID + V1, [(1, "cpu,cpuacct/d/abc"), (2, "unified/d/abc")]),
        ("4:cpu,cpuacct:/outer/docker/abc\n", V1.replace(" / ", " /outer "), [(1, "cpu,cpuacct/docker/abc")]),
        ("0::/docker/abc\n", V1, []),
    ],
)
def test_where_a_containers_counter_is(tmp_path, membership, mounts, expected):
    (tmp_path / "cgroup").write_text(membership)
    (tmp_path / "mountinfo").write_text(mounts)
    found = list(cgroup_folders(tmp_path, tmp_path / "mountinfo"))
    assert found == [(version, Path("/sys/fs/cgroup", folder)) for version, folder in expected]


@pytest.mark.parametrize(
    ("version", "counter", "text", "threads"),
    [(1, "cpuacct.usage", "7000\n", "tasks"), (2, "cpu.stat", "usage_usec 7\nuser_usec 5\n", "cgroup.threads")],
)
def test_reading_either_version(tmp_path, version, counter, text, threads):
    (tmp_path / counter).write_text(text)
    meter = CgroupMeter(tmp_path, version)
    assert (meter.cpu_ns(), meter.runnable()) == (7000, False)
    (tmp_path / threads).write_text(f"4194303\n{threading.get_native_id()}\n")
    (tmp_path / counter).write_text("")
    assert (meter.cpu_ns(), meter.runnable()) == (7000, True)
    meter.close()
    assert meter.cpu_ns() == 7000


@pytest.mark.docker
def test_each_version_that_this_kernel_keeps_for_a_real_container(in_docker):
    """A hybrid host keeps both."""
    script = "import time\nwhile time.process_time() < 0.2: pass\nprint('rested', flush=True); time.sleep(600)"
    with seat_socket(in_docker) as address, engine() as api:
        image, seat = in_docker.runtimes.ensure(None), bound_seat(address)
        bot = in_docker._run(image, ["python3", "-c", script], Limits(), seat, {})
        process = Path("/proc", str(api.inspect_container(bot.id)["State"]["Pid"]))
    folders = [
        (v, folder) for v, folder in cgroup_folders(process, Path("/proc/self/mountinfo")) if bot.id in str(folder)
    ]
    both = [CgroupMeter(folder, version) for version, folder in folders]
    wait_for(lambda: bot.output() and not any(meter.runnable() for meter in both))
    assert both
    for meter in both:
        assert 0.2e9 <= meter.cpu_ns() == pytest.approx(bot.meter.cpu_ns(), rel=0.2)
        meter.close()


@pytest.mark.parametrize(
    ("state", "waits_in", "excused"),
    [
        ("D", "0", True),
        ("S", "request_wait_answer", True),
        ("S", "hrtimer_nanosleep", False),
        ("S", "pipe_write", False),
    ],
)
def test_waiting_for_a_file_is_the_hosts_time_but_not_for_ever(tmp_path, monkeypatch, state, waits_in, excused):
    (tmp_path / "cpu.stat").touch()
    files = {"cgroup.threads": "7", "stat": f"7 (sly) R (name) {state} 1", "wchan": waits_in}
    monkeypatch.setattr(meters, "_read", lambda path: files[Path(path).name].encode())
    meter = CgroupMeter(tmp_path, 2)
    assert sum(meter.runnable() for _ in range(2000)) == (meters.FILE_WAITS_EXCUSED if excused else 0)
    meter.close()


def test_a_process_id_from_another_kernel_gets_no_meter():
    assert container_meter(os.getpid(), "f" * 64) is None


def test_output_past_its_allowance_waits_until_the_bot_is_stopped(monkeypatch):
    monkeypatch.setattr(output, "BYTES_PER_SECOND", 1)
    kept = output.Output(keep_kb=1)
    kept.add(bytes(output.FREE_BYTES - 1000))
    reader = threading.Thread(target=kept.add, args=[b"x" * 5000], daemon=True)
    reader.start()
    time.sleep(0.1)
    assert reader.is_alive()
    kept.hurry()
    reader.join()
    assert kept.text() == "x" * 1024
