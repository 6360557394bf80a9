"""Translates the tables in which Poetry and Pipenv list packages to requirements."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

_CONSTRAINT = re.compile(r"(\^|~=|~|[<>!=]=|[<>=])? {0,9}(\d[\w.*+!-]{0,60})", re.ASCII)
_ELSEWHERE = ("git", "url", "path", "file")
_MARKERS = ("sys_platform", "platform_system", "os_name")


def table_lines(table: Mapping[str, Any]) -> Iterator[str]:
    for name, given in table.items():
        for entry in given if isinstance(given, list) else [given]:
            details = entry if isinstance(entry, dict) else {"version": entry}
            if name.lower() != "python" and not details.get("optional"):
                yield _line(name, details)


def _line(name: str, details: Mapping[str, Any]) -> str:
    if place := next((details[key] for key in _ELSEWHERE if key in details), None):
        return f"{name} @ {place}"
    extras = details.get("extras")
    line = name + (f"[{','.join(map(str, extras))}]" if isinstance(extras, list) else "")
    line += ",".join(operator + version for operator, version in _bounds(details.get("version")))
    markers = [
        f"python{'_full' * (version.count('.') > 1)}_version {operator} '{version}'"
        for operator, version in _bounds(details.get("python"))
    ]
    markers += [f"sys_platform == '{details['platform']}'"] if "platform" in details else []
    markers += [f"{key} {details[key]}" for key in _MARKERS if key in details]
    markers += [f"({details['markers']})"] if "markers" in details else []
    return f"{line}; {' and '.join(markers)}" if markers else line


def _bounds(constraint: object) -> Iterator[tuple[str, str]]:
    """pip has no `||`, so of several ranges it gets the last, which is the newest by custom."""
    for operator, version in _CONSTRAINT.findall(str(constraint or "")[:200].rpartition("|")[2]):
        if operator not in ("^", "~"):
            yield "==" if operator in ("", "=") else operator, version
            continue
        numbers = [int(number) for number in re.split(r"[^\d.]", version)[0].split(".") if number]
        first_above_zero = next((place for place, number in enumerate(numbers) if number), len(numbers) - 1)
        raised = first_above_zero if operator == "^" else min(1, len(numbers) - 1)
        yield ">=", version.removesuffix(".*")
        yield "<", ".".join(map(str, [*numbers[:raised], numbers[raised] + 1]))
