"""Tables for the final that ends a season. Its standings are not stored, as they follow from its matches."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from arena.store.base import Base


class Final(Base):
    """A final that has begun. Its matches are the ladder's rated matches after `after_match`."""

    __tablename__ = "finals"

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    after_match: Mapped[int]
    # The ladder's newest entry when the finalists were last picked. An upload in time may be stored a little later.
    newest_entry: Mapped[int]


class Finalist(Base):
    __tablename__ = "finalists"

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"), primary_key=True, index=True)


class ChosenBot(Base):
    """The bot that its owner wants in a ladder's final, in whichever version it plays by then."""

    __tablename__ = "chosen_bots"

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"), primary_key=True, index=True)
