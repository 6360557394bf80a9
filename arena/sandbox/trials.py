"""Runs a command of ours in a bot's place, from wherever the referee is."""

import asyncio
import os
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from arena.records.errors import PlatformError
from arena.sandbox.interface import Exit, RunningBot

_TRIAL_SECONDS = 300


@dataclass(frozen=True)
class Trial:
    """How the command fared. `metered` says whether the referee could read its CPU time."""

    exit: Exit
    output: str
    metered: bool


async def run_trial(path: Path, start: Callable[[str], Awaitable[RunningBot]]) -> Trial:
    """Listen at `path`, and run to its end what `start` starts with that address.

    A caller is hung up on only once its meter has been looked for, so a command that waits for that is sure to be seen.
    """
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(os.fspath(path))
        try:
            listener.listen()
            bot = await start(os.fspath(path))
            try:
                metered = bot.meter is not None
                async with await asyncio.start_unix_server(lambda _, caller: caller.close(), sock=listener):
                    ended = await asyncio.wait_for(bot.exited(), _TRIAL_SECONDS)
            except TimeoutError as error:
                raise PlatformError(f"The sandbox's probe did not end within {_TRIAL_SECONDS} s.") from error
            finally:
                await bot.stop()
        finally:
            path.unlink(missing_ok=True)
    return Trial(ended, bot.output(), metered)
