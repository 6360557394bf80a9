"""Ratings: what a match's result says about each bot's skill."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, permutations, product
from statistics import NormalDist
from typing import Literal

from arena.ranking.luck import USUAL_SCALE, MatchScale
from arena.records.errors import ArenaError

RatingSystemName = Literal["margins", "trueskill", "openskill"]
DEFAULT_SYSTEM: RatingSystemName = "margins"
SYSTEM_TITLES = {
    "margins": "TrueSkill, by the margins in points",
    "trueskill": "TrueSkill, by the order alone",
    "openskill": "OpenSkill, by the order alone",
}

INITIAL_MU = 25.0
INITIAL_SIGMA = INITIAL_MU / 3
BETA = INITIAL_SIGMA / 3
"""The luck in one bot's showing in one match, in units of mu, where only the order counts."""

PLACED_SIGMA = 1.0
PLACED_AFTER = 40
SUCCESSOR_PLACED_AFTER = 100
# At this much more sigma than its predecessor, an equally good version is about one rank in fifty lower.
_SUCCESSOR_SLACK = 0.15

# A rating that is this sure, to about 0.02 points a deal in the classic game, needs no more matches.
SETTLED_SIGMA = 0.2
SETTLED_AFTER = 200

_DRAW_PROBABILITY = 0.02
# Beyond this spread at one table an upset is too unlikely for floating point.
_WIDEST_SPREAD = 20 * BETA

# A wider gap between neighbours in a result counts no more than this one: about a point a deal in the classic game.
WIDEST_GAP = 11.0
# No match moves a rating further than a surprise of this many standard deviations would.
GREATEST_SURPRISE = 3.0

_ALL_ORDERS_UP_TO = 4
_HUGE_MARGIN = 1_000


@dataclass(frozen=True, slots=True)
class Rating:
    mu: float
    sigma: float

    @property
    def score(self) -> float:
        """The skill that the bot almost surely has. The leaderboard sorts by it."""
        return self.mu - 3 * self.sigma


def is_placed(rating: Rating, matches: int, incumbent: Rating | None = None) -> bool:
    """Whether a version is known well enough to be ranked, in the place of `incumbent` if its bot is listed already.

    The score charges for sigma, so a successor waits until it is about as well known as the version that it replaces.
    """
    if incumbent is None:
        return rating.sigma <= PLACED_SIGMA or matches >= PLACED_AFTER
    return rating.sigma <= min(PLACED_SIGMA, incumbent.sigma + _SUCCESSOR_SLACK) or matches >= SUCCESSOR_PLACED_AFTER


class RatingSystem(ABC):
    def initial(self, mu: float | None = None) -> Rating:
        """A new version's rating. `mu` is its predecessor's, if it has one."""
        return Rating(INITIAL_MU if mu is None else mu, INITIAL_SIGMA)

    def update(
        self,
        ratings: Sequence[Rating],
        points: Sequence[float],
        faulted: int | None = None,
        scale: MatchScale = USUAL_SCALE,
    ) -> list[Rating]:
        """The ratings after a match in which each bot scored these points a deal.

        The bot at index `faulted` fares no better than in any last place. The others' ratings stay as they were: they
        showed nothing, and nobody can gain by entering a bot that crashes.
        """
        if len(ratings) < 2 or len(ratings) != len(points):
            raise ValueError("a rated match needs two or more ratings, and points for each")
        if faulted is None:
            return self._after(ratings, points, scale)
        before, after = ratings[:faulted], ratings[faulted + 1 :]
        far_apart = [_HUGE_MARGIN * place for place in range(len(ratings))]
        last = [self._after([ratings[faulted], *order], far_apart, scale)[0] for order in _orders([*before, *after])]
        # A fault shows nothing of its play. If sigma fell, that would raise the score.
        return [*before, Rating(min(each.mu for each in last), ratings[faulted].sigma), *after]

    @abstractmethod
    def _after(self, ratings: Sequence[Rating], points: Sequence[float], scale: MatchScale) -> list[Rating]:
        """Apply a match that was played to its end."""


def _orders(ratings: Sequence[Rating]) -> Iterable[Sequence[Rating]]:
    """The orders in which these bots could finish. At a large table, just the likeliest and the most surprising."""
    if len(ratings) <= _ALL_ORDERS_UP_TO:
        return permutations(ratings)
    ranked = [sorted(ratings, key=lambda r: (r.mu + reach * r.sigma, r.sigma)) for reach in (-3, -1, 0, 1, 3)]
    return ranked + [order[::-1] for order in ranked]


class _Margins(RatingSystem):
    """Score-based TrueSkill: the gaps in points between neighbours in a result are observed, not just their signs."""

    def __init__(self) -> None:
        from arena.ranking.margin_graph import MarginGraph

        self._graph = MarginGraph

    def _after(self, ratings: Sequence[Rating], points: Sequence[float], scale: MatchScale) -> list[Rating]:
        model = self._graph(scale.beta, WIDEST_GAP, _BACKEND)
        teams = [(model.create_rating(rating.mu, rating.sigma),) for rating in ratings]
        rated = model.rate(teams, [-scale.mu_per_point * own for own in points])
        after = []
        for old, (new,) in zip(ratings, rated, strict=True):
            reach = GREATEST_SURPRISE * old.sigma**2 / math.hypot(old.sigma, scale.beta)
            after.append(Rating(max(old.mu - reach, min(old.mu + reach, new.mu)), min(old.sigma, new.sigma)))
        return after


class OrderSystem(RatingSystem):
    """One to which only the order counts. Equal points are a draw."""

    def _after(self, ratings: Sequence[Rating], points: Sequence[float], scale: MatchScale) -> list[Rating]:
        places = [sum(other > own for other in points) for own in points]
        spread = max(rating.mu for rating in ratings) - min(rating.mu for rating in ratings)
        if spread <= _WIDEST_SPREAD:
            return self._rate(ratings, places)
        closer = [Rating(rating.mu * _WIDEST_SPREAD / spread, rating.sigma) for rating in ratings]
        moves = zip(ratings, closer, self._rate(closer, places), strict=True)
        return [Rating(real.mu + after.mu - before.mu, after.sigma) for real, before, after in moves]

    @abstractmethod
    def _rate(self, ratings: Sequence[Rating], places: list[int]) -> list[Rating]:
        """Apply a result in which the lowest place is the best."""


class _TrueSkill(OrderSystem):
    def __init__(self) -> None:
        import trueskill

        # A version never changes, so its skill does not drift: tau is 0.
        self._model = trueskill.TrueSkill(INITIAL_MU, INITIAL_SIGMA, BETA, 0.0, _DRAW_PROBABILITY, backend=_BACKEND)

    def _rate(self, ratings: Sequence[Rating], places: list[int]) -> list[Rating]:
        teams = [(self._model.create_rating(rating.mu, rating.sigma),) for rating in ratings]
        return [Rating(rating.mu, rating.sigma) for (rating,) in self._model.rate(teams, places)]


def _cdf(x: float) -> float:
    # Unlike NormalDist.cdf, this keeps its precision far into the lower tail, where upsets are.
    return math.erfc(-x / math.sqrt(2)) / 2


_BACKEND = (_cdf, NormalDist().pdf, NormalDist().inv_cdf)


class _OpenSkill(OrderSystem):
    """Rates a match as games between neighbours in the finishing order.

    Given a whole table, OpenSkill's models add up its pairs as if they were independent. One match among well-known
    opponents can then take a newcomer's sigma to nearly 0, which freezes its rating wherever that match left it.
    """

    def __init__(self) -> None:
        from openskill.models import ThurstoneMostellerFull

        # Gamma damps the fall of sigma to make up for that sum, and two players need no damping.
        self._model = ThurstoneMostellerFull(INITIAL_MU, INITIAL_SIGMA, BETA, gamma=lambda *_: 1.0, tau=0.0)

    def _rate(self, ratings: Sequence[Rating], places: list[int]) -> list[Rating]:
        teams = [[self._model.rating(rating.mu, rating.sigma)] for rating in ratings]
        tiers = [[seat for seat, own in enumerate(places) if own == place] for place in sorted(set(places))]
        wins = [pair for upper, lower in pairwise(tiers) for pair in product(upper, lower)]
        draws = [pair for tier in tiers for pair in pairwise(tier)]
        for one, other in wins + draws:
            ranks = [float(places[one]), float(places[other])]
            teams[one], teams[other] = self._model.rate([teams[one], teams[other]], ranks=ranks)
        return [
            Rating(after.mu, min(after.sigma, before.sigma)) for before, (after,) in zip(ratings, teams, strict=True)
        ]


@cache
def rating_system(name: str) -> RatingSystem:
    systems: dict[str, type[RatingSystem]] = {"margins": _Margins, "trueskill": _TrueSkill, "openskill": _OpenSkill}
    if name not in systems:
        raise ArenaError(f"This release has no rating system {name!r}. Upgrade to rate a ladder that uses it.")
    return systems[name]()
