"""The table of what an erasure or a deletion has still to remove."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from arena.store.base import Base


class RemovalKind(StrEnum):
    FILE = "file"
    """A bundle or an artifact, with its image, unless a version still needs it."""
    OLD_NAME = "old name"
    """A bot's former name, in its replays."""
    TOURNAMENT = "tournament"
    """The matches and bots of deleted tournaments."""
    LOG = "log"
    """The deleted rows that SQLite's log and file hold until the log is written back."""
    SPARE_ROOM = "spare room"
    """Scraps of deleted rows in the unused parts of SQLite's pages."""


class Removal(Base):
    """It is added by the transaction that erases or deletes, and goes once it has been carried out."""

    __tablename__ = "removals"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[RemovalKind]
    digest: Mapped[str | None]
    bot_id: Mapped[int | None]
    # A job that was running may yet install the file as an image, so it is looked for until then.
    watch_until: Mapped[datetime | None]
