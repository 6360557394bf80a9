"""Reduces source code to its shapes: short runs of its structure, without names, numbers, comments or layout.

Python is parsed. Other languages are only cut into tokens, by a pattern that takes linear time on any upload, which
a highlighter's lexers do not promise.
"""

import ast
import builtins
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple
from zlib import crc32

from arena.audit.embedded_data import without_data
from arena_sdk import Card, Move, View
from arena_sdk.president import Deal

Lines = tuple[int, int]
"""The first and the last, from 1."""

_RUN = 12
_COMMENTS = {
    r"//[^\n]*|/\*.*?(?:\*/|\Z)": "c h cc cpp cxx hpp cs d dart go java js mjs ts kt php rs scala swift zig",
    r"\#[^\n]*": "py pyx cr ex exs jl nim pl r rb sh",
    r"--[^\n]*|\{-.*?(?:-\}|\Z)": "hs lua",
    r";[^\n]*": "clj lisp rkt scm",
    r"\(\*.*?(?:\*\)|\Z)|//[^\n]*": "fs ml pas",
    r"%[^\n]*": "erl pro",
}
_COMMENT_OF = {f".{suffix}": comment for comment, suffixes in _COMMENTS.items() for suffix in suffixes.split()}
_ENDS = {
    f".{suffix}": (*"{};", *more)
    for more, suffixes in (("", "c h cc cpp cxx hpp cs d dart java js mjs ts php rs zig"), ("\n", "go kt scala swift"))
    for suffix in suffixes.split()
}
_ASSIGNS = re.compile(r"\s*+[-+*/|&:]?=(?![=>])")
_NOT_WRITTEN = re.compile(r"(^|/)(node_modules|site-packages|target)/|_pb2|[._]pb\.|president_?v1|grpc\.\w+$", re.I)
_KEYWORDS = frozenset(
    "and break case catch class continue def default defer do elif else elsif end enum fn for foreach func function "  # noqa: SIM905
    "if impl in loop match new not or range return struct switch then throw try unless until when while yield".split()
)
# Formatters and authors add and drop these freely.
_NOISE = frozenset(("{", "}", ";", ",", "const", "final", "mut", "private", "pub", "public", "static"))
_SKIPPED_FIELDS = frozenset(("annotation", "returns", "ctx", "type_comment", "type_params"))
_SILENT = (ast.Import, ast.ImportFrom, ast.Pass, ast.Assert)


def is_source(path: str) -> bool:
    """Code that a tool generated or fetched is not."""
    return PurePosixPath(path).suffix.lower() in _COMMENT_OF and not _NOT_WRITTEN.search(path)


def code_of(path: str, text: str) -> str:
    """The text without its weights and tables."""
    return without_data(text, _COMMENT_OF[PurePosixPath(path).suffix.lower()])


def shapes_of(path: str, text: str) -> dict[int, Lines]:
    """Each shape, and the lines where it first occurs."""
    shapes: dict[int, Lines] = {}
    for statement in _statements(PurePosixPath(path).suffix.lower(), text):
        codes, lines = statement.codes, statement.lines
        before = len(codes) - len(lines)
        for start in range(len(codes) - _RUN + 1):
            if (shape := hash(codes[start : start + _RUN])) not in shapes:
                span = lines[max(0, start - before) : start - before + _RUN]
                shapes[shape] = min(span), max(span)
    return shapes


class _Statement(NamedTuple):
    codes: tuple[int, ...]
    """Its tokens, after the last few of the statement that it continues."""
    lines: list[int]
    """Of its own tokens."""


class _Chain:
    """A statement continues the latest one that set a name which it uses, or else the header of its block.

    The one that is merely written before it plays no part, so statements that are put in between change no shape.
    """

    def __init__(self) -> None:
        self.statements: list[_Statement] = []
        self.setters: dict[str, int] = {}

    def add(self, tokens: Sequence[tuple[str, int]], uses: Iterable[str], sets: Iterable[str], header: int) -> int:
        """Gives the statement's number. -1 stands for no `header`."""
        earlier = max((self.setters[name] for name in uses if name in self.setters), default=header)
        start = self.statements[earlier].codes[1 - _RUN :] if earlier >= 0 else ()
        codes = (*start, *(crc32(token.encode(errors="replace")) for token, _ in tokens))
        self.setters |= dict.fromkeys(sets, len(self.statements))
        self.statements.append(_Statement(codes, [line for _, line in tokens]))
        return len(self.statements) - 1


def _statements(suffix: str, text: str) -> list[_Statement]:
    if suffix == ".py":
        try:
            with warnings.catch_warnings(action="ignore"):
                return _python_statements(ast.parse(text))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass
    return _token_statements(suffix, text)


def _python_statements(module: ast.Module) -> list[_Statement]:
    """Each function and class starts afresh, so that their order does not matter."""
    chain = _Chain()

    def visit(statement: ast.AST, header: int) -> None:
        if isinstance(statement, _SILENT) or (
            isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        ):
            return
        inner: list[ast.AST] = []
        nodes, outer = list(_own_nodes(statement, inner, getattr(statement, "lineno", 1))), chain.setters
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            chain.setters, header = {}, -1
        names = [node for node, _ in nodes if isinstance(node, ast.Name)]
        sets = [name.id for name in names if isinstance(name.ctx, ast.Store)]
        number = chain.add([(_word(node), line) for node, line in nodes], (name.id for name in names), sets, header)
        for each in inner:
            visit(each, number)
        chain.setters = outer

    for statement in module.body:
        visit(statement, -1)
    return chain.statements


def _own_nodes(node: ast.AST, inner: list[ast.AST], line: int) -> Iterator[tuple[ast.AST, int]]:
    """A statement's nodes, each with its line. The statements of its blocks go to `inner`."""
    yield node, (line := getattr(node, "lineno", line))
    for name, value in ast.iter_fields(node):
        for child in () if name in _SKIPPED_FIELDS else value if isinstance(value, list) else (value,):
            if isinstance(child, ast.stmt):
                inner.append(child)
            elif isinstance(child, ast.AST):
                yield from _own_nodes(child, inner, line)


def _word(node: ast.AST) -> str:
    """Names that a copier cannot change are kept."""
    if isinstance(node, ast.Attribute) and node.attr in _fixed_attributes():
        return f".{node.attr}"
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and hasattr(builtins, node.func.id):
        return f"{node.func.id}()"
    return "Assign" if isinstance(node, ast.AnnAssign) else type(node).__name__


@cache
def _fixed_attributes() -> frozenset[str]:
    return frozenset(name for kind in (list, dict, set, str, Card, Move, View, Deal) for name in dir(kind))


@cache
def _token_pattern(suffix: str) -> re.Pattern[str]:
    text = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.){0,40}+'"""
    # In Rust and the like a lone quote starts no text.
    text = text.replace("{0,40}", "{1}") if suffix in (".rs", ".hs", ".ml", ".clj", ".lisp", ".rkt", ".scm") else text
    kinds = rf"(?P<comment>{_COMMENT_OF[suffix]})|(?P<value>{text}|\d[\w.]*)|(?P<name>\w+)|(?P<newline>\n)|\S"
    return re.compile(kinds, re.DOTALL)


def _token_statements(suffix: str, text: str) -> list[_Statement]:
    """In a language that has no braces, the whole file is one statement."""
    chain, headers, line, ends = _Chain(), [-1], 1, _ENDS.get(suffix, ())
    tokens: list[tuple[str, int]] = []
    uses: list[str] = []
    sets: list[str] = []
    for found in _token_pattern(suffix).finditer(text):
        token, kind = found[0], found.lastgroup
        if token in ends:
            number = chain.add(tokens, uses, sets, headers[-1]) if tokens else headers[-1]
            tokens, uses, sets = [], [], []
            if token == "{":
                headers.append(number)
            elif token == "}" and len(headers) > 1:
                headers.pop()
                if len(headers) == 1:
                    chain.setters = {}
        if kind in ("comment", "newline"):
            line += token.count("\n")
        elif token not in _NOISE:
            tokens.append((kind if kind and token not in _KEYWORDS else token, line))
            uses += [token] if kind == "name" else []
            sets += [token] if kind == "name" and _ASSIGNS.match(text, found.end()) else []
    chain.add(tokens, uses, sets, headers[-1])
    return chain.statements
