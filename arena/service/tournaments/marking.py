"""Sets a tournament's marking scheme, and says which entries were late."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.ranking.marks import split_scheme
from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.actions import note
from arena.service.bots.owners import answers_to, everyone
from arena.service.course.roster import enrolled, is_staff
from arena.service.home import Home
from arena.service.names import name_key, no_such, split_id
from arena.service.tournaments.entering.intake import student_ids
from arena.service.tournaments.marks.adopting import adopt
from arena.service.tournaments.marks.lateness import count_as_late
from arena.service.tournaments.marks.of_students import work_of
from arena.service.tournaments.marks.releasing import changing_marks
from arena.service.tournaments.plan import scheme_of
from arena.service.tournaments.reports import find_tournament
from arena.service.tournaments.schedule import field_with_people
from arena.store.assignments import Assignment
from arena.store.people import Person
from arena.store.tournaments import EntryPerson, Tournament, TournamentEntry


def set_marks(home: Home, name: str, lines: Sequence[str]) -> None:
    """With no lines, it has no marks."""
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        with changing_marks(session, tournament):
            old, tournament.marks = tournament.marks, split_scheme(lines) or None
            note(session, tournament.name, old={"scheme": old}, new={"scheme": tournament.marks})
            scheme_of(tournament)
        adopt(session, tournament)


def marking_scheme(home: Home, name: str) -> list[str]:
    with home.db.read() as session:
        return find_tournament(session, name, ORGANISER).marks or []


def set_late(home: Home, name: str, who: str, late: bool) -> None:
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        if not (entries := entries_of(session, tournament, who)):
            raise no_such("entry", who, (entry.name for entry in tournament.entries))
        for entry in entries:
            change = {"old": {"late": entry.late}, "new": {"late": late}}
            note(session, f"{entry.name} in {tournament.name}", **change, people=entry.person_ids)
            with changing_marks(session, tournament, entry.person_ids):
                count_as_late(session, tournament, entry, late)


def entries_of(session: Session, tournament: Tournament, who: str) -> list[TournamentEntry]:
    """Those that have this name, or are by this person or team. If they are different people's, the error asks which.

    An author chooses their bot's name, so that counts for no more than a classmate's login. `entry:SEED` names one.
    """
    field, key = [entry for entry in field_with_people(session, tournament) if not entry.reference], name_key(who)
    if (seed := split_id("entry", who)) is not None:
        return [entry for entry in field if entry.position + 1 == seed]

    def is_named(entry: TournamentEntry) -> bool:
        return key in (name_key(entry.name), name_key(entry.private_name or ""))

    def is_theirs(entry: TournamentEntry) -> bool:
        said = [
            entry.team.name if entry.team else "",
            *(value for each in entry.people for value in each.said.values()),
        ]
        return key in map(name_key, said) or any(each.person and answers_to(each.person, who) for each in entry.people)

    found = [entry for entry in field if key and (is_named(entry) or is_theirs(entry))]
    if len(found) > 1 and not set.intersection(*(entry.person_ids for entry in found)):
        choices = " or ".join(map(described_entry, found))
        raise ArenaError(f"{who!r} fits the entries of several people. Which do you mean: {choices}?")
    return list(filter(is_named, found)) or found


def described_entry(entry: TournamentEntry) -> str:
    facts = dict.fromkeys(filter(None, [entry.private_name or entry.name, entry.account, student_ids(entry)]))
    return f"entry:{entry.position + 1} ({', '.join(facts)})"


def sent_nothing(home: Home, name: str) -> list[str]:
    with home.db.read() as session:
        return without_an_entry(session, find_tournament(session, name, ORGANISER))


def without_an_entry(session: Session, tournament: Tournament) -> list[str]:
    """Its assignment's students, or else the roster's, who have no row and have handed nothing in."""
    if assignment := session.get(Assignment, tournament.id):
        idle = [each for each, work in work_of(session, assignment).items() if not (work.entries or work.hand_ins)]
        return [person.label for person in everyone(session, Person.id.in_(idle))]
    entered = set(session.scalars(select(EntryPerson.person_id).where(EntryPerson.tournament_id == tournament.id)))
    return [person.label for person in enrolled(session) if person.id not in entered and not is_staff(person)]
