"""Fills marks into a sheet. It changes only cells that are empty, that the arena filled, or that somebody accepts."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import Field

from arena.records.errors import ArenaError
from arena.records.text import spreadsheet_text
from arena.service.course.headings import ColumnQuestionError, same_title
from arena.service.course.sheets import Sheet, Student
from arena.service.course.sites import PLAIN
from arena.service.course.sites.site import Mark, MarkColumn, Objection, number
from arena.service.views import ApiModel

EVERY_ROW = "all"
_NEW_COLUMN = "Mark"
_MARK_HEADINGS = ("Grade", "Mark", "Bewertung", "Calificación")
# Three digits after the sign could be thousands.
_DECIMAL = re.compile(r"\s*-?\d+([.,])(?:\d{1,2}|\d{4,})\s*%?")


class HeldCell(ApiModel):
    row: int = Field(description="Counted from 1, as a spreadsheet does")
    student: str
    old: str = Field(description="What the cell holds, and still does")
    new: str = Field(description="What the arena would write")
    reason: str


@dataclass
class Filling:
    column: str
    data: bytes = b""
    filled: list[int] = field(default_factory=list)
    """The rows that now hold their mark."""
    undecided: list[HeldCell] = field(default_factory=list)
    refused: list[HeldCell] = field(default_factory=list)
    written: set[str] = field(default_factory=set)
    """What to keep, and give as `earlier` the next time. It holds no names or marks, only their hashes."""


def fill(
    sheet: Sheet,
    marks: Mapping[int, Mark],
    assignment: str,
    *,
    earlier: Collection[str] = (),
    column: str | None = None,
    accept: Sequence[str] = (),
) -> Filling:
    """`marks` has one for each student's row. `accept` has the numbers of rows to write in spite of a question."""
    chosen, accepted = _column(sheet, assignment, column, earlier), _accepted(sheet, accept)
    is_new = chosen.index == len(sheet.headings)
    result = Filling(chosen.title if is_new else sheet.headings[chosen.index])
    result.written.add(_hash(result.column))
    objections, sign = sheet.site.objections(sheet, chosen, marks), _decimal_sign(sheet, chosen)
    cells = dict.fromkeys((row for row in sheet.below if is_new and any(sheet.grid.rows[row])), "")
    for student in sheet.students:
        mark, old = marks[student.row], sheet.text(student.row, chosen.index)
        is_empty = old in ("", "-", *sheet.site.ungraded)
        is_ours = any(each in earlier for each in _hashes(result.column, student, mark, old))
        new, against = _wanted(sheet, mark, sign, objections.get(student.row, []))
        if new is None and (is_empty or not is_ours):
            continue
        if new is None:
            new, against = "", [Objection("the arena wrote this, but has no mark for them now")]
        elif _value(old) == _value(new) and not is_empty:
            result.filled.append(student.row)
            continue
        elif not (is_empty or is_ours):
            against = [*against, Objection("the cell holds something that the arena did not write")]
        is_final = any(each.is_final for each in against)
        if is_final or (against and student.row not in accepted):
            reason = "; ".join(each.reason for each in against)
            held = HeldCell(row=student.row + 1, student=student.person.label, old=old, new=new, reason=reason)
            (result.refused if is_final else result.undecided).append(held)
            continue
        cells[student.row] = new
        result.filled += [student.row] if new else []
        result.written.add(_hashes(result.column, student, mark, new)[0])
    result.data = sheet.grid.with_cells(chosen.index, cells | ({sheet.header: chosen.title} if is_new else {}))
    return result


def _wanted(sheet: Sheet, mark: Mark, sign: str, against: list[Objection]) -> tuple[str | None, list[Objection]]:
    """What belongs in the cell, and what speaks against it."""
    if mark.excused:
        by_hand = Objection("they are excused, which you must enter yourself", is_final=True)
        return sheet.site.excused or "excused", [] if sheet.site.excused else [by_hand]
    if mark.text is None:
        return None, []
    if mark.withheld:
        against = [*against, Objection("their extension lets them hand in again after seeing it")]
    if number(mark.text) is not None:
        return mark.text.replace(",", ".").replace(".", sign), against
    if spreadsheet_text(mark.text) != mark.text:
        return mark.text, [*against, Objection("a spreadsheet would run it as a formula", is_final=True)]
    return mark.text, against


def _value(text: str) -> str:
    """A site gives 40 back as 40.00."""
    points = number(text)
    return text if points is None else repr(points)


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _hashes(heading: str, student: Student, mark: Mark, cell: str) -> list[str]:
    """By the person, and then by the row, as a student who has sent nothing yet may be nobody that the arena knows."""
    row = student.person.best_id or student.person.email or student.person.label
    return [_hash(heading, who, _value(cell)) for who in (mark.person, row) if who is not None]


def _accepted(sheet: Sheet, accept: Sequence[str]) -> set[int]:
    rows = {str(student.row + 1): student.row for student in sheet.students}
    asked = [word for each in accept for word in each.replace(",", " ").lower().split()]
    if wrong := [each for each in asked if each != EVERY_ROW and each not in rows]:
        raise ArenaError(f"{wrong[0]!r} is not the number of a student's row. Accept rows by number, or `{EVERY_ROW}`.")
    return set(rows.values()) if EVERY_ROW in asked else {rows[each] for each in asked}


def _column(sheet: Sheet, assignment: str, wanted: str | None, earlier: Collection[str]) -> MarkColumn:
    """One past the last is a new column."""
    columns = sheet.site.mark_columns(sheet)

    def titled(*names: str) -> list[MarkColumn]:
        whole = [each for each in columns if sheet.headings[each.index] in names]
        spellings = [(each, title) for each in columns for title in {each.title, sheet.headings[each.index]}]
        return whole or list({each: None for each, title in spellings for name in names if same_title(name, title)})

    if wanted is not None:
        found = titled(wanted)
        if not found and any(same_title(wanted, sheet.headings[at]) for at in sheet.columns.values()):
            raise ArenaError(f"The column {wanted!r} says who the students are. Name one for the marks.")
    elif sheet.site.sheet_is_for_one_assignment:
        found = columns
    else:
        found = titled(assignment) or [each for each in columns if _hash(sheet.headings[each.index]) in earlier]
    if wanted is None and not found and sheet.site is PLAIN:
        found = titled(*_MARK_HEADINGS)
        if not found:
            return MarkColumn(len(sheet.headings), _NEW_COLUMN)
        # With marks in it already, it may be another assignment's.
        found = [] if any(sheet.text(each.row, found[0].index) for each in sheet.students) else found
    if len(found) == 1:
        return found[0]
    choices = [sheet.headings[each.index] for each in columns if sheet.headings[each.index]]
    if not choices:
        raise ArenaError(
            f"The sheet has no column for marks, with a heading such as {sheet.site.column_example!r}. "
            "Export it again with the assignment's column."
        )
    problem = (
        f"The sheet has no single column {wanted!r} for marks."
        if wanted
        else f"It is not clear which column takes the marks of {assignment!r}."
    )
    raise ColumnQuestionError(problem, f"With --column, name one of: {', '.join(choices)}", choices, for_marks=True)


def _decimal_sign(sheet: Sheet, column: MarkColumn) -> str:
    """The one that the column uses, or else the sheet. Failing both, semicolons go with a decimal comma."""
    if sheet.site.decimal_sign:
        return sheet.site.decimal_sign
    others = [at for at in range(len(sheet.headings)) if at not in sheet.columns.values()]
    for columns in ([column.index], others):
        cells = (_DECIMAL.fullmatch(sheet.grid.cell(row, at)) for row in sheet.below for at in columns)
        if signs := Counter(cell[1] for cell in cells if cell):
            return signs.most_common(1)[0][0]
    return "," if sheet.grid.separator == ";" else "."
