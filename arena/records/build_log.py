"""A build's warnings are lines of its log, so that they are stored and sent wherever it is."""

from collections.abc import Iterable

_MARK = "Arena warning: "


def with_warnings(warnings: Iterable[str], log: str) -> str:
    """`log` with these warnings at its head, and none twice."""
    every = dict.fromkeys([*(" ".join(warning.split()) for warning in warnings), *warnings_in(log)])
    return "".join(f"{_MARK}{warning}\n" for warning in every) + without_warnings(log)


def warnings_in(log: str) -> list[str]:
    return [line.removeprefix(_MARK) for line in log.split("\n") if line.startswith(_MARK)]


def without_warnings(log: str) -> str:
    return "\n".join(line for line in log.split("\n") if not line.startswith(_MARK))
