"""Sessions and API tokens: random secrets that stand for a user."""

import hashlib
import secrets
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, cast

from pydantic import Field
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, joinedload

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError, PlatformError, ProofNeededError
from arena.records.owner import Owner
from arena.service.access import Actor, Scope
from arena.service.accounts.settings import SiteSettings
from arena.service.accounts.views import NewToken, TokenView
from arena.service.actions import Role, action, note
from arena.service.bots.owners import person_of, user_named
from arena.service.home import Home
from arena.service.names import LONGEST_NAME, no_such
from arena.store.accounts import Credential, CredentialKind, User
from arena.store.base import LARGEST_ID, now
from arena.store.people import Person, Team

_MOST_OF_A_KIND = 50
# The prefix lets people and secret scanners recognise a token that has leaked.
_TOKEN_PREFIX = "arena_"
_MOST_DAYS = 3_660
_PROOF_LASTS = timedelta(minutes=10)
_TOKEN_IS_NEW_FOR = timedelta(hours=1)
_USE_NOTED_EVERY = timedelta(hours=1)

TokenDays = Annotated[int | None, Field(ge=1, le=_MOST_DAYS, description="How long it lasts. By default, for ever")]


def new_secret() -> str:
    return secrets.token_hex(20)


def secret_hash(secret: str) -> str:
    """A fast hash is enough, as nobody can guess 160 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def actor_for(session: Session, user: User) -> Actor:
    theirs = select(Person.id, Team.id, Team.name).outerjoin(Person.team).where(Person.user_id == user.id)
    person_id, team_id, team = session.execute(theirs).one()
    return Actor(user.name, user.organiser, user.assistant, team, person_id, team_id)


def find_user(session: Session, name: str) -> User:
    if (user := user_named(session, name)) is None:
        raise no_such("user", name, session.scalars(select(User.name)))
    return user


def issue(session: Session, user: User, kind: CredentialKind, lifetime: timedelta) -> str:
    """A new secret that expires. The user's oldest make way, so that they cannot pile up."""
    stale = Credential.id.in_([old.id for old in _held(session, user, kind)[: 1 - _MOST_OF_A_KIND]])
    session.execute(delete(Credential).where(Credential.user_id == user.id, stale | (Credential.expires_at < now())))
    secret = new_secret()
    session.add(
        Credential(user=user, kind=kind, secret_hash=secret_hash(secret), label="", expires_at=now() + lifetime)
    )
    return secret


def valid_credential(session: Session, kind: CredentialKind, secret: str) -> Credential | None:
    query = select(Credential).where(Credential.secret_hash == secret_hash(secret), Credential.kind == kind)
    found = session.scalar(query.options(joinedload(Credential.user)))
    if found is None or found.user.disabled_reason is not None or (found.expires_at and found.expires_at < now()):
        return None
    return found


def require_admitted(session: Session, site: SiteSettings, user: User) -> None:
    if user.disabled_reason is not None:
        raise NotAllowedError(f"The organiser has disabled this account: {user.disabled_reason}")
    if not _is_admitted(session, site, user):
        raise NotAllowedError("Only the students on the roster may sign in here. Ask the organiser to add you.")


def _is_admitted(session: Session, site: SiteSettings, user: User) -> bool:
    return not site.roster_only or user.organiser or user.assistant or person_of(session, user).on_roster


def revoke_all(session: Session, user: User, *kinds: CredentialKind) -> None:
    session.execute(delete(Credential).where(Credential.user_id == user.id, Credential.kind.in_(kinds)))


def open_session(home: Home, name: str) -> str:
    with home.db.write() as session:
        lifetime = timedelta(days=home.site.session_days)
        return issue(session, find_user(session, name), CredentialKind.SESSION, lifetime)


def session_actor(home: Home, secret: str) -> Actor | None:
    with home.db.read() as session:
        found = valid_credential(session, CredentialKind.SESSION, secret)
        if found is None or not _is_admitted(session, home.site, found.user):
            return None
        return replace(actor_for(session, found.user), proved=_is_proved(found))


def token_actor(home: Home, token: str) -> Actor | None:
    with home.db.read() as session:
        found = valid_credential(session, CredentialKind.TOKEN, token)
        if found is None or not _is_admitted(session, home.site, found.user):
            return None
        actor = actor_for(session, found.user)
    if found.used_at is None or now() - found.used_at > _USE_NOTED_EVERY:
        # Neither a full disk nor another writer may hold a request up. The token's next use is then noted instead.
        with suppress(PlatformError), home.db.write(wait=False) as session:
            session.execute(update(Credential).where(Credential.id == found.id).values(used_at=now()))
    if found.scope == "submit":
        actor = replace(actor, organiser=False, assistant=False)
    old = now() - found.created_at > _TOKEN_IS_NEW_FOR
    return replace(actor, scope=cast(Scope, found.scope), by_token=True, proved=_is_proved(found), old_token=old)


def mark_proved(home: Home, secret: str) -> None:
    """The holder of this session or token has just given the account's password."""
    with home.db.write() as session:
        session.execute(update(Credential).where(Credential.secret_hash == secret_hash(secret)).values(proved_at=now()))


def _is_proved(credential: Credential) -> bool:
    return credential.proved_at is not None and now() - credential.proved_at < _PROOF_LASTS


def revoke_secret(home: Home, secret: str) -> None:
    with home.db.write() as session:
        session.execute(delete(Credential).where(Credential.secret_hash == secret_hash(secret)))


@action("tokens.create", Role.MEMBER, "POST /me/tokens", status=201)
def new_token(home: Home, actor: Actor, label: str = "", scope: Scope = "all", days: TokenDays = None) -> NewToken:
    """Make a token for your account. With a token, give your password at `/me/proof` first."""
    # A stolen token could otherwise outlive its revocation.
    if actor.by_token and not actor.proved:
        raise ProofNeededError
    return create_token(home, _account(actor), label, scope, days)


def create_token(home: Home, name: str, label: str, scope: Scope = "all", days: int | None = None) -> NewToken:
    token, ends = _TOKEN_PREFIX + new_secret(), None if days is None else now() + timedelta(days=days)
    with home.db.write() as session:
        user = find_user(session, name)
        session.execute(delete(Credential).where(Credential.user_id == user.id, Credential.expires_at < now()))
        if len(_held(session, user, CredentialKind.TOKEN)) >= _MOST_OF_A_KIND:
            raise NotAllowedError(f"You have {_MOST_OF_A_KIND} tokens. Revoke one on your account's page first.")
        terms = {"label": clean_label(label), "scope": scope, "expires_at": ends}
        session.add(row := Credential(user=user, kind=CredentialKind.TOKEN, secret_hash=secret_hash(token), **terms))
        session.flush()
        note(session, user.name, new={"token": row.id, **terms}, people=[person_of(session, user).id])
        return NewToken(**dict(TokenView.model_validate(row, from_attributes=True)), token=token)


@action("tokens.list", Role.MEMBER, "GET /tokens")
def list_tokens(home: Home, actor: Actor) -> list[TokenView]:
    """Your tokens that still work, oldest first."""
    with home.db.read() as session:
        held = _held(session, find_user(session, _account(actor)), CredentialKind.TOKEN)
        working = [row for row in held if row.expires_at is None or row.expires_at >= now()]
        return [TokenView.model_validate(row, from_attributes=True) for row in working]


@action("tokens.revoke", Role.MEMBER, "DELETE /tokens/{token_id}")
def revoke_token(home: Home, actor: Actor, token_id: int) -> None:
    """Revoke one of your tokens."""
    with home.db.write() as session:
        row = session.get(Credential, token_id) if 0 < token_id <= LARGEST_ID else None
        holder = person_of(session, row.user).id if row and row.kind == CredentialKind.TOKEN else None
        if row is None or holder is None or not actor.speaks_for(Owner(holder)):
            raise NotFoundError(f"You have no token {token_id}.")
        note(session, row.user.name, old={"token": row.id, "label": row.label}, people=[holder])
        session.delete(row)


def _account(actor: Actor) -> str:
    if actor.name is None:
        raise ArenaError("A token belongs to an account on a server. Run `arena login URL` first.")
    return actor.name


def clean_label(label: str) -> str:
    label = " ".join(label.split())
    if len(label) > LONGEST_NAME or not label.isprintable():
        raise ArenaError(f"A label is at most {LONGEST_NAME} printable characters.")
    return label


def _held(session: Session, user: User, kind: CredentialKind) -> list[Credential]:
    """Oldest first."""
    query = select(Credential).where(Credential.user_id == user.id, Credential.kind == kind)
    return list(session.scalars(query.order_by(Credential.id)))
