"""Tables for the site's accounts. No secret is stored: only its hash."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.base import Base, now


class User(Base):
    """A way to sign in. What its user has done belongs to their `Person`."""

    __tablename__ = "users"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    # None until the user follows the link that the organiser gave them.
    password_hash: Mapped[str | None]
    organiser: Mapped[bool] = mapped_column(default=False)
    assistant: Mapped[bool] = mapped_column(default=False)
    disabled_reason: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


class CredentialKind(StrEnum):
    SESSION = "session"
    TOKEN = "token"
    RESET = "reset"


class Credential(Base):
    """A browser's session, an API token, or a link for choosing a password."""

    __tablename__ = "credentials"
    # A form that revokes a token which is already gone must not hit a newer one.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    kind: Mapped[CredentialKind]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str]
    scope: Mapped[str] = mapped_column(default="all")
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]
    used_at: Mapped[datetime | None]
    proved_at: Mapped[datetime | None]

    user: Mapped[User] = relationship()


class Invitation(Base):
    __tablename__ = "invitations"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    secret_hash: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str]
    # It makes the first organiser, and is good only while there is none.
    founding: Mapped[bool] = mapped_column(default=False)
    uses_left: Mapped[int]
    expires_at: Mapped[datetime]
