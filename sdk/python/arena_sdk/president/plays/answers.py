"""What may be played on what. Each house rule about that is one small function here."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from arena_sdk.president.cards import Card
from arena_sdk.president.plays.play import SPADE_THREE, Key, Kind, Play
from arena_sdk.president.ranking import Ranking
from arena_sdk.president.rules import Rules

QUICK_CLEAR_COUNT = 4


class Pile(NamedTuple):
    """All that the rules need to know of the cards on the table. It is empty on a lead."""

    reversed: bool
    kind: Kind | None = None
    key: Key = ()
    ranks: range = range(0)
    size: int = 0
    suits: str = ""
    locked: bool = False
    run: int = 0
    """Under `quick_clear`, the natural cards of the top play's rank, counted down the pile."""
    lead_card: Card | None = None
    """Under `lead_card_played`, the card that the deal's first play must hold."""


class Opening(NamedTuple):
    """Which sets of one rank may be played. Many piles give the same one, so it is the key for lists of moves."""

    any_size: bool = False
    sizes: frozenset[int] = frozenset()
    suits: str = ""
    quick_clear: int = 0
    """The number of natural cards that makes a quick clear, or 0."""
    spade_three: bool = False
    above: Key = ()
    """Where suits break ties within the rank, the key to beat."""

    def admits(self, play: Play) -> bool:
        return (
            self.any_size
            or (play.size in self.sizes and self.suits in ("", play.suits) and play.key > self.above)
            or (play.size == self.quick_clear and not play.wilds)
            or (self.spade_three and play.move.cards == (SPADE_THREE,))
        )


CLOSED = Opening()


def _higher_rank(rules: Rules, ranking: Ranking, pile: Pile, rank: int) -> Iterable[int]:
    higher = ranking.strength(rank, pile.reversed) > ranking.strength(pile.ranks[0], pile.reversed)
    return [pile.size] if higher else []


def _equal_rank(rules: Rules, ranking: Ranking, pile: Pile, rank: int) -> Iterable[int]:
    return [pile.size] if rules.equal_rank != "no" and rank in pile.ranks else []


def _higher_suit(rules: Rules, ranking: Ranking, pile: Pile, rank: int) -> Iterable[int]:
    return [pile.size] if _suit_decides(rules, pile, rank) else []


def _suit_decides(rules: Rules, pile: Pile, rank: int) -> bool:
    return rules.plays == "big-two" and rank in pile.ranks


def _smaller_bomb(rules: Rules, ranking: Ranking, pile: Pile, rank: int) -> Iterable[int]:
    tiers_above = ranking.tier(rank, pile.reversed) - ranking.tier(pile.ranks[0], pile.reversed)
    if tiers_above <= 0:
        return []
    fewest = {"same": pile.size, "one-fewer": max(1, pile.size - tiers_above), "single": 1}[rules.bomb_count]
    return range(fewest, pile.size)


def _pair_tops_bomb(rules: Rules, ranking: Ranking, pile: Pile, rank: int) -> Iterable[int]:
    one_of_top_rank = pile.size == 1 and rank in pile.ranks and ranking.tier(rank, pile.reversed) == 1
    return [2] if rules.pair_tops_bomb and one_of_top_rank else []


# Each gives the sizes at which a set of `rank` answers the set on the pile.
_SIZE_RULES: tuple[Callable[[Rules, Ranking, Pile, int], Iterable[int]], ...] = (
    _higher_rank,
    _equal_rank,
    _higher_suit,
    _smaller_bomb,
    _pair_tops_bomb,
)


def quick_clear_size(pile: Pile, rank: int) -> int:
    return QUICK_CLEAR_COUNT - pile.run if rank in pile.ranks and 0 < pile.run < QUICK_CLEAR_COUNT else 0


def spade_three_is_due(rules: Rules, ranking: Ranking, pile: Pile) -> bool:
    return rules.spade_three and pile.size == 1 and ranking.joker in pile.ranks


def opening_in_turn(rules: Rules, ranking: Ranking, pile: Pile, rank: int) -> Opening:
    if not pile.size:
        return Opening(any_size=True)
    if pile.kind != "set":
        return CLOSED
    sizes = frozenset(size for rule in _SIZE_RULES for size in rule(rules, ranking, pile, rank))
    return Opening(
        sizes=sizes,
        suits=pile.suits if sizes and pile.locked and rank != ranking.joker else "",
        quick_clear=quick_clear_size(pile, rank),
        spade_three=spade_three_is_due(rules, ranking, pile) and rank == ranking.rank_of[SPADE_THREE],
        above=pile.key if _suit_decides(rules, pile, rank) else (),
    )


def opening_out_of_turn(rules: Rules, ranking: Ranking, pile: Pile, rank: int) -> Opening:
    if pile.kind != "set":
        return CLOSED
    top_on_lower = ranking.tier(rank, pile.reversed) == 1 and ranking.tier(pile.ranks[0], pile.reversed) == 0
    if rules.bomb_out_of_turn and top_on_lower:
        return opening_in_turn(rules, ranking, pile, rank)
    return Opening(quick_clear=quick_clear_size(pile, rank))


def objection(rules: Rules, ranking: Ranking, pile: Pile, play: Play, *, out_of_turn: bool) -> str | None:
    """Why a play of any family may not go on the pile, or None if it may."""
    if out_of_turn:
        allowed = play.kind == "set" and opening_out_of_turn(rules, ranking, pile, play.ranks[0]).admits(play)
        return None if allowed else "it is not a play that may be made out of turn"
    if pile.lead_card and pile.lead_card not in play.move.cards:
        return f"the first play must hold {pile.lead_card}"
    if rules.plays == "big-two":
        return _big_two_objection(pile, play)
    if play.kind == "sequence":
        return sequence_objection(pile, play)
    return _set_objection(opening_in_turn(rules, ranking, pile, play.ranks[0]), pile, play)


def sequence_objection(pile: Pile, play: Play) -> str | None:
    """Why a sequence may not go on the pile, or None if it may."""
    if not pile.size:
        return None
    if pile.kind == "set":
        return "a sequence cannot answer a set"
    if play.size != pile.size:
        return f"the answer must be a sequence of {pile.size} cards"
    if (pile.key[0] - play.key[0] if pile.reversed else play.key[0] - pile.key[0]) < play.size:
        return "every card must be higher than every card of the last sequence" + _order_in_force(pile)
    return _lock(pile) if pile.locked and play.suits != pile.suits else None


def _big_two_objection(pile: Pile, play: Play) -> str | None:
    if pile.size and play.size != pile.size:
        return f"the answer must have {pile.size} card{'s' * (pile.size > 1)}"
    if play.key > pile.key:
        return None
    if play.kind == "set":
        return "its suit is not higher" if play.ranks == pile.ranks else "its rank is not higher"
    if play.kind == pile.kind:
        return f"it is not higher than the {pile.kind} on the table"
    return f"a {play.kind} does not beat a {pile.kind}"


def _set_objection(opening: Opening, pile: Pile, play: Play) -> str | None:
    if opening.admits(play):
        return None
    if pile.kind != "set":
        return "only a sequence beats a sequence"
    if not opening.sizes:
        return "its rank is not higher" + _order_in_force(pile)
    if play.size not in opening.sizes:
        sizes = " or ".join(map(str, sorted(opening.sizes)))
        return f"an answer of that rank must have {sizes} card{'' if sizes == '1' else 's'}"
    return _lock(pile)


def _order_in_force(pile: Pile) -> str:
    return " in the reversed order" if pile.reversed else ""


def _lock(pile: Pile) -> str:
    return f"the trick is locked to {' '.join(pile.suits)}"
