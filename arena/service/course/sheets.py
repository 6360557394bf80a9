"""Finds the students in a table: a roster, a Canvas gradebook or a Moodle grading worksheet."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from arena.records.errors import ArenaError
from arena.service.course.identity import Identity, squashed
from arena.service.course.tables import Grid, readings

SheetKind = Literal["canvas", "moodle", "other"]

# For each fact, the headings that hold it, the most trusted first. Moodle writes them in its user's language.
_HEADINGS = {
    "student_id": "SIS User ID, student id, student number, student no, SID, ID number, matriculation number, "
    "Matrikelnummer, ID-Nummer, numéro d'identification, número de ID, user id, identifier, ID",
    "email": "email, email address, mail, E-Mail-Adresse, adresse de courriel, dirección de correo",
    "login": "SIS Login ID, login id, username, login, NetID, user, account, Anmeldename",
    "github": "github_username, GitHub, GitHub login",
    "canvas": "canvas_user_id",
    "name": "student, full name, student name, name, vollständiger Name, nom complet, nombre completo",
    "first": "first name, given name, forename, first, Vorname, prénom, nombre",
    "last": "last name, surname, family name, last, Nachname, nom de famille, nom, apellidos, apellido(s)",
    "team": "team, team name, group_name, group, Gruppe, groupe, grupo",
    "role": "role",
}
_KNOWN = {fact: [squashed(heading) for heading in headings.split(",")] for fact, headings in _HEADINGS.items()}
_MOODLE_IDENTIFIERS = {"identifier", "id", "identifiant", "identificador"}
_MOODLE_STATUS = {"status", "statut", "estado"}
_NOT_FACTS = ("team", "role")
_PARTICIPANT = re.compile(r"[^\W\d_][^\d]{3,30}?(\d+)")
_NO_TEAM = {"", "defaultgroup", "standardgruppe", "groupepardefaut", "grupopordefecto", "none", "na"}
_NO_STUDENT = {"pointspossible", "studenttest", "teststudent", "total", "totals"}
_EMPTY = {"-", "–", "n/a", "#n/a", "null"}
# A spreadsheet shows a long number like this, and then saves what it shows.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_TITLE_ROWS = 20


@dataclass(frozen=True)
class Student:
    row: int
    person: Identity
    team: str | None
    """None if the sheet has no column for teams."""


@dataclass(frozen=True)
class Sheet:
    grid: Grid
    header: int
    kind: SheetKind
    own_columns: set[int]
    """Those that say who a student is."""
    students: list[Student]
    skipped: list[str]
    """Those whose role is not a student's."""

    @property
    def headings(self) -> list[str]:
        return [_clean(cell) for cell in self.grid.rows[self.header]]


def read_sheet(data: bytes) -> Sheet:
    candidates = [
        (grid, index, _columns(row)) for grid in readings(data) for index, row in enumerate(grid.rows[:_TITLE_ROWS])
    ]
    grid, header, columns = max(candidates, key=lambda each: len(each[2]), default=(Grid([]), 0, {}))
    if not columns.keys() - _NOT_FACTS:
        raise ArenaError("No column names the students. The file needs a heading such as Name, Email or Student ID.")
    headings = dict(columns)
    kind = _kind(grid, header, columns)
    students, skipped = [], []
    for index in range(header + 1, len(grid.rows)):
        row = grid.rows[index]
        if any(cell.strip() for cell in row[len(grid.rows[header]) :]) and grid.lines:
            raise ArenaError(f"Row {index + 1} has more cells than there are headings. Put quotes round its text.")
        facts = {fact: _clean(row[column]) if column < len(row) else "" for fact, column in columns.items()}
        person = _person(facts, index)
        # Canvas has rows about its assignments, such as Points Possible, and they have no id.
        about_columns = (kind == "canvas" and person.known().keys() <= {"name"}) or _columns(row) == headings
        if about_columns or not squashed(person.label) or squashed(person.name) in _NO_STUDENT:
            continue
        if squashed(facts.get("role", "")) not in ("", "student", "studentenrollment", "learner"):
            skipped.append(f"{person.label} ({facts['role']})")
            continue
        team = facts.get("team")
        students.append(Student(index, person, "" if team and squashed(team) in _NO_TEAM else team))
    if not students:
        raise ArenaError("The file has headings, but no student below them.")
    return Sheet(grid, header, kind, set(columns.values()), students, skipped)


def _clean(cell: str) -> str:
    shown = "".join(char for char in unicodedata.normalize("NFC", cell) if unicodedata.category(char) != "Cf")
    # `="007"` and `'007` are how people keep a spreadsheet from reading an id as a number.
    text = " ".join(shown.split()).removeprefix('="').strip('"').removeprefix("'")
    return "" if text.casefold() in _EMPTY else text


def _columns(row: Sequence[str]) -> dict[str, int]:
    headings = [squashed(cell) for cell in row]
    columns = {}
    for fact, known in _KNOWN.items():
        if found := [headings.index(heading) for heading in known if heading in headings]:
            columns[fact] = found[0]
    return columns


def _kind(grid: Grid, header: int, columns: dict[str, int]) -> SheetKind:
    """It also corrects `columns`, as these two sites' own ids are not student ids."""
    headings = [squashed(cell) for cell in grid.rows[header]]
    if {"id", "section"} <= set(headings) and {"student", "lastname"} & set(headings):
        columns["canvas"] = headings.index("id")
        if columns["student_id"] == columns["canvas"]:
            del columns["student_id"]
        return "canvas"
    below = [row for row in grid.rows[header + 1 :] if sum(bool(cell.strip()) for cell in row) > 1]
    for column, heading in enumerate(headings if _MOODLE_STATUS & set(headings) else []):
        cells = [_clean(row[column]) for row in below if column < len(row) and row != grid.rows[header]]
        if heading in _MOODLE_IDENTIFIERS and 2 * sum(bool(_PARTICIPANT.fullmatch(cell)) for cell in cells) > len(
            cells
        ):
            columns["moodle"] = column
            if columns.get("student_id") == column:
                del columns["student_id"]
            return "moodle"
    return "other"


def _person(facts: dict[str, str], index: int) -> Identity:
    known = {fact: facts.get(fact, "") for fact in ("student_id", "email", "login", "github", "canvas")}
    for fact, value in known.items():
        if _ROUNDED.fullmatch(value):
            raise ArenaError(
                f"Row {index + 1} has the id {value}, which a spreadsheet has rounded. Save that column as text."
            )
        if re.fullmatch(r"\d+[.,]0+|\d{1,3}([,. ]\d{3})+", value):
            known[fact] = re.sub(r"[.,]00?$|\D", "", value)
    if participant := _PARTICIPANT.fullmatch(facts.get("moodle", "")):
        known["moodle"] = participant[1]
    elif "moodle" in facts and not facts.get("name"):
        return Identity()
    return Identity(name=" ".join(_name(facts).split()), **known)


def _name(facts: dict[str, str]) -> str:
    whole, first, last = (facts.get(fact, "") for fact in ("name", "first", "last"))
    if first or last:
        # Beside a column for one part of the name, "Name" holds the other.
        return f"{first or whole} {last or whole}"
    return " ".join(reversed(whole.split(","))) if whole.count(",") == 1 else whole
