"""What the organiser does with accounts."""

from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.service.accounts.credentials import find_user, issue, revoke_all
from arena.service.accounts.views import UserView
from arena.service.bots.owners import team_named, user_named
from arena.service.bots.participation import disable_in, enable_in
from arena.service.home import Home
from arena.service.names import clean_name, name_key
from arena.service.views import Page
from arena.store.accounts import CredentialKind, User
from arena.store.base import LARGEST_ID
from arena.store.bots import Bot
from arena.store.tournaments import TournamentEntry

RESET_DAYS = 7
_OWNER_DISABLED = "Its owner's account is disabled."


def reset_path(secret: str) -> str:
    return f"/reset?secret={secret}"


def owners_like(session: Session, name: str) -> list[str]:
    """The owners of bots and of tournaments' entries whose names read as this one."""
    owners = session.scalars(select(Bot.owner).union(select(TournamentEntry.account)))
    return [owner for owner in owners if owner is not None and name_key(owner) == name_key(name)]


def create_user(session: Session, name: str, organiser: bool) -> User:
    """The bots that were entered in this name become the account's."""
    if team := team_named(session, name):
        raise ArenaError(f"A team is called {team!r}. Choose another name.")
    if owners := owners_like(session, name):
        session.execute(update(Bot).where(Bot.owner.in_(owners)).values(owner=name))
        session.execute(update(TournamentEntry).where(TournamentEntry.account.in_(owners)).values(account=name))
    user = User(name=name, key=name_key(name), organiser=organiser)
    session.add(user)
    session.flush()
    return user


def password_secret(session: Session, user: User) -> str:
    """The secret of a link at which the user chooses a password."""
    return issue(session, user, CredentialKind.RESET, timedelta(days=RESET_DAYS))


def add_user(home: Home, name: str, organiser: bool = False, assistant: bool = False) -> str:
    """Returns the secret of the link at which the user chooses a password."""
    name = clean_name(name, "user")
    with home.db.write() as session:
        if existing := user_named(session, name):
            raise ArenaError(f"There is already a user named {existing.name!r}.")
        user = create_user(session, name, organiser)
        user.assistant = assistant and not organiser
        return password_secret(session, user)


def reset_password(home: Home, name: str) -> str:
    """End the password, sessions and tokens, in case they were stolen. Returns the secret of a link for a new one."""
    with home.db.write() as session:
        user = find_user(session, name)
        if user.disabled_reason is not None:
            raise ArenaError(f"{user.name} is disabled. Enable the account first.")
        user.password_hash = None
        revoke_all(session, user, *CredentialKind)
        return password_secret(session, user)


def disable_user(home: Home, name: str, reason: str) -> None:
    """Sign a user out everywhere, and stop their bots."""
    with home.db.write() as session:
        user = find_user(session, name)
        user.disabled_reason = reason.strip() or "No reason was given."
        revoke_all(session, user, CredentialKind.SESSION, CredentialKind.RESET)
        for bot in session.scalars(select(Bot).where(Bot.owner == user.name, Bot.disabled_reason.is_(None))).all():
            disable_in(session, bot, _OWNER_DISABLED)


def enable_user(home: Home, name: str) -> None:
    """A bot that was disabled for a reason of its own stays so."""
    with home.db.write() as session:
        user = find_user(session, name)
        user.disabled_reason = None
        stopped = select(Bot).where(Bot.owner == user.name, Bot.disabled_reason == _OWNER_DISABLED)
        for bot in session.scalars(stopped).all():
            enable_in(session, bot)


def set_role(home: Home, name: str, *, organiser: bool = False, assistant: bool = False) -> None:
    with home.db.write() as session:
        user = find_user(session, name)
        if not organiser:
            require_another_organiser(session, user)
        user.organiser, user.assistant = organiser, assistant and not organiser


def require_another_organiser(session: Session, user: User) -> None:
    others = select(User.id).where(User.organiser, User.disabled_reason.is_(None), User.id != user.id)
    if user.organiser and session.scalar(others.limit(1)) is None:
        raise ArenaError(f"{user.name} is the last organiser, and stays. Make someone else an organiser first.")


def get_user(home: Home, name: str) -> UserView:
    with home.db.read() as session:
        return _view(find_user(session, name))


def list_users(home: Home, search: str = "", after: int = 0, limit: int = 100) -> Page[UserView]:
    """Oldest first. The page's cursor is the next `after`."""
    query = select(User).where(User.id > min(after, LARGEST_ID), User.key.contains(name_key(search), autoescape=True))
    with home.db.read() as session:
        users = session.scalars(query.order_by(User.id).limit(limit + 1)).all()
        following = users[limit - 1].id if len(users) > limit else None
        return Page(items=[_view(user) for user in users[:limit]], next=following)


def _view(user: User) -> UserView:
    return UserView(
        name=user.name,
        organiser=user.organiser,
        disabled=user.disabled_reason,
        has_password=user.password_hash is not None,
        created_at=user.created_at,
        assistant=user.assistant,
        team=user.team,
        full_name=(user.person or {}).get("name"),
        student_id=(user.person or {}).get("student_id"),
    )
