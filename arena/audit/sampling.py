"""Chooses which matches to read, when there are too many to read them all."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

_FOR_A_BOT = 4
_MOST_FOR_A_PAIR = 20
_OFTEN = 3


class ReadingOrder:
    """`tables` has the entrants of each match, and the matches that are most worth reading come first."""

    def __init__(self, tables: Mapping[int, Collection[int]]) -> None:
        self._tables = tables
        self._matches = defaultdict[tuple[int, ...], list[int]](list)
        for match, bots in tables.items():
            for group in _groups(bots):
                self._matches[group].append(match)
        self._read = Counter[tuple[int, ...]]()
        self.taken: set[int] = set()

    @property
    def pairs_read(self) -> int:
        return sum(len(group) == 2 for group in self._read)

    def broadly(self) -> Iterator[int]:
        """Every match. First come a few of each bot, and then one more for each pair in turn, frequent pairs first."""
        groups = sorted(self._matches, key=lambda group: len(self._matches[group]), reverse=True)
        bots, pairs = ([group for group in groups if len(group) == size] for size in (1, 2))
        frequent = [pair for pair in pairs if len(self._matches[pair]) >= _OFTEN]
        for count in range(1, _FOR_A_BOT + 1):
            yield from self._up_to(count, [*frequent[: len(bots) if count == 1 else 0], *bots])
        for count in range(1, _MOST_FOR_A_PAIR + 1):
            yield from self._up_to(count, [*frequent, *bots])
        yield from (self._take(match) for match in self._tables if match not in self.taken)

    def closely(self, groups: Sequence[Collection[int]]) -> Iterator[int]:
        """More of the matches of each of these bots or pairs."""
        for count in (_FOR_A_BOT, _MOST_FOR_A_PAIR // 2, _MOST_FOR_A_PAIR):
            yield from self._up_to(count, [tuple(sorted(group)) for group in groups])

    def _up_to(self, count: int, groups: Sequence[tuple[int, ...]]) -> Iterator[int]:
        for group in groups:
            for match in self._matches[group]:
                if self._read[group] >= count:
                    break
                if match not in self.taken:
                    yield self._take(match)

    def _take(self, match: int) -> int:
        self.taken.add(match)
        self._read.update(_groups(self._tables[match]))
        return match


def _groups(bots: Collection[int]) -> list[tuple[int, ...]]:
    return [group for size in (1, 2) for group in combinations(sorted(set(bots)), size)]
