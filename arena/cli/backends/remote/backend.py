"""The backend for an arena that is served elsewhere."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

from arena.cli.backends.remote.client import MOST_ON_A_PAGE, Client, path
from arena.cli.display.output import activity, tell
from arena.records.errors import PlatformError
from arena.records.match import Note
from arena.service.names import usable_name
from arena.service.views import (
    About,
    BotLogs,
    BotView,
    JobView,
    LadderView,
    MatchFilter,
    MatchView,
    Page,
    Standing,
    Status,
    SubmissionView,
)

_Work = TypeVar("_Work", SubmissionView, JobView)

_POLL_SECONDS = 0.5
# Long enough for a server to restart.
_PATIENCE_SECONDS = 60
_CHUNK_BYTES = 256 * 1024


class RemoteBackend:
    def __init__(self, client: Client) -> None:
        self._client = client

    @cached_property
    def _about(self) -> About:
        return self._client.get(About, "/about")

    def ladder(self, name: str | None) -> LadderView:
        return self._client.get(LadderView, path("ladders", name or self._about.default_ladder))

    def ladders(self) -> list[LadderView]:
        return list(self._client.pages(Page[LadderView], "/ladders"))

    def leaderboard(self, ladder: str | None) -> list[Standing]:
        rows = self._client.pages(Page[Standing], path("ladders", ladder or self._about.default_ladder, "leaderboard"))
        # A bot that falls between two requests is on both pages.
        return list({row.bot: row for row in rows}.values())

    def matches(self, chosen: MatchFilter, last: int | None) -> list[MatchView]:
        limit = min(MOST_ON_A_PAGE, last or MOST_ON_A_PAGE)
        return list(islice(self._client.pages(Page[MatchView], "/matches", limit, **dict(chosen)), last))[::-1]

    def match(self, match_id: int) -> MatchView:
        return self._client.get(MatchView, path("matches", match_id))

    def replay(self, match_id: int) -> bytes:
        return self._client.send("GET", path("matches", match_id, "replay")).content

    def notes(self, match_id: int) -> dict[int, tuple[Note, ...]]:
        return self._client.get(dict[int, tuple[Note, ...]], path("matches", match_id, "notes"))

    def logs(self, bot: str, version: int | None, match: int | None, latest: int) -> BotLogs:
        return self._client.get(BotLogs, path("bots", bot, "logs"), version=version, match=match, latest=latest)

    def bots(self) -> list[BotView]:
        return list(self._client.pages(Page[BotView], "/bots"))

    def bot(self, name: str) -> BotView:
        return self._client.get(BotView, path("bots", name))

    def submit(
        self, source: Path, name: str | None, ladders: Sequence[str], owner: str | None, wait: bool, late: bool = False
    ) -> SubmissionView:
        from arena.sandbox.bundles import pack
        from arena.sandbox.settings import SandboxSettings

        with tempfile.TemporaryDirectory() as scratch, activity("Packing the bot") as show:
            file = Path(scratch) / "bundle"
            bundle = pack(source, file, SandboxSettings(**dict(self._about.uploads)))
            query = {"name": usable_name(bundle.name) if name is None else name, "ladder": ladders, "owner": owner}
            headers = {"Content-Length": str(bundle.size), "Content-Type": "application/octet-stream"}
            content = _chunks(file, bundle.size, show)
            response = self._client.send(
                "POST", "/submissions", query | {"late": late or None}, content=content, headers=headers
            )
        received = self._client.read(SubmissionView, response)
        return self._followed(received, wait).also_warning([*bundle.warnings, *received.warnings])

    def enter(self, bot: str, ladder: str | None, version: int | None, wait: bool) -> SubmissionView:
        route = path("bots", bot, "enter")
        return self._followed(self._client.post(SubmissionView, route, ladder=ladder, version=version), wait)

    def roll_back(self, bot: str, version: int | None, ladder: str | None, wait: bool) -> SubmissionView:
        route = path("bots", bot, "rollback")
        return self._followed(self._client.post(SubmissionView, route, ladder=ladder, version=version), wait)

    def leave(self, bot: str, ladder: str | None) -> None:
        self._client.post(BotView, path("bots", bot, "leave"), ladder=ladder)

    def retire(self, bot: str, version: int | None) -> None:
        self._client.post(BotView, path("bots", bot, "retire"), version=version)

    def rename(self, bot: str, new_name: str) -> BotView:
        return self._client.post(BotView, path("bots", bot, "rename"), name=new_name)

    def challenge(self, bots: Sequence[str], ladder: str | None, wait: bool) -> JobView:
        job = self._client.post(JobView, "/challenges", bots=list(bots), ladder=ladder)
        safe = f"The match will be played even if you stop waiting: {self.page('jobs', job.id)}"
        stages = {"queued": "Waiting for a free worker", "running": "The bots are playing"}
        return self._awaited(job, path("jobs", job.id), lambda now: stages.get(now.state), safe) if wait else job

    def page(self, *segments: object) -> str | None:
        return self._client.url + path(*segments)

    def _followed(self, submission: SubmissionView, wait: bool) -> SubmissionView:
        if not wait or submission.done:
            return submission
        safe = f"{submission.bot} v{submission.version} is stored, and will be validated even if you stop waiting."
        route = path("bots", submission.bot, "versions", submission.version)
        return self._awaited(submission, route, lambda now: None if now.done else now.waiting_for or "", safe)

    def _awaited(self, work: _Work, route: str, stage_of: Callable[[_Work], str | None], safe: str) -> _Work:
        """Ask until it has no stage left. `safe` tells the user that nothing is lost by giving up."""
        status = self._client.get(Status, "/status")
        if status.paused or not status.schedulers:
            tell(f"Play is paused on the server. {status.pause_cause or 'No scheduler is running.'} {safe}", "yellow")
        heard = time.monotonic()
        with activity("Sent") as show:
            while (stage := stage_of(work)) is not None:
                show(stage)
                time.sleep(_POLL_SECONDS)
                try:
                    work, heard = self._client.get(type(work), route), time.monotonic()
                except PlatformError as error:
                    if time.monotonic() - heard > _PATIENCE_SECONDS:
                        raise PlatformError(f"{safe}\n{error}") from error
        return work


def _chunks(file: Path, size: int, show: Callable[[str], None]) -> Iterator[bytes]:
    with file.open("rb") as opened:
        while chunk := opened.read(_CHUNK_BYTES):
            show(f"Uploading: {opened.tell() / size:.0%}")
            yield chunk
