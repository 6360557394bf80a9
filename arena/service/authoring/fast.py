"""A workbench whose bots play inside their referees' processes, for `compare --fast` and `tune`."""

from collections.abc import Generator, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.utils import canonicalize_name

from arena.records.errors import ArenaError
from arena.records.match import Entrant, MatchRecord, MatchSpec
from arena.records.program import NO_SANDBOX
from arena.referee.debug.script import Script, find_script
from arena.referee.public import Sink
from arena.sandbox import artifacts
from arena.service.authoring.workbench import Workbench
from arena.service.home import Home
from arena.workers.fast import FastPool
from arena.workers.local import fitting_capacity


class FastWorkbench(Workbench):
    """Bots are built as for `--sandbox none` and play from a copy, so their authors may go on editing meanwhile."""

    def __init__(self, home: Home) -> None:
        super().__init__(home, NO_SANDBOX)
        self._copies = Path(self._stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        self._scripts: dict[str, Script] = {}
        self._pins: dict[str, tuple[str, str]] = {}
        self._pool = FastPool()
        self._stack.callback(self._pool.close)

    def play(self, spec: MatchSpec, sink: Sink | None = None) -> MatchRecord:
        [record] = self.play_many([spec], 1)
        return record

    def play_many(self, specs: Iterable[MatchSpec], workers: int | None = None) -> Generator[MatchRecord, None, None]:
        capacity = workers or self._home.settings.scheduler.workers or fitting_capacity(0)
        return self._pool.play_in_order(map(self._unpacked, specs), self._scripts, capacity)

    def _unpacked(self, spec: MatchSpec) -> MatchSpec:
        for entrant in spec.entrants:
            if entrant.program and entrant.program.artifact not in self._scripts:
                self._scripts[entrant.program.artifact] = self._script(entrant)
        return spec

    def _script(self, entrant: Entrant) -> Script:
        assert entrant.program is not None
        program, copy = entrant.program, self._copies / str(len(self._scripts))
        script = None
        if program.kind == "python":
            artifacts.unpack(self._files.fetch(program.artifact), copy)
            script = find_script(copy / artifacts.BOT, program.command, copy / artifacts.BOT, copy / artifacts.PACKAGES)
        if script is None:
            raise ArenaError(
                f"{entrant.name} is not a Python bot on the SDK, so it cannot play inside the referee. "
                "`arena compare` without --fast plays any bot."
            )
        for pin in program.pins:
            # A compiled library cannot be loaded twice in one process.
            other_pin, other = self._pins.setdefault(canonicalize_name(pin.partition("==")[0]), (pin, entrant.name))
            if other_pin != pin:
                raise ArenaError(
                    f"{other} needs {other_pin} and {entrant.name} needs {pin}, so they cannot share a process. "
                    "`arena compare` without --fast gives each its own."
                )
        return script
