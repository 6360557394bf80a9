"""Fills a tournament's marks into a course site's own sheet."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import Field

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER, Actor
from arena.service.actions import Role, action, note
from arena.service.course.filling import HeldCell, fill
from arena.service.course.headings import named_headings
from arena.service.course.sheets import read_sheet
from arena.service.course.sites import PLAIN
from arena.service.course.sites.site import Mark
from arena.service.course.tables import table_bytes
from arena.service.home import Home
from arena.service.tournaments.marks.of_students import StudentMark, marks_of
from arena.service.tournaments.marks.sheet_rows import SheetRow, place_rows
from arena.service.tournaments.plan import scheme_of
from arena.service.tournaments.reports import find_tournament, tournament_report
from arena.service.tournaments.views import TournamentStanding
from arena.service.views import ApiModel
from arena.store.assignments import Assignment


class SheetReport(ApiModel):
    site: str | None = Field(description="The course site whose sheet it is")
    column: str
    filled: int = Field(description="Students whose cell now holds the mark of their entry")
    without_entry: list[str] = Field(description="Students in the sheet for whom no entry was found")
    missing_mark: str | None = Field(description="Their mark. If null, their cells are as they were")
    not_in_sheet: list[str] = Field(description="Entries for which no student was found")
    in_doubt: list[str] = Field(description="Students who cannot be told from another. Their cells are as they were")
    waiting: list[str] = Field(description="Students who may still hand in, or whose mark is not settled")
    mistaken: list[str] = Field(description="Students who have a namesake's entry on record. The sheet is right")
    undecided: list[HeldCell] = Field(description="Cells that are as they were, until their rows are accepted")
    refused: list[HeldCell] = Field(description="Marks that were not written, as the site would skip or change them")
    borderline: list[str]
    several: list[str] = Field(description="Students with more than one entry, each with the one that counted")
    rejections: list[str] = Field(description="Why the site will not take the sheet")
    advice: list[str] = Field(description="How to import it")

    def lists(self) -> list[tuple[str, list[str]]]:
        """Each list of names that is not empty, with a sentence to head it."""
        outcome = "their cells are as they were" if self.missing_mark is None else f"their mark is {self.missing_mark}"
        held = Counter(cell.student for cell in self.undecided + self.refused)
        lists = [
            (
                f"No entry was found for these students, so {outcome}",
                list((Counter(self.without_entry) - held).elements()),
            ),
            ("No student in the sheet was found for these entries, so nobody is marked as missing", self.not_in_sheet),
            ("These cannot be told from another student, so their cells are as they were", self.in_doubt),
            ("The sheet is right, but the arena has a namesake's entry on record for these", self.mistaken),
            ("These may still hand in, or their marks are not settled, so nothing is written", self.waiting),
            ("Luck may have decided the marks of", self.borderline),
            ("These have several entries, and the last upload counts", self.several),
        ]
        return [(heading, names) for heading, names in lists if names]


class FilledSheet(ApiModel):
    file: str = Field(description="The filled sheet, in Base64")
    report: SheetReport

    @property
    def data(self) -> bytes:
        return base64.b64decode(self.file)


@action("tournaments.sheet", Role.STAFF, "POST /tournaments/{name}/sheet")
def fill_sheet_file(
    home: Home,
    actor: Actor,
    name: str,
    sheet: Path,
    column: str | None = None,
    accept: list[str] | None = None,
    headings: list[str] | None = None,
) -> FilledSheet:
    """Fill the marks into a copy of a course site's sheet.

    `column` is the heading for the marks. `accept` has the numbers of undecided rows to write, or `all`. Each of
    `headings` says which column holds a fact, as in `name=Nimi`.
    """
    return fill_sheet(home, name, table_bytes(sheet), column, accept or (), headings or ())


def fill_sheet(
    home: Home,
    name: str,
    data: bytes,
    column: str | None = None,
    accept: Sequence[str] = (),
    headings: Sequence[str] = (),
) -> FilledSheet:
    sheet, report = read_sheet(data, named_headings(headings)), tournament_report(home, name, ORGANISER)
    standings = {row.seed - 1: row for row in report.standings}
    with home.db.read() as session:
        tournament = find_tournament(session, name, ORGANISER)
        if (scheme := scheme_of(tournament)) is None:
            raise ArenaError(f"{tournament.name!r} has no marks yet. Give it a marking scheme first.")
        assignment = session.get_one(Assignment, tournament.id)
        if not assignment.grading:
            raise ArenaError(f"{tournament.name!r} has not been graded yet.")
        if report.state not in ("finished", "open"):
            raise ArenaError(f"{tournament.name!r} is {report.state}, so its marks are not final.")
        rows = place_rows(session, tournament, sheet)
        placed = {entry.position for row in rows for entry in row.entries}
        placed |= {entry.position for entry in tournament.entries if not (entry.people or entry.file_name)}
        unplaced = [standing.bot for position, standing in standings.items() if position not in placed]
        # An entry that found no row may be that of a student who seems to have sent nothing.
        missing = None if unplaced else scheme.missing
        own = marks_of(session, assignment, None)
        marks = {row.student.row: _mark_of(row, own.get(row.person_id or 0), standings, missing) for row in rows}
        earlier = set(tournament.filled_cells or ())
        filling = fill(sheet, marks, tournament.name, earlier=earlier, column=column, accept=accept)
        counted = [(row, standings[row.counted.position]) for row in rows if row.counted]
        result = SheetReport(
            site=None if sheet.site is PLAIN else sheet.site.name,
            column=filling.column,
            filled=sum(not marks[row].missing for row in filling.filled),
            waiting=[row.student.person.label for row in rows if _waits(own.get(row.person_id or 0))],
            without_entry=[
                row.student.person.label for row in rows if marks[row.student.row].missing and not row.in_doubt
            ],
            missing_mark=missing,
            not_in_sheet=unplaced,
            in_doubt=[f"{row.student.person.label} (row {row.student.row + 1})" for row in rows if row.in_doubt],
            mistaken=[f"{row.student.person.label} (row {row.student.row + 1})" for row in rows if row.mistaken],
            undecided=filling.undecided,
            refused=filling.refused,
            borderline=[row.student.person.label for row, standing in counted if standing.borderline],
            several=[f"{row.student.person.label} ({standing.bot})" for row, standing in counted if row.entries[1:]],
            rejections=sheet.site.rejections(sheet),
            advice=sheet.site.advice(sheet, marks),
        )
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        tournament.filled_cells = sorted({*(tournament.filled_cells or ()), *filling.written})
        note(session, tournament.name, new={"column": result.column, "filled": result.filled, "accept": accept})
    return FilledSheet(file=base64.b64encode(filling.data).decode(), report=result)


def _waits(own: StudentMark | None) -> bool:
    return own is not None and own.mark is None and (own.pending or (own.state == "due" and not own.set_by_hand))


def _mark_of(
    row: SheetRow, own: StudentMark | None, standings: Mapping[int, TournamentStanding], missing: str | None
) -> Mark:
    """The sheet can tie a row to an entry that its student is not recorded with, such as their group's."""
    is_on_record = own and row.counted in own.work.entries and own.work.entry in (None, *row.entries)
    if own and (own.set_by_hand or is_on_record or (row.counted is None and _waits(own))):
        withheld = own.withheld_until is not None and not own.set_by_hand
        return Mark(
            own.mark,
            late=bool(own.late),
            excused=own.excused,
            withheld=withheld,
            person=row.person_id,
            sent_as=row.sent_as,
        )
    if row.counted is None:
        return Mark(None if row.in_doubt else missing, missing=True, person=row.person_id)
    standing = standings[row.counted.position]
    return Mark(standing.mark, late=bool(standing.late), person=row.person_id, sent_as=row.sent_as)
