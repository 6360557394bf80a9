import copy
import pickle

import pytest

from arena_sdk.president import PASS, Card, Move, NotationError, format_cards, parse_cards, title


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("3S 3H", "3S 3H"),
        (" 10h,\tt♠ ", "TH TS"),
        ("q♥\ufe0f", "QH"),
        ("7s jk=7♦", "7S JK=7D"),
        ("2c=10", "2C=T"),
        ("PASS", "pass"),
    ],
)
def test_input_is_read_freely_and_written_plainly(text, plain):
    assert str(Move.parse(text)) == plain


@pytest.mark.parametrize(
    "text", ["", " , ", "3", "1S", "3X", "3S3H", "JK=", "JK=1", "JK=JK", "JK=7=7", "=7", "pass 3S", "3\u017f", "3S\0"]
)
def test_bad_notation_is_refused(text):
    with pytest.raises(NotationError):
        Move.parse(text)


def test_a_message_quotes_little_and_escapes_it():
    with pytest.raises(NotationError) as error:
        Move.parse("\x1b[2J" + "x" * 5000)
    assert "\x1b" not in str(error.value)
    assert len(str(error.value)) < 200


def test_moves_are_equal_in_any_order_but_not_with_another_meaning():
    assert {Move.parse("7S JK=7"), Move.parse("JK=7 7S")} == {Move.parse("7s jk=7")}
    assert Move.parse("7S 8S JK=6S") != Move.parse("7S 8S JK=9S")
    assert Move() == PASS


def test_cards_sort_print_and_travel_as_cards():
    cards = parse_cards("JK 2C 3S AH 3C")
    assert format_cards(sorted(cards)) == "3C 3S AH 2C JK"
    assert f"{cards[1]:>3}|{cards[0]}" == " 2C|JK"
    assert (Card("th").rank, Card("th").suit) == ("T", "H")
    assert pickle.loads(pickle.dumps(cards[2])) is copy.deepcopy(cards[2]) is cards[2]
    assert pickle.loads(pickle.dumps(Move(cards))).text == "JK 2C 3S AH 3C"


def test_a_move_made_from_text_is_not_made_from_its_letters():
    assert Move("3S 3H").cards == (Card("3S"), Card("3H"))


@pytest.mark.parametrize(
    "titles",
    [
        "President Citizen Scum",
        "President Vice-President High-Scum Scum",
        "President Vice-President Citizen High-Scum Scum",
        "President Vice-President Secretary Clerk High-Scum Scum",
        "President Vice-President Secretary Citizen Citizen Clerk High-Scum Scum",
    ],
)
def test_titles(titles):
    titles = titles.split()
    assert [title(place, len(titles)) for place in range(len(titles))] == titles
