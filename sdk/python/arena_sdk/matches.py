"""Mirrored matches in an author's own program: the referee's rules, shuffles and seeds, but no sandbox."""

import os
import statistics
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from arena_sdk import seeds
from arena_sdk._shared.cores import cores, spread
from arena_sdk._shared.student import radius
from arena_sdk.bot import Bot
from arena_sdk.examples import bot_class
from arena_sdk.notebook import pictures
from arena_sdk.president import Leg, Move, PresidentError, Rules
from arena_sdk.president.rules import as_rules
from arena_sdk.replays import Replay, file
from arena_sdk.replays.recording import Recording
from arena_sdk.seated import BANK_MS, SeatedBot

__all__ = ["Score", "Scores", "play_matches"]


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


class Scores(list[Score]):
    """A `Score` for each bot. A notebook shows them as a table."""

    def __init__(self, scores: Iterable[Score], names: Sequence[str], replays: Sequence[Replay]) -> None:
        super().__init__(scores)
        self._named = list(zip(names, self, strict=True))
        self.replays = list(replays)
        """One for each match, if they were kept."""

    def _repr_html_(self) -> str:
        rows = [(pictures.text(name), score, f"{1000 * score.slowest:,.0f} ms") for name, score in self._named]
        caption = f"Par is {(len(self._named) - 1) / 2:g} points a deal"
        return pictures.table(caption, ("Bot", "Points a deal, with the 95% interval", "Slowest decision"), rows)


class _Played(NamedTuple):
    """One match. Its lists go by bot."""

    points_a_deal: list[float]
    slowest: list[float]
    names: list[str]
    replay: Replay | None


def play_matches(
    bots: Sequence[Callable[[], Bot] | str],
    rules: Rules | str = "classic",
    *,
    matches: int = 25,
    deals: int = 10,
    seed: str | int = "",
    move_ms: int | None = 200,
    workers: int | Literal["all"] = 1,
    keep: bool | str | os.PathLike[str] = False,
) -> Scores:
    """Seat a fresh bot for each leg from each class, function or example's name. The scores are in the same order.

    Match `n` is dealt as `arena play --seed SEED/n` would deal it. `View.time_left` counts down `move_ms` in CPU
    time, but nobody is timed out. A bot's exception or illegal move is raised here.

    `workers` is the number of processes that share the matches, or "all" for one on each core. What a bot or its
    function changes in another process is not seen in this one, which is why the default is 1.

    With `keep=True` the result has `replays`. Given a folder, it also saves them there, as `match-001.replay` and on.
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
    if keep and deals > file.MAX_DEALS:
        raise PresidentError(f"a replay holds at most {file.MAX_DEALS:,} deals in a leg, not {deals:,}")
    folder = None if isinstance(keep, bool) else _empty_of_replays(Path(keep))
    given = [bot if isinstance(bot, str) else None for bot in bots]
    play = partial(_play_match, makers, given, rules, deals, str(seed), move_ms, bool(keep))
    played = list(spread(play, matches, cores() if workers == "all" else workers))
    scores = []
    for bot in range(len(bots)):
        means = tuple(match.points_a_deal[bot] for match in played)
        scores.append(Score(statistics.fmean(means), radius(means), means, max(each.slowest[bot] for each in played)))
    replays = [match.replay for match in played if match.replay]
    for number, replay in enumerate(replays, start=1):
        if folder:
            replay.save(folder / f"match-{number:03}.replay")
    return Scores(scores, played[0].names, replays)


def _empty_of_replays(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.glob("match-*.replay")):
        raise PresidentError(f"{folder} holds the replays of other matches. Remove them, or keep these in a new folder")
    return folder


def _play_match(
    bots: Sequence[Callable[[], Bot]],
    given_names: Sequence[str | None],
    rules: Rules,
    deals: int,
    seed: str,
    move_ms: int | None,
    keep: bool,
    match: int,
) -> _Played:
    seed = f"{seed}/{match}"
    shuffles = seeds.shuffles(seed, rules, deals)
    totals, slowest, names, legs = [0] * len(bots), [0.0] * len(bots), [""] * len(bots), []
    for number, seating in enumerate(seeds.rotations(seeds.seating(seed, len(bots)))):
        leg, own_seeds = Leg(rules, shuffles), [seeds.bot_seed(seed, number, bot) for bot in range(len(bots))]
        recording, players = Recording(leg, seating), []
        with ExitStack() as closing:
            for player, bot in enumerate(seating):
                made = bots[bot]()
                names[bot] = given_names[bot] or type(made).__name__
                players.append(SeatedBot(made, rules, deals, own_seeds[bot], move_ms))
                closing.callback(players[-1].close, leg, player)
            _play_leg(leg, players, recording)
        for bot, seated, points in zip(seating, players, leg.points, strict=True):
            totals[bot] += points
            slowest[bot] = max(slowest[bot], seated.slowest)
        if keep:
            legs.append({"seeds": own_seeds, "deals": recording.deals()})
    replay = _replay(rules, deals, move_ms, names, totals, legs) if keep else None
    return _Played([points / (deals * len(bots)) for points in totals], slowest, names, replay)


def _play_leg(leg: Leg, players: Sequence[SeatedBot], recording: Recording) -> None:
    while decision := leg.next_choice():
        deal = len(leg.deals) - 1
        reply, seconds = players[decision.player].decide(leg, decision)
        recording.note(deal, isinstance(reply, Move), int(1000 * seconds))


def _replay(
    rules: Rules, deals: int, move_ms: int | None, names: list[str], points: list[int], legs: list[dict[str, Any]]
) -> Replay:
    limits = {"move_ms": max(1, int(move_ms or 200)), "bank_ms": BANK_MS}
    terms = {"rules": rules.to_dict(), "limits": limits, "deals": deals, "mirror": True, "clock": "cpu"}
    bots = {"bots": names, "digests": [None] * len(names), "points": points, "faults": [], "legs": legs}
    untimed = list(range(len(names))) if move_ms is None else []
    return Replay(file.encode(terms | bots | {"untimed": untimed, "renews_random": True}))
