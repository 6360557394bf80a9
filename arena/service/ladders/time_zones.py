"""Time zones as people write them: a place, an offset from UTC, or AoE."""

import difflib
import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from arena.records.errors import ArenaError, NotFoundError

_ANYWHERE_ON_EARTH = ("aoe", "anywhere_on_earth")
_OFFSET = re.compile(r"\(?(?:utc|gmt|ut)?_?([+-])_?([0-9]{1,2})(?::?([0-9]{2}))?\)?")
# These names have the sign of their offset the other way round.
_BACKWARDS = re.compile(r"Etc/GMT([+-][0-9]+)")
_ADVICE = "Name a place such as Europe/Paris, an offset such as UTC+2, or AoE."
_WELL_KNOWN = (
    *("Europe/Paris", "Europe/London", "Europe/Athens", "Europe/Moscow", "America/New_York", "America/Chicago"),
    *("America/Denver", "America/Los_Angeles", "Asia/Kolkata", "Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney"),
)


def read_zone(text: str, moment: datetime) -> tuple[tzinfo, str]:
    """The zone, and the name to store for it. Any suggestion holds for the local time `moment`.

    A stored name is always one of the time zone database's, since every release looks it up there.
    """
    key = "_".join(re.sub("[\u2212\u2013]", "-", text[:100]).lower().split())
    key = "utc-12" if key in _ANYWHERE_ON_EARTH else "utc" if key == "z" else key
    if found := _OFFSET.fullmatch(key):
        return _fixed(text, int(f"{found[1]}1"), int(found[2]), int(found[3] or 0))
    if name := _names().get(key):
        return ZoneInfo(name), name
    hint = _abbreviation_hint(key.upper(), moment) or _spelling_hint(key, moment) or _ADVICE
    raise NotFoundError(f"There is no time zone named {text[:100]!r}. {hint}")


def zone_label(name: str) -> str:
    """A stored zone as people would write it."""
    found = _BACKWARDS.fullmatch(name)
    return _offset_text(timedelta(hours=-int(found[1]))) if found else name


def zone_choices() -> list[str]:
    return ["AoE", "UTC", *_places()]


def _fixed(text: str, sign: int, hours: int, minutes: int) -> tuple[tzinfo, str]:
    offset = sign * timedelta(hours=hours, minutes=minutes)
    if minutes % 15 or minutes >= 60 or not timedelta(hours=-12) <= offset <= timedelta(hours=14):
        raise ArenaError(f"No place has the offset {text.strip()}. They go from UTC-12 to UTC+14, in quarter hours.")
    return timezone(offset), "UTC" if minutes or not hours else f"Etc/GMT{-sign * hours:+d}"


def _abbreviation_hint(letters: str, moment: datetime) -> str | None:
    """Letters such as IST have several meanings, so they are explained and never guessed."""
    meanings: dict[str, str] = {}
    for name in (*_WELL_KNOWN, *_places()) if letters.isalpha() and len(letters) <= 5 else ():
        for month in (0, 6):
            local = (moment + timedelta(days=30 * month)).replace(tzinfo=ZoneInfo(name))
            offset = _offset_text(local.utcoffset())
            if local.tzname() == letters and not meanings.get(offset):
                meanings[offset] = "" if month else f" (on that day, {name})"
    if not meanings:
        return None
    return f"Write what you mean by it: {' or '.join(offset + place for offset, place in meanings.items())}."


def _spelling_hint(key: str, moment: datetime) -> str | None:
    """Only a slip in a place's name is corrected. A name that is merely alike may be half a world away."""

    def likeness(one: str, other: str) -> float:
        return difflib.SequenceMatcher(None, one, other.lower()).ratio()

    region, city = key.partition("/")[0] if "/" in key else None, key.rpartition("/")[2]
    near = [name for name in _places() if region is None or likeness(region, name.partition("/")[0]) > 0.8]
    best = max(near, key=lambda name: likeness(city, name.rpartition("/")[2]), default=None)
    if best is None or likeness(city, best.rpartition("/")[2]) < 0.82:
        return None
    return f"Did you mean {best!r}, which is {_offset_text(ZoneInfo(best).utcoffset(moment))} on that day?"


def _offset_text(offset: timedelta | None) -> str:
    total = round(offset.total_seconds() / 60) if offset else 0
    hours, minutes = divmod(abs(total), 60)
    return f"UTC{'-' if total < 0 else '+'}{hours}{f':{minutes}' if minutes else ''}" if total else "UTC"


@cache
def _names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _places() -> list[str]:
    return sorted(name for name in _names().values() if "/" in name and not name.startswith("Etc/"))
