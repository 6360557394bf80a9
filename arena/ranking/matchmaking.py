"""Chooses who plays next on a ladder.

A table is built round the bot that most needs a match. Where only the order counts, its opponents are at first near it
in skill, as a result that could go either way says the most. A margin says as much at any table, so where margins count
they are first of all bots that it has not lately met, which ties the whole field together. The benchmarks in
benchmarks/ranking measure the effect of the constants.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean

from arena.ranking.rating import BETA, Rating

# Caps on the share of recent matches: as multiples of an even share, and outright for a version that is being placed.
_BOT_CAP = 2
_OWNER_CAP = 3
_PLACEMENT_CAP = 1 / 3

# A bot among close rivals needs more matches to find its rank than one that stands alone, but all keep playing.
_CROWD_WEIGHTS = (0.65, 1.3)
_CROWD_POWER = 0.6
_CROWD_REACH = BETA / 2

# How much say chance has in the choice of opponents, at first and at most.
_LEAST_VARIETY, _MOST_VARIETY = 0.03, 30.0
_LARGE_FIELD = 64

# Where margins count: the say of nearness in skill, beside that of one recent meeting.
_NEARNESS = 0.3

Meetings = Mapping[Hashable, Counter[Hashable]]
"""For each contender's key, how often it has met each other one among the ladder's latest `recent_window` matches."""


@dataclass(frozen=True, slots=True)
class Contender:
    """A version that may be seated."""

    key: Hashable
    owner: str | None
    rating: Rating
    matches: int = 0
    recent: int = 0
    """Its bot's matches, in any version, among the ladder's latest `recent_window`, running ones included."""
    playing: int = 0
    """Its matches that are queued or running now."""
    placed: bool = True
    house: bool = False


def recent_window(contenders: int) -> int:
    """How many of a ladder's latest matches `Contender.recent` should count."""
    return max(40, 2 * contenders)


def count_meetings(tables: Iterable[Sequence[Hashable]]) -> Meetings:
    meetings = defaultdict[Hashable, Counter[Hashable]](Counter)
    for table in tables:
        for key in table:
            meetings[key].update(table)
    return meetings


def pick_table(
    contenders: Sequence[Contender],
    size: int,
    rng: Random,
    must_play: Contender | None = None,
    meetings: Meetings | None = None,
) -> list[Contender]:
    """The next table. House bots fill a short one, and may sit more than once. Give `meetings` where margins count.

    One owner's bots sit apart if the field allows it at all, and next a bot over its cap sits only if it must.
    """
    waiting = _candidates(contenders, size)
    first = must_play or _neediest(waiting, rng)
    waiting = [candidate for candidate in waiting if candidate.contender.key != first.key]
    variety = _variety(first.matches, len(waiting) + 1) if meetings is None else _LEAST_VARIETY
    for candidate in waiting:
        candidate.need = max(1, variety) * candidate.need - variety * math.log(rng.expovariate(1) or 1)
    table = [first]
    while waiting and len(table) < size:
        table.append(waiting.pop(_best_opponent(waiting, table, meetings)).contender)
    return table + _house_bots(contenders, size - len(table), rng)


def neediest(contenders: Sequence[Contender], size: int, rng: Random) -> Contender:
    """The contender that `pick_table` would build a table round."""
    return _neediest(_candidates(contenders, size), rng)


@dataclass(slots=True)
class _Candidate:
    contender: Contender
    need: float
    """The logarithm of how far it is behind the matches that it should have had."""
    capped: bool


def _candidates(contenders: Sequence[Contender], size: int) -> list[_Candidate]:
    entries = [contender for contender in contenders if not contender.house]
    if not entries:
        return []
    needs = (
        math.log(weight / (entry.matches + entry.playing + 0.2))
        for entry, weight in zip(entries, _crowd_weights(entries), strict=True)
    )
    return list(map(_Candidate, entries, needs, _over_caps(entries, size)))


def _crowd_weights(entries: list[Contender]) -> list[float]:
    skills = sorted(entry.rating.mu for entry in entries)
    crowds = []
    for entry in entries:
        mu, reach = entry.rating.mu, entry.rating.sigma + _CROWD_REACH
        crowds.append((bisect_right(skills, mu + reach) - bisect_left(skills, mu - reach)) / reach)
    usual = fmean(crowds)
    least, most = _CROWD_WEIGHTS
    return [max(least, min(most, (crowd / usual) ** _CROWD_POWER)) for crowd in crowds]


def _over_caps(entries: list[Contender], size: int) -> list[bool]:
    window = recent_window(len(entries))
    owners = Counter[str]()
    for entry in entries:
        if entry.owner is not None:
            owners[entry.owner] += entry.recent
    parties = len(owners) + sum(entry.owner is None for entry in entries)
    bot_cap = _BOT_CAP * window * size / len(entries)
    owner_cap = _OWNER_CAP * window * size / parties
    over = []
    for entry in entries:
        allowance = 0 if entry.placed else _PLACEMENT_CAP * window
        owner_over = entry.owner is not None and owners[entry.owner] >= max(owner_cap, allowance)
        over.append(owner_over or entry.recent >= max(bot_cap, allowance))
    return over


def _neediest(candidates: list[_Candidate], rng: Random) -> Contender:
    if not candidates:
        raise ValueError("a table needs a contender that is not a house bot")
    return max(candidates, key=lambda c: (not c.capped, not c.contender.placed, c.need, rng.random())).contender


def _variety(matches: int, field: int) -> float:
    """The nearest opponents place a bot soonest, but skill is not additive: they show only how it does against them.

    So tables widen as a bot plays, and soonest in a small field, where its neighbours are the same few bots.
    """
    field = min(field, _LARGE_FIELD)
    return min(_MOST_VARIETY, _LEAST_VARIETY + max(0, matches - field / 6) * (32 / field) ** 3)


def _best_opponent(waiting: list[_Candidate], table: list[Contender], meetings: Meetings | None) -> int:
    middle = fmean(seated.rating.mu for seated in table)
    spread = 2 * BETA**2 + table[0].rating.sigma ** 2
    owners: list[str | None] = [seated.owner for seated in table if seated.owner is not None]
    met = [meetings[seated.key] for seated in table if seated.key in meetings] if meetings else []

    def appeal(index: int) -> tuple[int, bool, float]:
        candidate = waiting[index]
        rating = candidate.contender.rating
        mismatch = (rating.mu - middle) ** 2 / (spread + rating.sigma**2)
        if meetings is not None:
            mismatch = _NEARNESS * mismatch + sum(each[candidate.contender.key] for each in met)
        return -owners.count(candidate.contender.owner), not candidate.capped, candidate.need - mismatch

    return max(range(len(waiting)), key=appeal)


def _house_bots(contenders: Sequence[Contender], count: int, rng: Random) -> list[Contender]:
    house = [contender for contender in contenders if contender.house]
    if count and not house:
        raise ValueError("a short table needs house bots")
    rng.shuffle(house)
    return [house[index % len(house)] for index in range(count)]
