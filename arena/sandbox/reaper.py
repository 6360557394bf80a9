"""Waits for its owner to die, then removes what it left. A script: `python reaper.py KIND OWNER FOLDER`.

Its input is a pipe from the owner, with a line `+PID` or `-PID` as each plain process starts and ends. An owner that
closes in good order kills the reaper first. Imports wait until they are needed, to keep it small and quick to start.
"""

import sys


def _reap(kind: str, owner: str, folder: str) -> None:
    pids: set[int] = set()
    for line in sys.stdin:
        (pids.add if line.startswith("+") else pids.discard)(int(line[1:]))

    import shutil
    from typing import cast

    from arena.records.program import SandboxKind
    from arena.sandbox.kinds import sandbox_class
    from arena.sandbox.processes.bot import kill_family

    for pid in pids:
        kill_family(pid)
    shutil.rmtree(folder, ignore_errors=True)
    sandbox_class(cast(SandboxKind, kind)).remove_orphans(owner)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _reap(*sys.argv[1:])
