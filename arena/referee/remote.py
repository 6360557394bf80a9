"""The seat of a bot that runs in a sandbox and speaks gRPC."""

import asyncio
import json
from collections.abc import Sequence

from arena.records.base import ParameterValues
from arena.records.errors import PlatformError
from arena.records.limits import Limits
from arena.records.program import Program
from arena.records.replay import Verdict
from arena.referee import grpc_server, messages
from arena.referee.clock import FairStopwatch, Stopwatch, WallStopwatch
from arena.referee.relay import Relay
from arena.referee.seat import Answer, LegStart, Request, Seat, SeatFaultError, exited_with, out_of_time
from arena.sandbox import Exit, Launcher, RunningBot
from arena_sdk import _given
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Event

EXIT_WAIT_SECONDS = 10.0
"""How long a bot that has hung up is given to exit. It has lost either way: this only settles the verdict."""

_STARTING = ("hello", "start")


class RemoteSeat(Seat):
    """What a bot does wrong while others play is kept until it is next asked, so a fault is always at a question.

    With `timed` false, the bot is told its clock but not held to it.
    """

    def __init__(
        self,
        sandbox: Launcher,
        program: Program,
        limits: Limits,
        *,
        timed: bool = True,
        parameters: ParameterValues | None = None,
    ) -> None:
        self._parameters = parameters
        self._sandbox = sandbox
        self._program = program
        self._limits = limits
        self._timed = timed
        self._loop = asyncio.get_running_loop()
        self._server: grpc_server.GrpcServer | None = None
        self._launch: asyncio.Task[RunningBot] | None = None
        self._exit: asyncio.Task[Exit] | None = None
        self._stopwatch: Stopwatch | None = None
        self._number = 0
        self._asked = "hello"
        self._reply: asyncio.Future[pb.BotMessage | None] = self._loop.create_future()
        self._think_ms = 0
        self._over = False
        self._late = False
        self._wants_end = False
        self._violation: str | None = None
        self._failure: BaseException | None = None

    async def start(self, leg: LegStart) -> None:
        self._leg = leg
        by_file = grpc_server.UNIX_SOCKETS or not self._sandbox.reaches_loopback
        self._server = grpc_server.GrpcServer(self._sandbox if by_file else None, self)
        address = await self._server.open()
        environment = {"ARENA_SEAT_TOKEN": self._server.token} if self._server.token else {}
        if self._parameters:
            environment[_given.VARIABLE] = json.dumps(self._parameters)
        if not leg.renews_random:
            environment[_given.UNRENEWED_RANDOM] = "1"
        self._launch = asyncio.create_task(self._sandbox.start(self._program, self._limits, address, environment))
        # A launch that was cut off halfway could leave a container that nobody knows of.
        await asyncio.wait([self._launch])
        bot = self._launch.result()
        self._exit = asyncio.create_task(bot.exited())
        self._exit.add_done_callback(lambda _: self._give_up())
        self._stopwatch = self._new_stopwatch(bot, self._server.relay)
        start_ms = self._limits.start_ms
        if not self._reply.done():
            self._stopwatch.start(start_ms)
            self._stopwatch.delivered()
        message = messages.start_message(leg, cpu=self.timing == "cpu")
        if not (await self._reply and (reply := await self._put("start", message, start_ms - self._think_ms))):
            raise await self._fault(start_ms)
        self._wants_end = reply.ready.wants_end
        if not (leg.clock and self._timed):
            self._stopwatch = None

    async def ask(self, request: Request) -> Answer:
        reply = await self._reply_to(request.kind, messages.request_message(self._number + 1, request), request.bank_ms)
        return messages.read_answer(reply, self._think_ms)

    async def end(self, events: Sequence[Event], bank_ms: int) -> None:
        if self._wants_end and not (self._over or self._late):
            await self._reply_to("end", messages.end_message(self._number + 1, events, bank_ms), bank_ms)

    async def close(self) -> str:
        self._over = True
        if self._stopwatch:
            self._stopwatch.stop()
        try:
            # The bot goes first, so that it has no time to complain of a lost connection.
            return await self._stop_bot()
        finally:
            if self._server:
                await self._server.close()

    def on_message(self, message: pb.BotMessage) -> None:
        if self._reply.done():
            self.on_end("sent a message that it was not asked for")
        elif violation := messages.mismatch(message, self._number, self._asked):
            self.on_end(violation)
        else:
            self._wake(message)

    def on_heard(self) -> None:
        if self._stopwatch:
            self._stopwatch.heard()

    def on_delivered(self) -> None:
        if self._stopwatch:
            self._stopwatch.delivered()

    def on_end(self, violation: str | None) -> None:
        if not self._over:
            self._violation = violation
            self._give_up()

    def on_failure(self, error: BaseException) -> None:
        self._failure = error
        self._give_up()

    async def _reply_to(self, kind: str, message: bytes, bank_ms: int) -> pb.BotMessage:
        allowed_ms = self._leg.clock.move_ms + bank_ms if self._leg.clock else 0
        reply = await self._put(kind, message, allowed_ms)
        if reply is None:
            raise await self._fault(allowed_ms)
        return reply

    async def _put(self, kind: str, message: bytes, allowed_ms: int) -> pb.BotMessage | None:
        """The reply to the next message, if it comes in time."""
        assert self._server is not None
        self._number += 1
        self._asked = kind
        if self._over:
            return None
        self._reply = self._loop.create_future()
        if self._stopwatch:
            self._stopwatch.start(allowed_ms)
        await self._server.send(message)
        reply = await self._reply
        if reply is not None and self._stopwatch and self._think_ms > allowed_ms:
            self._late = True
            return None
        return reply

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

    def _new_stopwatch(self, bot: RunningBot, relay: Relay | None) -> Stopwatch:
        meter = bot.meter
        if self._leg.clock:
            self.timing = "cpu" if meter and relay else "wall"
        return (
            FairStopwatch(self._on_expiry, meter, relay.has_unread)
            if meter and relay
            else WallStopwatch(self._on_expiry)
        )

    def _on_expiry(self) -> None:
        self._late = True
        self._give_up()

    def _give_up(self) -> None:
        if self._server and not self._over:
            self._server.cut()
        self._over = True
        self._wake(None)

    def _wake(self, reply: pb.BotMessage | None) -> None:
        if not self._reply.done():
            self._think_ms = self._stopwatch.stop() if self._stopwatch else 0
            self._reply.set_result(reply)

    async def _fault(self, allowed_ms: int) -> SeatFaultError:
        """Find out why there is no answer."""
        assert self._exit is not None
        if self._failure:
            raise PlatformError(f"The referee could not take a bot's call: {self._failure}") from self._failure
        if self._violation:
            return SeatFaultError(Verdict.PROTOCOL_ERROR, self._violation)
        if not self._late:
            await asyncio.wait([self._exit], timeout=EXIT_WAIT_SECONDS)
            if self._exit.done():
                return self._exit_fault(self._exit.result())
            return SeatFaultError(Verdict.PROTOCOL_ERROR, "ended its call, or sent something that gRPC does not allow")
        if self._asked in _STARTING:
            missed = "answer `start`" if self._number else "connect and say `hello`"
            return SeatFaultError(Verdict.FAILED_START, f"did not {missed} within {allowed_ms:,} ms")
        return out_of_time(self._limits.move_ms, allowed_ms)

    def _exit_fault(self, ended: Exit) -> SeatFaultError:
        if ended.out_of_memory:
            return SeatFaultError(
                Verdict.OUT_OF_MEMORY, f"needed more than its {self._limits.memory_mb:,} MB of memory"
            )
        how = exited_with(ended.status)
        if self._asked in _STARTING:
            return SeatFaultError(Verdict.FAILED_START, f"{how} before it was ready")
        return SeatFaultError(Verdict.CRASH, how)
