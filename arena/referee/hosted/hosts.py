"""Which seat can host an author's own program."""

from collections.abc import Callable
from functools import partial

from arena.records.base import ParameterValues
from arena.records.limits import Limits
from arena.records.program import Program
from arena.referee.debug.script import find_script
from arena.referee.hosted.program_seats import BridgedSeat, DirectSeat, connects_directly
from arena.referee.hosted.script_seat import ScriptSeat
from arena.referee.hosted.seat import HostedSeat
from arena.referee.hosted.watchdog import Watchdog
from arena.sandbox import Sandbox, artifacts
from arena.sandbox.processes.sandbox import ProcessSandbox

_BRIDGE = ("python", "-m", "arena_sdk.bridge")

Host = Callable[[ParameterValues, Limits, Watchdog], HostedSeat]


def host_for(sandbox: Sandbox, program: Program) -> Host | None:
    """The program must be installed. None for one with a gRPC client of its own."""
    assert isinstance(sandbox, ProcessSandbox)
    how = sandbox.invocation(program)
    if program.command[: len(_BRIDGE)] == _BRIDGE and (bridged := program.command[len(_BRIDGE) :]):
        return partial(BridgedSeat, sandbox.invocation(program.model_copy(update={"command": bridged})))
    if script := find_script(how.folder, program.command, how.folder, how.folder.parent / artifacts.PACKAGES):
        return partial(ScriptSeat, script)
    return partial(DirectSeat, how) if connects_directly(how.folder / how.command[0]) else None
