"""Reads a table as a spreadsheet saves it, within limits, and writes it back with a few cells changed."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from arena.records.errors import ArenaError
from arena.records.saved_text import decode

MOST_BYTES = 16 * 2**20
MOST_ROWS, MOST_COLUMNS, MOST_CELLS, LONGEST_CELL = 20_000, 2_000, 1_000_000, 100_000
TITLE_ROWS = 20
"""The headings stand in one of so many first rows."""

# A cell in quotes may hold line ends, so a file has more lines than rows.
_MOST_LINES = 10 * MOST_ROWS
# A workbook spends about four XML tags on a cell, and its reader some hundred bytes on each.
_MOST_TAGS = 600_000
_SEPARATORS = ",;\t|"
_TOO_MANY_ROWS = f"The file has more than {MOST_ROWS:,} rows. Delete the empty ones, or split it."
_TOO_MANY_CELLS = (
    f"The file has more than {MOST_CELLS:,} cells. Delete the empty columns and those that are not needed."
)

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    LookupError,
    ValueError,
    TypeError,
    SyntaxError,
    OSError,
    EOFError,
    RuntimeError,
)

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    lines: list[str] | None = None
    """Each row as it stood in the file. A workbook has none."""
    separator: str = ","
    encoding: str = "utf_8"

    def cell(self, row: int, column: int) -> str:
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    def with_cells(self, column: int, cells: Mapping[int, str]) -> bytes:
        """The file with these rows' cells in one column replaced. Every other cell keeps its very bytes."""
        if self.lines is None:
            raise ArenaError("Course sites import CSV, so save this workbook as CSV first.")
        lines, separator = list(self.lines), re.escape(self.separator)
        written_cell = re.compile(rf'{separator}( *"[^"]*(?:""[^"]*)*"|[^{separator}]*)')
        for index, cell in cells.items():
            line = lines[index].rstrip("\r\n")
            row = written_cell.findall(self.separator + line)
            row += [""] * (column + 1 - len(row))
            needs_quotes = row[column].startswith('"') or any(char in cell for char in f'"\r\n{self.separator}')
            row[column] = '"' + cell.replace('"', '""') + '"' if needs_quotes else cell
            lines[index] = self.separator.join(row) + lines[index][len(line) :]
        try:
            return "".join(lines).encode(self.encoding)
        except UnicodeEncodeError:
            raise ArenaError("A mark has a letter that this file cannot hold. Save the sheet as CSV UTF-8.") from None


def table_bytes(path: Path) -> bytes:
    """No more of the file than it takes to refuse it."""
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def read_table(data: bytes, fit: Callable[[Rows], tuple[int, int]]) -> Grid:
    """`fit` scores a table by its first rows, and so chooses a text file's separator or a workbook's sheet.

    The first number is how many headings it knows, and the second breaks a tie.
    """
    if len(data) > MOST_BYTES:
        raise ArenaError(f"The file is larger than {MOST_BYTES // 2**20} MB, so it is hardly a list of students.")
    if data.startswith(b"PK\x03\x04"):
        return _best_sheet(_workbook(data), fit)
    if data.count(b"\n") > _MOST_LINES or data.count(b"\r") > _MOST_LINES:
        raise ArenaError(_TOO_MANY_ROWS)
    decoded = decode(data)
    if not decoded.is_sound:
        cause = "it holds a NUL character" if "\0" in decoded.text else "its encoding is not Unicode or Western"
        raise ArenaError(f"The file cannot be read as text, as {cause}. Save it as CSV UTF-8.")
    separator = max(_SEPARATORS, key=lambda each: fit(_first_rows(decoded.text, each)))
    if decoded.text.count(separator) > MOST_CELLS:
        raise ArenaError(_TOO_MANY_CELLS)
    physical, rows, lines = io.StringIO(decoded.text, newline="").readlines(), list[list[str]](), []
    reader, start = csv.reader(physical, delimiter=separator, skipinitialspace=True, strict=True), 0
    try:
        for row in reader:
            _check_size(len(rows) + 1, row)
            rows.append(row)
            lines.append("".join(physical[start : reader.line_num]))
            start = reader.line_num
    except csv.Error as error:
        if "limit" in str(error) and reader.line_num == start + 1:
            raise _long_cell(len(rows) + 1) from None
        raise ArenaError(
            f"Line {start + 1} has a quotation mark that is not closed at the end of its cell. Close it or remove it."
        ) from None
    return Grid(rows, lines, separator, decoded.encoding)


def _first_rows(text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text[:LONGEST_CELL], newline=""), delimiter=separator, skipinitialspace=True)
    return [row[:MOST_COLUMNS] for row in islice(reader, TITLE_ROWS)]


def _check_size(number: int, row: Sequence[str]) -> None:
    if number > MOST_ROWS:
        raise ArenaError(_TOO_MANY_ROWS)
    if len(row) > MOST_COLUMNS:
        raise ArenaError(f"Row {number} has more than {MOST_COLUMNS:,} columns. Delete those that are not needed.")
    if max(map(len, row), default=0) > LONGEST_CELL:
        raise _long_cell(number)


def _long_cell(row: int) -> ArenaError:
    return ArenaError(f"Row {row} has a cell of more than {LONGEST_CELL:,} characters. Shorten it.")


def _best_sheet(sheets: Mapping[str, Grid], fit: Callable[[Rows], tuple[int, int]]) -> Grid:
    scores = {
        title: fit(grid.rows[:TITLE_ROWS]) for title, grid in sheets.items() if len(grid.rows) > 1 or len(sheets) == 1
    }
    if not scores:
        return Grid([])
    best = max(scores, key=lambda title: scores[title])
    alike = [title for title, (known, _) in scores.items() if known and known == scores[best][0]]
    if len(alike) > 1:
        raise ArenaError(f"Several sheets of the workbook list students ({', '.join(alike)}). Save one as CSV.")
    return sheets[best]


def _workbook(data: bytes) -> dict[str, Grid]:
    try:
        _check_workbook(zipfile.ZipFile(io.BytesIO(data)))
        # It takes a fifth of a second to import, and most rosters are CSV.
        import openpyxl

        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            grids, room = {}, MOST_CELLS
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                rows = list[list[str]]()
                for values in sheet.iter_rows(values_only=True):
                    if (room := room - len(values) - 1) < 0:
                        raise ArenaError(_TOO_MANY_CELLS)
                    rows.append(_texts(values))
                    _check_size(len(rows), rows[-1])
                grids[sheet.title] = Grid(rows)
            return grids
    except _DAMAGE as error:
        raise ArenaError("The file is not an .xlsx workbook that can be read. Save it as CSV UTF-8.") from error


def _check_workbook(book: zipfile.ZipFile) -> None:
    """Counts before anything is parsed."""
    too_large = ArenaError("The workbook is too large. Save its list of students as CSV.")
    if sum(part.file_size for part in book.infolist()) > 2 * MOST_BYTES:
        raise too_large
    tags = 0
    for part in book.infolist():
        rows = 0
        with book.open(part) as file:
            while chunk := file.read(2**18):
                rows, tags = rows + chunk.count(b"<row "), tags + chunk.count(b"<")
                if rows > MOST_ROWS:
                    raise ArenaError(_TOO_MANY_ROWS)
                if tags > _MOST_TAGS:
                    raise too_large


def _texts(values: Sequence[object]) -> list[str]:
    """Without the empty cells at the end, which a workbook keeps if they have a colour or a border."""
    texts, left = [], len(values) - values.count(None)
    for value in values:
        if not left:
            break
        left -= value is not None
        texts.append(
            "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
        )
    return texts
