"""Finds the account behind the name of a bot's owner."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.service.names import name_key
from arena.store.accounts import User


def user_named(session: Session, name: str) -> User | None:
    return session.scalar(select(User).where(User.key == name_key(name)))
