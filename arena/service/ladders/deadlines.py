"""Deadlines as organisers type and read them: a local time and its zone."""

import re
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from arena.records.errors import ArenaError
from arena.service.ladders.time_zones import read_zone, zone_label

_YEARS = range(2000, 3000)
_WITH_ZONE = re.compile(r"([0-9-]{10}(?:[ T][0-9:]{4,8})?) (?![AaPp][Mm]\b)([A-Za-z].{1,60})")


def read_deadline(text: str | None, time_zone: str | None) -> tuple[datetime | None, str | None]:
    """The moment, and the zone to show it in. A date alone means the end of that day."""
    if not text:
        return None, None
    text = text.strip()
    if found := _WITH_ZONE.fullmatch(text):
        # The zone that stands beside the time is the one that it is in. Another only says how to show it.
        deadline, name = read_deadline(found[1], found[2])
        return deadline, read_zone(time_zone, _parse(found[1]))[1] if time_zone else name
    moment = _parse(text)
    zone, name = read_zone(time_zone, moment.replace(tzinfo=None)) if time_zone else (None, None)
    if moment.tzinfo is not None:
        return moment.astimezone(UTC), name
    if zone is None:
        raise ArenaError("A deadline needs its time zone, such as Europe/Paris, UTC+2 or AoE.")
    local = moment.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise ArenaError(f"The clocks change in {name} at {moment:%Y-%m-%d %H:%M}. Choose another time.")
    return local.astimezone(UTC), name


def deadline_text(deadline: datetime, time_zone: str | None) -> str:
    """In its own zone and also in UTC, which shows up a zone that was not what its writer meant."""
    in_utc = f"{_clock(deadline.astimezone(UTC))} UTC"
    if not time_zone or time_zone == "UTC":
        return in_utc
    return f"{_clock(deadline.astimezone(ZoneInfo(time_zone)))} {zone_label(time_zone)} ({in_utc})"


def _clock(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}{f':{moment:%S}' if moment.second else ''}"


def _parse(text: str) -> datetime:
    try:
        if len(text) <= len("2027-03-01"):
            moment = datetime.combine(date.fromisoformat(text), time.max)
        else:
            moment = datetime.fromisoformat(text)
    except ValueError:
        raise ArenaError(f"Write the deadline as 2027-03-01 17:00, not {text[:100]!r}.") from None
    if moment.year not in _YEARS:
        raise ArenaError(f"The deadline's year, {moment.year}, looks mistyped.")
    return moment
