"""Parses users' code in a process of its own, since `ast` can take far more time and memory than its text suggests.

This file is that process's script too, so it and the modules that it runs import only each other and the
standard library.
"""

import marshal
import sys

_MEMORY_BYTES = 1024 * 1024 * 1024
_CPU_SECONDS = 10
_WALL_SECONDS = 120


def confined(module: str, function: str, *arguments: str | list[str]) -> object:
    """The result of a function in a module of this folder, or None if it ran out of time or memory.

    The arguments and the result are plain values.
    """
    import subprocess

    command = [sys.executable, "-I", "-S", "-W", "ignore", __file__, module, function]
    try:
        done = subprocess.run(command, input=marshal.dumps(arguments), capture_output=True, timeout=_WALL_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    return None if done.returncode else marshal.loads(done.stdout)


def _limit_this_process() -> None:
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CPU: _CPU_SECONDS, resource.RLIMIT_CORE: 0}
        # macOS refuses a limit on memory.
        for kind, most in (limits | ({resource.RLIMIT_AS: _MEMORY_BYTES} if sys.platform == "linux" else {})).items():
            inherited = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (most if inherited == resource.RLIM_INFINITY else min(most, inherited),) * 2)


if __name__ == "__main__":
    _limit_this_process()
    # This folder as a package of its own, so that none of the arena is imported.
    package = sys.modules["bundles"] = type(sys)("bundles")
    package.__path__ = [__file__.removesuffix("confined.py")]
    work = getattr(__import__(f"bundles.{sys.argv[1]}", fromlist=[sys.argv[2]]), sys.argv[2])
    sys.stdout.buffer.write(marshal.dumps(work(*marshal.loads(sys.stdin.buffer.read()))))
