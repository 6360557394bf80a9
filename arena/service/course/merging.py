"""Corrects who is who: links an account with a student, takes the two apart, and merges two people."""

from pydantic import Field
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.records.owner import Owner
from arena.service.access import Actor
from arena.service.accounts.credentials import find_user
from arena.service.accounts.teams import settle_bots_of, settle_teams
from arena.service.actions import Role, action, note
from arena.service.bots.owners import (
    account_or_person,
    described,
    everyone,
    one_of,
    person_of,
    record_authors,
)
from arena.service.course.people import clashing_id
from arena.service.home import Home
from arena.service.names import no_such
from arena.service.views import ApiModel
from arena.store.accounts import User
from arena.store.assignments import PER_STUDENT
from arena.store.bots import Version
from arena.store.jobs import Job
from arena.store.operations.history import Event, EventPerson
from arena.store.people import OutsideId, Person
from arena.store.references import forget, is_unused, repoint, repoint_column
from arena.store.reviews import StoredReview
from arena.store.sign_in import Login
from arena.store.tournaments import EntryPerson, TournamentEntry


class PersonView(ApiModel):
    key: str = Field(description="It names exactly this person in a command")
    account: str | None
    name: str
    ids: list[str]
    on_roster: bool
    team: str | None


@action("people.list", Role.STAFF, "GET /people")
def list_people(home: Home, actor: Actor) -> list[PersonView]:
    """Everyone who is known, with an account or without, oldest first."""
    with home.db.read() as session:
        return list(map(person_view, everyone(session)))


@action("people.link", Role.ORGANISER, "POST /users/{name}/link")
def link(home: Home, actor: Actor, name: str, student: str) -> PersonView:
    """Say that an account is a student's. An account that a roster made for them, and that they never used, goes."""
    with home.db.write() as session:
        holder = person_of(session, find_user(session, name))
        return _merged(session, actor, holder, student, link=True)


@action("people.merge", Role.ORGANISER, "POST /people/merge")
def merge(home: Home, actor: Actor, kept: str, other: str) -> PersonView:
    """All that `other` has becomes `kept`'s. If both have an account, that of `other` goes."""
    with home.db.write() as session:
        person = account_or_person(session, kept)
        return _merged(session, actor, person, other, link=False)


def _merged(session: Session, actor: Actor, kept: Person, who: str, link: bool) -> PersonView:
    other = _another(session, who, kept)
    # The other's ways of signing in would open the organiser's account.
    if any(each.user and each.user.organiser for each in (kept, other)):
        actor.require_recent_sign_in()
    return person_view(merge_people(session, kept, other, link=link))


@action("people.unlink", Role.ORGANISER, "POST /users/{name}/unlink")
def unlink(home: Home, actor: Actor, name: str) -> PersonView:
    """Take an account and its student apart. The account keeps only what was uploaded through it.

    The answer is the student, who has no account until a roster gives them one.
    """
    with home.db.write() as session:
        user = find_user(session, name)
        student = person_of(session, user)
        if not (student.on_roster or student.name or student.outside_ids):
            raise ArenaError(f"{user.name} is linked to no student.")
        student.user, student.handle = None, ""
        session.flush()
        session.add(holder := Person(user=user, invited=student.invited))
        session.flush()
        for version in session.scalars(select(Version).where(Version.sender_id == student.id)).all():
            version.sender_id = holder.id
            if student.id in version.person_ids:
                _pass_on(session, version, student, holder)
        own = (Login.person_id == student.id, Login.of_account)
        session.execute(update(Login).where(*own).values(person_id=holder.id))
        settle_bots_of(session, student)
        note(session, user.name, old={"student": described(student)}, people=[student.id, holder.id])
        return person_view(student)


def merge_people(session: Session, kept: Person, other: Person, *, link: bool = False) -> Person:
    if kind := clashing_id(kept, other):
        fact = kind.replace("_", " ")
        raise ArenaError(f"{described(kept)} and {described(other)} differ in their {fact}, so they are two people.")
    spare = other.user if kept.user else None
    if spare and (spare.organiser or spare.assistant):
        raise ArenaError(f"{spare.name} is a staff account, which would be removed. Demote it first.")
    has_signed_in = session.scalar(select(Login.id).where(Login.person_id == other.id, Login.used).limit(1))
    if spare and link and (spare.password_hash is not None or has_signed_in):
        raise ArenaError(f"That student already uses the account {spare.name}. If both are theirs, merge the two.")
    user, teams = kept.user or other.user, {kept.team_id, other.team_id}
    facts = {"name": kept.name or other.name, "handle": kept.handle or other.handle}
    facts |= {"name": other.name} if other.on_roster and not kept.on_roster else {}
    on_roster, team_id = kept.on_roster or other.on_roster, kept.team_id or other.team_id
    note(session, kept.label, new={"is also": described(other)}, people=[kept.id])
    other.user, listed_at, invited = None, other.listed_at, kept.invited or other.invited
    session.flush()
    _drop_twice_named(session, kept, other)
    repoint(session, Person, other.id, kept.id)
    session.execute(update(Event).where(Event.actor_id == other.id).values(actor_id=kept.id))
    repoint_column(session, EventPerson.__table__.c.person_id, other.id, kept.id)
    for asked in (Job, StoredReview):
        keys = Owner(other.id).key, Owner(kept.id).key
        session.execute(update(asked).where(asked.requested_by == keys[0]).values(requested_by=keys[1]))
    session.expire_all()
    session.delete(other)
    kept.listed_at = max(filter(None, [kept.listed_at, listed_at]), default=None)
    kept.user, kept.on_roster, kept.invited, kept.team_id = user, on_roster, invited, team_id
    kept.name, kept.handle = facts["name"], facts["handle"]
    kept.outside_ids = list({(each.kind, each.value): each for each in reversed(kept.outside_ids)}.values())[::-1]
    if spare and user:
        session.execute(update(StoredReview).where(StoredReview.user_id == spare.id).values(user_id=user.id))
        forget(session, User, spare.id)
        session.delete(spare)
    session.flush()
    settle_teams(session, [each for each in teams if each])
    settle_bots_of(session, kept)
    return kept


def drop_unused_people(session: Session) -> None:
    """Those who were known only from files that are gone."""
    chosen = (Person.user_id.is_(None), ~Person.on_roster, is_unused(Person, but=[OutsideId, *PER_STUDENT]))
    unused = session.scalars(select(Person.id).where(*chosen)).all()
    for table in (OutsideId, *PER_STUDENT):
        session.execute(delete(table).where(table.person_id.in_(unused)))
    session.execute(delete(Person).where(Person.id.in_(unused)))


def person_view(person: Person) -> PersonView:
    return PersonView(
        key=f"person:{person.id}",
        account=person.user.name if person.user else None,
        name=person.name or person.label,
        ids=[each.value for each in person.outside_ids],
        on_roster=person.on_roster,
        team=person.team.name if person.team else None,
    )


def _another(session: Session, who: str, than: Person) -> Person:
    others = everyone(session, Person.id != than.id)
    if (found := one_of(others, who)) is None:
        raise no_such("other person", who, (each.label for each in others))
    return found


def _drop_twice_named(session: Session, kept: Person, other: Person) -> None:
    """An entry that names both keeps one row."""
    shared = (TournamentEntry.people.any(EntryPerson.person_id == each.id) for each in (kept, other))
    for entry in session.scalars(select(TournamentEntry).where(*shared)).all():
        entry.people = [each for each in entry.people if each.person_id != other.id]
    session.flush()


def _pass_on(session: Session, version: Version, student: Person, holder: Person) -> None:
    record_authors(version, version.person_ids - {student.id} | {holder.id}, version.team_id)
    if version.bot.person_id == student.id:
        version.bot.person_id = holder.id
    for entry in session.scalars(select(TournamentEntry).where(TournamentEntry.version_id == version.id)).all():
        for each in entry.people:
            if each.person_id == student.id:
                each.person = holder
