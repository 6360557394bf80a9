"""How templates write links, numbers and times."""

import zlib
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

from markupsafe import Markup

from arena.records.text import counted, printable
from arena.service.ladders.deadlines import deadline_text
from arena.service.ladders.final_text import chance_text, time_left_text, too_close_text
from arena.service.markdown import inline_html, post_html

_SERIES = 10


def link(*segments: object, **query: object) -> str:
    """A path on this site. Each segment is escaped, and empty values are left out of the query."""
    given = {key: value for key, value in query.items() if value is not None and value is not False and value != ""}
    path = "/" + "/".join(quote(str(segment), safe="") for segment in segments)
    return f"{path}?{urlencode(given)}" if given else path


def _moment(moment: datetime) -> Markup:
    """In UTC, until the site's script puts it in the reader's own zone."""
    utc = moment.astimezone(UTC)
    return Markup('<time datetime="{}">{} UTC</time>').format(f"{utc:%Y-%m-%dT%H:%M:%SZ}", f"{utc:%Y-%m-%d %H:%M}")


def _decimal(value: float | None, places: int = 1) -> str:
    return "–" if value is None else f"{value:z,.{places}f}".replace("-", "−")


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def _size(size: int) -> str:
    return f"{round(size / 2**20, 1):,g} MB" if size >= 2**20 else f"{max(0.1, size / 1024):.1f} KB"


def _words(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")


def _duration(milliseconds: int) -> str:
    return f"{milliseconds / 1000:g} s" if milliseconds >= 1000 else f"{milliseconds} ms"


def _stamp(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)


def _best_first(points: list[int]) -> list[tuple[int, int]]:
    """Each bot's index with its points."""
    return sorted(enumerate(points), key=lambda result: -result[1])


def _series(name: str) -> int:
    """Which of the theme's colours a name has, the same on every page."""
    return zlib.crc32(name.encode(errors="replace")) % _SERIES


FILTERS: dict[str, Callable[..., Any]] = {
    "best_first": _best_first,
    "chance": chance_text,
    "counted": counted,
    "deadline": deadline_text,
    "decimal": _decimal,
    "inline_html": inline_html,
    "moment": _moment,
    "percent": _percent,
    "post_html": post_html,
    "printable": printable,
    "series": _series,
    "size": _size,
    "stamp": _stamp,
    "time_left": time_left_text,
    "too_close": too_close_text,
    "words": _words,
    "duration": _duration,
}
