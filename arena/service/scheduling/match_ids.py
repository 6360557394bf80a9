"""Sets match ids aside, so that the ids which the public sees do not tell how many hidden matches were played."""

from typing import cast

from sqlalchemy import Table
from sqlalchemy.orm import Session

from arena.service.ladders.entries import last_match_id
from arena.store import dump
from arena.store.matches import Match
from arena.store.tournaments import Tournament


def reserve_match_ids(session: Session, tournament: Tournament, count: int) -> int:
    """The first of its `count` ids. They are set aside at the first call."""
    if tournament.last_reserved_match is None:
        tournament.last_reserved_match = last_match_id(session) + count
        dump.continue_ids(session.connection(), cast(Table, Match.__table__), tournament.last_reserved_match)
    return tournament.last_reserved_match - count + 1
