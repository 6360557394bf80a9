"""Runs the probe script in a container, and judges what it found."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from arena.records.errors import PlatformError
from arena.records.limits import Limits
from arena.sandbox.checks import Report
from arena.sandbox.containers.engine import Engine
from arena.sandbox.containers.runtimes import Runtimes
from arena.sandbox.doctor.judging import CHECK_RUNTIME, judge
from arena.sandbox.settings import SandboxSettings
from arena.sandbox.trials import Trial

RunTrial = Callable[[str, Sequence[str], Limits], Trial]
"""Runs a command from an image in a bot's place."""

# Small, so that going past them is quick, and harmless where they are ignored.
_LIMITS = Limits(memory_mb=48, cpus=0.4, processes=24, open_files=64, tmp_mb=2)
# gVisor's own kernel counts against a container's memory and processes.
_HIGHER_LIMITS = _LIMITS.model_copy(update={"memory_mb": 192, "processes": 128})
# Not zeros: those are not stored until they are written.
_TAKE_MEMORY = "import sys; print('got 0'); b'x' * (int(sys.argv[1]) << 20); print('got', sys.argv[1])"
_START_PROCESSES = """
import os, sys, time
for count in range(int(sys.argv[1]) + 1):
    print("got", count)
    if not os.fork():
        time.sleep(600)
        os._exit(0)
"""
_STEADY_FACTS = (
    *("ID", "ServerVersion", "KernelVersion", "CgroupVersion", "CgroupDriver", "SecurityOptions", "DefaultRuntime"),
    *("MemoryLimit", "SwapLimit", "CpuCfsQuota", "PidsLimit"),
)


def engine_identity(engine: Engine, settings: SandboxSettings) -> str:
    """Changes when a pass may no longer hold."""
    info = engine.info()
    facts = [info.get(name) for name in _STEADY_FACTS]
    return repr([facts, settings.container_runtime, settings.base_image, engine.address])


def probe_docker(engine: Engine, settings: SandboxSettings, runtimes: Runtimes, trial: RunTrial) -> Report:
    info = engine.info()
    runtime = settings.container_runtime or info["DefaultRuntime"]
    if runtime not in info["Runtimes"]:
        raise PlatformError(f"The engine has no container runtime {runtime}. It has: {', '.join(info['Runtimes'])}.")
    image = runtimes.ensure(None)
    limits = _HIGHER_LIMITS if "runsc" in runtime else _LIMITS
    found = _run_probe(trial, image, limits) | {
        "over_memory": _go_past(trial, image, limits, _TAKE_MEMORY, limits.memory_mb * 2) > 0,
        "processes": _go_past(trial, image, limits, _START_PROCESSES, limits.processes * 2),
    }
    rootless = "name=rootless" in (info["SecurityOptions"] or ())
    return Report(
        engine=info["ServerVersion"],
        cgroup=info.get("CgroupVersion", "1"),
        container_runtime=runtime,
        rootless=rootless,
        image=image,
        checks=judge(found, limits, info, runtime, rootless_podman=rootless and engine.is_podman),
        product="Podman" if engine.is_podman else "Docker",
    )


def _run_probe(trial: RunTrial, image: str, limits: Limits) -> dict[str, Any]:
    script = Path(__file__).with_name("probe_script.py").read_text(encoding="utf-8")
    ran = trial(image, ["python3", "-I", "-c", script, limits.model_dump_json()], limits)
    if ran.exit.status != 0:
        raise PlatformError(f"The sandbox's probe ended with status {ran.exit.status}. {CHECK_RUNTIME}\n{ran.output}")
    return {**json.loads(ran.output.splitlines()[-1]), "metered": ran.metered}


def _go_past(trial: RunTrial, image: str, limits: Limits, script: str, amount: int) -> int:
    """How much `script` got. It has a container of its own, since under gVisor a limit kills all of one."""
    ran = trial(image, ["python3", "-I", "-S", "-u", "-c", script, str(amount)], limits)
    if not (got := re.findall(r"^got (\d+)$", ran.output, re.MULTILINE)):
        raise PlatformError(f"One of the sandbox's probes did not start. {CHECK_RUNTIME}\n{ran.output}")
    return int(got[-1])
