"""A ladder in memory, on the product's ratings and matchmaker, for the benchmarks and tests that need a known truth."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random

import trueskill

from arena.ranking.calibration import calibration_for
from arena.ranking.luck import USUAL_SCALE, MatchScale
from arena.ranking.matchmaking import Contender, count_meetings, pick_table, recent_window
from arena.ranking.rank_ranges import rank_ranges
from arena.ranking.rating import OrderSystem, Rating, RatingSystem, is_placed, rating_system

TABLE = 4

Policy = Callable[[Sequence[Contender], int, Random], list[Contender]]
Play = Callable[[list[int]], Sequence[float]]
"""Plays a match among these bots and gives their points a deal."""


def random_opponents(contenders: Sequence[Contender], size: int, rng: Random) -> list[Contender]:
    return rng.sample(contenders, size)


def halite(contenders: Sequence[Contender], size: int, rng: Random) -> list[Contender]:
    """One of the 20 least-played bots, against some of the int(5 / (0.01 + U)^0.65) nearest to it in mu."""
    shuffled = rng.sample(contenders, len(contenders))
    first = rng.choice(sorted(shuffled, key=lambda c: c.matches)[:20])
    nearest = sorted((c for c in shuffled if c is not first), key=lambda c: abs(c.rating.mu - first.rating.mu))
    return [first, *rng.sample(nearest[: int(5 / (0.01 + rng.random()) ** 0.65)], size - 1)]


class StockTrueSkill(OrderSystem):
    """The `trueskill` package's own settings, with Halite III's tau."""

    def _rate(self, ratings: Sequence[Rating], places: list[int]) -> list[Rating]:
        model = trueskill.TrueSkill(tau=0.008)
        teams = [(model.create_rating(rating.mu, rating.sigma),) for rating in ratings]
        return [Rating(rating.mu, rating.sigma) for (rating,) in model.rate(teams, places)]


class SimulatedLadder:
    """Bots are numbered from 0."""

    def __init__(
        self,
        bots: int,
        play: Play,
        rng: Random,
        policy: Policy = pick_table,
        system: RatingSystem | None = None,
        scale: MatchScale = USUAL_SCALE,
    ) -> None:
        self.play, self._rng, self._policy, self.scale = play, rng, policy, scale
        self._system = system or rating_system("trueskill")
        self._recent: deque[list[int]] = deque()
        self.contenders = [Contender(bot, None, self._system.initial(), placed=False) for bot in range(bots)]
        self.matches = 0
        self._by_margins = not isinstance(self._system, OrderSystem)
        self.calibration = calibration_for(0, 0, by_margins=self._by_margins)

    def play_match(self) -> list[int]:
        policy = self._policy
        if policy is pick_table and self._by_margins:
            policy = partial(pick_table, meetings=count_meetings(self._recent))
        table = [contender.key for contender in policy(self.contenders, TABLE, self._rng)]
        before, points = [self.contenders[bot].rating for bot in table], self.play(table)
        self.calibration = self.calibration.after(before, points, self.scale)
        ratings = self._system.update(before, points, scale=self.scale)
        for bot, rating in zip(table, ratings, strict=True):
            old = self.contenders[bot]
            placed = is_placed(rating, old.matches + 1)
            self.contenders[bot] = replace(
                old, rating=rating, matches=old.matches + 1, recent=old.recent + 1, placed=placed
            )
        self._recent.append(table)
        if len(self._recent) > recent_window(len(self.contenders)):
            for bot in self._recent.popleft():
                self.contenders[bot] = replace(self.contenders[bot], recent=self.contenders[bot].recent - 1)
        self.matches += 1
        return table

    def leaderboard(self) -> list[Contender]:
        return sorted(self.contenders, key=lambda contender: -contender.rating.score)

    def kendall_tau(self, skills: Sequence[float]) -> float:
        """The leaderboard's agreement with the true order: 1 if it is the same, and -1 if it is the reverse."""
        above: list[float] = []
        wrong = 0
        for contender in self.leaderboard():
            weaker = bisect_left(above, skills[contender.key])
            wrong += weaker
            above.insert(weaker, skills[contender.key])
        return 1 - 4 * wrong / (len(above) * (len(above) - 1))

    def ranges_hold(self, skills: Sequence[float]) -> list[tuple[bool, int]]:
        """For each bot, whether its range holds its true rank, and how many ranks the range spans."""
        board = self.leaderboard()
        ratings = [contender.rating for contender in board]
        ranges = rank_ranges(ratings, doubt=self.calibration.doubt_among(ratings))
        true_ranks = (1 + sum(skill > skills[contender.key] for skill in skills) for contender in board)
        return [
            (best <= rank <= worst, worst - best + 1) for (best, worst), rank in zip(ranges, true_ranks, strict=True)
        ]

    def matches_to_reach(self, tau: float, skills: Sequence[float], limit: int) -> int:
        while self.matches < limit:
            self.play_match()
            if self.kendall_tau(skills) >= tau:
                break
        return self.matches


def normal_field(bots: int, noise: float, rng: Random) -> tuple[list[float], Play]:
    """Skills from N(0, 1), and matches in which each bot shows its skill plus noise.

    A unit of skill is 0.6 points a deal, which is the spread of the real bots in benchmarks/ranking/varied_bots.py.
    """
    skills = [rng.gauss(0, 1) for _ in range(bots)]
    return skills, lambda table: [0.6 * rng.gauss(skills[bot], noise) for bot in table]


CONTESTANTS: dict[str, tuple[Policy, RatingSystem]] = {
    "Margins": (pick_table, rating_system("margins")),
    "Order alone": (pick_table, rating_system("trueskill")),
    "OpenSkill": (pick_table, rating_system("openskill")),
    "Halite III": (halite, StockTrueSkill()),
    "Order alone, random opponents": (random_opponents, rating_system("trueskill")),
}
