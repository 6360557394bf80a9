"""Cards and their notation: `3S`, `TH`, `JK`."""

from collections.abc import Hashable, Iterable
from typing import Any

from arena_sdk.president.errors import NotationError, quoted

RANKS = tuple("3456789TJQKA2")
SUITS = tuple("CDHS")

_SUIT_SIGNS = str.maketrans("♣♦♥♠", "CDHS", "\ufe0e\ufe0f")


class Card(int):
    """One card, such as `Card("TH")`. Copies from different decks are equal.

    Cards sort as in the classic game: 3 to A, then 2, then the joker, with suits in the order C D H S. As an `int`, a
    card is 1 to 53 in that order. `Rules.strength` gives the order under other rules.
    """

    rank: str
    """One of `3456789TJQKA2`, or `JK`."""
    suit: str
    """One of `CDHS`, or empty for a joker."""

    def __new__(cls, text: "str | Card") -> "Card":
        if isinstance(text, Card):
            return text
        if not isinstance(text, str):
            raise TypeError(f"a card is a Card object, or text such as 'TH', not {quoted(text)}")
        card = _BY_TEXT.get(text) or _BY_TEXT.get(plain_spelling(text))
        if card is None:
            raise NotationError(
                f"{quoted(text)} is not a card: write a rank (3-9, T, J, Q, K, A, 2) and a suit (C, D, H, S), or JK"
            )
        return card

    @property
    def is_joker(self) -> bool:
        return not self.suit

    def __str__(self) -> str:
        return self.rank + self.suit

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"Card({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Card, (str(self),)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a card cannot be changed")


def _make_card(number: int, rank: str, suit: str) -> Card:
    card = int.__new__(Card, number)
    card.__dict__.update(rank=rank, suit=suit)
    return card


STANDARD_DECK = tuple(
    _make_card(4 * row + column + 1, rank, suit) for row, rank in enumerate(RANKS) for column, suit in enumerate(SUITS)
)
JOKER = _make_card(len(STANDARD_DECK) + 1, "JK", "")
ALL_CARDS = (*STANDARD_DECK, JOKER)
_CARDS = frozenset(ALL_CARDS)
_BY_TEXT = {str(card): card for card in ALL_CARDS}
_TEXT = {card: text for text, card in _BY_TEXT.items()}


def plain_spelling(text: str) -> str:
    """Undo the liberties that input may take: lower case, `10` and suit signs."""
    plain = text.strip().translate(_SUIT_SIGNS)
    return plain.upper().replace("10", "T") if plain.isascii() else plain


def words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def parse_cards(text: str) -> tuple[Card, ...]:
    """Read cards such as `"3S 10h, K♦"`, in the order written. Raises `NotationError`."""
    return as_cards(text)


def as_card(card: Card | str) -> Card:
    """A card, or its text."""
    return card if isinstance(card, Hashable) and card in _CARDS else Card(card)


def as_cards(cards: Iterable[Card | str] | str) -> tuple[Card, ...]:
    """Cards as one text, or one by one."""
    if isinstance(cards, str):
        return tuple(map(Card, words(cards)))
    if not hasattr(cards, "__iter__") and not hasattr(cards, "__getitem__"):
        raise TypeError(f"cards are a list of Card objects, or text such as '3S 9H', not {quoted(cards)}")
    return tuple([card if type(card) is Card else Card(card) for card in cards])


def as_hands(hands: Iterable[Iterable[Card | str] | str]) -> list[tuple[Card, ...]]:
    if isinstance(hands, str):
        raise TypeError(f"hands are a list with one for each seat, such as ['3S 9H', '4C', 'KD'], not {quoted(hands)}")
    return list(map(as_cards, hands))


def format_cards(cards: Iterable[Card | str] | str) -> str:
    """Write cards in the order given, with a space between them."""
    return " ".join([_TEXT[card] for card in as_cards(cards)])
