"""What a legal play does. Each house rule about that is one small function here."""

from collections.abc import Callable
from typing import NamedTuple

from arena_sdk.president.moves import Move
from arena_sdk.president.plays.answers import QUICK_CLEAR_COUNT, Pile, quick_clear_size, spade_three_is_due
from arena_sdk.president.plays.play import SPADE_THREE, Key, Kind, Play
from arena_sdk.president.ranking import Ranking
from arena_sdk.president.rules import Rules

_REVOLUTION_SET = 4
_REVOLUTION_SEQUENCE = 5


class Effect(NamedTuple):
    """What a play is and does, in the position that it was asked about."""

    move: Move
    """The move as it would be recorded, with every wild card settled."""
    strength: int
    """That of its strongest card, or of the card that a wild one stands for, in the order in force.

    For Big Two's five cards, that of the card that they are compared by.
    """
    is_sequence: bool
    is_bomb: bool
    wilds: int
    """How many of its cards stand for another."""
    clears: bool
    """Whether it clears the trick at once."""
    reverses: bool
    """Whether it starts or ends a revolution."""
    skips: bool
    demotes: bool
    """Whether going out on it would cost the seat its place, under `finish_on_bomb = "scum"`."""
    kind: Kind = "set"
    """`set` or `sequence`; in Big Two also `straight`, `flush`, `full house`, `four of a kind` or `straight flush`."""
    key: Key = ()
    """In Big Two, a play beats one of its size exactly if its key is greater."""


def strength_of(ranking: Ranking, play: Play, reversed: bool) -> int:
    return ranking.strength(play.ranks[0 if reversed else -1], reversed)


def _is_bomb(ranking: Ranking, pile: Pile, play: Play) -> bool:
    return play.kind == "set" and strength_of(ranking, play, pile.reversed) >= ranking.top


def _bomb_clears(rules: Rules, ranking: Ranking, pile: Pile, play: Play) -> bool:
    return rules.bomb_clears and _is_bomb(ranking, pile, play)


def _eight_cut(rules: Rules, ranking: Ranking, pile: Pile, play: Play) -> bool:
    return rules.eight_cut and any(ranking.ranks[rank].symbol == "8" for rank in play.ranks)


def _spade_three(rules: Rules, ranking: Ranking, pile: Pile, play: Play) -> bool:
    return spade_three_is_due(rules, ranking, pile) and play.move.cards == (SPADE_THREE,)


def _quick_clear(rules: Rules, ranking: Ranking, pile: Pile, play: Play) -> bool:
    return not play.wilds and play.size == quick_clear_size(pile, play.ranks[0])


_CLEARING_RULES: tuple[Callable[[Rules, Ranking, Pile, Play], bool], ...] = (
    _bomb_clears,
    _eight_cut,
    _spade_three,
    _quick_clear,
)


def _reverses(rules: Rules, pile: Pile, play: Play) -> bool:
    if play.kind == "sequence":
        return rules.revolution == "any" and play.size >= _REVOLUTION_SEQUENCE
    if rules.revolution == "no" or play.size < _REVOLUTION_SET:
        return False
    return rules.revolution == "any" or pile.reversed or not pile.size


def _skips(rules: Rules, pile: Pile, play: Play) -> bool:
    return rules.equal_rank == "skips" and play.ranks == pile.ranks and play.size == pile.size


def effect_of(rules: Rules, ranking: Ranking, pile: Pile, play: Play) -> Effect:
    strength = strength_of(ranking, play, pile.reversed)
    clears = any(rule(rules, ranking, pile, play) for rule in _CLEARING_RULES)
    return Effect(
        move=play.move,
        strength=strength,
        is_sequence=play.kind == "sequence",
        is_bomb=_is_bomb(ranking, pile, play),
        wilds=play.wilds,
        clears=clears,
        reverses=_reverses(rules, pile, play),
        skips=not clears and _skips(rules, pile, play),
        demotes=rules.finish_on_bomb == "scum" and (clears or play.wilds > 0 or strength >= ranking.top),
        kind=play.kind,
        key=play.key,
    )


def pile_after(rules: Rules, ranking: Ranking, pile: Pile, play: Play, effect: Effect) -> Pile:
    reversed = pile.reversed != effect.reverses
    if effect.clears:
        return Pile(reversed)
    run = 0
    if rules.quick_clear and play.kind == "set" and not (play.wilds or ranking.joker in play.ranks):
        run = min(play.size + (pile.run if play.ranks == pile.ranks else 0), QUICK_CLEAR_COUNT)
    locked = pile.locked or (bool(play.suits) and play.suits == pile.suits)
    return Pile(reversed, play.kind, play.key, play.ranks, play.size, pile.suits if locked else play.suits, locked, run)
