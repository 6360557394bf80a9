"""A Docker sandbox of its own, with bots installed, for the benchmarks that play real matches."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.records.program import Program
from arena.sandbox import Sandbox, SandboxSettings, open_sandbox
from arena.sandbox.bundles import pack


@contextmanager
def docker_sandbox() -> Iterator[tuple[Sandbox, Callable[[str], Program]]]:
    """Gives the sandbox, and a function that installs a bot from its source code."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        sandbox = stack.enter_context(open_sandbox("docker", SandboxSettings(), folder / "state"))

        def install(source: str) -> Program:
            (folder / "bot.py").write_text(source, encoding="utf-8")
            pack(folder / "bot.py", folder / "bundle", sandbox.settings)
            program = sandbox.build(folder / "bundle", folder / "artifact").program
            sandbox.install(program, lambda: folder / "artifact")
            stack.callback(sandbox.uninstall, program.artifact)
            return program

        yield sandbox, install
