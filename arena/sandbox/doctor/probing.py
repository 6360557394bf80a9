"""Runs the probe script in a container, and judges what it found."""

import json
import secrets
import socket
from pathlib import Path
from typing import Any

from arena.records.errors import DockerUnavailableError, PlatformError
from arena.records.limits import Limits
from arena.sandbox.containers.sandbox import DockerSandbox
from arena.sandbox.doctor.judging import CHECK_RUNTIME, SAME_KERNEL, judge
from arena.sandbox.doctor.report import Report

# Small, so that going past them is quick, and harmless where they are ignored.
_LIMITS = Limits(memory_mb=48, cpus=0.4, processes=24, open_files=64, tmp_mb=2)
# gVisor's own kernel counts against a container's memory and processes.
_ROOMY_LIMITS = _LIMITS.model_copy(update={"memory_mb": 192, "processes": 128})
_PROBE_SECONDS = 120
_STEADY_FACTS = (
    *("ID", "ServerVersion", "KernelVersion", "CgroupVersion", "CgroupDriver", "SecurityOptions", "DefaultRuntime"),
    *("MemoryLimit", "SwapLimit", "CpuCfsQuota", "PidsLimit"),
)


def engine_identity(sandbox: DockerSandbox) -> str:
    """Changes when a pass may no longer hold."""
    info = _info(sandbox)
    facts = [info.get(name) for name in _STEADY_FACTS]
    return repr([facts, sandbox.settings.container_runtime, sandbox.settings.base_image, sandbox.engine.address])


def probe_docker(sandbox: DockerSandbox) -> Report:
    info = _info(sandbox)
    runtime = sandbox.settings.container_runtime or info["DefaultRuntime"]
    if runtime not in info["Runtimes"]:
        raise PlatformError(f"The engine has no container runtime {runtime}. It has: {', '.join(info['Runtimes'])}.")
    image = sandbox.runtimes.ensure(None)
    limits = _ROOMY_LIMITS if "runsc" in runtime else _LIMITS
    found = _run_probe(sandbox, image, limits)
    return Report(
        engine=info["ServerVersion"],
        cgroup=info.get("CgroupVersion", "1"),
        container_runtime=runtime,
        rootless="name=rootless" in (info["SecurityOptions"] or ()),
        image=image,
        checks=judge(found, limits, info, runtime),
    )


def _info(sandbox: DockerSandbox) -> dict[str, Any]:
    with sandbox.engine.calling("describe itself") as api:
        return dict(api.info())


def _run_probe(sandbox: DockerSandbox, image: str, limits: Limits) -> dict[str, Any]:
    if not hasattr(socket, "AF_UNIX"):
        raise DockerUnavailableError(f"Docker cannot run bots here. {SAME_KERNEL}")
    script = Path(__file__).with_name("probe_script.py").read_text(encoding="utf-8")
    path = sandbox.socket_folder() / f"probe-{secrets.token_hex(4)}"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        try:
            bot = sandbox.run(image, ["python3", "-I", "-c", script, limits.model_dump_json()], limits, str(path), {})
        except PlatformError as error:
            if "mount" in str(error).lower():
                raise DockerUnavailableError(f"{error}\n{SAME_KERNEL}") from error
            raise
        finally:
            path.unlink()
        try:
            metered = bot.meter is not None
            ended = bot.wait(_PROBE_SECONDS)
        except TimeoutError as error:
            raise PlatformError(f"The sandbox's probe did not end within {_PROBE_SECONDS} s.") from error
        finally:
            bot.remove().result()
    if ended.status != 0:
        raise PlatformError(f"The sandbox's probe ended with status {ended.status}. {CHECK_RUNTIME}\n{bot.output()}")
    return {**json.loads(bot.output().splitlines()[-1]), "metered": metered}
