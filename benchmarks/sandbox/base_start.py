"""Does a bot start as quickly on a base image that came without bytecode, as the official one does?

Each round starts a bot that imports the SDK and exits, once on the packed base and once on a stand-in for the official
image. A third start on the stand-in ignores the standard library's bytecode, to show what compiling it saves.
"""

import argparse
import asyncio
import secrets
import socket
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from arena.records.limits import Limits
from arena.records.program import Program
from arena.sandbox import Sandbox, SandboxSettings, open_sandbox
from arena.sandbox.bundles import pack
from tests.support.engines.slim_base import slim_base

BOT = """\
import os, time
from importlib.machinery import SourceFileLoader
if os.environ.get("FROM_SOURCE"):
    cached = SourceFileLoader.get_code
    def get_code(self, name):
        ours = self.path.startswith("/arena")
        return cached(self, name) if ours else self.source_to_code(self.get_data(self.path), self.path)
    SourceFileLoader.get_code = get_code
import arena_sdk.client, arena_sdk.responder
print(time.process_time())
"""
TARGET = 1.2


def installed(stack: ExitStack, folder: Path, base: str | None) -> tuple[Sandbox, Program]:
    sandbox = stack.enter_context(open_sandbox("docker", SandboxSettings(base_image=base), folder / "state"))
    (folder / "bot.py").write_text(BOT, encoding="utf-8")
    pack(folder / "bot.py", folder / "bundle", sandbox.settings)
    program = sandbox.build(folder / "bundle", folder / "artifact").program
    sandbox.install(program, lambda: folder / "artifact")
    stack.callback(sandbox.uninstall, program.artifact)
    return sandbox, program


async def start(sandbox: Sandbox, program: Program, environment: dict[str, str]) -> tuple[float, float]:
    """The seconds from asking for the container to its end, and the bot's own CPU seconds."""
    address = str(sandbox.socket_folder() / secrets.token_hex(4))
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        began = time.perf_counter()
        bot = await sandbox.start(program, Limits(), address, environment)
        await bot.exited()
        seconds = time.perf_counter() - began
        await bot.stop()
    return seconds, float(bot.output())


def main(rounds: int) -> None:
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(TemporaryDirectory())) for _ in range(2)]
        name = stack.enter_context(slim_base(f"arena-test-{secrets.token_hex(4)}:slim"))
        packed, slim = installed(stack, folders[0], None), installed(stack, folders[1], name)
        ways = {
            "the packed base": (*packed, {}),
            "a base without bytecode": (*slim, {}),
            "the same, had we compiled none": (*slim, {"FROM_SOURCE": "1"}),
        }
        times = [[asyncio.run(start(*way)) for way in ways.values()] for _ in range(rounds)]
    for index, way in enumerate(ways):
        wall, cpu = (median(each[index][kind] for each in times) for kind in (0, 1))
        ratios = [median(each[index][kind] / each[0][kind] for each in times) for kind in (0, 1)]
        print(f"{way}: {wall:.3f} s (ratio {ratios[0]:.2f}), {cpu:.3f} s of CPU (ratio {ratios[1]:.2f})")
    print(f"The target for the second line is a ratio of at most {TARGET}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=25)
    main(parser.parse_args().rounds)
