"""Fills a tournament's marks into a course site's own sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.service.course.identity import Identity, squashed
from arena.service.course.people import called, identify
from arena.service.course.roster import enrolled, person_of
from arena.service.course.sheets import Sheet, Student, read_sheet
from arena.service.home import Home
from arena.service.tournaments.plan import scheme_of
from arena.service.tournaments.reports import find_tournament, tournament_report
from arena.service.tournaments.views import SheetReport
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
    field = [entry for entry in tournament.entries if not entry.reference]
    roster = list(map(person_of, enrolled(session)))
    senders = [
        (entry, Identity(**person))
        for entry in field
        for person in entry.people or [{"name": entry.owner or entry.name, "account": entry.account or ""}]
    ]
    matches = identify(
        _completed([student.person for student in students], roster),
        _completed([person for _, person in senders], roster),
    )
    teams = {entry.owner or entry.name: entry for entry in sorted(field, key=_upload_order)}
    found = []
    for student, indexes in zip(students, matches, strict=True):
        team = called(student.team, teams) if student.team and not indexes else None
        found.append([teams[team]] if team else list(dict.fromkeys(senders[at][0] for at in indexes)))
    return found


def _completed(people: Sequence[Identity], roster: Sequence[Identity]) -> list[Identity]:
    """The roster can link a sheet and a download that have no id in common."""
    pairs = zip(people, identify(people, roster), strict=True)
    return [roster[found[0]].updated(person) if len(found) == 1 else person for person, found in pairs]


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
