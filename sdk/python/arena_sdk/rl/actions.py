"""Numbers every choice that a rule set can tell apart. Trained policies depend on these numbers: never change them."""

from collections.abc import Sequence
from functools import lru_cache

from arena_sdk.president import PASS, Card, IllegalMoveError, Move, Rules, RulesError
from arena_sdk.president.plays.play import likeness, suit_that_matters
from arena_sdk.president.ranking import ranking_for
from arena_sdk.president.rulebook import rulebook_for

_ROYAL_NAMES = {Card("JH"): "one-eyed-jack", Card("JS"): "one-eyed-jack", Card("KH"): "suicide-king"}
_MOST_JOKERS_IN_SEQUENCES = 2


class Actions:
    """The pass, then every play from the weakest up, then one action for giving each card in an exchange."""

    def __init__(self, rules: Rules, version: int) -> None:
        _refuse_unfit(rules, version)
        self._rules, deck = rules, set(rules.deck())
        self.ranks = [rank.cards for rank in ranking_for(rules.order, rules.royal_bombs).ranks if rank.cards[0] in deck]
        """The cards of each rank in the deck, weakest first."""
        self.cards = [card for rank in self.ranks for card in rank]
        book = rulebook_for(rules.replace(lead_bomb=True))
        plays = book.leads[False].plays(book.deck)
        if version == 1:
            plays.sort(key=lambda move: (rules.strength(move.cards[0]), len(move.cards), _set_name(rules, move)))
        self.moves = [PASS, *plays]
        """For each action that is no gift, one of the moves that it stands for."""
        names = [_set_name(rules, move) if version == 1 else move.text for move in plays]
        self.names = ("pass", *names, *(f"give {card}" for card in self.cards))
        self.first_give = len(self.moves)
        self._by_likeness = {tuple(likeness(rules, move)): action for action, move in enumerate(self.moves)}
        self._by_text: dict[str, int] = {}
        self._by_gift = {card: action for action, card in enumerate(self.cards, start=self.first_give)}

    def of_move(self, move: Move) -> int:
        if move.text not in self._by_text:
            if (action := self._by_likeness.get(tuple(likeness(self._rules, move)))) is None:
                raise IllegalMoveError(f"{move} has no action: it is no play, or lacks a wild card's meaning")
            self._by_text[move.text] = action
        return self._by_text[move.text]

    def of_gift(self, card: Card) -> int:
        return self._by_gift[card]

    def gifts(self, hand: Sequence[Card], chosen: Sequence[Card]) -> dict[int, Card]:
        """The action for each card of a hand that can still be added to the `chosen` ones."""
        return {self._by_gift[card]: card for card in hand if hand.count(card) > chosen.count(card)}


actions_for = lru_cache(maxsize=8)(Actions)


def beyond_version_1(rules: Rules) -> list[str]:
    """The options of these rules that the first encoding has no actions for."""
    causes = {
        'plays = "big-two"': rules.plays == "big-two",
        "sequences = true": rules.sequences,
        'joker = "wild"': rules.joker == "wild" and rules.jokers > 0,
        'order = "red-three-high", where 2s are wild': rules.order == "red-three-high",
    }
    return [cause for cause, applies in causes.items() if applies]


def _refuse_unfit(rules: Rules, version: int) -> None:
    if version == 1 and (causes := beyond_version_1(rules)):
        raise RulesError(f"Encoding version 1 has no actions for {' and '.join(causes)}. Use version 2.")
    if rules.sequences and rules.joker == "wild" and rules.jokers * rules.decks > _MOST_JOKERS_IN_SEQUENCES:
        raise RulesError(
            f"arena_sdk.rl has actions for sequences with at most {_MOST_JOKERS_IN_SEQUENCES} wild jokers, "
            f"and these rules have {rules.jokers * rules.decks}."
        )


def _set_name(rules: Rules, move: Move) -> str:
    """Cards that play alike have the same word."""
    royal = _ROYAL_NAMES if rules.royal_bombs else {}
    words = [str(card) if suit_that_matters(rules, card) else royal.get(card, card.rank) for card in move.cards]
    return " ".join(sorted(words))
