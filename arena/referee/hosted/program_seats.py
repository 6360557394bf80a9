"""The seats of an author's programs in other languages, which run as this process's children."""

import json
import os
import socket
import subprocess
import sys
import time
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile

from google.protobuf.message import DecodeError

from arena.records.base import ParameterValues
from arena.records.limits import Limits
from arena.records.replay import Verdict
from arena.referee import messages
from arena.referee.hosted.seat import HostedSeat
from arena.referee.hosted.watchdog import Watchdog
from arena.referee.seat import Answer, LegStart, Request, SeatFaultError, exited_with
from arena.sandbox.interface import CpuMeter
from arena.sandbox.meters import process_meter
from arena.sandbox.processes.bot import kill_family
from arena.sandbox.processes.sandbox import Invocation
from arena_sdk import _given
from arena_sdk.bridge.child import Child
from arena_sdk.bridge.failures import BridgeError
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Event
from arena_sdk.timing.charge import Timer

_DIRECT = "ARENA_DIRECT_CONNECTION"
_LENGTH_BYTES = 4
_EXIT_SECONDS = 2.0


def connects_directly(executable: Path) -> bool:
    """Whether a program was built on a Rust SDK that has `direct.rs`, and so holds the name of its variable."""
    return sys.platform != "win32" and executable.is_file() and _DIRECT.encode() in executable.read_bytes()


class _ProgramSeat(HostedSeat):
    """The program stays in our process group, so it dies with us. Each leg starts it anew."""

    def __init__(self, how: Invocation, parameters: ParameterValues, limits: Limits, watch: Watchdog) -> None:
        super().__init__(parameters, limits, watch)
        self._how = how
        self._open = ExitStack()
        self._errors = self._open.enter_context(TemporaryFile())  # noqa: SIM115
        self._process: subprocess.Popen[bytes] | None = None
        self._meter: CpuMeter | None = None
        self._number = 1
        self._wants_end = False
        self.timing = "cpu" if sys.platform == "linux" else "wall"

    @abstractmethod
    def _launch(self) -> subprocess.Popen[bytes]: ...

    @abstractmethod
    def _put(self, message: bytes) -> pb.BotMessage: ...

    async def close(self) -> str:
        with suppress(OSError), self._open:
            if self._process:
                # Finding its children is slow. Those of a sound program end when its input does.
                if self._failed and self._process.poll() is None:
                    kill_family(self._process.pid)
                self._process.kill()
                self._process.wait()
            self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - self._limits.output_kb * 1024))
            self._output[:0] = self._errors.read()
        return self._output[-self._limits.output_kb * 1024 :].decode(errors="replace")

    def _start(self, leg: LegStart) -> None:
        self._process = self._launch()
        self._meter = process_meter(self._process.pid)
        self._wants_end = self._put(messages.start_message(leg, cpu=self.timing == "cpu")).ready.wants_end
        if self._meter:
            self._meter.runnable()  # This finds the processes that it has started.

    def _ask(self, request: Request) -> Answer:
        self._number += 1
        reply = self._put(messages.request_message(self._number, request))
        if violation := messages.mismatch(reply, self._number, request.kind):
            raise SeatFaultError(Verdict.PROTOCOL_ERROR, violation)
        return messages.read_answer(reply)

    def _end(self, events: Sequence[Event], bank_ms: int) -> None:
        if self._wants_end and not self._failed:
            self._put(messages.end_message(self._number + 1, events, bank_ms))

    def _cpu_seconds(self) -> float:
        if self.timing == "wall":
            return time.perf_counter()
        return self._meter.cpu_ns() / 1e9 if self._meter else 0.0


class BridgedSeat(_ProgramSeat):
    """For a program that reads and writes lines of JSON. The bridge's work is done in this process."""

    def _launch(self) -> subprocess.Popen[bytes]:
        command, folder, environment = self._how
        self._child = Child(command, self._parameters, cwd=folder, env=environment, stderr=self._errors)
        self._child.timer = Timer(self._cpu_seconds)
        self._open.callback(self._child.close)
        return self._child.process

    def _put(self, message: bytes) -> pb.BotMessage:
        request = pb.RefereeMessage.FromString(message)
        reply = self._child.answer(request)
        reply.id = request.id
        return reply

    def _fault(self, error: BaseException) -> SeatFaultError:
        if not isinstance(error, BridgeError):
            raise error
        return SeatFaultError(Verdict.CRASH, exited_with(error.status))


class DirectSeat(_ProgramSeat):
    """For a program on the Rust SDK. Its standard input is a socket, on which each message follows its length."""

    def _launch(self) -> subprocess.Popen[bytes]:
        command, folder, environment = self._how
        environment = environment | {_DIRECT: "1", _given.VARIABLE: json.dumps(self._parameters)}
        ours, theirs = socket.socketpair()
        self._socket = self._open.enter_context(ours)
        # `makefile` would read through a class that is written in Python.
        self._replies = self._open.enter_context(open(ours.fileno(), "rb", closefd=False))  # noqa: SIM115
        with theirs:
            return subprocess.Popen(
                command, cwd=folder, env=environment, stdin=theirs.fileno(), stdout=self._errors, stderr=self._errors
            )

    def _put(self, message: bytes) -> pb.BotMessage:
        self._socket.sendall(len(message).to_bytes(_LENGTH_BYTES, "little") + message)
        if not (length := self._replies.read(_LENGTH_BYTES)):
            raise ConnectionResetError
        return pb.BotMessage.FromString(self._replies.read(int.from_bytes(length, "little")))

    def _fault(self, error: BaseException) -> SeatFaultError:
        if not isinstance(error, OSError | DecodeError):
            raise error
        if self._process is None:
            self._log(f"Cannot run {self._how.command[0]}: {error}\n")
            return SeatFaultError(Verdict.FAILED_START, "could not be run")
        with suppress(subprocess.TimeoutExpired):
            status = self._process.wait(_EXIT_SECONDS)
            return SeatFaultError(Verdict.CRASH, exited_with(128 - status if status < 0 else status))
        return SeatFaultError(Verdict.PROTOCOL_ERROR, "closed its standard input, which --fast needs")
