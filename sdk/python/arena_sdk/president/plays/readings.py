"""The plays that a written move can mean, in any family."""

from collections.abc import Sequence

from arena_sdk.president.cards import JOKER, Card
from arena_sdk.president.errors import IllegalMoveError
from arena_sdk.president.moves import Move
from arena_sdk.president.plays.five_cards import read_five
from arena_sdk.president.plays.play import Play
from arena_sdk.president.plays.sequences import read_sequences
from arena_sdk.president.plays.sets import read_sets, wild_ranks
from arena_sdk.president.ranking import Ranking
from arena_sdk.president.rules import Rules


def wild_cards(rules: Rules, ranking: Ranking) -> tuple[Card, ...]:
    if ranking.wild_twos is not None:
        return ranking.ranks[ranking.wild_twos].cards
    return (JOKER,) if rules.joker == "wild" else ()


def readings(rules: Rules, ranking: Ranking, move: Move, reversed: bool) -> list[Play]:
    """Sets before sequences, strongest first. Raises `IllegalMoveError` if the move means nothing."""
    alone = all(card.is_joker for card in move.cards)
    wild = () if alone else wild_cards(rules, ranking)
    for card, meaning in zip(move.cards, move.stands_for, strict=True):
        if meaning and card not in wild:
            why = "jokers played alone are the joker rank" if alone else "it is not wild"
            raise IllegalMoveError(f"{card} cannot stand for {meaning}: {why}")
    naturals = ranking.worst_first(card for card in move.cards if card not in wild)
    wilds = ranking.worst_first(card for card in move.cards if card in wild)
    plays = [
        *read_sets(rules, ranking, naturals, wilds),
        *read_sequences(rules, ranking, naturals, len(wilds), reversed),
        *read_five(rules, ranking, naturals),
    ]
    if not plays:
        raise IllegalMoveError(f"{move} is not {_shapes(rules)}")
    stated = [meaning for meaning in move.stands_for if meaning]
    plays = [play for play in plays if _agrees(ranking, play, stated)]
    if not plays:
        raise IllegalMoveError(f"a wild card in {move} cannot stand for that beside the other cards")
    return plays


def _shapes(rules: Rules) -> str:
    if rules.plays == "big-two":
        sets = "a single, a pair, a triple" if rules.triples else "a single, a pair"
        return f"{sets}, a straight, a flush, a full house or four of a kind with a fifth card"
    return "a set of one rank or a sequence of one suit" if rules.sequences else "a set of one rank"


def _agrees(ranking: Ranking, play: Play, stated: Sequence[str]) -> bool:
    """Whether each stated meaning has a wild card of its own in `play`."""
    unused = [meaning for meaning in play.move.stands_for if meaning]
    for meaning in sorted(stated, key=len, reverse=True):
        # A needless suit is ignored, unless it names a card of another rank, such as a red 3.
        if len(meaning) > 1 and ranking.rank_of[Card(meaning)] not in wild_ranks(ranking):
            return False
        fits = [other for other in unused if other.startswith(meaning) or other == meaning[0]]
        if not fits:
            return False
        unused.remove(fits[0])
    return True
