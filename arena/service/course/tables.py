"""Reads a table as a spreadsheet saves it, and writes it back with a few cells changed."""

import codecs
import csv
import io
import warnings
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass

from arena.records.errors import ArenaError

MOST_BYTES = 16 * 2**20
_MOST_ROWS, _MOST_COLUMNS = 50_000, 2_000
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    lines: list[str] | None = None
    """Each row as it stood in the file. A workbook has none."""
    separator: str = ","
    encoding: str = "utf-8"
    mark: bytes = b""

    def with_cells(self, column: int, cells: Mapping[int, str]) -> bytes:
        """The file with these rows' cells in one column replaced. The other rows keep their very bytes."""
        if self.lines is None:
            raise ArenaError("Course sites import CSV, so save this workbook as CSV first.")
        lines = list(self.lines)
        for index, cell in cells.items():
            row = self.rows[index] + [""] * (column + 1 - len(self.rows[index]))
            row[column] = cell
            text = io.StringIO()
            csv.writer(text, delimiter=self.separator).writerow(row)
            lines[index] = text.getvalue().removesuffix("\r\n") + lines[index][len(lines[index].rstrip("\r\n")) :]
        return self.mark + "".join(lines).encode(self.encoding, errors="replace")


def readings(data: bytes) -> list[Grid]:
    """The ways to read a file: a text file with each separator, or each sheet of a workbook."""
    if len(data) > MOST_BYTES:
        raise ArenaError(f"The file is larger than {MOST_BYTES // 2**20} MB, so it is hardly a list of students.")
    if data.startswith(b"PK"):
        return _workbook(data)
    mark = next((each for each in _MARKS if data.startswith(each)), b"")
    # Excel on Windows saves plain "CSV" in the Western code page.
    for encoding in [_MARKS[mark]] if mark else ["utf-8", "cp1252"]:
        try:
            text = data[len(mark) :].decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return [_delimited(text, separator, encoding, mark) for separator in ",;\t|"]
    raise ArenaError("The file cannot be read as text. Save it as CSV UTF-8.")


def _delimited(text: str, separator: str, encoding: str, mark: bytes) -> Grid:
    physical = io.StringIO(text, newline="").readlines()
    reader, rows, lines, start = csv.reader(physical, delimiter=separator), [], [], 0
    try:
        for row in reader:
            rows.append(row)
            lines.append("".join(physical[start : reader.line_num]))
            start = reader.line_num
    except csv.Error as error:
        raise ArenaError(f"Line {start + 1} cannot be read as CSV: {error}.") from None
    if len(rows) > _MOST_ROWS:
        raise ArenaError(f"The file has more than {_MOST_ROWS:,} rows, so it is hardly a list of students.")
    return Grid(rows, lines, separator, encoding, mark)


def _workbook(data: bytes) -> list[Grid]:
    # It takes a fifth of a second to import, and most rosters are CSV.
    import openpyxl

    try:
        if sum(info.file_size for info in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 4 * MOST_BYTES:
            raise ArenaError("The workbook is too large. Save its list of students as CSV.")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            grids = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                rows = zip(sheet.iter_rows(values_only=True), range(_MOST_ROWS), strict=False)
                grids.append(Grid([[_text(value) for value in row[:_MOST_COLUMNS]] for row, _ in rows]))
            return grids
    except (zipfile.BadZipFile, LookupError, ValueError, TypeError, SyntaxError, OSError, EOFError) as error:
        raise ArenaError("The file is not an .xlsx workbook that can be read. Save it as CSV UTF-8.") from error


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
