"""Reduces source code to its shapes: short runs of its structure, without names, numbers, comments or layout.

Python is parsed. Other languages are only cut into tokens, by a pattern that takes linear time on any upload, which
a highlighter's lexers do not promise.
"""

import ast
import builtins
import re
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from zlib import crc32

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


def shapes_of(path: str, text: str) -> dict[int, Lines]:
    """Each shape, and the lines where it first occurs."""
    shapes: dict[int, Lines] = {}
    for part in _parts(PurePosixPath(path).suffix.lower(), text):
        codes, lines = tuple(crc32(token.encode(errors="replace")) for token, _ in part), [line for _, line in part]
        for start in range(len(part) - _RUN + 1):
            if (shape := hash(codes[start : start + _RUN])) not in shapes:
                span = lines[start : start + _RUN]
                shapes[shape] = min(span), max(span)
    return shapes


def _parts(suffix: str, text: str) -> list[list[tuple[str, int]]]:
    if suffix == ".py":
        try:
            with warnings.catch_warnings(action="ignore"):
                return _python_parts(ast.parse(text))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass
    return [list(_tokens(suffix, text))]


def _python_parts(module: ast.Module) -> list[list[tuple[str, int]]]:
    """Each function and class is a part of its own, so that their order does not matter."""
    parts: list[list[tuple[str, int]]] = [[]]

    def visit(node: ast.AST, part: list[tuple[str, int]], line: int) -> None:
        if isinstance(node, _SILENT) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            return
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            parts.append(part := [])
        line = getattr(node, "lineno", line)
        part.append((_word(node), line))
        for name, value in ast.iter_fields(node):
            if name not in _SKIPPED_FIELDS:
                for child in value if isinstance(value, list) else (value,):
                    if isinstance(child, ast.AST):
                        visit(child, part, line)

    for statement in module.body:
        visit(statement, parts[0], 1)
    return parts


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


def _tokens(suffix: str, text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for found in _token_pattern(suffix).finditer(text):
        token, kind = found[0], found.lastgroup
        if kind in ("comment", "newline"):
            line += token.count("\n")
        elif token not in _NOISE:
            yield kind if kind and token not in _KEYWORDS else token, line
