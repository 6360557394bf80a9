"""Teams. A team owns its members' bots, so they share their versions, output and quotas."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.service.accounts.credentials import find_user
from arena.service.bots.owners import team_named, user_named
from arena.service.home import Home
from arena.service.names import clean_name
from arena.store.accounts import User
from arena.store.bots import Bot, Extension
from arena.store.tournaments import TournamentEntry


def set_team(home: Home, name: str, team: str | None) -> None:
    with home.db.write() as session:
        change_teams(session, {find_user(session, name): team})


def change_teams(session: Session, moves: Mapping[User, str | None]) -> None:
    """A user brings their own bots into a team, but not their earlier marks. One who leaves takes nothing."""
    heirs = defaultdict[str, set[str]](set)
    for user, wanted in moves.items():
        team = None if wanted is None else _team_name(session, wanted)
        if user.team is not None:
            heirs[user.team].add(team or user.name)
        user.team = team
        if team is not None:
            session.execute(update(Bot).where(Bot.owner == user.name, Bot.tournament_id.is_(None)).values(owner=team))
    for old, (heir, *others) in heirs.items():
        # When all its members go one way, the team has only changed its name.
        if not others and not session.scalar(select(exists().where(User.team == old))):
            _hand_over(session, old, heir)


def _team_name(session: Session, wanted: str) -> str:
    if user := user_named(session, wanted):
        raise ArenaError(f"A team cannot be called {wanted!r}, as a user is called {user.name!r}.")
    return team_named(session, wanted) or clean_name(wanted, "team")


def _hand_over(session: Session, old: str, heir: str) -> None:
    members = set(session.scalars(select(User.name).where((User.team == heir) | (User.name == heir))))
    session.execute(update(Bot).where(Bot.owner == old, Bot.tournament_id.is_(None)).values(owner=heir))
    for entry in session.scalars(select(TournamentEntry).where(TournamentEntry.account == old)).all():
        # A mark goes only to those who earned it.
        if members <= {person.get("account") for person in entry.people or ()}:
            entry.account = heir
            if entry.version and entry.version.bot.owner == old:
                entry.version.bot.owner = heir
    has_its_own = Extension.ladder_id.in_(select(Extension.ladder_id).where(Extension.owner == heir))
    session.execute(delete(Extension).where(Extension.owner == old, has_its_own))
    session.execute(update(Extension).where(Extension.owner == old).values(owner=heir))
