"""The competition's messages. A *table* is 8 rows of 15 integers, held here as one list, row after row.

Rows 0 to 3 are the suits and columns 1 to 13 the ranks from 3 to 2. A card is a 1, and the joker is a 2 in the cell
of the card that it stands for. Row 5 has flags, and row 6 the players' counts, last places and seats.
"""

from collections.abc import Iterable, Sequence

from arena_sdk.president import JOKER, RANKS, Card, Move

COLUMNS = 15
CELLS = 8 * COLUMNS
Table = list[int]

_SUIT_OF_ROW = "SHDC"
_SPARE_ROW = 4
"""Holds the joker of a hand, and the fifth of five of a kind."""
_CARD_CELLS = 5 * COLUMNS
_NATURAL, _WILD = 1, 2


def _cell(name: str) -> int:
    """Of a card such as `7H`, or of a rank with no suit."""
    return COLUMNS * (_SUIT_OF_ROW.index(name[1]) if name[1:] else _SPARE_ROW) + 1 + RANKS.index(name[0])


_CARD_AT = {_cell(rank + suit): Card(rank + suit) for rank in RANKS for suit in _SUIT_OF_ROW}
_CELL_OF = {card: cell for cell, card in _CARD_AT.items()} | {JOKER: COLUMNS * _SPARE_ROW + 1}


def hand_rows(cards: Iterable[Card]) -> list[int]:
    """Rows 0 to 4 for a hand."""
    rows = [0] * _CARD_CELLS
    for card in cards:
        rows[_CELL_OF[card]] = _WILD if card.is_joker else _NATURAL
    return rows


def play_rows(move: Move, reversed: bool) -> list[int]:
    """Rows 0 to 4 for a settled move. A lone joker lies just beyond the top of the order."""
    rows = hand_rows(card for card in move.cards if not card.is_joker)
    if JOKER in move.cards:
        meaning = move.stands_for[move.cards.index(JOKER)]
        rows[_cell(meaning) if meaning else 0 if reversed else COLUMNS - 1] = _WILD
    return rows


def table(rows: Sequence[int], flags: Sequence[int], players: Sequence[int]) -> Table:
    return [*rows, *flags, *[0] * (COLUMNS - len(flags)), *players, *[0] * COLUMNS]


def read_move(sent: Table) -> Move | None:
    """The cards in a client's table, or None if it holds anything else.

    A joker says what it stands for only if it has company and lies on a card.
    """
    filled = {cell: value for cell, value in enumerate(sent[:_CARD_CELLS]) if value}
    if not all(value == _WILD or (value == _NATURAL and cell in _CARD_AT) for cell, value in filled.items()):
        return None
    cells = sorted(filled, key=lambda cell: cell % COLUMNS)
    cards = [JOKER if filled[cell] == _WILD else _CARD_AT[cell] for cell in cells]
    meanings = [str(_CARD_AT.get(cell, "")) if filled[cell] == _WILD and len(cells) > 1 else "" for cell in cells]
    return Move(cards, meanings)


def is_beyond_the_order(sent: Table) -> bool:
    """Whether a joker makes a sequence longer at the end, below the 3 or above the 2."""
    filled = [cell for cell, value in enumerate(sent[:_CARD_CELLS]) if value]
    return len(filled) > 1 and any(cell % COLUMNS in (0, COLUMNS - 1) for cell in filled)
