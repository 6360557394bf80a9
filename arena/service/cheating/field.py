"""Gathers what an audit looks at: the bots of a ladder or a tournament, their uploads and their matches."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, joinedload

from arena.audit.decisions import Player
from arena.service.access import ORGANISER
from arena.service.ladders.ladders import find_ladder
from arena.service.tournaments.reports import find_tournament
from arena.service.tournaments.schedule import field_with_people
from arena.store.assignments import Assignment
from arena.store.bots import Entry, Version
from arena.store.matches import Match, Purpose, SeatResult, StoredReplay


class Upload(NamedTuple):
    version_id: int
    number: int
    digest: str
    received_at: datetime


@dataclass
class AuditedBot:
    name: str
    owner: str | None
    side: str | int
    """What it shares with the other bots of the same person or team."""
    disqualified: bool
    uploads: list[Upload] = field(default_factory=list)
    """Those that are still stored, newest first."""
    people: set[int] = field(default_factory=set)
    earlier: bool = False
    """It is from another contest, and is there only for its source to be compared with."""
    authors: set[int] = field(default_factory=set)

    def may_share_with(self, other: "AuditedBot") -> bool:
        """A team may build on what one of its members made alone, and a member on the team's."""
        return bool(self.authors & other.authors) and (self.authors <= other.authors or self.authors >= other.authors)


class PlayedMatch(NamedTuple):
    seat_deals: int
    players: list[Player]
    points: list[int]


@dataclass
class AuditedField:
    ladder: str | None
    tournament: str | None
    members: dict[int, AuditedBot]
    """By their bots' ids."""
    matches: dict[int, PlayedMatch]
    """By their ids, newest first."""


def field_of(session: Session, ladder: str | None, tournament: str | None, with_matches: bool = True) -> AuditedField:
    if tournament is not None:
        cup = find_tournament(session, tournament, ORGANISER)
        rows = [row for row in reversed(field_with_people(session, cup)) if not row.reference]
        entered = (
            (row.version, row.private_name or row.name, row.owner, row.disqualified) for row in rows if row.version
        )
        played = (Match.tournament_id == cup.id) & (Match.purpose == Purpose.TOURNAMENT)
        return AuditedField(
            None, cup.name, _members(session, entered), _matches(session, played) if with_matches else {}
        )
    found = find_ladder(session, ladder)
    joined = select(Entry).where(Entry.ladder_id == found.id, Entry.joined_after.is_not(None))
    whole = joined.options(joinedload(Entry.bot), joinedload(Entry.version))
    entries = session.scalars(whole.order_by(Entry.listed.desc(), Entry.id.desc()))
    entered = ((entry.version, entry.bot.name, entry.bot.owner, entry.disqualified) for entry in entries)
    played = (Match.ladder_id == found.id) & (Match.purpose == Purpose.LADDER)
    return AuditedField(found.name, None, _members(session, entered), _matches(session, played))


def add_earlier(session: Session, audited: AuditedField, names: Iterable[str]) -> None:
    for name in names:
        other = field_of(session, None, name, with_matches=False)
        for bot_id, member in other.members.items():
            audited.members.setdefault(bot_id, replace(member, name=f"{other.tournament}: {member.name}", earlier=True))


def stored_handouts(session: Session, names: Iterable[str]) -> list[tuple[str, bytes]]:
    found = (session.get(Assignment, find_tournament(session, name, ORGANISER).id) for name in names)
    return [(each.handout_name, each.handout) for each in found if each and each.handout_name and each.handout]


def _members(session: Session, entered: Iterable[tuple[Version, str, str | None, str | None]]) -> dict[int, AuditedBot]:
    members: dict[int, AuditedBot] = {}
    for version, name, owner, disqualified in entered:
        if version.bot.house:
            continue
        member = members.setdefault(version.bot_id, AuditedBot(name, owner, _side(version), disqualified is not None))
        member.people |= version.person_ids
        upload = Upload(version.id, version.number, version.digest, version.received_at)
        if version.removed_at is None and upload not in member.uploads:
            member.uploads.append(upload)
            member.authors |= version.person_ids
    return members


def _side(version: Version) -> str | int:
    """Bots with no owner may be anyone's, so each is on a side of its own."""
    if version.team_id is not None:
        return f"team:{version.team_id}"
    return f"person:{min(version.person_ids)}" if version.person_ids else version.bot_id


def _matches(session: Session, played: ColumnElement[bool]) -> dict[int, PlayedMatch]:
    columns = Match.id, Match.deals, SeatResult.bot_id, SeatResult.version_id, SeatResult.points
    stored = select(*columns).join_from(Match, StoredReplay).join(SeatResult).where(played, Match.deals > 0)
    rows, matches = session.connection().execute(stored.order_by(Match.id.desc(), SeatResult.position)), {}
    for (number, deals), group in groupby(rows, key=itemgetter(0, 1)):
        seats = list(group)
        players, points = [Player(seat[2], seat[3]) for seat in seats], [seat[4] for seat in seats]
        matches[number] = PlayedMatch(deals * len(seats), players, points)
    return matches
