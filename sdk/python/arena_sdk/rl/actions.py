"""Numbers every choice that a rule set can tell apart. Trained policies depend on these numbers: never change them."""

from collections import Counter
from collections.abc import Iterable
from itertools import product

from arena_sdk.president import Card, Move, Rules, RulesError
from arena_sdk.president.plays.play import suit_that_matters
from arena_sdk.president.ranking import ranking_for

_ROYAL_NAMES = {Card("JH"): "one-eyed-jack", Card("JS"): "one-eyed-jack", Card("KH"): "suicide-king"}


class Actions:
    """The pass, then the sets from the weakest rank up, then one action for giving each card in an exchange."""

    def __init__(self, rules: Rules) -> None:
        _refuse_unbounded(rules)
        deck = Counter(rules.deck())
        self.ranks = [rank.cards for rank in ranking_for(rules.order, rules.royal_bombs).ranks if deck[rank.cards[0]]]
        """The cards of each rank in the deck, weakest first."""
        self.cards = [card for rank in self.ranks for card in rank]
        self._words = {card: _word(rules, card) for card in self.cards}
        by_rank = [self._sets(card for card in rank for _ in range(deck[card])) for rank in self.ranks]
        sets = [name for names in by_rank for name in names]
        self.spent = [(rank, len(name.split())) for rank, names in enumerate(by_rank) for name in names]
        """The rank and the number of the cards that each action after the pass takes from the hand."""
        self.spent += [(rank, 1) for rank, cards in enumerate(self.ranks) for _ in cards]
        self.names = ("pass", *sets, *(f"give {card}" for card in self.cards))
        self.first_give = 1 + len(sets)
        self._by_name = {name: action for action, name in enumerate(self.names)}
        self._by_text: dict[str, int] = {}

    def of_move(self, move: Move) -> int:
        if move.text not in self._by_text:
            self._by_text[move.text] = self._by_name[_name(self._words[card] for card in move.cards) or "pass"]
        return self._by_text[move.text]

    def of_gift(self, card: Card) -> int:
        return self._by_name[f"give {card}"]

    def _sets(self, cards: Iterable[Card]) -> list[str]:
        words = Counter(self._words[card] for card in cards)
        choices = product(*([[word] * taken for taken in range(count + 1)] for word, count in words.items()))
        sets = [[word for part in choice for word in part] for choice in choices]
        return [_name(chosen) for chosen in sorted(sets, key=lambda chosen: (len(chosen), _name(chosen))) if chosen]


def _word(rules: Rules, card: Card) -> str:
    """Cards that play alike have the same word."""
    if suit_that_matters(rules, card):
        return str(card)
    return _ROYAL_NAMES.get(card, card.rank) if rules.royal_bombs else card.rank


def _name(words: Iterable[str]) -> str:
    return " ".join(sorted(words))


def _refuse_unbounded(rules: Rules) -> None:
    if rules.plays == "big-two":
        raise RulesError('arena_sdk.rl has no actions for the five-card plays of Big Two (plays = "big-two").')
    causes = {
        "sequences = true": rules.sequences,
        'joker = "wild"': rules.joker == "wild" and rules.jokers > 0,
        'order = "red-three-high", where 2s are wild': rules.order == "red-three-high",
    }
    if found := [cause for cause, applies in causes.items() if applies]:
        raise RulesError(
            f"arena_sdk.rl has no actions for sequences or wild cards, and these rules have {' and '.join(found)}."
        )
