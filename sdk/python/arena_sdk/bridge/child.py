"""The author's program, as a child process. Whatever goes wrong with it is explained on standard error."""

import contextlib
import shlex
import subprocess
import threading
from collections.abc import Mapping
from typing import Any, NoReturn, Self

from arena_sdk.bridge import lines
from arena_sdk.bridge.failures import exit_status, fail, report_exit, start, tell
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.parameters import Parameter, settled
from arena_sdk.timing.charge import Timer, timer_for

_MAX_LINE_BYTES = 60_000
_QUOTED_CHARACTERS = 200
_SILENCE_SECONDS = 2.0
_SILENCE = (
    'no answer to "start" yet. If the program has written {"ready": true}, it must also end the line and flush '
    "standard output, as fflush(stdout) does in C."
)
_STRAY = (
    "the program wrote a line to standard output that is not an answer, so the bridge logs it and goes on waiting. "
    "An answer is a JSON object on a line of its own, here {expected}. Print anything else to standard error."
)


class Child:
    """`parameters` are the values that were set for it. `options` are for `subprocess.Popen`."""

    def __init__(self, command: list[str], parameters: Mapping[str, float] | None = None, **options: Any) -> None:
        self._parameters = dict(parameters or {})
        self.timer: Timer | None = None
        """Set it before the start, unless the charge is for this whole process and its children."""
        self._name = shlex.join(command)
        self._has_strayed = False
        self._timer = Timer()
        self._move_ms: int | None = None
        self.process = start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *details: object) -> None:
        with contextlib.suppress(OSError):
            self._input.close()
        if error_type is None:
            exit_status(self.process)
        self.process.kill()
        self.process.wait()
        self.close()

    def close(self) -> None:
        """Close the pipes of a program that has ended."""
        with contextlib.suppress(OSError), self._output:
            self._input.close()

    def answer(self, request: pb.RefereeMessage) -> pb.BotMessage:
        if not request.HasField("start"):
            return self._ask(request)
        self._timer = self.timer or timer_for(request.start, relaying=True)
        self._move_ms = request.start.clock.move_ms if request.start.HasField("clock") else None
        # A missing flush is the commonest first mistake, and would otherwise be a timeout with no explanation.
        reminder = threading.Timer(_SILENCE_SECONDS, tell, [_SILENCE])
        reminder.start()
        try:
            return self._ask(request)
        finally:
            reminder.cancel()

    def _ask(self, request: pb.RefereeMessage) -> pb.BotMessage:
        asked_at = self._timer.asked()
        line = self._exchange(lines.request_line(request, self._parameters), request)
        try:
            while lines.asks_the_time(line):
                left_ms = None if self._move_ms is None else self._move_ms - 1000 * (self._timer() - asked_at)
                line = self._exchange(lines.time_line(left_ms), request)
            answer = lines.read_answer(line, request)
            if request.HasField("start"):
                self._settle(lines.read_parameters(line))
        except ValueError as error:
            self._refuse(line, request, str(error))
        self._timer.answered()
        return answer

    def _settle(self, declared: Mapping[str, Parameter[Any]]) -> None:
        try:
            settled(declared, self._parameters, self._name)
        except SystemExit as refusal:
            fail(str(refusal))

    def _exchange(self, sent: bytes, request: pb.RefereeMessage) -> str:
        # If the program has gone, reading gives what it wrote last and then finds out why.
        try:
            self._input.write(sent)
            self._input.flush()
        except OSError:
            pass
        line = self._answer_line(request)
        if line is None:
            self._report_exit(request)
        return line

    def _answer_line(self, request: pb.RefereeMessage) -> str | None:
        starts_line = True
        while raw := self._output.readline(_MAX_LINE_BYTES):
            line = raw.decode("utf-8", "replace").removeprefix("\ufeff").strip()
            is_cut = len(raw) == _MAX_LINE_BYTES and not raw.endswith(b"\n")
            if starts_line and line.startswith("{"):
                if is_cut:
                    self._refuse(line, request, f"it is longer than {_MAX_LINE_BYTES:,} bytes")
                return line
            if line:
                self._log_stray(line, request)
            starts_line = not is_cut
        return None

    def _log_stray(self, line: str, request: pb.RefereeMessage) -> None:
        if not self._has_strayed:
            self._has_strayed = True
            tell(_STRAY.format(expected=lines.expected_answer(request)))
        tell(f"not an answer: {line}")

    def _refuse(self, line: str, request: pb.RefereeMessage, reason: str) -> NoReturn:
        quoted = line if len(line) <= _QUOTED_CHARACTERS else line[:_QUOTED_CHARACTERS] + "..."
        fail(
            f"cannot use the answer to {_describe(request)}: {reason}.\n"
            f"  The program wrote: {quoted}\n"
            f"  An answer is like: {lines.expected_answer(request)}"
        )

    def _report_exit(self, request: pb.RefereeMessage) -> NoReturn:
        status = exit_status(self.process)
        when = f"before it answered {_describe(request)}"
        if status is None:
            fail(f"{self._name} closed its standard output {when}.")
        report_exit(self._name, status, when, "It must go on reading lines until its standard input ends.")


def _describe(request: pb.RefereeMessage) -> str:
    return f'message {request.id} ("{lines.kind_of(request)}")'
