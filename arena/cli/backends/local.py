"""The backend for the arena on this machine, where whoever types is the organiser."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from arena.cli.display.output import activity, show_warnings
from arena.cli.options import naming_the_sandbox_flag
from arena.records.errors import DockerUnavailableError
from arena.records.match import Note
from arena.records.program import SandboxKind
from arena.service.access import ORGANISER
from arena.service.bots import challenges, participation, submissions
from arena.service.bots.renaming import rename_bot
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.service.reports import bots, logs, matches
from arena.service.reports.leaderboard import leaderboard
from arena.service.reports.status import get_job, status
from arena.service.views import BotLogs, BotView, JobView, LadderView, MatchFilter, MatchView, Standing, SubmissionView

if TYPE_CHECKING:
    from arena.workers.pool import Pool

_PAGE = 500
_POLL_SECONDS = 0.25


class LocalBackend:
    def __init__(self, home: Home, sandbox: SandboxKind) -> None:
        self._home = home
        self._sandbox = sandbox

    def ladder(self, name: str | None) -> LadderView:
        return ladders.get_ladder(self._home, name)

    def ladders(self) -> list[LadderView]:
        return ladders.list_ladders(self._home)

    def leaderboard(self, ladder: str | None) -> list[Standing]:
        return leaderboard(self._home, ladder).items

    def matches(self, chosen: MatchFilter, last: int | None) -> list[MatchView]:
        page = matches.list_matches(self._home, chosen, None, min(_PAGE, last or _PAGE), ORGANISER)
        found = page.items
        while page.next is not None and (last is None or len(found) < last):
            page = matches.list_matches(self._home, chosen, page.next, _PAGE, ORGANISER)
            found += page.items
        return found[:last][::-1]

    def match(self, match_id: int) -> MatchView:
        return matches.get_match(self._home, match_id, ORGANISER)

    def replay(self, match_id: int) -> bytes:
        return matches.replay_data(self._home, match_id, ORGANISER)

    def notes(self, match_id: int) -> dict[int, tuple[Note, ...]]:
        return matches.replay_notes(self._home, match_id, ORGANISER)

    def logs(self, bot: str, version: int | None, match: int | None, latest: int) -> BotLogs:
        return logs.bot_logs(self._home, ORGANISER, bot, version, match, latest)

    def bots(self) -> list[BotView]:
        page = bots.list_bots(self._home, ORGANISER, limit=_PAGE)
        found = page.items
        while page.next is not None:
            page = bots.list_bots(self._home, ORGANISER, after=page.next, limit=_PAGE)
            found += page.items
        return found

    def bot(self, name: str) -> BotView:
        return bots.get_bot(self._home, name, ORGANISER)

    def submit(
        self, source: Path, name: str | None, ladders: Sequence[str], owner: str | None, wait: bool, late: bool = False
    ) -> SubmissionView:
        return self._validated(
            lambda: submissions.submit(self._home, source, name, ladders, owner=owner, late=late), wait
        )

    def enter(self, bot: str, ladder: str | None, version: int | None, wait: bool) -> SubmissionView:
        return self._validated(lambda: participation.enter(self._home, ORGANISER, bot, ladder, version), wait)

    def roll_back(self, bot: str, version: int | None, ladder: str | None, wait: bool) -> SubmissionView:
        return self._validated(lambda: participation.roll_back(self._home, ORGANISER, bot, version, ladder), wait)

    def leave(self, bot: str, ladder: str | None) -> None:
        participation.leave(self._home, ORGANISER, bot, ladder)

    def retire(self, bot: str, version: int | None) -> None:
        participation.retire(self._home, ORGANISER, bot, version)

    def rename(self, bot: str, new_name: str) -> BotView:
        return self.bot(rename_bot(self._home, ORGANISER, bot, new_name))

    def challenge(self, bots: Sequence[str], ladder: str | None, wait: bool) -> JobView:
        from arena.service.scheduling.agendas import Challenges
        from arena.service.scheduling.scheduler import Scheduler

        show_warnings()
        with activity("Playing"):
            pool = self._pool() if wait else None
            job_id = challenges.challenge(self._home, ORGANISER, bots, ladder)
            if pool is not None:
                Scheduler(self._home, pool, [Challenges(job_id)]).run()
            while (job := get_job(self._home, job_id, ORGANISER)).state in ("queued", "running") and wait:
                time.sleep(_POLL_SECONDS)
            return job

    def page(self, *segments: object) -> str | None:
        return None

    def _validated(self, queue: Callable[[], submissions.Receipt], wait: bool) -> SubmissionView:
        from arena.service.scheduling.agendas import Requests
        from arena.service.scheduling.scheduler import Scheduler

        show_warnings()
        with activity("Checking the sandbox") as show:
            # The pool comes first, so that nothing is stored if nothing could validate it.
            pool = self._pool() if wait else None
            show("Storing the bot")
            receipt = queue()

            def progress() -> SubmissionView:
                submission = bots.get_submission(self._home, receipt.bot, receipt.version, ORGANISER)
                show(submission.waiting_for or "Done")
                return submission

            if pool is not None:
                Scheduler(self._home, pool, [Requests([receipt.version_id])]).run(on_step=progress)
            while wait and not progress().done:
                time.sleep(_POLL_SECONDS)
            return progress().also_warning(receipt.warnings)

    def _pool(self) -> "Pool | None":
        """None if this machine has no Docker, but a running scheduler has workers elsewhere."""
        from arena.service.cluster.pool_choice import open_pool

        with naming_the_sandbox_flag():
            try:
                return open_pool(self._home, self._sandbox)
            except DockerUnavailableError:
                if status(self._home).schedulers:
                    return None
                raise
