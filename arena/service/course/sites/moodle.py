"""Moodle, as the source of its `mod/assign` has it. Its sheet is in the language of whoever downloaded it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.service.course.hand_ins import HandIn, files_in
from arena.service.course.headings import Table
from arena.service.course.identity import Identity, squashed, words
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


def _any_of(texts: str) -> set[str]:
    return set(map(squashed, texts.split(",")))


_FILES = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)_?(?P<own>.*)", re.DOTALL)
_PARTICIPANT = re.compile(r"([^\W\d_]\D{1,30}?) ?(\d+)")
_STATUS = ("Status", "Statut", "Estado")
_GRADE = ("Grade", "Bewertung", "Note", "Calificación")
_CAN_CHANGE = (
    "Grade can be changed",
    "Bewertung kann geändert werden",
    "La note peut être modifiée",
    "La calificación puede ser cambiada",
)
_SCALE = _any_of("Scale, Skala, Barème, Escala")
_NO = _any_of("No, Nein, Non")
_ANONYMOUS = _any_of("Participant, Participante, Teilnehmer/in, Teilnehmer, Deelnemer, Deltagare")
_NOTHING_SENT = _any_of("No submission, Keine Abgabe, Pas de travail remis, Sin entrega")
_SUBMITTED = _any_of("Submitted for grading, Zur Bewertung abgegeben, Remis pour évaluation, Enviado para calificar")
_DEFAULT_GROUP = _any_of(
    "Default group, Default team, Standardgruppe, Groupe par défaut, Grupo por defecto, Grupo predefinido, "
    "Grup bawaan, Группа по умолчанию, デフォルトグループ"
)
# Every language that was seen has brackets in "Draft (not submitted)" and in "Last modified (grade)".
_BRACKET = re.compile("[(\uff08]")


class Moodle(Site):
    key, name, example = "moodle", "Moodle", "Full Name_7001_assignsubmission_file"
    decimal_sign = "."
    sheet_is_for_one_assignment = True

    def sort_download(self, folder: Path, items: Sequence[Path]) -> Sorted | None:
        named = {item: parts for item in items if (parts := _FILES.fullmatch(item.name))}
        senders = {(parts["name"], parts["id"]) for parts in named.values()}
        # With blind marking, all have the word for a participant as their name.
        all_alike = len(senders) > 2 and len({name for name, _ in senders}) == 1
        found, students = Sorted(), dict[tuple[str, str], HandIn]()
        for item, parts in named.items():
            anonymous = all_alike or squashed(parts["name"]) in _ANONYMOUS
            person = Identity(name="" if anonymous else parts["name"], moodle=parts["id"] or "")
            name = person.name or f"{parts['name']} {person.moodle}"
            hand_in = found.owners[item] = students.setdefault((name, person.moodle), HandIn(name, [person]))
            if parts["plugin"] == "file" and is_folder(item) and not parts["own"]:
                hand_in.sent |= files_in(item)
            elif parts["plugin"] == "file" and parts["own"].strip("."):
                hand_in.sent[parts["own"]] = item
            else:
                hand_in.set_aside.append(f"{parts['plugin']} (typed into Moodle)")
        return found if named else None

    def sheet_columns(self, table: Table) -> dict[str, int] | None:
        status = table.column(*_STATUS)
        if status is None and (len(table.headings) < 5 or not any(map(_BRACKET.search, table.headings))):
            return None
        rows = [row for row in table.below if sum(bool(cell.strip()) for cell in table.grid.rows[row]) > 1]
        for column in {0, table.column("Identifier", "ID", "Identifiant", "Identificador") or 0}:
            cells = [_PARTICIPANT.fullmatch(table.text(row, column)) for row in rows]
            for word, count in Counter(squashed(cell[1]) for cell in cells if cell).most_common(1):
                # An id such as `s417` is a student's own.
                is_a_word = word in _ANONYMOUS or ((len(word) > 5 or not word.isascii()) and _has_dates(table))
                if is_a_word and 2 * count > len(cells):
                    own = {"moodle": column} | ({} if status is None else {"status": status})
                    return {fact: at for fact, at in table.columns.items() if at != column} | own
        return None

    def unknown_columns(self, table: Table, named: Mapping[str, str]) -> str | None:
        if "status" in named or table.column(*_GRADE) is not None or (named and "status" in table.columns):
            return None
        if "status" in table.columns and table.columns.keys() & {"name", "first"} and not _has_dates(table):
            return None
        return (
            "This is Moodle's worksheet in a language that the arena does not know. Keep its headings, or Moodle will "
            "reject it. The arena needs to know its status, and its name, email and team if it has them."
        )

    def read_row(self, facts: dict[str, str]) -> dict[str, str] | None:
        participant = _PARTICIPANT.fullmatch(facts.get("moodle", ""))
        if participant is None and not facts.get("name"):
            return None
        team = facts.get("team", "")
        # Whoever is in no group, or in several, has a sentence there, and cannot have submitted.
        cannot_submit = _is_a_sentence(team) and squashed(_status(facts.get("status", ""))[0]) not in _SUBMITTED
        no_team = {"team": ""} if cannot_submit or squashed(team) in _DEFAULT_GROUP else {}
        return facts | {"moodle": participant[2] if participant else ""} | no_team

    def rows_of(self, table: Table, rows: Mapping[int, Identity], sent: Sequence[Identity]) -> dict[int, list[int]]:
        """Moodle numbers its groups and its participants apart, and anew for each assignment."""
        by_group, by_number = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
        for row, student in rows.items():
            by_group[_as_file_name(table.text(row, table.columns.get("team")))].append(row)
            by_number[student.moodle].append(row)
        found = {}
        for index, sender in enumerate(sent):
            if (group := _as_file_name(sender.name)) and group in by_group:
                found[index] = by_group[group]
            elif sender.moodle:
                names = {
                    row: rows[row].name or table.text(row, table.columns["moodle"]) for row in by_number[sender.moodle]
                }
                found[index] = [row for row, name in names.items() if _may_be(sender.name, name)]
        return found

    def mark_columns(self, table: Table) -> list[MarkColumn]:
        grade = table.column(*_GRADE)
        columns = [each.index for each in super().mark_columns(table)] if grade is None else [grade]
        return [MarkColumn(at, table.headings[at], takes_words=False) for at in columns]

    def objections(self, table: Table, column: MarkColumn, marks: Mapping[int, Mark]) -> dict[int, list[Objection]]:
        can_change, found = table.column(*_CAN_CHANGE), {}
        for row, mark in marks.items():
            found[row] = _questions(table.text(row, table.columns.get("status")), mark)
            found[row] += self._misfits(table, row, column.index, mark.text) if mark.text else []
            if squashed(table.text(row, can_change)) in _NO:
                found[row].append(Objection("Moodle has locked this grade", is_final=True))
        return found

    def advice(self, table: Table, marks: Mapping[int, Mark]) -> list[str]:
        advice = [
            'In Moodle, choose "Upload grading worksheet". It skips a grade that has changed since this sheet was '
            'downloaded, even by an earlier upload, unless you tick "Allow updating records that have been modified '
            'more recently in Moodle than in the spreadsheet".'
        ]
        if table.grid.separator != ",":
            separator = {";": "Semicolon", "\t": "Tab"}.get(table.grid.separator)
            advice += [f'Choose the separator "{separator}".'] if separator else []
        if not table.grid.encoding.startswith("utf_8"):
            advice.append(f"Choose the encoding {'WINDOWS-1252' if table.grid.encoding == 'cp1252' else 'UTF-16LE'}.")
        return advice

    def rejections(self, table: Table) -> list[str]:
        found = headings_not_first(table) + ["Its separator must be a comma."] * (table.grid.separator == "|")
        return found + ['It needs the column "Last modified (grade)" as it was downloaded.'] * (not _has_dates(table))

    def _misfits(self, table: Table, row: int, column: int, mark: str) -> list[Objection]:
        # The column after the grade has the maximum, or the words of the scale, one to a line.
        limit = table.grid.cell(row, column + 1).strip()
        scale = [word.strip() for word in limit.splitlines()]
        if len(scale) > 1 or squashed(table.text(table.header, column + 1)) in _SCALE:
            unknown = Objection(f"Moodle's scale has only {', '.join(scale)}", is_final=True)
            return [] if mark in scale else [unknown]
        if (number(mark) or 0) < 0:
            return [Objection("Moodle skips a grade below 0", is_final=True)]
        return misfits(self, MarkColumn(column, "", number(limit), takes_words=False), mark, may_exceed=False)


def _has_dates(table: Table) -> bool:
    return any(map(_BRACKET.search, table.headings))


def _status(text: str) -> list[str]:
    return text.split(" - ")


def _questions(status: str, mark: Mark) -> list[Objection]:
    state, *remarks = _status(status)
    if mark.missing:
        sent = state and squashed(state) not in _NOTHING_SENT
        return [Objection(f"Moodle says {status!r}, while the arena has no entry")] if sent else []
    if _BRACKET.search(state) or (squashed(state) in _NOTHING_SENT and mark.sent_as):
        return [Objection(f"Moodle says {status!r}")]
    # Lateness is a length of time, in any language. An extension is a date, with its year.
    is_late = any(re.search(r"\d", each) and not re.search(r"\d{4}", each) for each in remarks)
    if is_late and not mark.late and squashed(state) not in _NOTHING_SENT:
        return [Objection(f"Moodle says {status!r}, while the arena has it on time")]
    return []


def _is_a_sentence(text: str) -> bool:
    return text.endswith("。") or len(text.split()) >= (5 if text.endswith(".") else 8 if "," in text else 12)


def _as_file_name(name: str) -> str:
    """Moodle takes some punctuation out of a name to make a folder of it."""
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", name.replace("_", " ")).split())


def _may_be(sender: str, student: str) -> bool:
    """Whether a folder's name allows that its number is this participant's, and not a group's."""
    return squashed(sender) in squashed(student) or not set(words(sender)).isdisjoint(words(student))
