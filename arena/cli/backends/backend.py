"""Where the commands for competitors do their work: on this machine, or on the server of `arena login`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from arena.cli.backends.remote.saved_login import current_login
from arena.records.match import Note
from arena.records.program import DEFAULT_SANDBOX, SandboxKind
from arena.service.home import Home
from arena.service.views import BotLogs, BotView, LadderView, MatchFilter, MatchView, Standing, SubmissionView


class Backend(Protocol):
    """With `wait`, a call returns once the version's validation is over."""

    def ladder(self, name: str | None) -> LadderView: ...
    def ladders(self) -> list[LadderView]: ...
    def leaderboard(self, ladder: str | None) -> list[Standing]: ...
    def matches(self, chosen: MatchFilter, last: int | None) -> list[MatchView]:
        """Oldest first."""

    def replay(self, match_id: int) -> bytes: ...
    def notes(self, match_id: int) -> dict[int, tuple[Note, ...]]: ...
    def logs(self, bot: str, version: int | None, match: int | None, latest: int) -> BotLogs: ...
    def bots(self) -> list[BotView]: ...
    def bot(self, name: str) -> BotView: ...
    def submit(
        self, source: Path, name: str | None, ladders: Sequence[str], owner: str | None, wait: bool, late: bool = False
    ) -> SubmissionView: ...
    def enter(self, bot: str, ladder: str | None, version: int | None, wait: bool) -> SubmissionView: ...
    def roll_back(self, bot: str, version: int | None, ladder: str | None, wait: bool) -> SubmissionView: ...
    def leave(self, bot: str, ladder: str | None) -> None: ...
    def retire(self, bot: str, version: int | None) -> None: ...
    def rename(self, bot: str, new_name: str) -> BotView: ...


def backend(sandbox: SandboxKind = DEFAULT_SANDBOX) -> Backend:
    """`sandbox` is where a validation on this machine runs."""
    home = Home.default()
    if login := current_login(home):
        from arena.cli.backends.remote.backend import RemoteBackend
        from arena.cli.backends.remote.client import Client

        return RemoteBackend(Client(login))
    from arena.cli.backends.local import LocalBackend

    return LocalBackend(home, sandbox)
