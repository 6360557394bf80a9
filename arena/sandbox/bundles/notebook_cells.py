"""Reads a notebook, or a script that was exported from one, and takes out its magics. It runs `confined`."""

import ast
import json
import re
import shlex

_COLAB_MARK = "# Commented out IPython magic to ensure Python compatibility."
_NBCONVERT_CELL = re.compile(r"^# In\[.*\]:[ \t]*\n", re.MULTILINE)
_NBCONVERT_MAGIC = re.compile(r"([ \t]*)(?:\w+ = )?get_ipython\(\)\.(run_\w+_magic|system|getoutput)\((.*)\)")
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(\w+)(.*)\n?")
_LINE_MAGIC = re.compile(r"([ \t]*)(?:\w+ ?= ?)?([%!?].*|[\w.]+\?\??|(?:pip|conda|ls|cd|cat) .*)")
_PIP_INSTALL = re.compile(r"\bpip3? +(?:-\w+ +)*install +([^|&]*?)(?: +\d?>.*|[|&].*)?$")
_OPTIONS_WITH_VALUES = ("-i", "-f", "-r", "-c", "--index-url", "--extra-index-url", "--find-links", "--requirement")
_THE_ARENA = re.compile(r"president[-_]arena", re.IGNORECASE)
# The rest of such a cell is ordinary code.
_TRANSPARENT = ("time", "capture")


class NotebookError(Exception):
    """Its message follows the notebook's name."""


def cells_of(text: str) -> list[str]:
    """The code cells, as they were typed."""
    if text.lstrip().startswith("{"):
        try:
            cells = ["".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise NotebookError("is damaged, or is not a notebook. Save it again.") from None
        return [cell.replace("\r\n", "\n") for cell in cells]
    text = text.replace("\r\n", "\n")
    first, *others = text.split(f"{_COLAB_MARK}\n")
    cells = [first, *(cell for part in others for cell in _from_colab(part))]
    return [cell for part in cells for piece in _NBCONVERT_CELL.split(part) for cell in _from_nbconvert(piece)]


def _from_colab(text: str) -> list[str]:
    """Colab turns a line magic into a comment, and a cell magic's whole cell."""
    comments = re.match(r"(?:#.*\n?)*", text)
    assert comments is not None
    cell = re.sub(r"(?m)^# ?", "", comments[0].removesuffix("\n"))
    cells, rest = ([cell], text[comments.end() :]) if _CELL_MAGIC.match(cell) else ([], text)
    return [*cells, re.sub(r"(?m)^# ([ \t]*%\w)", r"\1", rest)]


def _from_nbconvert(text: str) -> list[str]:
    """nbconvert turns each magic into a call."""
    cells = [""]
    for line in text.splitlines(keepends=True):
        found = _NBCONVERT_MAGIC.fullmatch(line.rstrip())
        try:
            words = [str(word) for word in ast.literal_eval(f"[{found[3]}]")] if found else []
        except (SyntaxError, ValueError):
            words = []
        if not (found and words):
            cells[-1] += line
        elif found[2] == "run_cell_magic":
            cells += [f"%%{' '.join(words[:2])}\n{''.join(words[2:])}", ""]
        else:
            cells[-1] += f"{found[1]}{'%' if found[2] == 'run_line_magic' else '!'}{' '.join(words)}\n"
    return cells


class Cells:
    """What is left of some cells once their magics have been followed or left out."""

    def __init__(self, cells: list[str]) -> None:
        self.code: list[str] = []
        self.written: dict[str, str] = {}
        self.requirements: list[str] = []
        self.left_out: list[str] = []
        self.mistake = ""
        """What is wrong with the first cell that is not Python."""
        for cell in cells:
            self._add(cell)

    def _add(self, cell: str) -> None:
        magic = _CELL_MAGIC.match(cell)
        if magic is None:
            self.code.append(self._without_line_magics(cell))
        elif magic[1] in ("writefile", "file"):
            self._write(_words(magic[2]), cell[magic.end() :])
        elif magic[1] in _TRANSPARENT:
            self._add(cell[magic.end() :])
        else:
            self.left_out.append(f"%%{magic[1]}")

    def _write(self, words: list[str], text: str) -> None:
        for path in [word.removeprefix("/content/") for word in words if not word.startswith("-")][:1]:
            before = self.written.get(path, "") if {"-a", "--append"} & set(words) else ""
            self.written[path] = before + text.removesuffix("\n") + "\n"

    def _without_line_magics(self, cell: str) -> str:
        """Only a line that Python refuses is a magic. In brackets or a string, `%` and `!` are Python's."""
        lines = cell.split("\n")
        while True:
            try:
                ast.parse("\n".join(lines))
                return "\n".join(lines)
            except SyntaxError as error:
                at = min(error.lineno or 1, len(lines)) - 1
                while at and lines[at - 1].endswith("\\"):
                    at -= 1
                while lines[at].endswith("\\") and at + 1 < len(lines):
                    lines[at] = lines[at][:-1] + lines.pop(at + 1)
                if not (magic := _LINE_MAGIC.fullmatch(lines[at].rstrip())):
                    self.mistake = self.mistake or f"{error.msg}, at `{lines[at].strip()[:80]}`"
                    return ""
                self._follow(magic[2])
                lines[at : at + 1] = [f"{magic[1]}pass"] if magic[1] else []

    def _follow(self, magic: str) -> None:
        if not (install := _PIP_INSTALL.search(magic)):
            self.left_out.append(magic.split()[0][:40])
            return
        words = iter(_words(install[1]))
        for word in words:
            if word in _OPTIONS_WITH_VALUES:
                self.requirements.append(f"{word} {next(words, '')}")
            elif word.startswith(tuple(f"{option}=" for option in _OPTIONS_WITH_VALUES)) or not (
                word.startswith("-") or _THE_ARENA.search(word)
            ):
                self.requirements.append(word)


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text.replace("\\", "/"), comments=True)
    except ValueError:
        return text.split()
