"""Sorts a bot's decisions into groups of like situations, by growing a decision tree on what it chose.

A set of rows is the bits of one integer, the first row lowest. That makes a tree cost milliseconds without numpy.
"""

import heapq
from collections.abc import Iterable, Iterator
from functools import cache

_SMALLEST_GROUP = 8
# The chi-square that a split must reach. Chance alone seldom does, among some 250 splits.
_WORTH_A_SPLIT = 12


def rows_up_to(column: bytes, limit: int) -> int:
    return int(column.translate(_digits_up_to(limit))[::-1] or b"0", 2)


def each_row(rows: int) -> Iterator[int]:
    digits, row = f"{rows:b}"[::-1], -1
    while (row := digits.find("1", row + 1)) >= 0:
        yield row


def splits_of(columns: Iterable[bytes]) -> list[int]:
    """Every way to part the rows by a threshold on one column."""
    return [rows_up_to(column, limit) for column in columns for limit in sorted(set(column))[:-1]]


def like_situations(rows: int, chosen: int, splits: list[int], most: int = 64) -> list[int]:
    """Parts `rows` into at most `most` groups, within which no split says much more about which are `chosen`."""
    done: list[int] = []
    waiting: list[tuple[float, int, int, list[int]]] = []

    def consider(group: int, candidates: list[int]) -> None:
        gain, part, useful = _best_split(group, chosen & group, candidates)
        if part:
            heapq.heappush(waiting, (-gain, group, part, useful))
        else:
            done.append(group)

    consider(rows, splits)
    while waiting and len(done) + len(waiting) < most:
        _, group, part, useful = heapq.heappop(waiting)
        consider(part, useful)
        consider(group ^ part, useful)
    return done + [group for _, group, _, _ in waiting]


def _best_split(group: int, chosen: int, splits: list[int]) -> tuple[float, int, list[int]]:
    """The variance that it explains, one of its sides or else 0, and the splits that can still part these rows."""
    size, hits = group.bit_count(), chosen.bit_count()
    if hits in (0, size):
        return 0, 0, []
    rate = hits / size
    best, best_split, useful = _WORTH_A_SPLIT * rate * (1 - rate), 0, []
    for split in splits:
        inside = (split & group).bit_count()
        if _SMALLEST_GROUP <= inside <= size - _SMALLEST_GROUP:
            useful.append(split)
            gain = ((split & chosen).bit_count() - inside * rate) ** 2 * size / (inside * (size - inside))
            if gain > best:
                best, best_split = gain, split
    return best, best_split & group, useful


@cache
def _digits_up_to(limit: int) -> bytes:
    return b"1" * (limit + 1) + b"0" * (255 - limit)
