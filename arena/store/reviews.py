"""The table of the reviews that users have asked for."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from arena.store.base import Base, now


class StoredReview(Base):
    """Of one bot in a match, or of a person in their game. It waits for its job until it has `data` or a `failure`."""

    __tablename__ = "reviews"
    __table_args__ = (Index(None, "requested_by", "asked_at"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(unique=True)
    requested_by: Mapped[str | None]
    asked_at: Mapped[datetime] = mapped_column(default=now)
    # The index, in the replay's bots, of the player that is reviewed.
    position: Mapped[int]
    match_id: Mapped[int | None] = mapped_column(ForeignKey("matches.id"), index=True)

    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    game_id: Mapped[str | None]
    # A game is stored nowhere else. Its replay has no names, as a bot may yet be renamed or erased.
    replay: Mapped[bytes | None] = mapped_column(deferred=True)
    # For each player of that replay, a bot's id or null.
    bot_ids: Mapped[list[Any] | None]

    # A `Review`, as compressed JSON.
    data: Mapped[bytes | None]
    failure: Mapped[str | None]
