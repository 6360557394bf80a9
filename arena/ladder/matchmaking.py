"""Chooses who plays next on a ladder."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from random import Random

from arena.ladder.rating import Rating


@dataclass(frozen=True, slots=True)
class Contender:
    """A version that may be seated."""

    key: Hashable
    owner: str | None
    rating: Rating
    matches: int = 0
    recent: int = 0
    """Its matches among the ladder's latest `recent_window`, running ones included."""
    playing: int = 0
    """Its matches that are queued or running now."""
    placed: bool = True
    house: bool = False


def recent_window(contenders: int) -> int:
    """How many of a ladder's latest matches `Contender.recent` should count."""
    return max(40, 2 * contenders)


def pick_table(
    contenders: Sequence[Contender], size: int, rng: Random, must_play: Contender | None = None
) -> list[Contender]:
    """The next table. House bots fill a short one, and may sit more than once."""
    entries = [contender for contender in contenders if not contender.house]
    first = must_play or min(entries, key=lambda c: (c.matches + c.playing, rng.random()))
    others = [contender for contender in entries if contender.key != first.key]
    others.sort(key=lambda c: abs(c.rating.mu - first.rating.mu) + rng.expovariate(0.5))
    table = [first, *others[: size - 1]]
    house = [contender for contender in contenders if contender.house]
    rng.shuffle(house)
    return table + [house[index % len(house)] for index in range(size - len(table))]
