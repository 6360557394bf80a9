"""Sets a tournament's marking scheme, and says which entries were late."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from arena.ranking.marks import split_scheme
from arena.service.course.roster import enrolled
from arena.service.home import Home
from arena.service.names import name_key, no_such
from arena.service.tournaments.plan import scheme_of
from arena.service.tournaments.reports import find_tournament
from arena.store.tournaments import Tournament, TournamentEntry


def set_marks(home: Home, name: str, lines: Sequence[str]) -> None:
    """With no lines, it has no marks."""
    with home.db.write() as session:
        tournament = find_tournament(session, name)
        tournament.marks = split_scheme(lines) or None
        scheme_of(tournament)


def marking_scheme(home: Home, name: str) -> list[str]:
    with home.db.read() as session:
        return find_tournament(session, name).marks or []


def set_late(home: Home, name: str, who: str, late: bool) -> None:
    with home.db.write() as session:
        tournament = find_tournament(session, name)
        if not (entries := entries_of(tournament, who)):
            raise no_such("entry", who, (entry.name for entry in tournament.entries))
        for entry in entries:
            entry.late = late


def entries_of(tournament: Tournament, who: str) -> list[TournamentEntry]:
    """The entry of this name, or else those of this user, team or student id."""
    field, key = [entry for entry in tournament.entries if not entry.reference], name_key(who)
    if named := [entry for entry in field if name_key(entry.name) == key]:
        return named

    def names(entry: TournamentEntry) -> set[str]:
        return {
            name_key(name) for person in [{"": entry.account or ""}, *(entry.people or ())] for name in person.values()
        }

    return [entry for entry in field if key and key in names(entry)]


def sent_nothing(home: Home, name: str) -> list[str]:
    with home.db.read() as session:
        return without_an_entry(session, find_tournament(session, name))


def without_an_entry(session: Session, tournament: Tournament) -> list[str]:
    """The roster's students who have no row."""
    field = [entry for entry in tournament.entries if not entry.reference]
    entered = {person.get("account") for entry in field for person in entry.people or ()}
    entered |= {entry.account for entry in field if entry.account}
    students = [user for user in enrolled(session) if not (user.organiser or user.assistant)]
    return [user.name for user in students if user.name not in entered and (user.team or user.name) not in entered]
