"""Threads for the steps that must not queue behind other requests."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")

_RESERVED = ThreadPoolExecutor(4, "reserved")


async def on_reserved_thread(step: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
    """Only for a step that is brief, and never waits for the database's write lock."""
    return await asyncio.get_running_loop().run_in_executor(_RESERVED, step, *arguments)
