"""What the organiser does with accounts."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session, joinedload, selectinload

from arena.records.errors import ArenaError
from arena.service.access import Actor
from arena.service.accounts.credentials import find_user, issue, new_secret, revoke_all, secret_hash
from arena.service.accounts.teams import settle_bots_of
from arena.service.accounts.views import UserView
from arena.service.actions import Role, action, note
from arena.service.bots.owners import person_of, team_named, user_named
from arena.service.home import Home
from arena.service.names import clean_name, name_key
from arena.service.views import Page
from arena.store.accounts import Credential, CredentialKind, User
from arena.store.base import LARGEST_ID, now
from arena.store.bots import Entry
from arena.store.people import Person
from arena.store.sign_in import Login

RESET_DAYS = 7


def reset_path(secret: str) -> str:
    return f"/reset?secret={secret}"


def awaiting_account(session: Session, name: str) -> Person | None:
    """The one with no account for whom the organiser has entered bots under this name."""
    named = session.scalars(select(Person).where(Person.user_id.is_(None), Person.handle != "").order_by(Person.id))
    return next((person for person in named if name_key(person.handle) == name_key(name)), None)


def create_user(session: Session, name: str, person: Person, organiser: bool = False) -> User:
    _require_free(session, name)
    person.user = User(name=name, key=name_key(name), organiser=organiser)
    session.add(person)
    session.flush()
    return person.user


def _require_free(session: Session, name: str) -> None:
    if existing := user_named(session, name):
        raise ArenaError(f"There is already a user named {existing.name!r}.")
    if team := team_named(session, name):
        raise ArenaError(f"A team is called {team.name!r}. Choose another name.")


def password_secret(session: Session, user: User) -> str:
    """The secret of a link at which the user chooses a password."""
    return issue(session, user, CredentialKind.RESET, timedelta(days=RESET_DAYS))


def password_secrets(session: Session, users: Sequence[User]) -> list[str]:
    """As `password_secret`, for a whole class in two statements. Their earlier links stop working."""
    theirs = (Credential.user_id.in_([user.id for user in users]), Credential.kind == CredentialKind.RESET)
    session.execute(delete(Credential).where(*theirs))
    secrets, ends = [new_secret() for _ in users], now() + timedelta(days=RESET_DAYS)
    same = {"kind": CredentialKind.RESET, "label": "", "expires_at": ends}
    rows = [
        {"user_id": user.id, "secret_hash": secret_hash(each), **same}
        for user, each in zip(users, secrets, strict=True)
    ]
    if rows:
        session.execute(insert(Credential), rows)
    return secrets


def add_user(home: Home, name: str, organiser: bool = False, assistant: bool = False) -> str:
    """Returns the secret of the link at which the user chooses a password."""
    name = clean_name(name, "user")
    with home.db.write() as session:
        person = awaiting_account(session, name) or Person(handle=name)
        user = create_user(session, name, person, organiser)
        person.invited, user.assistant = True, assistant and not organiser
        _note(session, user, new=_role(user))
        return password_secret(session, user)


def reset_password(home: Home, name: str) -> str:
    """End the password, sessions and tokens, in case they were stolen. Returns the secret of a link for a new one."""
    with home.db.write() as session:
        user = find_user(session, name)
        if user.disabled_reason is not None:
            raise ArenaError(f"{user.name} is disabled. Enable the account first.")
        user.password_hash = None
        revoke_all(session, user, *CredentialKind)
        _note(session, user)
        return password_secret(session, user)


def disable_user(home: Home, name: str, reason: str) -> None:
    """Sign a user out everywhere, and stop their bots."""
    with home.db.write() as session:
        user = find_user(session, name)
        user.disabled_reason = reason.strip() or "No reason was given."
        _note(session, user, new={"reason": user.disabled_reason})
        revoke_all(session, user, CredentialKind.SESSION, CredentialKind.RESET)
        settle_bots_of(session, person_of(session, user))


def enable_user(home: Home, name: str) -> None:
    """A bot that was disabled for a reason of its own stays so."""
    with home.db.write() as session:
        user = find_user(session, name)
        user.disabled_reason = None
        _note(session, user)
        settle_bots_of(session, person_of(session, user))


@action("users.rename", Role.ORGANISER, "POST /users/{name}/rename")
def rename_user(home: Home, actor: Actor, name: str, new_name: str) -> UserView:
    """Give an account another name to sign in with. It keeps all that is its own."""
    new_name = clean_name(new_name, "user")
    with home.db.write() as session:
        user = find_user(session, name)
        if name_key(new_name) != user.key:
            _require_free(session, new_name)
            if awaiting_account(session, new_name):
                raise ArenaError(f"Bots here belong to {new_name!r}. If that is {user.name}, link the two.")
        session.execute(update(Entry).where(Entry.late_by == user.name).values(late_by=new_name))
        person = person_of(session, user)
        note(session, new_name, old={"name": user.name}, new={"name": new_name}, people=[person.id])
        user.name, user.key, person.handle = new_name, name_key(new_name), new_name
        return user_view(person)


def set_role(home: Home, name: str, *, organiser: bool = False, assistant: bool = False) -> None:
    with home.db.write() as session:
        user = find_user(session, name)
        if not organiser:
            require_another_organiser(session, user)
        old = _role(user)
        user.organiser, user.assistant = organiser, assistant and not organiser
        session.execute(update(Login).where(Login.person_id == person_of(session, user).id).values(gave_role=False))
        _note(session, user, old=old, new=_role(user))


def _role(user: User) -> dict[str, str]:
    return {"role": "organiser" if user.organiser else "assistant" if user.assistant else "member"}


def _note(session: Session, user: User, **values: dict[str, str]) -> None:
    note(session, user.name, **values, people=[person_of(session, user).id])


def require_another_organiser(session: Session, user: User) -> None:
    others = select(User.id).where(User.organiser, User.disabled_reason.is_(None), User.id != user.id)
    if user.organiser and session.scalar(others.limit(1)) is None:
        raise ArenaError(f"{user.name} is the last organiser, and stays. Make someone else an organiser first.")


def get_user(home: Home, name: str) -> UserView:
    with home.db.read() as session:
        return user_view(person_of(session, find_user(session, name)))


def list_users(home: Home, search: str = "", after: int = 0, limit: int = 100) -> Page[UserView]:
    """Oldest first. The page's cursor is the next `after`."""
    chosen = (User.id > min(after, LARGEST_ID), User.key.contains(name_key(search), autoescape=True))
    query = select(Person).join(Person.user).where(*chosen).order_by(User.id).limit(limit + 1)
    with home.db.read() as session:
        people = session.scalars(query.options(joinedload(Person.team), selectinload(Person.outside_ids))).all()
        following = people[limit - 1].user_id if len(people) > limit else None
        return Page(items=list(map(user_view, people[:limit])), next=following)


def user_view(person: Person) -> UserView:
    user = person.user
    assert user is not None
    return UserView(
        name=user.name,
        organiser=user.organiser,
        disabled=user.disabled_reason,
        has_password=user.password_hash is not None,
        created_at=user.created_at,
        assistant=user.assistant,
        team=person.team.name if person.team else None,
        full_name=person.name or None,
        student_id=next((each.value for each in person.outside_ids if each.kind == "student_id"), None),
    )
