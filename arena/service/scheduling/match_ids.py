"""Sets match ids aside, so that the ids which the public sees do not tell how many hidden matches were played."""

from typing import cast

from sqlalchemy import Table, func, select
from sqlalchemy.orm import Session

from arena.store import dump
from arena.store.matches import Match
from arena.store.tournaments import Tournament

_MATCHES = cast(Table, Match.__table__)


def reserve_match_ids(session: Session, tournament: Tournament, count: int) -> int:
    """The first of its `count` ids. They are set aside at the first call."""
    if tournament.last_reserved_match is None:
        last = max(dump.last_id(session.connection(), _MATCHES), _last_reserved(session))
        tournament.last_reserved_match = last + count
    return tournament.last_reserved_match - count + 1


def unreserved_match_id(session: Session) -> int | None:
    """The id for an ordinary match, or None if the database's own choice is past all that were set aside."""
    reserved = _last_reserved(session)
    if not reserved or (session.scalar(select(func.max(Match.id))) or 0) > reserved:
        return None
    dump.continue_ids(session.connection(), _MATCHES, reserved + 1)
    return reserved + 1


def _last_reserved(session: Session) -> int:
    return session.scalar(select(func.max(Tournament.last_reserved_match))) or 0
