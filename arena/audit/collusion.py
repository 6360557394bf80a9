"""Finds a bot that does one opponent a favour more often than it does the others, in like situations."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from arena.audit.decisions import GIFT_SITUATION, NOBODY, SITUATION, Decisions, Place, Rows
from arena.audit.situations import each_row, like_situations, rows_up_to, splits_of

FALSE_ALARMS = 0.01
"""The share of honest audits in which chance alone may name a pair."""
# With thousands of decisions, whatever the groups fail to capture is significant. So a favour must also be large.
_LARGE_EXCESS = 0.15
# A bot that nearly always passes, or never, shows its favours in the odds.
_LEAST_EXCESS = 0.05
_LARGE_ODDS_RATIO = 6
_LEAST_FAVOURS = 6
_WORTH_A_LOOK = 2.5
_NEARLY_OUT = 4
_EXAMPLES = 5


@dataclass(frozen=True)
class Favour:
    """One kind of favour, from one bot to another."""

    giver: int
    receiver: int
    kind: str
    """A key of `WORDING`."""
    chances: int
    done: int
    expected: float
    """How often it would have, had it treated the receiver as it did the others."""
    z: float
    raw_z: float
    """As if every decision were independent. After a match or two, it tells which pairs deserve a closer look."""
    matches: int
    examples: tuple[Place, ...]

    def chance(self, tests: int) -> float:
        """At most the chance that luck gives any one of so many tests this much evidence (Bonferroni's bound)."""
        return min(1.0, tests * math.erfc(self.z / math.sqrt(2)) / 2)

    def is_suspect(self, tests: int) -> bool:
        return self.chance(tests) <= FALSE_ALARMS and self.done - self.expected >= _LEAST_FAVOURS


WORDING = {
    "pass": "passed on a play by {receiver} that it could have beaten",
    "late pass": "passed on a play that left {receiver} with four cards or fewer",
    "gift": "gave {receiver} a card from the better two thirds of its hand",
    "step aside": "passed, though it could have played, when {receiver} was next",
    "low answer": "answered with its weakest play when {receiver} was next",
    "low lead": "led its weakest play when {receiver} was next",
    "late lead": "led its weakest play when {receiver} was the nearest to going out",
}


def favours_by(giver: int, decisions: Decisions) -> list[Favour]:
    """Those that are large enough to matter. Whether they could be luck depends on how many pairs were tested."""
    turns, gifts = _Choices(giver, decisions.turns, SITUATION), _Choices(giver, decisions.gifts, GIFT_SITUATION)
    leads, passed, weakest = turns.up_to("table_size", 0), turns.up_to("size", 0), turns.above("lowest", 0)
    answers = turns.above("table_size", 0)
    late = turns.up_to("last_cards", _NEARLY_OUT) & turns.above("last_cards", 0)
    # With one rival left, the next to move is also the last who played.
    crowded = turns.above("rivals", 1)
    return [
        *turns.favours("pass", "last", answers, passed),
        *turns.favours("late pass", "last", late, passed),
        *gifts.favours("gift", "last", gifts.above("good", -1), gifts.above("good", 0)),
        *turns.favours("step aside", "next", answers & crowded, passed),
        *turns.favours("low answer", "next", answers & ~passed & turns.above("options", 2), weakest),
        *turns.favours("low lead", "next", leads, weakest),
        *turns.favours("late lead", "short", leads & turns.up_to("short_cards", _NEARLY_OUT), weakest),
    ]


def tests_among(pairs: int) -> int:
    """Each of a pair that has met is tested for every kind of favour."""
    return 2 * pairs * len(WORDING)


class _Choices:
    def __init__(self, giver: int, rows: Rows, situation: Sequence[str]) -> None:
        self._giver, self._rows, self._situation = giver, rows, situation
        self._by_role: dict[str, Mapping[int, int]] = {}

    def up_to(self, column: str, limit: int) -> int:
        return rows_up_to(self._rows.column(column), limit)

    def above(self, column: str, limit: int) -> int:
        return self.up_to(column, 255) ^ self.up_to(column, limit)

    def favours(self, kind: str, role: str, rows: int, chosen: int) -> Iterator[Favour]:
        touched = self._touching(role)
        rows &= ~touched.get(self._giver, 0)
        groups: list[int] = []
        for receiver, theirs in touched.items():
            if receiver == NOBODY or _compare([rows], theirs, chosen).z < _WORTH_A_LOOK:
                continue
            groups = groups or like_situations(rows, chosen, self._splits)
            z, excess, odds_ratio = _compare(groups, theirs, chosen)
            if z >= _WORTH_A_LOOK and excess >= (_LEAST_EXCESS if odds_ratio >= _LARGE_ODDS_RATIO else _LARGE_EXCESS):
                mixed = [group for group in groups if group & theirs and group & ~theirs]
                yield self._favour(kind, receiver, mixed, theirs, chosen, z)

    @cached_property
    def _splits(self) -> list[int]:
        return splits_of(map(self._rows.column, self._situation))

    def _touching(self, role: str) -> Mapping[int, int]:
        """The rows in which each bot has this role."""
        if role not in self._by_role:
            digits = defaultdict[int, bytearray](lambda: bytearray(b"0" * len(self._rows)))
            for row, bot in enumerate(reversed(self._rows.bots(role))):
                digits[bot][row] = ord("1")
            self._by_role[role] = {bot: int(each, 2) for bot, each in digits.items()}
        return self._by_role[role]

    def _by_leg(self, groups: list[int], theirs: int, chosen: int) -> float:
        """The z of the excess if only whole legs are independent, as for a bot that picks a mood when it starts."""
        excess, weight = defaultdict[tuple[int, int], float](float), defaultdict[tuple[int, int], float](float)
        touched, done, shared = set(each_row(theirs)), set(each_row(chosen)), set()
        for group in groups:
            share, rate = _share(theirs, group), _share(chosen, group)
            for row in each_row(group):
                leg = self._rows.place(row)[:2]
                excess[leg] += ((row in touched) - share) * ((row in done) - rate)
                weight[leg] += ((row in touched) - share) ** 2
                if row in touched:
                    shared.add(leg)
        total, degrees = sum(excess.values()), len(shared) - 1
        slope = total / sum(weight.values())
        variance = sum((excess[leg] - slope * weight[leg]) ** 2 for leg in excess)
        if degrees < 1:
            return 0
        t_squared = total**2 / max(variance, 1e-12) * degrees / (degrees + 1)
        # Wallace's approximation turns Student's t into a z.
        return (8 * degrees + 1) / (8 * degrees + 3) * math.sqrt(degrees * math.log1p(t_squared / degrees))

    def _favour(self, kind: str, receiver: int, groups: list[int], theirs: int, chosen: int, z: float) -> Favour:
        usual = {group: _share(chosen, group & ~theirs) for group in groups}
        rarest_first = sorted(groups, key=usual.__getitem__)
        done = [self._rows.place(row) for group in rarest_first for row in each_row(group & theirs & chosen)]
        chances = sum(groups) & theirs
        return Favour(
            giver=self._giver,
            receiver=receiver,
            kind=kind,
            chances=chances.bit_count(),
            done=len(done),
            expected=sum(usual[group] * (group & theirs).bit_count() for group in groups),
            z=min(z, self._by_leg(groups, theirs, chosen)),
            raw_z=z,
            matches=len({self._rows.place(row).match for row in each_row(chances)}),
            examples=spread_over_matches(done),
        )


def spread_over_matches(places: Sequence[Place]) -> tuple[Place, ...]:
    """A few of the first, from different matches if there are enough."""
    seen, turns = Counter[int](), []
    for place in places:
        turns.append(seen[place.match])
        seen[place.match] += 1
    return tuple(sorted(places[index] for index in sorted(range(len(places)), key=turns.__getitem__)[:_EXAMPLES]))


def _share(part: int, rows: int) -> float:
    return (part & rows).bit_count() / rows.bit_count()


class _Difference(NamedTuple):
    z: float
    excess: float
    odds_ratio: float


def _compare(groups: Sequence[int], theirs: int, chosen: int) -> _Difference:
    """How much more often `theirs` are chosen than the other rows of their groups, after Mantel and Haenszel."""
    agreeing = opposed = variance = weight = 0.0
    for group in groups:
        size, inside = group.bit_count(), (group & theirs).bit_count()
        if 0 < inside < size:
            hits, their_hits = (group & chosen).bit_count(), (group & theirs & chosen).bit_count()
            agreeing += their_hits * (size - inside - hits + their_hits) / size
            opposed += (inside - their_hits) * (hits - their_hits) / size
            variance += inside * (size - inside) * hits * (size - hits) / (size**2 * (size - 1))
            weight += inside * (size - inside) / size
    if not variance:
        return _Difference(0, 0, 1)
    excess = agreeing - opposed
    # Half a count comes off, since the normal curve flatters small counts.
    return _Difference(
        (excess - 0.5) / math.sqrt(variance), excess / weight, agreeing / opposed if opposed else math.inf
    )
