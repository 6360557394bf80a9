"""A season's final: the skills that its matches show, how sure their order is, and who should play next.

The skills are fitted to all of the matches at once, by least squares. So the order in which results came in does not
matter, and a bot is ranked by its skill alone, however many matches it has had.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations
from statistics import NormalDist, fmean

from arena.ranking.luck import MatchScale
from arena.ranking.rating import GREATEST_SURPRISE, INITIAL_MU, INITIAL_SIGMA, WIDEST_GAP, Rating

FURTHER_MATCHES = 3
"""How many further matches a final may play, for each match of its minimum."""
NEW_RATING = Rating(INITIAL_MU, INITIAL_SIGMA)

_NORMAL = NormalDist()
# A place gets further matches until it is this many standard deviations ahead of every bot below it.
_DECIDED = _NORMAL.inv_cdf(0.99)
_TOO_CLOSE = _NORMAL.inv_cdf(0.95)

# The luck that the rules predict counts as much as this many observations, beside the luck that the matches show.
_PREDICTED_LUCK_WEIGHT = 6.0
_LEAST_LUCK = 0.6
_TOLERANCE = 1e-6
_MOST_SWEEPS = 2_000
_STEPS = 400


@dataclass(frozen=True, slots=True)
class Result:
    """One match. A house bot may be among the `players` more than once."""

    players: tuple[int, ...]
    points: tuple[float, ...]
    """Each player's points a deal."""
    scale: MatchScale
    faulted: int | None = None
    """The player whose fault cut it short."""


def most_matches(finalists: int, table_size: int, minimum: int) -> int:
    """The bound on a final's length. Matches that a fault cuts short come on top of it."""
    if not finalists:
        return 0
    for_the_minimum = max(minimum, math.ceil(finalists * minimum / table_size))
    return for_the_minimum + (FURTHER_MATCHES * minimum if finalists > 1 else 0)


def fit_ratings(results: Iterable[Result]) -> dict[int, Rating]:
    """The rating of each player whose skill the results say something about."""
    fit = _Fit()
    for result in results:
        fit.add(result)
    return fit.ratings()


def too_close(upper: Rating, lower: Rating) -> bool:
    """Whether luck may well have put these two in this order."""
    return _lead(upper, lower) < _TOO_CLOSE


def place_in_doubt(ratings: Sequence[Rating]) -> list[int]:
    """Who should play next, as indexes into `ratings`, which are best first. It is empty once every place is decided.

    The holder of the highest place in doubt comes first, then the bots below it that are likeliest to be better, and
    then those above it.
    """
    for place, holder in enumerate(ratings):
        below = range(place + 1, len(ratings))
        if any(_lead(holder, ratings[rival]) < _DECIDED for rival in below):
            return [place, *sorted(below, key=lambda rival: _lead(holder, ratings[rival])), *reversed(range(place))]
    return []


def chances_of_being_best(ratings: Sequence[Rating]) -> list[float]:
    """For each rating, the chance that its true skill is the highest. They add up to 1."""
    low = max(rating.mu - 5 * rating.sigma for rating in ratings)
    high = max(rating.mu + 5 * rating.sigma for rating in ratings)
    skills = {index: NormalDist(r.mu, r.sigma) for index, r in enumerate(ratings) if r.mu + 5 * r.sigma > low}
    chances = [0.0] * len(ratings)
    before = dict.fromkeys(skills, 0.0)
    all_before = 0.0
    for step in range(1, _STEPS + 1):
        below = {index: skill.cdf(low + (high - low) * step / _STEPS) for index, skill in skills.items()}
        # The chance that the highest skill lies in this step is shared by how likely each bot is to be the one there.
        shares = {index: 1 - before[index] / below[index] for index in skills}
        all_below, total = math.prod(below.values()), sum(shares.values())
        for index, share in shares.items():
            chances[index] += (all_below - all_before) * share / total if total else 0.0
        before, all_before = below, all_below
    return [chance / all_before for chance in chances]


def _lead(upper: Rating, lower: Rating) -> float:
    return (upper.mu - lower.mu) / math.hypot(upper.sigma, lower.sigma)


class _Fit:
    """A table's points have a fixed sum, so a match shows only how each player did against the table's mean."""

    def __init__(self) -> None:
        self._links = defaultdict[int, defaultdict[int, float]](lambda: defaultdict(float))
        self._shown = defaultdict[int, float](float)
        self._squares = 0.0
        self._observations = 0
        self._matches = Counter[int]()
        self._lost_to_faults = defaultdict[int, float](float)

    def add(self, result: Result) -> None:
        if result.faulted is not None:
            # As on the ladder, it is the worst result that can count, and says nothing about the others.
            self._matches[result.faulted] += 1
            self._lost_to_faults[result.faulted] += GREATEST_SURPRISE * result.scale.beta
            return
        weight, size = result.scale.beta**-2, len(result.players)
        for player, showing in zip(result.players, _showings(result), strict=True):
            self._shown[player] += weight * showing
            self._squares += weight * showing**2
            self._matches[player] += 1
        for one, other in permutations(result.players, 2):
            if one != other:
                self._links[one][other] += weight / size
        self._observations += size - 1

    def ratings(self) -> dict[int, Rating]:
        skills = self._skills()
        misfit = self._squares - sum(
            skill * self._shown[player] + (skill / INITIAL_SIGMA) ** 2 for player, skill in skills.items()
        )
        freedom = max(0, self._observations - len(skills) + 1)
        luck = max(_LEAST_LUCK**2, (misfit + _PREDICTED_LUCK_WEIGHT) / (freedom + _PREDICTED_LUCK_WEIGHT))
        ratings = {}
        for player, matches in self._matches.items():
            links = self._links[player].values()
            # A bot is compared more surely with opponents that it keeps meeting. This is exact where all meet equally.
            precision = sum(links) + sum(link**2 for link in links) / sum(links) if links else 0.0
            mu = INITIAL_MU + skills.get(player, 0.0) - self._lost_to_faults[player] / matches
            ratings[player] = Rating(round(mu, 4), (precision / luck + INITIAL_SIGMA**-2) ** -0.5)
        return ratings

    def _skills(self) -> dict[int, float]:
        """Solves the normal equations by Gauss-Seidel sweeps. Their solution has a mean of 0."""
        skills = dict.fromkeys(sorted(self._links), 0.0)
        totals = {player: sum(links.values()) + INITIAL_SIGMA**-2 for player, links in self._links.items()}
        for _ in range(_MOST_SWEEPS if skills else 0):
            before = dict(skills)
            for player in skills:
                opponents = sum([link * skills[other] for other, link in self._links[player].items()])
                skills[player] = (self._shown[player] + opponents) / totals[player]
            mean = fmean(skills.values())
            skills = {player: skill - mean for player, skill in skills.items()}
            if all(abs(skills[player] - before[player]) < _TOLERANCE for player in skills):
                break
        return skills


def _showings(result: Result) -> list[float]:
    """In units of mu, against the table's mean. As on the ladder, a very wide margin earns no more than a clear win."""
    showings = [0.0] * len(result.points)
    for lower, upper in pairwise(sorted(range(len(showings)), key=result.points.__getitem__)):
        gap = result.scale.mu_per_point * (result.points[upper] - result.points[lower])
        showings[upper] = showings[lower] + min(WIDEST_GAP, gap)
    mean = sum(showings) / len(showings)
    return [showing - mean for showing in showings]
