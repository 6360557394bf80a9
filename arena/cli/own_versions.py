"""After `arena login`, a BOT may be one of the user's own versions on the server. It is fetched, and built here."""

import atexit
from functools import cache
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import TYPE_CHECKING, NamedTuple

from arena.cli.display.output import command, tell
from arena.cli.remote.saved_login import current_login
from arena.records.errors import ArenaError, NotAllowedError, NotFoundError, PlatformError
from arena.sandbox.bundles import file_digest
from arena.service.authoring.sources import local_source, not_a_bot
from arena.service.home import Home
from arena.service.names import split_version
from arena.service.views import BotView, VersionView

if TYPE_CHECKING:
    from arena.cli.remote.client import Client


class OwnVersion(NamedTuple):
    name: str
    """As NAME@NUMBER."""
    path: Path
    """Its bundle, which lasts as long as this process."""


@cache
def own_version(reference: str) -> OwnVersion | None:
    """None if `reference` is a file or an example, or if it is for the arena on this machine to say what it is."""
    home = Home.default()
    if local_source(reference) or (login := current_login(home)) is None:
        return None
    from arena.cli.remote.client import Client

    client = Client(login)
    try:
        bot, number = _own_bot(client, reference)
    except ArenaError:
        if not _submitted_here(home, reference):
            raise
        tell(f"{reference} is the bot that was submitted on this machine, not one from {client.url}.", "yellow")
        return None
    return _fetched(client, _chosen(bot, number))


def _own_bot(client: "Client", reference: str) -> tuple[BotView, int | None]:
    bot, number = _bot(client, reference), None
    if bot is None and (numbered := split_version(reference)):
        bot, number = _bot(client, numbered[0]), numbered[1]
    if bot is None:
        raise not_a_bot(reference, f", a bot on {client.url}")
    # The server would give the staff anyone's source, which must not come to run on their own machines by a slip.
    if not (bot.own or any(each.own for each in bot.versions)):
        raise NotAllowedError(
            f"{bot.name} is not your bot, so it plays only on the server: {command('challenge', 'YOUR_BOT', reference)}"
        )
    return bot, number


def _bot(client: "Client", name: str) -> BotView | None:
    from arena.cli.remote.client import path

    try:
        return client.get(BotView, path("bots", name))
    except NotFoundError:
        return None


def _chosen(bot: BotView, number: int | None) -> VersionView:
    """As on the server, a name alone means the version that plays on a ladder, or else the newest that could."""
    if number is None:
        order = {"active": 3, "benched": 3, "inactive": 2, "retired": 0}
        return max(bot.versions, key=lambda each: (order.get(each.state, 1), each.version))
    for version in bot.versions:
        if version.version == number:
            return version
    raise NotFoundError(f"{bot.name} has no version {number}. Its latest is {bot.versions[-1].version}.")


def _fetched(client: "Client", version: VersionView) -> OwnVersion:
    from arena.cli.remote.client import path

    folder = Path(mkdtemp(prefix="arena-"))
    atexit.register(rmtree, folder, ignore_errors=True)
    file, name = folder / "bot", f"{version.bot}@{version.version}"
    with file.open("wb") as opened:
        client.download(path("bots", version.bot, "versions", version.version, "source"), opened)
    if file_digest(file) != version.digest:
        raise PlatformError(f"The files of {name} did not arrive whole from {client.url}. Try again.")
    with file.open("rb") as opened:
        suffix = ".zip" if opened.read(2) == b"PK" else ".tar"
    return OwnVersion(name, file.rename(file.with_suffix(suffix)))


def _submitted_here(home: Home, reference: str) -> bool:
    if not home.has_arena:
        return False
    from arena.service.bots.versions import names_a_bot

    with home.db.read() as session:
        return names_a_bot(session, reference)
