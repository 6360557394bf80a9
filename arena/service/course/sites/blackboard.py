"""Blackboard, as other programs that read its files describe it."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from arena.service.course.hand_ins import HandIn, start_of
from arena.service.course.headings import Table
from arena.service.course.identity import Identity
from arena.service.course.sites.site import (
    Mark,
    MarkColumn,
    Objection,
    Site,
    Sorted,
    headings_not_first,
    misfits,
    number,
)

_FILES = re.compile(r"(?P<stem>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<own>.*[^.].*))")
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*) \((?P<login>[^()\n]+)\)\s*")
_COLUMN = re.compile(r"(?P<title>.*?) *(?:\[[^:\]]*: *(?P<points>[^\]]*)\])? *\|\d+")
_WAITING = "Needs Grading"


class Blackboard(Site):
    key, name, example = "blackboard", "Blackboard", "Title_login_attempt_2027-03-01-16-20-11_bot.py"
    column_example = "Title [Total Pts: 100 Score] |4411"
    ungraded = (_WAITING,)

    def sort_download(self, folder: Path, items: Sequence[Path]) -> Sorted | None:
        sent = defaultdict[str, dict[Path, re.Match[str]]](dict)
        for item in items:
            if parts := _FILES.fullmatch(item.name):
                sent[parts["stem"]][item] = parts
        # Both the title and a login may hold underscores. The title is what all names start with.
        title = os.path.commonprefix(list(sent)).rpartition("_")[0]  # noqa: RUF071
        found = Sorted(doubt=None if title else "they do not start with one assignment's title")
        for stem, files in sent.items():
            receipts = [item for item, parts in files.items() if not parts["own"]]
            person = _sender(stem, receipts) or Identity(
                login=stem[len(title) + 1 :] if title else stem.rpartition("_")[2]
            )
            hand_in = HandIn(person.label, [person], set_aside=[f"{item.name} (a receipt)" for item in receipts])
            attempts = defaultdict[str, dict[str, Path]](dict)
            for item, parts in files.items():
                attempts[parts["time"]] |= {parts["own"]: item} if parts["own"] else {}
            hand_in.take_attempts(
                [attempts[time] for time in sorted(attempts)], [_moment(time) for time in sorted(attempts)]
            )
            found.owners |= dict.fromkeys(files, hand_in)
        return found if sent else None

    def sheet_columns(self, table: Table) -> dict[str, int] | None:
        return table.columns if any(map(_COLUMN.fullmatch, table.headings)) else None

    def mark_columns(self, table: Table) -> list[MarkColumn]:
        columns = []
        for at, heading in enumerate(table.headings):
            # A total that Blackboard works out has "up to" before its points.
            if (parts := _COLUMN.fullmatch(heading)) and not (parts["points"] or "").startswith("up to"):
                points, _, shown_as = (parts["points"] or "").partition(" ")
                maximum = None if shown_as in ("Text", "Percentage") else number(points)
                columns.append(MarkColumn(at, parts["title"], maximum, takes_words=shown_as in ("Text", "Letter")))
        return columns

    def objections(self, table: Table, column: MarkColumn, marks: Mapping[int, Mark]) -> dict[int, list[Objection]]:
        found = {
            row: misfits(self, column, mark.text, may_exceed=True) if mark.text else [] for row, mark in marks.items()
        }
        for row, mark in marks.items():
            if mark.missing and table.text(row, column.index) == _WAITING:
                found[row].append(Objection(f"Blackboard says {_WAITING!r}, while the arena has no entry"))
        return found

    def advice(self, table: Table, marks: Mapping[int, Mark]) -> list[str]:
        return ["In Blackboard's gradebook, choose Upload, and tick only this assignment's column."]

    def rejections(self, table: Table) -> list[str]:
        return headings_not_first(table) + ["It needs the column Username."] * ("login" not in table.columns)


def _sender(stem: str, receipts: Sequence[Path]) -> Identity | None:
    """A receipt starts with `Name: Ada Abara (aabara)`."""
    for receipt in receipts:
        if (parts := _RECEIPT.fullmatch(start_of(receipt).partition("\n")[0][:500])) and stem.endswith(
            f"_{parts['login']}"
        ):
            return Identity(name=parts["name"], login=parts["login"])
    return None


def _moment(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    return None
