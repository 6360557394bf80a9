"""Brightspace, as other programs that read its files describe it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from arena.service.course.hand_ins import HandIn, files_in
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
from arena.service.course.unpacking import is_folder

_FILES = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*)(?: - (?P<own>.*[^.].*))?"
)
_TIMES = [f"{day} {time}" for day in ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y") for time in ("%I%M %p", "%H%M")]
_COLUMN = re.compile(r"(?P<title>.*) (?P<kind>Points|Text) Grade(?: *<(?P<about>.*)>)?", re.IGNORECASE)
_LAST = "End-of-Line Indicator"


class Brightspace(Site):
    key, name, example = "brightspace", "Brightspace", "41001-9300 - Full Name - Mar 1, 2027 915 PM"
    column_example = "Title Points Grade <Numeric MaxPoints:100>"

    def sort_download(self, folder: Path, items: Sequence[Path]) -> Sorted | None:
        found, students = Sorted(), dict[str, HandIn]()
        attempts = defaultdict[str, defaultdict[str, dict[str, Path]]](lambda: defaultdict(dict))
        for item in items:
            if (parts := _FILES.fullmatch(item.name)) and (parts["own"] or is_folder(item)):
                person = Identity(name=parts["name"], brightspace=parts["id"])
                found.owners[item] = students.setdefault(parts["id"], HandIn(person.name, [person]))
                attempts[parts["id"]][parts["time"]] |= {parts["own"]: item} if parts["own"] else files_in(item)
        for student, by_time in attempts.items():
            moments = {time: _moment(time) for time in by_time}
            if len(by_time) > 1 and None in moments.values():
                students[student].problem = f"It is not clear which attempt is the last: {'; '.join(by_time)}."
            order = sorted(by_time, key=lambda time: moments[time] or datetime.min)
            students[student].take_attempts([by_time[time] for time in order], [moments[time] for time in order])
        if folder / "index.html" in items:
            found.set_aside[folder / "index.html"] = "Brightspace's list of who sent what"
        return found if students else None

    def sheet_columns(self, table: Table) -> dict[str, int] | None:
        return table.columns if table.column(_LAST, "OrgDefinedId") is not None else None

    def read_row(self, facts: dict[str, str]) -> dict[str, str] | None:
        return facts | {fact: facts[fact].removeprefix("#") for fact in ("student_id", "login") if fact in facts}

    def mark_columns(self, table: Table) -> list[MarkColumn]:
        columns = []
        for at, heading in enumerate(table.headings):
            if parts := _COLUMN.fullmatch(heading):
                points = re.search(r"MaxPoints:(\S+)", parts["about"] or "", re.IGNORECASE)
                columns.append(
                    MarkColumn(
                        at, parts["title"], number(points[1]) if points else None, parts["kind"].lower() == "text"
                    )
                )
        return columns

    def objections(self, table: Table, column: MarkColumn, marks: Mapping[int, Mark]) -> dict[int, list[Objection]]:
        return {row: misfits(self, column, mark.text, may_exceed=True) for row, mark in marks.items() if mark.text}

    def advice(self, table: Table, marks: Mapping[int, Mark]) -> list[str]:
        return [
            'In Brightspace, open Grades and choose Import. Leave "Create new grade item" unticked. A mark above the '
            'maximum needs "Can Exceed" ticked in its grade item.'
        ]

    def rejections(self, table: Table) -> list[str]:
        found = headings_not_first(table) + ["Its separator must be a comma."] * (table.grid.separator != ",")
        if table.column("OrgDefinedId", "Username") is None:
            found.append("It needs the column OrgDefinedId or Username.")
        return found + [f"Its last column must be {_LAST}."] * (table.column(_LAST) != len(table.headings) - 1)


def _moment(text: str) -> datetime | None:
    # The time has lost its colon, so 110 is ten past one. Four digits leave no doubt.
    text = re.sub(
        r" (\d{1,2})[:_]?(\d\d)(?= ?[AP]M$|$)", lambda time: f" {time[1]:0>2}{time[2]}", text.replace(",", "")
    )
    for form in _TIMES:
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None
