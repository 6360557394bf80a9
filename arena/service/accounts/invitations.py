"""Links that let people sign up."""

from datetime import timedelta

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotFoundError
from arena.service.accounts.credentials import clean_label, new_secret, secret_hash
from arena.service.accounts.views import InvitationView
from arena.service.actions import note
from arena.service.home import Home
from arena.store.accounts import Invitation, User
from arena.store.base import LARGEST_ID, now

DEFAULT_DAYS = 14
_MOST_USES, _MOST_DAYS = 10_000, 366


def invitation_path(secret: str) -> str:
    return f"/signup?invitation={secret}"


def invite(home: Home, label: str = "", uses: int = 1, days: int = DEFAULT_DAYS) -> str:
    """A new invitation's secret."""
    if not (1 <= uses <= _MOST_USES and 1 <= days <= _MOST_DAYS):
        raise ArenaError(f"An invitation is for 1 to {_MOST_USES:,} people, and lasts from 1 to {_MOST_DAYS} days.")
    with home.db.write() as session:
        note(session, new={"uses": uses, "days": days})
        return _add(session, Invitation(label=clean_label(label), uses_left=uses), days)


def founding_invitation(home: Home) -> str | None:
    """The secret of an invitation that makes the first organiser, or None if there is one. Earlier ones lapse."""
    with home.db.write() as session:
        session.execute(delete(Invitation).where(Invitation.founding))
        if _has_organiser(session):
            return None
        return _add(session, Invitation(label="The first organiser", founding=True, uses_left=1), DEFAULT_DAYS)


def get_invitation(home: Home, secret: str) -> InvitationView:
    with home.db.read() as session:
        return InvitationView.model_validate(find_invitation(session, secret), from_attributes=True)


def find_invitation(session: Session, secret: str) -> Invitation:
    found = session.scalar(select(Invitation).where(Invitation.secret_hash == secret_hash(secret.strip())))
    if found is None or not found.uses_left or found.expires_at < now() or (found.founding and _has_organiser(session)):
        raise NotFoundError("This invitation is used up, has expired or was not copied whole. Ask for another.")
    return found


def list_invitations(home: Home) -> list[InvitationView]:
    """Those that can still be used, oldest first."""
    usable = select(Invitation).where(Invitation.uses_left > 0, Invitation.expires_at > now(), ~Invitation.founding)
    with home.db.read() as session:
        rows = session.scalars(usable.order_by(Invitation.id))
        return [InvitationView.model_validate(row, from_attributes=True) for row in rows]


def revoke_invitation(home: Home, invitation_id: int) -> None:
    with home.db.write() as session:
        if (row := session.get(Invitation, invitation_id) if 0 < invitation_id <= LARGEST_ID else None) is None:
            raise NotFoundError(f"There is no invitation {invitation_id}.")
        note(session, f"Invitation {row.id}")
        session.delete(row)


def _add(session: Session, invitation: Invitation, days: int) -> str:
    secret = new_secret()
    invitation.secret_hash, invitation.expires_at = secret_hash(secret), now() + timedelta(days=days)
    session.add(invitation)
    return secret


def _has_organiser(session: Session) -> bool:
    return bool(session.scalar(select(exists().where(User.organiser, User.disabled_reason.is_(None)))))
