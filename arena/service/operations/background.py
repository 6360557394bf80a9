"""The scheduler that runs beside the site. Whatever stops it, it says so and tries again."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from arena.records.errors import ArenaError, PlatformError
from arena.records.program import DEFAULT_SANDBOX
from arena.service.assignments.agenda import HandInPlay
from arena.service.cluster.pool_choice import open_pool
from arena.service.home import Home
from arena.service.scheduling.agendas import Challenges, Forever, LadderPlay, Requests, Reviews
from arena.service.scheduling.runners import Pause, publish_pause, registered
from arena.service.scheduling.scheduler import Scheduler
from arena.service.tournaments.agenda import TournamentPlay
from arena.workers.pool import Pool

_PREPARING = "The sandbox is being prepared."
_STARTING = Pause(_PREPARING, _PREPARING)
_RETRY_SECONDS = 5
_STOP_SECONDS = 30
# Someone waits for each upload's answer, but a rush of them must not stop all other play.
_UPLOADS_WEIGHT = 3.0

_log = logging.getLogger(__name__)


@contextmanager
def scheduling(home: Home, workers: int | None = None) -> Iterator[None]:
    """Play everything that is due, on a thread, until the block ends."""
    stop = threading.Event()
    thread = threading.Thread(target=_schedule, args=(home, workers, stop), name="scheduler", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(_STOP_SECONDS)


def site_scheduler(home: Home, pool: Pool) -> Scheduler:
    uploads = Requests(weight=_UPLOADS_WEIGHT)
    agendas = [uploads, HandInPlay(), Challenges(), TournamentPlay(), LadderPlay(home.settings), Reviews(), Forever()]
    return Scheduler(home, pool, agendas, urgent=uploads, live=True)


def _schedule(home: Home, workers: int | None, stop: threading.Event) -> None:
    pause = _STARTING
    while not stop.is_set():
        try:
            with _paused(home, pause):
                if pause != _STARTING and stop.wait(_RETRY_SECONDS):
                    return
                # Always in Docker, as the bots are other people's.
                pool = open_pool(home, DEFAULT_SANDBOX, workers)
            if pause != _STARTING:
                _log.warning("Play goes on.")
                pause = _STARTING
            site_scheduler(home, pool).run(stop)
        except (ArenaError, OSError) as error:
            if pause.reason != str(error):
                _log.warning("Play is paused, and will go on by itself once this is put right: %s", error)
            pause = Pause.after(error)
        except Exception as error:
            _log.exception("The scheduler failed, and will start again.")
            pause = Pause(f"The scheduler failed with {type(error).__name__}. The server's log has the details.")


@contextmanager
def _paused(home: Home, pause: Pause) -> Iterator[None]:
    """Stand in for the scheduler, so that the arena's status says why nothing plays."""
    with ExitStack() as stack:
        # The database may be the very thing that failed.
        with suppress(PlatformError, OSError):
            publish_pause(home, stack.enter_context(registered(home, 0)), pause)
        yield
