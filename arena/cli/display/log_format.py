"""The log of a command that runs for days: lines for people, or one JSON object a line."""

import json
import logging
import sys
import time
from datetime import UTC, datetime
from typing import Annotated, Literal

import typer

from arena.records.text import printable

LogFormat = Literal["text", "json"]
LogFormatOption = Annotated[
    LogFormat,
    typer.Option(envvar="ARENA_LOG_FORMAT", help="`json` logs one object a line, for every job and request too."),
]

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        extras = {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
        return json.dumps({**line, **extras, **line}, default=str)


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Later lines are indented, so that no quoted text can pose as an entry of its own.
        text = printable(super().format(record)).strip().replace("\n", "\n    ")
        return f"{time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(record.created))} {text}"


def configure_logs(kind: LogFormat, text_level: int = logging.WARNING) -> None:
    """Send the arena's log, and its libraries' warnings, to standard error."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Json() if kind == "json" else _Text())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("arena").setLevel(logging.INFO if kind == "json" else text_level)
