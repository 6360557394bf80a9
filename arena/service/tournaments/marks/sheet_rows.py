"""Finds whose each row of a sheet is. Whose each entry is was settled when it came in."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from arena.service.course.headings import same_title
from arena.service.course.identity import Identity
from arena.service.course.people import called, identify, identities_of, names_agree
from arena.service.course.roster import enrolled
from arena.service.course.sheets import Sheet, Student
from arena.service.tournaments.entering.senders import known_in
from arena.service.tournaments.marks.of_students import upload_order
from arena.service.tournaments.schedule import field_with_people
from arena.store.people import Person
from arena.store.tournaments import EntryPerson, Tournament, TournamentEntry


@dataclass
class SheetRow:
    student: Student
    person_id: int | None = None
    entries: list[TournamentEntry] = field(default_factory=list)
    on_roster: bool = False
    in_doubt: bool = False
    """It has no entry, but one may be theirs."""
    mistaken: bool = False
    """The arena has a namesake's entry on record as theirs."""

    @property
    def counted(self) -> TournamentEntry | None:
        """Of several entries, the last one that played."""
        return max(self.entries, key=upload_order, default=None)

    @property
    def sent_as(self) -> str:
        """The name that the site's download gave their entry: their own, or their group's."""
        own = self.student.person
        for said in _as_sent(self.counted) if self.counted else ():
            same_id = any(
                getattr(own, kind) and getattr(own, kind) == getattr(said, kind) for kind in ("canvas", "moodle")
            )
            if same_id or said == Identity(name=said.name):
                return said.name
        return ""


def place_rows(session: Session, tournament: Tournament, sheet: Sheet) -> list[SheetRow]:
    entries = [entry for entry in field_with_people(session, tournament) if not entry.reference]
    rows = _by_person(session, tournament, sheet.students, entries)
    settled = _by_site(sheet, rows, entries)
    _doubt_names(rows, [entry for entry in entries if entry not in settled])
    groups = {
        entry.file_name: entry for entry in sorted(entries, key=upload_order) if entry.file_name and not entry.team
    }
    teams = {team: called(team, groups) for team in {row.student.team for row in rows} if team}
    teams = {team: group for team, group in teams.items() if group and same_title(team, group)}
    for row in rows:
        # A group that the arena does not know. Whoever joined one of its own teams later did not do that team's work.
        if not (row.entries or row.in_doubt) and (group := teams.get(row.student.team or "")):
            row.entries = [groups[group]]
    return rows


def _by_person(
    session: Session, tournament: Tournament, students: Sequence[Student], entries: Sequence[TournamentEntry]
) -> list[SheetRow]:
    known, theirs = known_in(tournament), defaultdict[int, list[TournamentEntry]](list)
    for entry in entries:
        for author in entry.person_ids:
            theirs[author].append(entry)
    owners: list[tuple[int | None, list[TournamentEntry]]] = [(person.id, theirs[person.id]) for person in known]
    identities = list(known.values())
    # An entry whose person is in doubt still has the course site's own id, which its sheet has too.
    for entry in entries:
        for each in (each for each in entry.people if each.person is None):
            owners.append((None, [entry]))
            identities.append([Identity(**each.said)])
    on_roster = _on_roster([student.person for student in students], enrolled(session))
    # The roster can link a sheet and a download that have no id in common.
    wanted = [
        identities_of(person)[0].model_copy(update={"moodle": ""}).updated(student.person) if person else student.person
        for student, person in zip(students, on_roster, strict=True)
    ]
    fits = identify(wanted, identities, only_by_id=range(len(known), len(owners)), one_assignment=True)
    rows = []
    for student, person, fit in zip(students, on_roster, fits, strict=True):
        person_id, own = owners[fit.index] if fit.index is not None else (None, [])
        rows.append(
            SheetRow(student, person.id if person else person_id, own, person is not None, in_doubt=bool(fit.could_be))
        )
    return rows


def _on_roster(rows: Sequence[Identity], roster: Sequence[Person]) -> list[Person | None]:
    fits = identify(rows, list(map(identities_of, roster)), only_by_id=range(len(roster)))
    return [None if fit.index is None else roster[fit.index] for fit in fits]


def _by_site(sheet: Sheet, rows: Sequence[SheetRow], entries: Sequence[TournamentEntry]) -> set[TournamentEntry]:
    """Where the sheet itself says whose a download's file is, that outweighs the tie. Gives the entries so settled."""
    sent = [(entry, said) for entry in entries if not any(map(_was_given, entry.people)) for said in _as_sent(entry)]
    students = {row.student.row: row.student.person for row in rows}
    own, settled = defaultdict[int, list[TournamentEntry]](list), set[TournamentEntry]()
    for at, theirs in sheet.site.rows_of(sheet, students, [said for _, said in sent]).items():
        settled.add(sent[at][0])
        for index in theirs:
            own[index].append(sent[at][0])
    guessed = {each.person_id: entry for entry in settled for each in entry.people if each.by_name}
    wrong = set[TournamentEntry]()
    for row in rows:
        if row.on_roster and (entry := guessed.get(row.person_id)) and entry not in own[row.student.row]:
            row.mistaken = True
            wrong.add(entry)
    for row in rows:
        # A member of the sender's team in the arena shares the entry, whatever their own number.
        kept = [each for each in row.entries if each not in settled or (_is_teammate(row, each) and each not in wrong)]
        if own[row.student.row] or kept != row.entries:
            row.entries, row.in_doubt = list(dict.fromkeys(own[row.student.row] + kept)), False
            if not row.on_roster and not any(row.person_id in each.person_ids for each in set(row.entries) - wrong):
                row.person_id = None
    return settled


def _doubt_names(rows: Sequence[SheetRow], entries: Sequence[TournamentEntry]) -> None:
    """A name that fitted one student of the roster may fit another in the sheet."""
    guesses = [(entry, each) for entry in entries for each in entry.people if each.by_name]
    by_student = defaultdict[Identity, list[SheetRow]](list)
    for row in rows if guesses else ():
        by_student[row.student.person].append(row)
    students, wanted = list(by_student), list(dict.fromkeys(Identity(**each.said) for _, each in guesses))
    fits = dict(zip(wanted, identify(wanted, [[student] for student in students]), strict=True))
    for entry, each in guesses:
        fit = fits[Identity(**each.said)]
        fitting = [
            row for at in (fit.could_be if fit.index is None else [fit.index]) for row in by_student[students[at]]
        ]
        if any(row.person_id != each.person_id for row in fitting):
            for row in [*fitting, *(row for row in rows if entry in row.entries)]:
                row.entries = [other for other in row.entries if other is not entry]
                row.in_doubt = not row.entries


def _was_given(tied: EntryPerson) -> bool:
    """The organiser gave the entry to someone other than its sender."""
    said = Identity(**tied.said)
    person = identities_of(tied.person)[0] if tied.person and tied.said else said
    return not names_agree(said, person)


def _is_teammate(row: SheetRow, entry: TournamentEntry) -> bool:
    by_a_member = any(each.said for each in entry.people)
    return by_a_member and len(entry.people) > 1 and row.person_id in entry.person_ids


def _as_sent(entry: TournamentEntry) -> list[Identity]:
    """What a course site's download said of it. Of a team that the arena knew, it kept only the name."""
    if not (entry.private_name and entry.file_name):
        return []
    return [Identity(**each.said) for each in entry.people if each.said] or [Identity(name=entry.file_name)]
