"""Mirrored matches in this process, for tuning: the referee's rules, shuffles and seeds, but no sandbox."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from arena_sdk import seeds
from arena_sdk._student import radius
from arena_sdk.bot import Bot
from arena_sdk.president import Leg, PresidentError, Rules
from arena_sdk.seated import SeatedBot

__all__ = ["Score", "play_matches"]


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
            leg = Leg(rules, shuffles)
            newcomers = (
                SeatedBot(bots[bot](), rules, deals, seeds.bot_seed(match_seed, number, bot), move_ms)
                for bot in seating
            )
            for bot, player, points in zip(seating, _play_leg(leg, newcomers), leg.points, strict=True):
                by_match[bot][match] += points
                slowest[bot] = max(slowest[bot], player.slowest)
    means = [tuple(points / (deals * len(bots)) for points in totals) for totals in by_match]
    return [Score(statistics.fmean(each), radius(each), each, most) for each, most in zip(means, slowest, strict=True)]


def _play_leg(leg: Leg, newcomers: Iterable[SeatedBot]) -> list[SeatedBot]:
    with ExitStack() as closing:
        players = []
        for player, seated in enumerate(newcomers):
            closing.callback(seated.close, leg, player)
            players.append(seated)
        while decision := leg.decision:
            if decision.is_forced:
                leg.play(decision.legal_moves[0])
            else:
                players[decision.player].decide(leg, decision)
    return players
