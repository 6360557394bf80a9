"""Calls in both directions between the arena and a referee in a container, as lines of JSON."""

import asyncio
import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from typing import Any

Handlers = Mapping[str, Callable[..., Any]]
"""What the other end may call, by name. A handler may be a coroutine function."""

# A live match tells of thousands of events, and each write wakes three other processes.
_GATHER_SECONDS = 0.02


class Link:
    """One end, for use on one event loop. Any handler's failure breaks the link, and every call then raises it."""

    def __init__(self, send: Callable[[bytes], object], handlers: Handlers) -> None:
        self._send, self._handlers = send, handlers
        self._loop = asyncio.get_running_loop()
        self._numbers = count()
        self._replies: dict[int, asyncio.Future[Any]] = {}
        self._answering: set[asyncio.Task[None]] = set()
        self._unsent: list[str] = []
        self.broken: asyncio.Future[BaseException] = self._loop.create_future()

    async def call(self, name: str, /, **arguments: Any) -> Any:
        number = next(self._numbers)
        reply = self._replies[number] = self._loop.create_future()
        self._write({"call": name, "arguments": arguments, "number": number})
        try:
            await asyncio.wait([reply, self.broken], return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._replies[number]
        if not reply.done():
            raise self.broken.result()
        return reply.result()

    def tell(self, name: str, /, **arguments: Any) -> None:
        """Call a plain function, and wait for nothing. It runs before anything that is sent later."""
        if not self._unsent:
            self._loop.call_later(_GATHER_SECONDS, self._flush)
        self._unsent.append(json.dumps({"call": name, "arguments": arguments}))

    def receive(self, lines: list[bytes]) -> None:
        """Take what the other end wrote. Any thread may call this, and `lose`."""
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._read, lines)

    def lose(self, error: BaseException) -> None:
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._break, error)

    async def close(self) -> None:
        """Cancel the handlers that still run, and wait for them."""
        self._break(ConnectionError("The link is closed."))
        for task in self._answering:
            task.cancel()
        await asyncio.gather(*self._answering, return_exceptions=True)

    def _read(self, lines: list[bytes]) -> None:
        try:
            for line in lines if not self.broken.done() else ():
                message = json.loads(line)
                if "call" not in message:
                    if reply := self._replies.get(message["number"]):
                        reply.set_result(message["result"])
                elif "number" in message:
                    self._answering.add(task := self._loop.create_task(self._answer(message)))
                    task.add_done_callback(self._answering.discard)
                else:
                    self._handlers[message["call"]](**message["arguments"])
        except Exception as error:
            self._break(error)

    async def _answer(self, message: dict[str, Any]) -> None:
        try:
            result = self._handlers[message["call"]](**message["arguments"])
            self._write(
                {"number": message["number"], "result": await result if inspect.isawaitable(result) else result}
            )
        except Exception as error:
            self._break(error)

    def _write(self, message: dict[str, Any]) -> None:
        self._unsent.append(json.dumps(message))
        self._flush()

    def _flush(self) -> None:
        lines, self._unsent = self._unsent, []
        if lines and not self.broken.done():
            self._send("\n".join([*lines, ""]).encode())

    def _break(self, error: BaseException) -> None:
        if not self.broken.done():
            self.broken.set_result(error)
