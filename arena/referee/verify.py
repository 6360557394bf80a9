"""Checks a replay against the rules, and against the match that was asked for."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import and_

from arena.records.match import MatchSpec
from arena.records.replay import Replay, Verdict
from arena.referee.playback import DifferenceError, Playback, place
from arena_sdk import seeds
from arena_sdk.president import Card


def verify(replay: Replay) -> str | None:
    """Play the replay again through the rules. Gives the first difference, or None if there is none."""
    return _first_difference(replay, ())


def verify_against(replay: Replay, spec: MatchSpec) -> str | None:
    """As `verify`, and also that this is the match of `spec`: its bots, seating, shuffles and seeds."""
    bots = range(len(spec.entrants))
    asked = {
        "rules": spec.rules,
        "limits": spec.limits,
        "deals": spec.deals,
        "mirror": spec.mirror,
        "bots": tuple(entrant.name for entrant in spec.entrants),
        "digests": tuple(entrant.digest for entrant in spec.entrants),
        "untimed": tuple(bot for bot in bots if not spec.entrants[bot].clocked),
    }
    for name, value in asked.items():
        if getattr(replay, name) != value:
            return f"The replay differs from the match that was asked for in `{name}`."
    for number, leg in enumerate(replay.legs):
        if leg.seeds != tuple(seeds.bot_seed(spec.seed, number, bot, spec.bot_salt) for bot in bots):
            return f"In {place(number)}, the bots' seeds are not this match's."
    seating = spec.seating or seeds.seating(spec.seed, len(bots))
    if replay.legs and replay.legs[0].deals and replay.legs[0].deals[0].players != seating:
        return f"In {place(0)}, the seating is not this match's."
    return _first_difference(replay, seeds.shuffles(spec.seed, spec.rules, spec.deals))


def _first_difference(replay: Replay, shuffles: Sequence[Sequence[Card]]) -> str | None:
    points = [0] * len(replay.bots)
    try:
        _check_outline(replay)
        for number, leg in enumerate(replay.legs):
            if leg.deals:
                for bot, scored in zip(leg.deals[0].players, _play_again(replay, number, shuffles), strict=True):
                    points[bot] += scored
        if not shuffles:
            _check_mirror(replay)
    except DifferenceError as difference:
        return str(difference)
    if points != list(replay.points):
        return f"The replay gives the points as {list(replay.points)}, and its deals as {points}."
    return None


def _check_outline(replay: Replay) -> None:
    """A match is whole, or else ends in the leg of its faults."""
    legs, due = len(replay.legs), len(replay.bots) if replay.mirror else 1
    if legs > due or (legs < due and not replay.faults):
        raise DifferenceError(f"The replay has {legs} of the match's {due} legs.")
    if any(fault.leg != legs - 1 for fault in replay.faults):
        raise DifferenceError("The match goes on after a fault.")
    if len({fault.bot for fault in replay.faults}) < len(replay.faults):
        raise DifferenceError("A bot has more than one fault.")
    for number, leg in enumerate(replay.legs):
        cut_short = replay.faults and number == legs - 1
        if len(leg.deals) > replay.deals or (len(leg.deals) < replay.deals and not cut_short):
            raise DifferenceError(f"In {place(number)}, the replay has {len(leg.deals)} of the {replay.deals} deals.")
        if leg.deals and leg.deals[0].players != seeds.rotations(replay.legs[0].deals[0].players)[number]:
            raise DifferenceError(f"In {place(number)}, the seating is not the first leg's, turned round.")


def _play_again(replay: Replay, number: int, shuffles: Sequence[Sequence[Card]]) -> list[int]:
    """The points of one leg, by player."""
    playback = Playback(replay, number, shuffles=shuffles, skip_turns=True)
    blamed = [fault for fault in replay.faults if fault.leg == number]
    unanswered = next((step for step in playback if step.answer is None), None)
    if unanswered is None:
        if blamed:
            raise DifferenceError(f"In {place(number)}, a bot is blamed, though it answered every question.")
        return playback.game.points
    at = place(number, unanswered.deal, unanswered.move)
    if not blamed or unanswered.deal < len(replay.legs[number].deals) - 1:
        raise DifferenceError(f"In {at}, the deal stops before it is over.")
    if [fault.bot for fault in blamed] != [unanswered.bot] or blamed[0].verdict == Verdict.FAILED_START:
        raise DifferenceError(f"In {at}, the fault does not fit: it was for {replay.bots[unanswered.bot]} to decide.")
    return playback.game.points


def _check_mirror(replay: Replay) -> None:
    """In every leg, each starting seat is dealt the same even share of each deal."""
    share = len(replay.rules.deck()) // len(replay.bots)
    for deal in range(replay.deals):
        legs = [leg.deals for leg in replay.legs if len(leg.deals) > deal]
        for player in range(len(replay.bots) if len(legs) > 1 else 0):
            hands = [deals[deal].dealt[deals[deal].players.index(deals[0].players[player])] for deals in legs]
            if reduce(and_, [Counter(hand.split()) for hand in hands]).total() < share:
                raise DifferenceError(f"In deal {deal + 1}, the legs were not dealt from the same shuffle.")
