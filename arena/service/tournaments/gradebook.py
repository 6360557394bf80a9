"""Fills a tournament's marks into a course site's own sheet."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.service.course.identity import Identity, squashed
from arena.service.course.people import called, identify, identities_of
from arena.service.course.roster import enrolled
from arena.service.course.sheets import Sheet, Student, read_sheet
from arena.service.home import Home
from arena.service.tournaments.plan import scheme_of
from arena.service.tournaments.reports import find_tournament, tournament_report
from arena.service.tournaments.schedule import field_with_people
from arena.service.tournaments.senders import known_in
from arena.service.tournaments.views import SheetReport
from arena.store.people import Person
from arena.store.tournaments import Tournament, TournamentEntry

_GRADE_HEADINGS = ("grade", "mark", "bewertung", "note", "calificacion")
_CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
_NEW_COLUMN = "Mark"


@dataclass(frozen=True)
class FilledSheet:
    data: bytes
    report: SheetReport


def fill_sheet(home: Home, name: str, data: bytes, column: str | None = None) -> FilledSheet:
    """Only the cells of one column change, and only for the students who were matched."""
    sheet, report = read_sheet(data), tournament_report(home, name)
    with home.db.read() as session:
        tournament = find_tournament(session, name)
        if (scheme := scheme_of(tournament)) is None:
            raise ArenaError(f"{tournament.name!r} has no marks yet. Give it a marking scheme first.")
        if report.state != "finished":
            raise ArenaError(f"{tournament.name!r} is {report.state}, so its marks are not final.")
        theirs = _entries_by_student(session, tournament, sheet.students)
        chosen = [max(entries, key=_upload_order, default=None) for entries in theirs]
    rows, index = {row.seed - 1: row for row in report.standings}, _column(sheet, tournament.name, column)
    matched = {entry.position for entries in theirs for entry in entries}
    unplaced = [row.bot for position, row in rows.items() if position not in matched]
    # An entry that found no row may be that of a student who seems to have sent nothing.
    missing = None if unplaced else scheme.missing
    marks = [rows[entry.position].mark if entry else missing for entry in chosen]
    cells = {student.row: _spelled(mark, sheet) for student, mark in zip(sheet.students, marks, strict=True) if mark}
    heading = sheet.headings[index] if index < len(sheet.headings) else _NEW_COLUMN
    if index == len(sheet.headings):
        cells = {row: "" for row in range(sheet.header, len(sheet.grid.rows)) if any(sheet.grid.rows[row])} | cells
        cells[sheet.header] = heading
    students = list(zip(sheet.students, theirs, chosen, strict=True))
    return FilledSheet(
        sheet.grid.with_cells(index, cells),
        SheetReport(
            column=heading,
            filled=sum(entry is not None for entry in chosen),
            without_entry=[student.person.label for student, _, entry in students if entry is None],
            missing_mark=missing,
            not_in_sheet=unplaced,
            borderline=[
                student.person.label for student, _, entry in students if entry and rows[entry.position].borderline
            ],
            several=[
                f"{student.person.label} ({entry.name})"
                for student, entries, entry in students
                if entry and entries[1:]
            ],
        ),
    )


def _entries_by_student(
    session: Session, tournament: Tournament, students: Sequence[Student]
) -> list[list[TournamentEntry]]:
    """A row is tied to one of the tournament's people. Whose each entry is was settled when it came in."""
    field = [entry for entry in field_with_people(session, tournament) if not entry.reference]
    known, theirs = known_in(tournament), defaultdict[int, list[TournamentEntry]](list)
    for entry in field:
        for person_id in entry.person_ids:
            theirs[person_id].append(entry)
    entries, identities = [theirs[person.id] for person in known], list(known.values())
    # An entry whose person is in doubt still has the course site's own id, which its sheet has too.
    for entry in field:
        for each in (each for each in entry.people if each.person is None):
            entries.append([entry])
            identities.append([Identity(**each.said)])
    rows = _completed([student.person for student in students], enrolled(session))
    fits = identify(rows, identities, only_by_id=range(len(known), len(entries)), one_assignment=True)
    groups = {
        entry.team.name if entry.team else entry.file_name or "": entry for entry in sorted(field, key=_upload_order)
    }
    found = []
    for student, fit in zip(students, fits, strict=True):
        group = called(student.team, groups) if student.team and fit.index is None else None
        # Whoever joined one of the arena's teams later did not do its work.
        unknown_group = [groups[group]] if group and groups[group].team is None else []
        found.append(unknown_group if fit.index is None else entries[fit.index])
    return found


def _completed(rows: Sequence[Identity], roster: Sequence[Person]) -> list[Identity]:
    """The roster can link a sheet and a download that have no id in common."""
    known = list(map(identities_of, roster))
    fits = identify(rows, known, only_by_id=range(len(known)))
    return [
        row if fit.index is None else known[fit.index][0].model_copy(update={"moodle": ""}).updated(row)
        for row, fit in zip(rows, fits, strict=True)
    ]


def _upload_order(entry: TournamentEntry) -> tuple[bool, int]:
    """Of a student's several entries, the last one that played counts."""
    return entry.problem is None, entry.version_id or 0


def _column(sheet: Sheet, tournament: str, wanted: str | None) -> int:
    """One past the last means a new column."""
    headings = sheet.headings
    assignments = {at: title[1] for at, each in enumerate(headings) if (title := _CANVAS_ASSIGNMENT.fullmatch(each))}

    def titled(name: str) -> list[int]:
        return [
            at
            for at, each in enumerate(headings)
            if squashed(name) in (squashed(each), squashed(assignments.get(at, each)))
        ]

    if wanted is not None:
        found = titled(wanted) if squashed(wanted) else []
    elif sheet.kind == "canvas":
        found = titled(tournament) or list(assignments)
    else:
        found = titled(tournament) or [at for name in _GRADE_HEADINGS for at in titled(name)][:1]
        if not found and sheet.kind == "other":
            return len(headings)
    if len(found) != 1:
        choices = ", ".join(headings[at] for at in assignments or range(len(headings)) if headings[at])
        problem = (
            f"The sheet has no single column {wanted!r}." if wanted else "It is not clear which column takes the marks."
        )
        raise ArenaError(f"{problem} Name one of: {choices}")
    if found[0] in sheet.own_columns:
        raise ArenaError(f"The column {headings[found[0]]!r} says who the students are. Name one for the marks.")
    return found[0]


def _spelled(mark: str, sheet: Sheet) -> str:
    """Where cells are parted by semicolons, the comma is the decimal point."""
    return mark.replace(".", ",") if sheet.grid.separator == ";" and mark.replace(".", "").isdigit() else mark
