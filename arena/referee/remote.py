"""The seat of a bot that runs in a sandbox and speaks gRPC."""

import asyncio
import hmac
import signal
import socket

from google.protobuf.message import DecodeError

from arena.records.errors import PlatformError
from arena.records.limits import Limits
from arena.records.program import Program
from arena.records.replay import Verdict
from arena.referee import listener, messages
from arena.referee.clock import FairStopwatch, Stopwatch, WallStopwatch
from arena.referee.connection import Connection
from arena.referee.seat import Answer, LegStart, Request, Seat, SeatFaultError
from arena.sandbox import Exit, RunningBot, Sandbox
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.wire import PROTOCOL

EXIT_WAIT_SECONDS = 10.0
"""How long a bot that has hung up is given to exit. It has lost either way: this only settles the verdict."""

_SIGNAL_BASE = 128


class RemoteSeat(Seat):
    """What a bot does wrong while others play is kept until it is next asked, so a fault is always at a question.

    With `timed` false, the bot is told its clock but not held to it.
    """

    def __init__(self, sandbox: Sandbox, program: Program, limits: Limits, *, timed: bool = True) -> None:
        self._timed = timed
        self._sandbox = sandbox
        self._program = program
        self._limits = limits
        self._loop = asyncio.get_running_loop()
        self._listener: listener.Listener | None = None
        self._launch: asyncio.Task[RunningBot] | None = None
        self._exit: asyncio.Task[Exit] | None = None
        self._connection: Connection | None = None
        self._stopwatch: Stopwatch | None = None
        self._number = 1
        self._asked = "start"
        self._reply: asyncio.Future[pb.BotMessage | None] = self._loop.create_future()
        self._think_ms = 0
        self._over = False
        self._late = False
        self._violation: str | None = None

    async def start(self, leg: LegStart) -> None:
        self._leg = leg
        by_file = self._sandbox.kind == "docker" or listener.UNIX_SOCKETS
        self._listener = listener.Listener(self._sandbox.socket_folder() if by_file else None, self._greet)
        self._listener.accepting.add_done_callback(self._on_accepting_done)
        environment = {"ARENA_SEAT_TOKEN": self._listener.token} if self._listener.token else {}
        self._launch = asyncio.create_task(
            self._sandbox.start(self._program, self._limits, self._listener.address, environment)
        )
        # A launch that was cut off halfway could leave a container that nobody knows of.
        bot = await asyncio.shield(self._launch)
        self._exit = asyncio.create_task(bot.exited())
        self._exit.add_done_callback(lambda _: self._give_up())
        stopwatch = self._new_stopwatch(bot)
        if not self._reply.done():
            self._stopwatch = stopwatch
            stopwatch.start(self._limits.start_ms)
        if await self._reply is None:
            raise await self._fault(self._limits.start_ms)
        self._stopwatch = stopwatch if leg.clock and self._timed else None

    async def ask(self, request: Request) -> Answer:
        assert self._connection is not None
        allowed_ms = self._leg.clock.move_ms + request.bank_ms if self._leg.clock else 0
        self._number += 1
        self._asked = request.kind
        if not self._over:
            message = messages.request_message(self._number, request)
            self._reply = self._loop.create_future()
            if self._stopwatch:
                self._stopwatch.start(allowed_ms)
            self._connection.send(message)
            if (reply := await self._reply) is not None:
                if self._think_ms <= allowed_ms or not self._stopwatch:
                    return messages.read_answer(reply, self._think_ms)
                self._late = True
        raise await self._fault(allowed_ms)

    async def close(self) -> str:
        self._over = True
        if self._stopwatch:
            self._stopwatch.stop()
        try:
            # The bot goes first, so that it has no time to complain of a lost connection.
            return await self._stop_bot()
        finally:
            if self._listener:
                await self._listener.close()

    async def _stop_bot(self) -> str:
        if self._launch is None:
            return ""
        await asyncio.wait([self._launch])
        if self._launch.cancelled() or self._launch.exception():
            return ""
        if self._exit:
            self._exit.cancel()
            await asyncio.gather(self._exit, return_exceptions=True)
        bot = self._launch.result()
        await bot.stop()
        return bot.output()

    def _new_stopwatch(self, bot: RunningBot) -> Stopwatch:
        meter = bot.meter
        if self._leg.clock:
            self.timing = "wall" if meter is None else "cpu"
        if meter is None:
            return WallStopwatch(self._on_expiry)
        return FairStopwatch(self._on_expiry, meter, lambda: bool(self._connection and self._connection.has_unread()))

    def _greet(self, caller: socket.socket) -> Connection:
        return Connection(caller, self._on_message, self._on_end)

    def _on_message(self, connection: Connection, data: bytes) -> None:
        try:
            message = pb.BotMessage.FromString(data)
        except DecodeError:
            return self._on_end(connection, "sent bytes that are not a BotMessage")
        if connection is not self._connection:
            return self._on_first_message(connection, message)
        if self._reply.done():
            return self._on_end(connection, "sent a message that it was not asked for")
        if violation := messages.mismatch(message, self._number, self._asked):
            return self._on_end(connection, violation)
        return self._wake(message)

    def _on_first_message(self, connection: Connection, message: pb.BotMessage) -> None:
        assert self._listener is not None
        token = self._listener.token
        if token and not hmac.compare_digest(message.hello.token.encode(), token.encode()):
            connection.close()
            return
        self._connection = connection
        self._listener.keep_only(connection)
        if not message.HasField("hello"):
            self._on_end(connection, "did not begin with `hello`")
        elif message.hello.protocol != PROTOCOL:
            self._on_end(connection, f"did not ask for protocol {PROTOCOL} in its `hello`")
        else:
            connection.send(messages.start_message(self._leg))

    def _on_end(self, connection: Connection, violation: str | None) -> None:
        assert self._listener is not None
        connection.close()
        # A caller on a port is a stranger until it has shown the token, and the bot does not answer for strangers.
        if not self._over and (connection is self._connection or not self._listener.token):
            self._violation = violation
            self._give_up()

    def _on_accepting_done(self, accepting: asyncio.Task[None]) -> None:
        if not accepting.cancelled() and accepting.exception():
            self._give_up()

    def _on_expiry(self) -> None:
        self._late = True
        self._give_up()

    def _give_up(self) -> None:
        self._over = True
        self._wake(None)

    def _wake(self, reply: pb.BotMessage | None) -> None:
        if not self._reply.done():
            self._think_ms = self._stopwatch.stop() if self._stopwatch else 0
            self._reply.set_result(reply)

    async def _fault(self, allowed_ms: int) -> SeatFaultError:
        """Find out why there is no answer."""
        assert self._listener is not None and self._exit is not None
        accepting = self._listener.accepting
        if accepting.done() and not accepting.cancelled() and (error := accepting.exception()):
            raise PlatformError(f"The referee could not take a bot's call: {error}") from error
        if self._violation:
            return SeatFaultError(Verdict.PROTOCOL_ERROR, self._violation)
        if not self._late:
            await asyncio.wait([self._exit], timeout=EXIT_WAIT_SECONDS)
        if self._exit.done():
            return self._exit_fault(self._exit.result())
        if not self._late:
            return SeatFaultError(Verdict.PROTOCOL_ERROR, "hung up before the leg was over")
        if self._asked == "start":
            missed = "answer `start`" if self._connection else "connect and say `hello`"
            return SeatFaultError(Verdict.FAILED_START, f"did not {missed} within {allowed_ms:,} ms")
        move_ms = self._limits.move_ms
        had = f"{move_ms:,} ms for the move and the {allowed_ms - move_ms:,} ms left in its bank"
        return SeatFaultError(Verdict.TIMEOUT, f"used more than {had}")

    def _exit_fault(self, ended: Exit) -> SeatFaultError:
        if ended.out_of_memory:
            return SeatFaultError(
                Verdict.OUT_OF_MEMORY, f"needed more than its {self._limits.memory_mb:,} MB of memory"
            )
        how = f"exited with status {ended.status}"
        if ended.status - _SIGNAL_BASE in set(signal.Signals):
            how += f" ({signal.Signals(ended.status - _SIGNAL_BASE).name})"
        if self._asked == "start":
            return SeatFaultError(Verdict.FAILED_START, f"{how} before it was ready")
        return SeatFaultError(Verdict.CRASH, how)
