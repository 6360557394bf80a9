"""Mirrored matches in an author's own program: the referee's rules, shuffles and seeds, but no sandbox."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Literal, NamedTuple

from arena_sdk import seeds
from arena_sdk._cores import cores, spread
from arena_sdk._student import radius
from arena_sdk.bot import Bot
from arena_sdk.examples import bot_class
from arena_sdk.president import Leg, PresidentError, Rules
from arena_sdk.president.rules import as_rules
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
    bots: Sequence[Callable[[], Bot] | str],
    rules: Rules | str = "classic",
    *,
    matches: int = 25,
    deals: int = 10,
    seed: str | int = "",
    move_ms: int | None = 200,
    workers: int | Literal["all"] = 1,
) -> list[Score]:
    """Seat a fresh bot for each leg from each class, function or example's name. The scores are in the same order.

    Match `n` is dealt as `arena play --seed SEED/n` would deal it. `View.time_left` counts down `move_ms` in CPU
    time, but nobody is timed out. A bot's exception or illegal move is raised here.

    `workers` is the number of processes that share the matches, or "all" for one on each core. What a bot or its
    function changes in another process is not seen in this one, which is why the default is 1.
    """
    if matches < 1 or deals < 1:
        raise PresidentError(f"matches and deals must be at least 1, not {matches} and {deals}")
    if workers != "all" and not (isinstance(workers, int) and workers >= 1):
        raise PresidentError(f'workers must be a whole number from 1, or "all", not {workers!r}')
    if isinstance(bots, str):
        raise TypeError(f"bots must be a list with one entry for each seat, such as [{bots!r}] * 4")
    if any(isinstance(bot, Bot) for bot in bots):
        raise TypeError("each leg needs a fresh bot: pass its class, or a function that makes one")
    rules = as_rules(rules, len(bots))
    makers = [bot_class(bot) if isinstance(bot, str) else bot for bot in bots]
    play = partial(_play_match, makers, rules, deals, str(seed), move_ms)
    scores = []
    for results in zip(*spread(play, matches, cores() if workers == "all" else workers), strict=True):
        means, slowest = zip(*results, strict=True)
        scores.append(Score(statistics.fmean(means), radius(means), means, max(slowest)))
    return scores


def _play_match(
    bots: Sequence[Callable[[], Bot]], rules: Rules, deals: int, seed: str, move_ms: int | None, match: int
) -> list[tuple[float, float]]:
    """Each bot's points a deal, and the seconds of its longest decision."""
    seed = f"{seed}/{match}"
    shuffles = seeds.shuffles(seed, rules, deals)
    totals, slowest = [0] * len(bots), [0.0] * len(bots)
    for number, seating in enumerate(seeds.rotations(seeds.seating(seed, len(bots)))):
        leg = Leg(rules, shuffles)
        newcomers = (
            SeatedBot(bots[bot](), rules, deals, seeds.bot_seed(seed, number, bot), move_ms) for bot in seating
        )
        for bot, player, points in zip(seating, _play_leg(leg, newcomers), leg.points, strict=True):
            totals[bot] += points
            slowest[bot] = max(slowest[bot], player.slowest)
    return [(points / (deals * len(bots)), most) for points, most in zip(totals, slowest, strict=True)]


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
