"""Mirrored matches in this process, for tuning: the referee's rules, shuffles and seeds, but no sandbox."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from arena_sdk import seeds
from arena_sdk._student import radius
from arena_sdk.bot import Bot
from arena_sdk.president import Card, Decision, Leg, Move, Observer, PresidentError, Rules, View

__all__ = ["Score", "play_matches"]

_BANK_MS = 2000


class Score(NamedTuple):
    """One bot's result, in points a deal. Par is half of one less than the number of players."""

    mean: float
    margin: float
    """Half the width of the mean's 95% interval; infinite after one match."""
    by_match: tuple[float, ...]
    slowest: float
    """The CPU seconds of its longest decision."""

    def __str__(self) -> str:
        return f"{self.mean:.2f} ± {self.margin:.2f}"


def play_matches(
    bots: Sequence[Callable[[], Bot]],
    rules: Rules | str = "classic",
    *,
    matches: int = 25,
    deals: int = 10,
    seed: str | int = "",
    move_ms: int | None = 200,
) -> list[Score]:
    """Seat one bot from each class or function, afresh for each leg, and return their scores in the same order.

    Match `n` is dealt as `arena play --seed SEED/n` would deal it. `View.time_left` counts down `move_ms` in CPU
    time, but nobody is timed out. A bot's exception or illegal move is raised here.
    """
    if matches < 1 or deals < 1:
        raise PresidentError(f"matches and deals must be at least 1, not {matches} and {deals}")
    if any(isinstance(bot, Bot) for bot in bots):
        raise TypeError("each leg needs a fresh bot: pass its class, or a function that makes one")
    rules = (Rules.preset(rules) if isinstance(rules, str) else rules).with_players(len(bots))
    by_match: list[list[float]] = [[0.0] * matches for _ in bots]
    slowest = [0.0] * len(bots)
    for match in range(matches):
        match_seed = f"{seed}/{match}"
        shuffles = seeds.shuffles(match_seed, rules, deals)
        for number, seating in enumerate(seeds.rotations(seeds.seating(match_seed, len(bots)))):
            players = [
                _Player(bots[bot](), rules, deals, seeds.bot_seed(match_seed, number, bot), move_ms) for bot in seating
            ]
            for bot, player, points in zip(seating, players, _play_leg(rules, shuffles, players), strict=True):
                by_match[bot][match] += points
                slowest[bot] = max(slowest[bot], player.slowest)
    means = [tuple(points / (deals * len(bots)) for points in totals) for totals in by_match]
    return [Score(statistics.fmean(each), radius(each), each, most) for each, most in zip(means, slowest, strict=True)]


class _Player:
    def __init__(self, bot: Bot, rules: Rules, deals: int, seed: int, move_ms: int | None) -> None:
        self._bot = bot
        self._observer = Observer(rules, deals=deals, seed=seed, timer=time.process_time)
        self._move_ms = move_ms
        self._bank_ms = float(_BANK_MS if move_ms is not None else 0)
        self.slowest = 0.0

    def decide(self, leg: Leg, decision: Decision) -> None:
        started = time.process_time()
        self._observer.see(leg.take_events(decision.player))
        view = self._observer.view(decision.kind, move_ms=self._move_ms, bank_ms=self._bank_ms)
        try:
            self._answer(leg, decision, view)
        except Exception as error:
            error.add_note(f"{type(self._bot).__name__} was deciding on {view!r}")
            raise
        seconds = time.process_time() - started
        self.slowest = max(self.slowest, seconds)
        self._bank_ms = max(0, self._bank_ms - max(0, 1000 * seconds - (self._move_ms or 0)))

    def _answer(self, leg: Leg, decision: Decision, view: View) -> None:
        if decision.kind == "exchange":
            leg.give(self._bot.give_back(view, decision.give))
            return
        move = self._bot.play(view) if decision.kind == "turn" else self._bot.interject(view)
        if decision.kind == "offer" and move is None:
            leg.decline()
        elif isinstance(move, Move):
            leg.play(move)
        else:
            raise TypeError(f"a bot must return a Move, not {move!r}")


def _play_leg(rules: Rules, shuffles: Sequence[Sequence[Card]], players: Sequence[_Player]) -> list[int]:
    leg = Leg(rules, shuffles)
    while decision := leg.decision:
        if decision.is_forced:
            leg.play(decision.legal_moves[0])
        else:
            players[decision.player].decide(leg, decision)
    return leg.points
