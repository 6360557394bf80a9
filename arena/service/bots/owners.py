"""Finds the account behind the name of a bot's owner."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.service.names import name_key
from arena.store.accounts import User


def user_named(session: Session, name: str) -> User | None:
    return session.scalar(select(User).where(User.key == name_key(name)))


def team_named(session: Session, name: str) -> str | None:
    teams = session.scalars(select(User.team).distinct())
    return next((team for team in teams if team is not None and name_key(team) == name_key(name)), None)


def owner_for(session: Session, name: str) -> str | None:
    """Who owns what is uploaded for this user or team. None if there is no such account."""
    user = user_named(session, name)
    return (user.team or user.name) if user else team_named(session, name)
