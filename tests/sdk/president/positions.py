"""Tables of positions. A row is: name, settings, hands, moves, and what must then hold. Seat 0 leads.

What must hold is one of:

- `1> 5C, pass`: all moves were legal, seat 1 is to move, and these are its legal moves; `1>` leaves those open;
- `= 2 0 1`: the deal is over, in this order;
- `! words`: the last move is illegal, and the reason has these words.
"""

import pytest

from arena_sdk.president import Deal, Rules
from arena_sdk.president.rules_text import parse_setting
from arena_sdk.president.tracing import trace


def table(*rows):
    return pytest.mark.parametrize("row", [pytest.param(row[1:], id=row[0]) for row in rows])


def check(row):
    settings, hands, moves, expected = row
    hands, moves = hands.split("/"), moves.split(";") if moves else []
    rules = Rules.from_dict(dict(map(parse_setting, settings.split())) | {"players": len(hands)})
    answer = trace(Deal(rules, hands), moves)
    if expected.startswith("!"):
        assert answer["illegal"] == len(moves) - 1, answer
        assert expected[2:] in answer["reason"]
        return
    assert answer["illegal"] is None, answer
    if expected.startswith("="):
        assert answer["finish"] == list(map(int, expected[1:].split()))
        return
    seat, legal = expected.split(">")
    assert answer["to_move"] == int(seat)
    if legal:
        assert ", ".join(answer["legal"]) == legal.strip()
