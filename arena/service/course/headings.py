"""Says which column of a table holds which fact about a student."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from arena.records.errors import ArenaError
from arena.service.course.identity import squashed
from arena.service.course.tables import Grid

LONGEST_FACT = 500
_INVISIBLE = re.compile(
    r"[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff]|(?<![^\x00-\x7f])[\u200c\u200d]"
)

# For each fact, the headings that hold it, the most trusted first.
_HEADINGS = {
    "student_id": "SIS User ID, OrgDefinedId, student id, student number, student no, SID, ID number, "
    "matriculation number, Matrikelnummer, ID-Nummer, numéro d'identification, número de ID, user id, identifier, ID",
    "email": "email, email address, mail, E-Mail-Adresse, adresse de courriel, dirección de correo",
    "login": "SIS Login ID, login id, username, login, NetID, user, account, Anmeldename",
    "github": "github_username, GitHub, GitHub login",
    "canvas": "canvas_user_id",
    "name": "student, full name, student name, name, vollständiger Name, nom complet, nombre completo",
    "first": "first name, given name, forename, first, Vorname, prénom, nombre",
    "last": "last name, surname, family name, last, Nachname, nom de famille, nom, apellidos, apellido(s)",
    "team": "team, team name, group_name, group, Gruppe, groupe, grupo",
    "role": "role, Rolle, rol",
}
_KNOWN = {fact: [squashed(heading) for heading in headings.split(",")] for fact, headings in _HEADINGS.items()}

FACTS = {
    "name": "Full name",
    "first": "First name",
    "last": "Last name",
    "student_id": "Student id",
    "email": "Email address",
    "login": "Login",
    "github": "GitHub name",
    "team": "Team or group",
    "role": "Role",
    "status": "Moodle's status",
}
"""Those whose column a person can name, and what a form calls them."""


class ColumnQuestionError(ArenaError):
    """The file can be used once somebody says which column is which. `how` tells them how to, in a command."""

    def __init__(self, problem: str, how: str, choices: Sequence[str], *, for_marks: bool = False) -> None:
        super().__init__(f"{problem} {how}")
        self.problem, self.choices, self.for_marks = problem, [each for each in choices if each], for_marks


@dataclass(frozen=True)
class Table:
    grid: Grid
    header: int
    columns: dict[str, int]
    """The column of each fact that it has."""

    @cached_property
    def headings(self) -> list[str]:
        return [clean(cell[:LONGEST_FACT]) for cell in self.grid.rows[self.header]]

    @property
    def below(self) -> range:
        return range(self.header + 1, len(self.grid.rows))

    def column(self, *headings: str) -> int | None:
        """The column with the first of these headings that it has."""
        own = list(map(squashed, self.headings))
        return next((own.index(squashed(each)) for each in headings if squashed(each) in own), None)

    def text(self, row: int, column: int | None) -> str:
        return "" if column is None else clean(self.grid.cell(row, column)[: 10 * LONGEST_FACT])


def clean(cell: str) -> str:
    if not cell.isascii():
        # Persian and the Indian scripts are spelled with joiners. No other invisible character is part of a name.
        cell = _INVISIBLE.sub("", unicodedata.normalize("NFC", cell))
    # `="007"` and `'007` are how people keep a spreadsheet from reading an id as a number.
    text = " ".join(cell.split()).removeprefix("'")
    return text[text.index('"') + 1 : -1] if text.startswith(('="', '"')) and text.endswith('"') else text


def known_columns(row: Sequence[str]) -> dict[str, int]:
    headings = [squashed(cell) if len(cell) <= LONGEST_FACT else "" for cell in row]
    columns = {}
    for fact, known in _KNOWN.items():
        if found := [headings.index(heading) for heading in known if heading in headings]:
            columns[fact] = found[0]
    return columns


def same_title(one: str, other: str) -> bool:
    """Case and punctuation aside. `HW 1.1` is not `HW 11`."""
    numbers = [re.findall(r"\d+", each) for each in (one, other)]
    return bool(squashed(one)) and squashed(one) == squashed(other) and numbers[0] == numbers[1]


def named_headings(answers: Iterable[str]) -> dict[str, str]:
    """Reads answers such as `name=Nimi`. With nothing after the `=`, no column holds that fact."""
    named = {}
    for answer in answers:
        fact, equals, heading = (part.strip() for part in answer.partition("="))
        if not equals or fact not in FACTS:
            raise ArenaError(
                f"{answer!r} does not say what a column holds. Write FACT=HEADING, with one of: {', '.join(FACTS)}."
            )
        named[fact] = heading
    return named
