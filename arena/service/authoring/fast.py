"""A workbench whose bots play with no sandbox and no gRPC, for `compare --fast` and `tune`."""

from collections.abc import Generator, Iterable
from functools import partial

from packaging.utils import canonicalize_name

from arena.records.errors import ArenaError
from arena.records.match import MatchRecord, MatchSpec
from arena.records.program import NO_SANDBOX
from arena.referee.hosted.hosts import Host, host_for
from arena.referee.public import Sink
from arena.service.authoring.workbench import Workbench
from arena.service.home import Home
from arena.workers.batches import play_in_order
from arena.workers.fast import FastWorker
from arena.workers.local import LocalPool, fitting_capacity
from arena.workers.retries import Retries


class FastWorkbench(Workbench):
    """Bots are built as for `--sandbox none` and play from a copy, so their authors may go on editing meanwhile."""

    def __init__(self, home: Home) -> None:
        super().__init__(home, NO_SANDBOX)
        self._pins: dict[str, tuple[str, str]] = {}
        self._pool: LocalPool | None = None

    def __exit__(self, *error: object) -> None:
        self._close_pool()
        super().__exit__(*error)

    def play(self, spec: MatchSpec, sink: Sink | None = None) -> MatchRecord:
        [record] = self.play_many([spec], self._pool.capacity if self._pool else None)
        return record

    def play_many(self, specs: Iterable[MatchSpec], workers: int | None = None) -> Generator[MatchRecord, None, None]:
        """The processes outlive a run that is read to its end. Closing the generator sooner ends them at once."""
        capacity = workers or self._home.settings.scheduler.workers or fitting_capacity(0)
        if self._pool is None or self._pool.capacity != capacity:
            self._close_pool()
            where = (self.sandbox.kind, self.sandbox.settings, self.sandbox.state_dir)
            self._pool = LocalPool(*where, self._files, capacity, new_worker=FastWorker)
        try:
            yield from play_in_order(self._pool, map(self._with_one_set_of_packages, specs), Retries(attempts=1))
        except BaseException:
            self._close_pool()
            raise

    def host_of(self, reference: str) -> Host | None:
        """What seats a BOT in this process, for as long as the workbench is open."""
        program = self.prepare(reference).entrant.program
        assert program
        self.sandbox.install(program, partial(self._files.fetch, program.artifact))
        return host_for(self.sandbox, program)

    def _close_pool(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None

    def _with_one_set_of_packages(self, spec: MatchSpec) -> MatchSpec:
        """A compiled library cannot be loaded twice in one process."""
        for entrant in spec.entrants:
            for pin in entrant.program.pins if entrant.program else ():
                other_pin, other = self._pins.setdefault(canonicalize_name(pin.partition("==")[0]), (pin, entrant.name))
                if other_pin != pin:
                    raise ArenaError(
                        f"{other} needs {other_pin} and {entrant.name} needs {pin}, so they cannot share a process. "
                        "`arena compare` without --fast gives each its own."
                    )
        return spec
