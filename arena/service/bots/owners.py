"""Finds the person or team that a command names, and records whose an upload is."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, false, select
from sqlalchemy.orm import Session, selectinload

from arena.records.errors import ArenaError, NotFoundError
from arena.records.owner import Owner
from arena.service.names import clean_name, name_key, no_such, split_id
from arena.store.accounts import User
from arena.store.bots import Author, Bot, Version
from arena.store.people import Person, Team


def user_named(session: Session, name: str) -> User | None:
    return session.scalar(select(User).where(User.key == name_key(name)))


def person_of(session: Session, user: User) -> Person:
    return session.scalars(select(Person).where(Person.user_id == user.id)).one()


def everyone(session: Session, *chosen: ColumnElement[bool]) -> Sequence[Person]:
    query = select(Person).where(*chosen).options(selectinload(Person.outside_ids)).order_by(Person.id)
    return session.scalars(query).all()


def team_named(session: Session, name: str) -> Team | None:
    """Of the teams that have members, the newest to have this name. `team:ID` names any."""
    if (number := split_id("team", name)) is not None:
        return session.get(Team, number)
    return session.scalar(select(Team).where(Team.key == name_key(name), Team.members.any()).order_by(Team.id.desc()))


def answers_to(person: Person, who: str) -> bool:
    """Whether `who` is their `person:ID`, account, real name or one of their outside ids."""
    if (number := split_id("person", who)) is not None:
        return person.id == number
    names = (person.user.name if person.user else "", person.handle, person.name)
    return name_key(who) in {name_key(each) for each in (*names, *(each.value for each in person.outside_ids)) if each}


def described(person: Person) -> str:
    """Enough to tell namesakes apart, after the way to name exactly this one."""
    account = f"account {person.user.name}" if person.user else "no account"
    facts = dict.fromkeys(filter(None, [person.name or person.handle, *(each.value for each in person.outside_ids)]))
    facts.pop(person.user.name if person.user else "", None)
    return f"person:{person.id} ({', '.join([*facts, account])})"


def one_of(people: Sequence[Person], who: str) -> Person | None:
    """The one that `who` names. If it fits several, the error asks which."""
    fitting = [person for person in people if answers_to(person, who)]
    if len(fitting) > 1:
        raise ArenaError(f"{who!r} fits several people. Which do you mean: {' or '.join(map(described, fitting))}?")
    return fitting[0] if fitting else None


def find_person(session: Session, who: str) -> Person:
    if (person := one_of(everyone(session), who)) is None:
        raise no_such("person", who, session.scalars(select(User.name)))
    return person


def account_or_person(session: Session, who: str) -> Person:
    """For commands about accounts, where an account's own name means that account."""
    return person_of(session, user) if (user := user_named(session, who)) else find_person(session, who)


def owner_named(session: Session, who: str) -> Owner | None:
    """Someone who is known only from a file has no public name, and so can own no bot on a ladder."""
    person = one_of(everyone(session, Person.user_id.is_not(None) | (Person.handle != "")), who)
    team = team_named(session, who)
    if person and team:
        raise ArenaError(f"{who!r} fits a team and a person. Which do you mean: team:{team.id} or {described(person)}?")
    return Owner(team_id=team.id) if team else Owner(person.id) if person else None


def find_owner(session: Session, who: str) -> Owner:
    if (owner := owner_named(session, who)) is None:
        raise no_such("user or team", who, session.scalars(select(User.name).union(select(Team.name))))
    return owner


def new_owner(session: Session, name: str) -> Owner:
    """Someone with no account, whom the organiser enters a bot for."""
    if split_id("person", name) is not None or split_id("team", name) is not None:
        raise NotFoundError(f"There is no {name} who can own a bot.")
    session.add(person := Person(handle=clean_name(name, "owner")))
    session.flush()
    return Owner(person.id)


def owner_name(session: Session, owner: Owner) -> str:
    if owner.team_id is not None:
        return session.get_one(Team, owner.team_id).name
    return session.get_one(Person, owner.person_id).label


def team_or_self(session: Session, owner: Owner) -> Owner:
    """Whose a new bot of theirs is."""
    team_id = session.get_one(Person, owner.person_id).team_id if owner.person_id else None
    return owner if team_id is None else Owner(team_id=team_id)


def people_of(session: Session, owner: Owner) -> Sequence[Person]:
    """Those who make up this owner now."""
    if owner.team_id is not None:
        return session.scalars(select(Person).where(Person.team_id == owner.team_id).order_by(Person.id)).all()
    return [] if owner.person_id is None else [session.get_one(Person, owner.person_id)]


def owned_by(*owners: Owner) -> ColumnElement[bool]:
    """The bots of any of these."""
    people = [owner.person_id for owner in owners if owner.person_id]
    teams = [owner.team_id for owner in owners if owner.team_id]
    return (Bot.person_id.in_(people) if people else false()) | (Bot.team_id.in_(teams) if teams else false())


def record_authors(version: Version, person_ids: Collection[int], team_id: int | None) -> None:
    kept = [author for author in version.authors if author.person_id in person_ids]
    version.authors = kept + [Author(person_id=each) for each in sorted(set(person_ids) - version.person_ids)]
    version.team_id, version.in_doubt = team_id, False
