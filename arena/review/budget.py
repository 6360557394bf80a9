"""Shares a fixed amount of work among decisions, in rounds. Each round serves those that look worst so far.

Work is counted in cards played out, and never in time, so that a review does not depend on a machine's speed.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from arena.review.choices import slowness
from arena.review.inquiry import Inquiry
from arena_sdk.president import Rules

Progress = Callable[[int, int], None]


class _Round(NamedTuple):
    guesses: int
    """How many a decision has had, once it has been served in this round."""
    work: int
    """For each deal."""


_FIRST_GUESSES = 6  # The guesses that every decision gets, however many decisions there are.
_USUAL_FIRST_WORK = 9_000  # Its work in a classic deal. This is only for showing progress.
_SEARCH = (_Round(18, 7_000), _Round(48, 6_000))
_CONFIRMATION = (_Round(48, 5_000), _Round(128, 6_000), _Round(320, 6_000))


class Budget:
    def __init__(self, rules: Rules, deals: int, effort: float, progress: Progress | None) -> None:
        self._effort, self._progress = effort, progress
        self._scale = effort * rules.decks / slowness(rules)
        self._done = 0.0
        self._total = deals * self._scale * (_USUAL_FIRST_WORK + sum(each.work for each in _SEARCH + _CONFIRMATION))

    def spend(self, inquiries: Sequence[Inquiry], deals: int) -> None:
        """Afterwards, each inquiry has one choice left, with a record of fresh guesses only, or has none."""
        for inquiry in inquiries:
            self._guess(inquiry, _FIRST_GUESSES)
            self.advance(deals * self._scale * _USUAL_FIRST_WORK / len(inquiries))
        for search in _SEARCH:
            self._serve(_by_possible_gain(inquiries), search, deals)
        suspects = _by_possible_gain(inquiries)
        for inquiry in inquiries:
            inquiry.start_afresh()
        for confirmation in _CONFIRMATION:
            served = self._serve(suspects, confirmation, deals)
            suspects = _by_possible_gain(served)

    def _serve(self, queue: Sequence[Inquiry], round: _Round, deals: int) -> Sequence[Inquiry]:
        left = deals * self._scale * round.work
        for served, inquiry in enumerate(queue):
            if left <= 0:
                return queue[:served]
            work = self._guess(inquiry, round.guesses)
            self.advance(min(work, left))
            left -= work
        return queue

    def _guess(self, inquiry: Inquiry, guesses: int) -> int:
        work = inquiry.guess_until(max(2, round(guesses * self._effort)))
        inquiry.narrow()
        return work

    def advance(self, work: float) -> None:
        self._done += work
        if self._progress:
            self._progress(int(self._done), int(self._total))


def _by_possible_gain(inquiries: Sequence[Inquiry]) -> list[Inquiry]:
    return sorted(inquiries, key=lambda inquiry: -inquiry.possible_gain)
