"""Teams. One shares what it makes while a person is in it, and never what they made before or elsewhere."""

from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, selectinload

from arena.records.errors import ArenaError, NotAllowedError
from arena.records.owner import NOBODY, Owner
from arena.service.access import Actor
from arena.service.accounts.views import TeamView
from arena.service.actions import Role, action, note
from arena.service.bots.owners import (
    account_or_person,
    find_owner,
    owned_by,
    owner_name,
    people_of,
    team_named,
    user_named,
)
from arena.service.bots.participation import disable_in, enable_in, own_bot
from arena.service.bots.submissions import require_room_for_bot
from arena.service.home import Home
from arena.service.names import clean_name, name_key, no_such
from arena.store.bots import Bot, Extension
from arena.store.people import Person, Team

_OWNER_DISABLED = "Its owner's account is disabled."


@action("users.team", Role.ORGANISER, "POST /users/{name}/team")
def set_team(home: Home, actor: Actor, name: str, team: str | None = None, new: bool = False) -> TeamView | None:
    """Put a user in a team, or with none take them out. With `new`, it is not any team that has had this name."""
    with home.db.write() as session:
        person = account_or_person(session, name)
        joined = None if team is None else (not new and team_named(session, team)) or new_team(session, team)
        before, after = ({"team": each.name if each else None} for each in (person.team, joined))
        note(session, person.label, old=before, new=after, people=[person.id])
        change_teams(session, {person: joined})
        return _view(joined) if joined else None


@action("teams.list", Role.STAFF, "GET /teams")
def list_teams(home: Home, actor: Actor) -> list[TeamView]:
    """The teams that have members, oldest first."""
    query = select(Team).where(Team.members.any()).options(selectinload(Team.members)).order_by(Team.id)
    with home.db.read() as session:
        return list(map(_view, session.scalars(query)))


def new_team(session: Session, name: str) -> Team:
    name = _team_name(session, name)
    session.add(team := Team(name=name, key=name_key(name)))
    return team


@action("teams.rename", Role.ORGANISER, "POST /teams/{name}/rename")
def rename_team(home: Home, actor: Actor, name: str, new_name: str) -> TeamView:
    """Give a team another name. It keeps its members, bots and marks."""
    with home.db.write() as session:
        if (team := team_named(session, name)) is None:
            raise no_such("team", name, session.scalars(select(Team.name).where(Team.members.any())))
        if team_named(session, new_name) not in (None, team):
            raise ArenaError(f"Another team is called {new_name!r}. Choose another name.")
        note(session, f"team:{team.id}", old={"name": team.name}, new={"name": new_name})
        set_team_name(session, team, new_name)
        return _view(team)


def set_team_name(session: Session, team: Team, name: str) -> None:
    team.name = _team_name(session, name)
    team.key = name_key(team.name)


def change_teams(session: Session, moves: Mapping[Person, Team | None]) -> None:
    """Nobody takes a bot along. A team that is left with no member ends, and gives its bots back."""
    touched = {team for person, joined in moves.items() for team in (person.team, joined) if team}
    for person, team in moves.items():
        person.team = team
    session.flush()
    settle_teams(session, [team.id for team in touched])


def settle_teams(session: Session, team_ids: Collection[int]) -> None:
    ended = session.scalars(select(Team.id).where(Team.id.in_(team_ids), ~Team.members.any())).all()
    session.execute(delete(Extension).where(Extension.team_id.in_(ended)))
    bots = session.scalars(select(Bot).where(Bot.team_id.in_(team_ids), Bot.tournament_id.is_(None))).all()
    for bot in bots:
        if bot.team_id in ended:
            bot.owned_by = last_author(bot)
    _follow_accounts(session, bots)


def last_author(bot: Bot) -> Owner:
    """Who gets a bot whose owner is gone: the one who last sent a version of it, or else another of its authors."""
    for version in reversed(bot.versions):
        if authors := version.person_ids:
            return Owner(version.sender_id if version.sender_id in authors else min(authors))
    return NOBODY


def settle_bots_of(session: Session, person: Person) -> None:
    """Stop or start their bots and their team's, after a change to their account."""
    theirs = owned_by(Owner(person.id), Owner(team_id=person.team_id))
    _follow_accounts(session, session.scalars(select(Bot).where(theirs)).all())


@action("bots.move", Role.MEMBER, "POST /bots/{name}/move")
def move_bot(home: Home, actor: Actor, name: str, to: str) -> None:
    """Give a bot to your team, or as the organiser to anyone.

    Its later versions will be the new owner's. Its earlier ones stay their authors'.
    """
    with home.db.write() as session:
        bot = own_bot(session, actor, name)
        if bot.tournament_id is not None:
            raise ArenaError(f"{bot.name} was handed in as a file. Change whose entry it is in its tournament.")
        if actor.organiser:
            owner = find_owner(session, to)
        elif bot.team_id is None and actor.team and name_key(to) == name_key(actor.team):
            owner = Owner(team_id=actor.team_id)
            require_room_for_bot(session, owner, bot, home.site.bots_per_owner)
        else:
            raise NotAllowedError("You can move only a bot of your own, to your own team. The organiser can do more.")
        people = [bot.person_id, owner.person_id, *bot.versions[-1].person_ids]
        note(session, bot.name, old={"owner": bot.owner}, new={"owner": owner_name(session, owner)}, people=people)
        bot.owned_by = owner
        _follow_accounts(session, [bot])


def _follow_accounts(session: Session, bots: Iterable[Bot]) -> None:
    """A bot stops while all who make up its owner are disabled. One that has a reason of its own stays so."""
    for bot in bots:
        people = people_of(session, bot.owned_by)
        stops = bool(people) and all(each.user and each.user.disabled_reason is not None for each in people)
        if stops and bot.disabled_reason is None:
            disable_in(session, bot, _OWNER_DISABLED)
        elif not stops and bot.disabled_reason == _OWNER_DISABLED:
            enable_in(session, bot)


def _team_name(session: Session, wanted: str) -> str:
    if user := user_named(session, wanted):
        raise ArenaError(f"A team cannot be called {wanted!r}, as a user is called {user.name!r}.")
    return clean_name(wanted, "team")


def _view(team: Team) -> TeamView:
    return TeamView(key=f"team:{team.id}", name=team.name, members=[each.label for each in team.members])
