"""What people do for themselves: sign up, prove who they are, and choose a password."""

from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.service.access import Actor
from arena.service.accounts.credentials import actor_for, find_user, require_admitted, revoke_all, valid_credential
from arena.service.accounts.invitations import find_invitation, get_invitation
from arena.service.accounts.passwords import hash_password, matches_hash
from arena.service.accounts.users import awaiting_account, create_user
from arena.service.bots.owners import user_named
from arena.service.home import Home
from arena.service.names import clean_name
from arena.store.accounts import CredentialKind, User
from arena.store.people import Person


class WrongPasswordError(ArenaError):
    """The name and the password do not go together."""


def sign_up(home: Home, name: str, password: str, invitation: str | None = None) -> Actor:
    is_founder = invitation is not None and get_invitation(home, invitation).founding
    if not is_founder and (home.site.roster_only or not home.site.passwords):
        raise NotAllowedError("Nobody can sign up with a password here. Ask the organiser how to sign in.")
    if invitation is None and home.site.signup != "open":
        raise NotAllowedError("Accounts here are by invitation. Ask the organiser for a link.")
    name = clean_name(name, "user")
    with home.db.read() as session:
        _may_sign_up(session, name, invitation)
    password_hash = hash_password(password)
    with home.db.write() as session:
        founding = _may_sign_up(session, name, invitation)
        if invitation is not None:
            find_invitation(session, invitation).uses_left -= 1
        person = awaiting_account(session, name) or Person()
        user = create_user(session, name, person, organiser=founding)
        user.password_hash, person.invited = password_hash, invitation is not None
        return actor_for(session, user)


def _may_sign_up(session: Session, name: str, invitation: str | None) -> bool:
    """Raises if not. Returns whether the account would be the first organiser's."""
    founding = invitation is not None and find_invitation(session, invitation).founding
    if user_named(session, name):
        raise ArenaError(f"The name {name!r} is taken. Choose another.")
    # The organiser can enter bots for an owner with no account, and the account of that name may read their source.
    if not founding and awaiting_account(session, name):
        raise ArenaError(f"Bots here belong to {name!r}. If that is you, ask the organiser to create your account.")
    return founding


def check_password(home: Home, name: str, password: str, *, to_connect: bool = False) -> Actor:
    """Where passwords are turned off, one still serves `to_connect` its account with another way to sign in."""
    with home.db.read() as session:
        user = user_named(session, name)
    if not matches_hash(password, user.password_hash if user else None) or user is None:
        raise WrongPasswordError("The name or the password is wrong.")
    if not to_connect:
        _require_passwords(home, user)
    with home.db.read() as session:
        require_admitted(session, home.site, user)
        return actor_for(session, user)


def change_password(home: Home, name: str, password: str, revoke_tokens: bool = False) -> None:
    """Every browser is signed out. Whoever knew the old password may also have made a token."""
    password_hash = hash_password(password)
    with home.db.write() as session:
        _set_password(session, user := find_user(session, name), password_hash)
        if revoke_tokens:
            revoke_all(session, user, CredentialKind.TOKEN)


def reset_holder(home: Home, secret: str) -> str:
    """Whose password a link is for."""
    with home.db.read() as session:
        _require_passwords(home, user := _reset_user(session, secret))
        return user.name


def finish_reset(home: Home, secret: str, password: str) -> str:
    """Returns the user's name."""
    reset_holder(home, secret)
    password_hash = hash_password(password)
    with home.db.write() as session:
        user = _reset_user(session, secret)
        _set_password(session, user, password_hash)
        return user.name


def _require_passwords(home: Home, user: User) -> None:
    """An organiser's always works, so that a provider that is down or set up wrongly cannot lock everyone out."""
    if not (home.site.passwords or user.organiser):
        raise NotAllowedError("The organiser has turned passwords off. Sign in through your university or your course.")


def _reset_user(session: Session, secret: str) -> User:
    if (found := valid_credential(session, CredentialKind.RESET, secret.strip())) is None:
        raise NotFoundError("This link has been used, has expired or was not copied whole. Ask for another.")
    return found.user


def _set_password(session: Session, user: User, password_hash: str) -> None:
    user.password_hash = password_hash
    revoke_all(session, user, CredentialKind.SESSION, CredentialKind.RESET)
