"""Unrated matches among bots on this machine, for `play`, `check` and `compare`. Nothing is stored."""

from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory
from typing import Self

from arena.records.errors import ArenaError, PlatformError
from arena.records.match import Entrant, MatchRecord, MatchSpec
from arena.records.program import SandboxKind
from arena.records.text import distinct_lines
from arena.referee.public import Sink
from arena.sandbox.bundles import pack
from arena.service.access import ORGANISER
from arena.service.authoring.sources import local_source, not_a_bot
from arena.service.home import Home
from arena.service.names import usable_name
from arena.shipped import example_bots
from arena.store.blobs import Blobs
from arena.workers.batches import play_in_order
from arena.workers.execute import Executor
from arena.workers.local import LocalPool, fitting_capacity
from arena.workers.retries import Retries


@dataclass(frozen=True)
class Prepared:
    entrant: Entrant
    warnings: tuple[str, ...] = ()


class Workbench:
    """Use it in a `with` block. Raises `DockerUnavailableError` if the sandbox needs an engine and none answers."""

    def __init__(self, home: Home, kind: SandboxKind) -> None:
        self._home = home
        self._prepared: dict[str, Prepared] = {}
        with ExitStack() as stack:
            self._files = Blobs(Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))))
            self.sandbox = stack.enter_context(home.open_sandbox(kind))
            self._executor = stack.enter_context(closing(Executor(self.sandbox)))
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def prepare(self, reference: str) -> Prepared:
        """Build a BOT: a file, a folder, an example's name, or a submitted bot's `NAME` or `NAME@NUMBER`."""
        if reference not in self._prepared:
            source = local_source(reference)
            self._prepared[reference] = self._submitted(reference) if source is None else self._built(source)
        return self._prepared[reference]

    def _built(self, source: Path) -> Prepared:
        with self._files.scratch() as scratch:
            bundle = pack(source, scratch / "bundle", self.sandbox.settings)
            built = self.sandbox.build(scratch / "bundle", scratch / "artifact")
            self._files.keep(scratch / "artifact", built.program.artifact)
        # An author tries hundreds of drafts, and each would leave an image behind.
        if source not in example_bots().values() and built.program.artifact not in self.sandbox.installed():
            self._stack.callback(self._uninstall, built.program.artifact)
        entrant = Entrant(name=usable_name(bundle.name), digest=bundle.digest, program=built.program)
        return Prepared(entrant, distinct_lines([*bundle.warnings, *built.warnings]))

    def play(self, spec: MatchSpec, sink: Sink | None = None) -> MatchRecord:
        return self._executor.play(spec, self._files.fetch, sink)

    def play_many(self, specs: Iterable[MatchSpec], workers: int | None = None) -> Generator[MatchRecord, None, None]:
        """Play several matches at once, and give their records in the order of `specs`, which may be endless.

        Close the generator to stop early.
        """
        specs, settings = iter(specs), self._home.settings.scheduler
        if (first := next(specs, None)) is None:
            return
        match_mb = first.rules.players * first.limits.memory_mb
        capacity = workers or settings.workers or fitting_capacity(match_mb, self.sandbox.other_machine())
        pool = LocalPool(self.sandbox.kind, self.sandbox.settings, self.sandbox.state_dir, self._files, capacity)
        with closing(pool):
            yield from play_in_order(pool, chain([first], specs), Retries(settings.attempts))

    def _submitted(self, reference: str) -> Prepared:
        from arena.service.bots.versions import entrant_of, names_a_bot, playable_version

        with self._home.db.read() as session:
            if not names_a_bot(session, reference):
                raise not_a_bot(reference, ", a submitted bot")
            version = playable_version(session, reference, actor=ORGANISER)
            if not self.sandbox.isolates and (version.bot.owner_key or version.authors):
                author = version.bot.owner or "someone else"
                raise ArenaError(f"{version.bot.name} was submitted by {author}, so it runs only in Docker.")
            entrant = entrant_of(version).model_copy(update={"name": f"{version.bot.name}@{version.number}"})
        if entrant.program is None:
            return Prepared(entrant)
        with self._files.scratch() as scratch:
            copyfile(self._home.blobs.fetch(entrant.program.artifact), scratch / "artifact")
            self._files.keep(scratch / "artifact", entrant.program.artifact)
        return Prepared(entrant)

    def _uninstall(self, artifact: str) -> None:
        with suppress(PlatformError, OSError):
            if not self._home.blobs.path(artifact).exists():
                self.sandbox.uninstall(artifact)
