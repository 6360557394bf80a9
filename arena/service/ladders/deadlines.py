"""Deadlines as organisers type and read them: a local time and its zone."""

from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo, available_timezones

from arena.records.errors import ArenaError
from arena.service.names import no_such

_YEARS = range(2000, 3000)


def read_deadline(text: str | None, time_zone: str | None) -> tuple[datetime | None, str | None]:
    """The moment, and the zone to show it in. A date alone means the end of that day."""
    if not text:
        return None, None
    moment = _parse(text.strip())
    zone = _zone_name(time_zone) if time_zone else None
    if moment.tzinfo is not None:
        return moment.astimezone(UTC), zone
    if zone is None:
        raise ArenaError("A deadline needs its time zone, such as Europe/Paris or UTC.")
    local = moment.replace(tzinfo=ZoneInfo(zone))
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise ArenaError(f"The clocks change in {zone} at {moment:%Y-%m-%d %H:%M}. Choose another time.")
    return local.astimezone(UTC), zone


def deadline_text(deadline: datetime, time_zone: str | None) -> str:
    local = deadline.astimezone(ZoneInfo(time_zone) if time_zone else UTC)
    return f"{local:%Y-%m-%d %H:%M}{f':{local:%S}' if local.second else ''} {time_zone or 'UTC'}"


def _parse(text: str) -> datetime:
    try:
        if len(text) <= len("2027-03-01"):
            moment = datetime.combine(date.fromisoformat(text), time.max)
        else:
            moment = datetime.fromisoformat(text)
    except ValueError:
        raise ArenaError(f"Write the deadline as 2027-03-01 17:00, not {text!r}.") from None
    if moment.year not in _YEARS:
        raise ArenaError(f"The deadline's year, {moment.year}, looks mistyped.")
    return moment


def _zone_name(text: str) -> str:
    known = {name.lower(): name for name in available_timezones()}
    if (name := known.get(text.strip().replace(" ", "_").lower())) is None:
        raise no_such("time zone", text, known.values())
    return name
