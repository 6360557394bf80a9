"""Searches a bot's parameters with CMA-ES, which needs only the order of its candidates and bears noise well."""

import math
import random
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from pydantic import FiniteFloat

from arena.records.base import ParameterValues, Record
from arena.records.errors import ArenaError
from arena_sdk import Parameter

# The first candidates lie about this share of each range from the start.
_FIRST_SPREAD = 0.2
# Luck jolts the centre in every round, so the winner is its average over this last share of the rounds.
_AVERAGED = 0.25


class Round(Record):
    """Candidates as points of the unit cube, and their points a deal on the round's shared deals."""

    points: tuple[tuple[float, ...], ...]
    scores: tuple[FiniteFloat, ...]
    faults: int = 0


def require_optimiser() -> None:
    try:
        import cmaes  # noqa: F401
    except ImportError:
        raise ArenaError("Tuning needs an optimiser. Install it with: pip install 'president-arena[tune]'") from None


def round_size(parameters: int) -> int:
    """Twice the method's usual number of candidates, since their scores are noisy."""
    return 2 * (4 + int(3 * math.log(parameters)))


class Search:
    """Its state follows from the seed and the rounds that it has been told, so those are all that need be saved."""

    def __init__(self, parameters: Mapping[str, Parameter[Any]], start: ParameterValues, seed: str) -> None:
        import numpy as np
        from cmaes import CMA

        self._parameters, self._seed = parameters, seed
        centre = [_share(each, start.get(name, each.default)) for name, each in parameters.items()]
        cube = np.array([[0.0, 1.0]] * len(centre))
        self._optimiser = CMA(np.array(centre), _FIRST_SPREAD, cube, population_size=round_size(len(centre)))
        self._centres = [centre]

    def ask(self) -> list[tuple[float, ...]]:
        self._optimiser.reseed_rng(random.Random(f"{self._seed}/{len(self._centres)}").getrandbits(32))
        return [tuple(self._optimiser.ask().tolist()) for _ in range(self._optimiser.population_size)]

    def tell(self, played: Round) -> None:
        import numpy as np

        self._optimiser.tell([(np.array(at), -score) for at, score in zip(played.points, played.scores, strict=True)])
        self._centres.append(self._optimiser.mean.tolist())

    def values(self, point: Sequence[float]) -> ParameterValues:
        return {name: _value(each, at) for (name, each), at in zip(self._parameters.items(), point, strict=True)}

    def winner(self) -> ParameterValues:
        """Not the candidate with the best score, which is mostly the luckiest."""
        last = self._centres[-max(1, round(_AVERAGED * (len(self._centres) - 1))) :]
        return self.values([fmean(column) for column in zip(*last, strict=True)])


def _share(parameter: Parameter[Any], value: float) -> float:
    """Where a value lies in its range. Each whole number has an equal part of it."""
    pad = 0.5 * parameter.is_whole
    return float((value - parameter.low + pad) / (parameter.high - parameter.low + 2 * pad))


def _value(parameter: Parameter[Any], share: float) -> float:
    """To about a thousandth of the range, which is finer than any search can tell and short enough to read."""
    pad, width = 0.5 * parameter.is_whole, parameter.high - parameter.low
    exact = parameter.low - pad + share * (width + 2 * pad)
    rounded = round(exact) if parameter.is_whole else round(exact, 3 - round(math.log10(width))) + 0.0
    value: float = min(parameter.high, max(parameter.low, rounded))
    return value
