"""What the arena needs to know about a course site. The base class stands for files that come from none."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena.service.course.hand_ins import HandIn
from arena.service.course.headings import Table
from arena.service.course.identity import Identity

_NUMBER = re.compile(r"-?(?:\d+(?:[.,]\d*)?|[.,]\d+)")


@dataclass
class Sorted:
    """The files and folders of a download that bear a site's names."""

    owners: dict[Path, HandIn] = field(default_factory=dict)
    set_aside: dict[Path, str] = field(default_factory=dict)
    """Those that are no student's, with the reason."""
    against: str | None = None
    """What shows that the names only look like the site's."""
    doubt: str | None = None
    """Why somebody must say whether they are."""


@dataclass(frozen=True)
class MarkColumn:
    index: int
    title: str = ""
    """The assignment's."""
    maximum: float | None = None
    takes_words: bool = True


@dataclass(frozen=True)
class Mark:
    """What the arena has for the student of one row."""

    text: str | None = None
    """None if it has no mark for them."""
    missing: bool = False
    """They have no entry, so any mark is the one for sending nothing."""
    late: bool = False
    excused: bool = False
    withheld: bool = False
    """They can still hand in, so they should not see it yet."""
    person: int | None = None
    sent_as: str = ""
    """The name that the site's download gave their entry, if it bore this row's id."""


@dataclass(frozen=True)
class Objection:
    reason: str
    is_final: bool = False
    """The site would skip or change the mark, so nobody can decide to write it."""


class Site:
    key = "none"
    name = "no course site"
    example = ""
    """A name from its download."""
    column_example = "Grade"
    """The heading of an assignment's column in its sheet."""
    ungraded: tuple[str, ...] = ()
    """What it writes in a cell that has no mark yet."""
    excused: str | None = None
    """What its importer takes for an excusal."""
    decimal_sign: str | None = None
    """The one that its importer always reads. Otherwise the sheet's own is used."""
    sheet_is_for_one_assignment = False

    def sort_download(self, folder: Path, items: Sequence[Path]) -> Sorted | None:
        """Who sent what. `items` are the folder's contents."""
        return None

    def sheet_columns(self, table: Table) -> dict[str, int] | None:
        """The column of each fact, if this is the site's sheet."""
        return None

    def unknown_columns(self, table: Table, named: Mapping[str, str]) -> str | None:
        """Why somebody must say which column is which. `named` is what they have said."""
        return None

    def read_row(self, facts: dict[str, str]) -> dict[str, str] | None:
        """The facts without the site's own notation, or None if the row is no student's."""
        return facts

    def rows_of(self, table: Table, rows: Mapping[int, Identity], sent: Sequence[Identity]) -> dict[int, list[int]]:
        """Whose rows each sender in its download has, by index in `sent`, where the sheet itself settles that."""
        return {}

    def mark_columns(self, table: Table) -> list[MarkColumn]:
        """The columns that may take marks."""
        return [MarkColumn(at, each) for at, each in enumerate(table.headings) if at not in table.columns.values()]

    def objections(self, table: Table, column: MarkColumn, marks: Mapping[int, Mark]) -> dict[int, list[Objection]]:
        """For each row, what speaks against writing its mark."""
        return {}

    def advice(self, table: Table, marks: Mapping[int, Mark]) -> list[str]:
        """How to import the filled sheet."""
        return []

    def rejections(self, table: Table) -> list[str]:
        """Why its importer will not take this sheet at all."""
        return []


def number(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def misfits(site: Site, column: MarkColumn, mark: str, *, may_exceed: bool) -> list[Objection]:
    """What speaks against a mark in a column of points."""
    if (points := number(mark)) is None:
        return [] if column.takes_words else [Objection(f"{site.name} takes only a number here", is_final=True)]
    if column.maximum is not None and points > column.maximum:
        skips = "" if may_exceed else f", so {site.name} would not take it"
        return [Objection(f"it is above the maximum of {column.maximum:g}{skips}", is_final=not may_exceed)]
    return []


def headings_not_first(table: Table) -> list[str]:
    return ["The headings must be its first row."] if table.header else []
