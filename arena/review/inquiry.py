"""The evidence about one decision: how much each other choice gained over the one made, on the same guesses."""

import math
from dataclasses import dataclass
from random import Random

from arena.review.choices import choices_with
from arena.review.duel import winning_moves
from arena.review.models import Model, first_model
from arena_sdk.president import Move, View

# Until there are more, two imagined guesses with this variance keep a few equal results from looking certain.
_USUAL_VARIANCE = 0.6
_IMAGINED = 2
# The gains to expect of the most plausible other choice and of the rest, and the guesses that this counts for.
_AGAINST_THE_USUAL, _AGAINST_ANOTHER = (-0.1, -0.1), (0.15, 0)
_TRUST = 12
_DOUBT_ERRORS = 1.0  # The standard errors by which a choice is given the benefit of the doubt.
# A move that beats the model's own does so partly by exploiting the model's habits. Against other opponents, about this
# much of its gain is left; benchmarks/bots/review.py checks that.
_CARRIES_OVER = 0.7
# The second model's guesses, in rounds. It stops at the first after which the loss is this many standard errors.
_SECOND_ROUNDS = (16, 48, 128)
_SECOND_SURE = 1.7
_SETTING_UP = 6  # What a playout costs beside its cards, counted in cards.


@dataclass(slots=True)
class Gain:
    expected: float = 0
    """What such a choice gains as a rule. It guides the search, and has no part in `mean`."""
    guesses: int = 0
    total: int = 0
    squares: int = 0

    def add(self, places: int) -> None:
        self.guesses += 1
        self.total += places
        self.squares += places * places

    @property
    def mean(self) -> float:
        return self.total / max(1, self.guesses)

    @property
    def error(self) -> float:
        """The mean's standard error."""
        spread = self.squares - self.total * self.mean + _IMAGINED * _USUAL_VARIANCE
        return math.sqrt(spread / (self.guesses + _IMAGINED - 1) / max(1, self.guesses))

    @property
    def likely(self) -> float:
        return (self.total + _TRUST * self.expected) / (self.guesses + _TRUST)

    @property
    def possible_gain(self) -> float:
        return self.likely + _DOUBT_ERRORS * self.error * math.sqrt(max(1, self.guesses) / (self.guesses + _TRUST))


class Inquiry:
    def __init__(self, view: View, played: Move, random: Random) -> None:
        self.view, self.played, self._random = view, played, random
        self._choices, self._model = choices_with(view, played), first_model()
        first, rest = _AGAINST_THE_USUAL if self._choices.is_usual else _AGAINST_ANOTHER
        self.gains = {move: Gain(rest if nth else first) for nth, move in enumerate(self._choices.others)}
        """The choices that are still in the running."""
        self._weight = _CARRIES_OVER if self._choices.is_usual else 1
        self._missed_win: Move | None = None
        if view.kind != "exchange" and sum(map(bool, view.counts)) == 2:
            self._solve()

    def _solve(self) -> None:
        moves = dict.fromkeys([self.played, *self._choices.others, *self.view.legal_moves])
        winners = winning_moves(self.view.sample(self._random), list(moves))
        if winners is not None:
            self.gains = {}
            self._missed_win = winners[0] if winners and self.played not in winners else None

    @property
    def best(self) -> Move:
        return max(self.gains, key=lambda move: self.gains[move].likely)

    @property
    def possible_gain(self) -> float:
        return self._weight * max(gain.possible_gain for gain in self.gains.values())

    def guess_until(self, guesses: int) -> int:
        """Returns the work done, as the number of cards that were played out."""
        more = guesses - self.gains[self.best].guesses
        if more > 0:
            for made, *others in self._model.places(self.view, [self.played, *self.gains], more, self._random):
                for gain, place in zip(self.gains.values(), others, strict=True):
                    gain.add(made - place)
        return max(0, more) * (1 + len(self.gains)) * (sum(self.view.counts) + _SETTING_UP)

    def narrow(self) -> None:
        """Drop the choices that are unlikely to catch up with the best, or with the one that was made."""
        best = self.best
        bar = max(0, self.gains[best].likely)
        self.gains = {move: gain for move, gain in self.gains.items() if move is best or gain.possible_gain > bar}

    def start_afresh(self) -> None:
        """Keep the best choice and forget its record, which flatters it because it was picked for that record."""
        self.gains = {self.best: Gain(self.gains[self.best].likely)}

    def also_loses_under(self, model: Model, effort: float) -> bool:
        """Whether another model finds a loss beyond noise too. A win that was worked out exactly needs no model."""
        if self._missed_win:
            return True
        gain = Gain()
        for guesses in _SECOND_ROUNDS:
            more = max(2, round(guesses * effort) - gain.guesses)
            for made, better in model.places(self.view, [self.played, self.best], more, self._random):
                gain.add(made - better)
            if abs(gain.mean) >= _SECOND_SURE * gain.error:
                return gain.mean > 0
        return False

    def conclusion(self) -> tuple[Move, float, float]:
        """The best choice, the points that it would have gained, and their standard error."""
        if self._missed_win:
            return self._missed_win, 1, 0
        if self.gains and (gain := self.gains[self.best]).mean > 0:
            return self.best, self._weight * gain.mean, self._weight * gain.error
        return self.played, 0, 0
