"""The keys with which the arena proves to a course site who it is. They are in the database, and so in backups."""

from typing import TYPE_CHECKING, Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.service.access import Actor
from arena.service.actions import Role, action, note
from arena.service.home import Home
from arena.store.sign_in import SigningKey

if TYPE_CHECKING:
    from joserfc.jwk import RSAKey


def new_key() -> SigningKey:
    """This takes a moment, so do it before a transaction."""
    from joserfc.jwk import RSAKey

    key = RSAKey.generate_key(2048, {"use": "sig", "alg": "RS256"}, auto_kid=True)
    return SigningKey(private_jwk=key.as_dict(private=True))


def signing_key(session: Session) -> "RSAKey":
    from joserfc.jwk import RSAKey

    return RSAKey.import_key(session.scalars(select(SigningKey)).one().private_jwk)


def public_keys(home: Home) -> dict[str, Any]:
    """As a JSON Web Key Set."""
    with home.db.read() as session:
        has_key = session.scalar(select(SigningKey.id)) is not None
        return {"keys": [signing_key(session).as_dict(private=False)] if has_key else []}


@action("sites.rotate", Role.ORGANISER, "POST /sites/new-key")
def rotate_key(home: Home, actor: Actor) -> None:
    """Replace the arena's key, at once. Course sites fetch the new one, and marks are sent again until they have."""
    key = new_key()
    with home.db.write() as session:
        session.execute(delete(SigningKey))
        session.add(key)
        note(session, new={"key": key.private_jwk["kid"]})
