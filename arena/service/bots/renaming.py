"""Gives a bot another name, in its stored replays too."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.records import replay_file
from arena.records.errors import NotAllowedError
from arena.service.access import Actor
from arena.service.bots.versions import bot_named, find_bot, holder_of, note_bot
from arena.service.home import Home
from arena.service.names import clean_name, name_key
from arena.store.bots import Bot, Version
from arena.store.matches import SeatResult, StoredReplay
from arena.store.tournaments import TournamentEntry

_BATCH = 20


def rename_bot(home: Home, actor: Actor, name: str, new_name: str) -> str:
    """Returns the name as it is stored. Giving a bot the name that it has finishes a renaming that was cut short."""
    label = clean_name(new_name, "bot")
    with home.db.write() as session:
        bot = find_bot(session, name, actor)
        actor.require(bot.owned_by, "rename a bot")
        if bot.house:
            raise NotAllowedError(f"{bot.name} is a house bot, and cannot be changed.")
        if not actor.organiser and (bot.tournament_id is not None or bot.disabled_reason is not None):
            raise NotAllowedError("Only the organiser may rename a bot that is disabled, or was handed in as a file.")
        stored = "".join(bot.name.rpartition(":")[:2]) + label
        if (holder_of if stored == label else bot_named)(session, stored) not in (None, bot):
            raise NotAllowedError(f"The name {stored!r} belongs to another bot. Choose another.")
        note_bot(session, bot, {"name": bot.name}, name=stored)
        set_name(session, bot, stored)
    rename_in_replays(home, {bot.id: stored})
    return stored


def set_name(session: Session, bot: Bot, name: str) -> None:
    """Its rows in tournaments follow."""
    old = bot.name
    bot.name, bot.key = name, name_key(name)
    for entry in session.scalars(select(TournamentEntry).join(Version).where(Version.bot_id == bot.id)).all():
        if entry.name == old or entry.name.startswith(f"{old}@"):
            entry.name = name + entry.name.removeprefix(old)
        else:
            entry.name = entry.file_name = name.rpartition(":")[2]
            entry.private_name = None


def rename_in_replays(home: Home, names: Mapping[int, str]) -> None:
    """`names` are by the bots' ids."""
    seats = defaultdict[int, dict[int, str]](dict)
    with home.db.read() as session:
        query = select(SeatResult.match_id, SeatResult.position, SeatResult.bot_id).where(SeatResult.bot_id.in_(names))
        for match_id, position, bot_id in session.execute(query):
            seats[match_id][position] = names[bot_id]
    left = iter(sorted(seats))

    def rename_some(session: Session) -> bool:
        batch = list(islice(left, _BATCH))
        stored = select(StoredReplay.match_id, StoredReplay.data).where(StoredReplay.match_id.in_(batch))
        for match_id, data in session.execute(stored).all():
            if (renamed := replay_file.with_names(data, seats[match_id])) is not data:
                session.execute(update(StoredReplay).where(StoredReplay.match_id == match_id).values(data=renamed))
        return bool(batch)

    home.db.in_steps(rename_some)
