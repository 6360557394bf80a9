"""The table for what the organiser writes on the site."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from arena.store.base import Base, now


class Post(Base):
    """An announcement, or the About text. It does not say who wrote it."""

    __tablename__ = "posts"
    # A form for a post that was removed must not change a newer one.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    # None for the About text.
    title: Mapped[str | None]
    text: Mapped[str]
    revision: Mapped[int] = mapped_column(default=1)
    created_at: Mapped[datetime] = mapped_column(default=now)
    edited_at: Mapped[datetime | None]
