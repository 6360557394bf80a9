"""Opens a pool of processes on this machine, as large as the machine can hold."""

from sqlalchemy import select

from arena.records.program import DEFAULT_SANDBOX, SandboxKind
from arena.sandbox.doctor import require_isolation
from arena.service.home import Home
from arena.service.ladders.ladders import ladder_limits
from arena.store.assignments import Assignment
from arena.store.bots import Ladder, LadderState
from arena.store.tournaments import Tournament
from arena.workers.local import LocalPool, fitting_capacity


def local_pool(
    home: Home, kind: SandboxKind = DEFAULT_SANDBOX, workers: int | None = None, pool_class: type[LocalPool] = LocalPool
) -> LocalPool:
    """Raises `DockerUnavailableError` with no engine, and `ArenaError` where the sandbox would not hold."""
    with home.open_sandbox(kind) as sandbox:
        require_isolation(sandbox)
        machine = sandbox.other_machine()
    capacity = workers or home.settings.scheduler.workers or fitting_capacity(_largest_match_mb(home), machine)
    return pool_class(kind, home.settings.sandbox, home.sandbox_state, home.blobs.for_builds, capacity, home.live.add)


def _largest_match_mb(home: Home) -> int:
    with home.db.read() as session:
        ladders = session.scalars(select(Ladder).where(Ladder.state != LadderState.CLOSED))
        needs = [ladder.rules["players"] * ladder_limits(home.settings, ladder).memory_mb for ladder in ladders]
        plans = session.scalars(
            select(Tournament.plan).join(Assignment, Assignment.id == Tournament.id).where(~Assignment.put_away)
        )
        needs += [plan["rules"]["players"] * plan["limits"]["memory_mb"] for plan in plans]
    return max(needs, default=4 * home.settings.limits.memory_mb)
