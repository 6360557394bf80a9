"""Whether the arena can serve and play. It is public, so it names no path, host or cause."""

from typing import Literal

from arena.records.base import Record
from arena.records.errors import PlatformError
from arena.service.bots.submissions import require_room
from arena.service.home import Home
from arena.service.scheduling.runners import live_runners


class Health(Record):
    """`degraded` means that the site works and nothing plays; `down`, that the database does not answer."""

    status: Literal["ok", "degraded", "down"]
    database: bool
    disk: bool
    playing: bool


def health(home: Home) -> Health:
    try:
        require_room(home)
        disk = True
    except (PlatformError, OSError):
        disk = False
    try:
        with home.db.read() as session:
            playing = any(runner.capacity and not runner.paused_reason for runner in live_runners(home, session))
    except PlatformError:
        return Health(status="down", database=False, disk=disk, playing=False)
    return Health(status="ok" if disk and playing else "degraded", database=True, disk=disk, playing=playing)
