"""Finds the students in a table: a roster, or a course site's sheet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arena.records.errors import ArenaError
from arena.service.course.headings import (
    FACTS,
    LONGEST_FACT,
    ColumnQuestionError,
    Table,
    clean,
    known_columns,
    same_title,
)
from arena.service.course.identity import Identity, squashed
from arena.service.course.sites import PLAIN, SITES
from arena.service.course.sites.site import Site
from arena.service.course.tables import TITLE_ROWS, Rows, read_table

_IDS = ("student_id", "email", "login", "github", "canvas")
_NAMING = {*_IDS, "name", "first", "last", "moodle"}
_NO_TEAM = {"none", "na"}
_STUDENT_ROLES = {"", "student", "studentenrollment", "learner", "participant", "teilnehmerin", "studierende"}
_STUDENT_ROLES |= {"studentin", "etudiant", "etudiante", "estudiante"}
_NOBODY = {"total", "totals", "pointspossible"}
_EMPTY = {"-", "–", "n/a", "#n/a"}
# A spreadsheet shows a long number like this, and then saves what it shows.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_GROUPED = re.compile(r"(?P<whole>\d{1,3}([,. ])\d{3}(\2\d{3})*)([.,]0+)?")
_WITH_DECIMALS = re.compile(r"(?P<whole>\d+)[.,]0+")


@dataclass(frozen=True)
class Student:
    row: int
    person: Identity
    team: str | None
    """None if the sheet has no column for teams."""


@dataclass(frozen=True)
class Sheet(Table):
    site: Site
    students: list[Student]
    skipped: list[str]
    """Those whose role is not a student's."""


def read_sheet(data: bytes, named: Mapping[str, str] | None = None) -> Sheet:
    """`named` has the heading of each fact whose column somebody pointed out."""
    site, table = _recognised(data, named or {})
    students, skipped, roles = [], [], dict[str, None]()
    for index in table.below:
        facts = _facts(table, index)
        if facts is None or (facts := site.read_row(facts)) is None:
            continue
        person = _person(facts, index)
        if not squashed(person.label) or (squashed(person.name) in _NOBODY and len(person.known()) == 1):
            continue
        if squashed(role := facts.get("role", "")) not in _STUDENT_ROLES:
            skipped.append(f"{person.label} ({role})")
            roles[role] = None
            continue
        team = facts.get("team")
        students.append(Student(index, person, "" if team and squashed(team) in _NO_TEAM else team))
    if skipped and not students:
        raise ColumnQuestionError(
            f"Nobody in the file has a role that is known as a student's. Its roles are: {', '.join(roles)}.",
            "If all of them are students, say that no column holds the role, as in --heading role=",
            table.headings,
        )
    if not students:
        raise ArenaError("The file has headings, but no student below them.")
    return Sheet(table.grid, table.header, table.columns, site, students, skipped)


def _recognised(data: bytes, named: Mapping[str, str]) -> tuple[Site, Table]:
    def fit(row: Sequence[str]) -> tuple[int, int]:
        known = len(_named_columns(row, named)) + len(known_columns(row))
        # Where no heading is known, the widest row is the likeliest to hold them.
        return known, sum(bool(cell.strip()) for cell in row) if not known else 0

    def best_fit(rows: Rows) -> tuple[int, int]:
        return max(map(fit, rows), default=(0, 0))

    grid = read_table(data, best_fit)
    if not any(map(any, grid.rows)):
        raise ArenaError("No column names the students, as the file is empty.")
    header = max(range(min(len(grid.rows), TITLE_ROWS)), key=lambda index: fit(grid.rows[index]))
    table = Table(grid, header, known_columns(grid.rows[header]))
    site, columns = next(((each, own) for each in SITES if (own := each.sheet_columns(table))), (PLAIN, table.columns))
    chosen, choices = _named_columns(grid.rows[header], named), [each for each in table.headings if each]
    if lost := [heading for fact, heading in named.items() if heading and fact not in chosen]:
        raise ColumnQuestionError(
            f"No column is headed {lost[0]!r}.", f"The headings are: {', '.join(choices)}", choices
        )
    columns = {fact: at for fact, at in columns.items() if fact not in named and at not in chosen.values()} | chosen
    table = Table(grid, header, columns)
    problem = site.unknown_columns(table, named) if columns.keys() & _NAMING else "No column names the students."
    if problem:
        raise ColumnQuestionError(
            problem,
            f"Say which column is which with --heading FACT=HEADING, where FACT is one of: {', '.join(FACTS)}. "
            f"The headings seem to be: {', '.join(choices[:40])}",
            choices,
        )
    return site, table


def _named_columns(row: Sequence[str], named: Mapping[str, str]) -> dict[str, int]:
    headings = list(enumerate(clean(cell[:LONGEST_FACT]) for cell in row))[::-1] if named else []
    return {fact: at for fact, wanted in named.items() for at, heading in headings if same_title(wanted, heading)}


def _facts(table: Table, index: int) -> dict[str, str] | None:
    """None for a row that only repeats the headings."""
    row, headings = table.grid.rows[index], table.grid.rows[table.header]
    if table.grid.lines and any(cell.strip() for cell in row[len(headings) :]):
        raise ArenaError(f"Row {index + 1} has more cells than there are headings. Put quotes round its text.")
    facts = {}
    for fact, column in table.columns.items():
        cell = table.grid.cell(index, column)
        if len(cell) > LONGEST_FACT:
            raise ArenaError(f"Row {index + 1} has over {LONGEST_FACT} characters under {table.headings[column]!r}.")
        if table.grid.lines and fact in _NAMING and _holds_rows(cell, table.grid.separator, fact):
            raise ArenaError(
                f"Row {index + 1} runs over several lines under {table.headings[column]!r}. Check its quotation marks."
            )
        text = clean(cell)
        # Null is a surname, and nothing else.
        facts[fact] = (
            "" if text.casefold() in _EMPTY or (text.casefold() == "null" and fact not in ("last", "name")) else text
        )
    repeats = all(facts[fact].casefold() == table.headings[column].casefold() for fact, column in table.columns.items())
    return None if repeats else facts


def _holds_rows(cell: str, separator: str, fact: str) -> bool:
    """Two stray quotation marks make one cell of all that lies between them. A name may only have been wrapped."""
    return len(cell.strip().splitlines()) > 1 and (separator in cell or fact in _IDS)


def _person(facts: dict[str, str], index: int) -> Identity:
    known = {fact: facts.get(fact, "") for fact in _IDS}
    for fact, value in known.items():
        if _ROUNDED.fullmatch(value):
            raise ArenaError(
                f"Row {index + 1} has the id {value}, which a spreadsheet has rounded. Save that column as text."
            )
        if number := _GROUPED.fullmatch(value) or _WITH_DECIMALS.fullmatch(value):
            known[fact] = re.sub(r"\D", "", number["whole"])
    return Identity(name=" ".join(_name(facts).split()), moodle=facts.get("moodle", ""), **known)


def _name(facts: dict[str, str]) -> str:
    whole, first, last = (facts.get(fact, "") for fact in ("name", "first", "last"))
    if first or last:
        # Beside a column for one part of the name, "Name" holds the other.
        return f"{first or whole} {last or whole}"
    return " ".join(reversed(whole.split(","))) if whole.count(",") == 1 else whole
