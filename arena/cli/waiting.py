"""Waits for play that a command has asked for. On a server it only watches, and here it also runs the bots."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from arena.cli.calling import call, local_home, page_url, server
from arena.cli.display.output import activity, show_warnings, tell
from arena.cli.options import naming_the_sandbox_flag
from arena.records.errors import DockerUnavailableError, PlatformError
from arena.records.program import SandboxKind
from arena.service.access import ORGANISER
from arena.service.reports.actions import show_job, show_status, show_submission
from arena.service.views import ChallengeView, JobView, SubmissionView

if TYPE_CHECKING:
    from arena.workers.pool import Pool

_Work = TypeVar("_Work")

_POLL_SECONDS = 0.5
# Long enough for a server to restart.
_PATIENCE_SECONDS = 60


def validated(queue: Callable[[], SubmissionView], sandbox: SandboxKind, wait: bool) -> SubmissionView:
    """`queue` asks for a version's validation."""
    # The pool comes first, so that nothing is stored if nothing could validate it.
    pool = local_pool(sandbox) if wait else None
    first = queue()
    if not wait or first.done:
        return first

    def ask() -> SubmissionView:
        return call(show_submission, first.bot, first.version)

    if pool:
        from arena.service.bots.versions import find_bot, find_version
        from arena.service.scheduling.agendas import Requests
        from arena.service.scheduling.scheduler import Scheduler

        with local_home().db.read() as session:
            version = find_version(session, find_bot(session, first.bot, ORGANISER), first.version)
        with activity("Validating") as show:
            scheduler = Scheduler(local_home(), pool, [Requests([version.id])])
            scheduler.run(on_step=lambda: show(ask().waiting_for or "Done"))
    safe = f"{first.bot} v{first.version} is stored, and will be validated even if you stop waiting."
    return watched(ask, lambda now: None if now.done else now.waiting_for or "", safe).also_warning(first.warnings)


def played(queue: Callable[[], ChallengeView], sandbox: SandboxKind, wait: bool) -> list[JobView]:
    """`queue` asks for a challenge. Gives the job of each of its matches."""
    pool = local_pool(sandbox) if wait else None
    ids = queue().jobs
    if not wait:
        return [call(show_job, job) for job in ids]
    if pool:
        from arena.service.scheduling.agendas import Challenges
        from arena.service.scheduling.scheduler import Scheduler

        with activity("Playing"):
            Scheduler(local_home(), pool, [Challenges(*ids)]).run()

    def follow(number: int, job: int) -> JobView:
        safe = f"The match will be played even if you stop waiting: {page_url('jobs', job)}"
        which = f" (match {number} of {len(ids)})" * (len(ids) > 1)
        stages = {"queued": f"Waiting for a free worker{which}", "running": f"The bots are playing{which}"}
        return watched(lambda: call(show_job, job), lambda now: stages.get(now.state), safe)

    return [follow(number, job) for number, job in enumerate(ids, start=1)]


def watched(ask: Callable[[], _Work], stage_of: Callable[[_Work], str | None], safe: str) -> _Work:
    """Ask until the work has no stage left. `safe` tells the user that nothing is lost by giving up."""
    if server() and ((status := call(show_status)).paused or not status.schedulers):
        tell(f"Play is paused on the server. {status.pause_cause or 'No scheduler is running.'} {safe}", "yellow")
    heard = time.monotonic()
    with activity("Waiting") as show:
        while True:
            try:
                work, heard = ask(), time.monotonic()
            except PlatformError as error:
                if time.monotonic() - heard > _PATIENCE_SECONDS:
                    raise PlatformError(f"{safe}\n{error}") from error
            else:
                if (stage := stage_of(work)) is None:
                    return work
                show(stage)
            time.sleep(_POLL_SECONDS)


def local_pool(sandbox: SandboxKind) -> "Pool | None":
    """None if the play is a server's, or if this machine has no Docker but its scheduler has workers elsewhere."""
    if server():
        return None
    from arena.service.cluster.pool_choice import open_pool

    show_warnings()
    with naming_the_sandbox_flag(), activity("Checking the sandbox"):
        try:
            return open_pool(local_home(), sandbox)
        except DockerUnavailableError:
            if call(show_status).schedulers:
                return None
            raise
