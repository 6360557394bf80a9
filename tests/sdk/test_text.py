"""Text is accepted wherever a move, cards or rules are, and anything else is told what is wanted."""

import pytest

from arena_sdk import PASS, Bot, Card, Deal, IllegalMoveError, Move, Rules, format_cards, parse_cards
from arena_sdk.matches import play_matches
from arena_sdk.president import Leg, NotationError, Observer, RulesError, explain, parse_listed_move
from arena_sdk.rl import Encoding
from arena_sdk.seeds import shuffles
from arena_sdk.testing import ask, view_after, view_of

HANDS = ["3C 9H", "5C KD", "7D 7H"]
VIEW = view_of("3C 5C 5D JK", table="4H", rules=Rules(jokers=1, joker="wild"))


class Texter(Bot):
    def play(self, view):
        return view.legal_moves[0].text.lower()

    def give_back(self, view, count):
        return format_cards(view.hand[:count])

    def interject(self, view):
        return "pass"


def test_a_deal_takes_text():
    deal = Deal("party", [["3C", Card("9H")], *HANDS[1:]])
    assert deal.rules == Rules.preset("party", players=3)
    assert deal.is_legal("3c") and not deal.is_legal("pass") and deal.effect("3C").strength == 0
    deal.play("3C")
    deal.play("pass")
    assert (deal.table, deal.to_move) == (Move("3C"), 2)
    with pytest.raises(IllegalMoveError, match="does not hold 3C"):
        deal.play("3C")
    with pytest.raises(NotationError, match="'3X' is not a card"):
        deal.play("3X")


def test_a_view_and_the_notation_take_text():
    assert VIEW.is_legal("5C") and VIEW.effect("5C").strength == 2 and VIEW.is_wild("JK") and not VIEW.is_wild("5C")
    assert VIEW.strength("5C") == VIEW.strength(9) == Rules().strength("5c") == 2
    assert Move("7S JK=7") == Move(["7S", "JK"], ["", "7"]) == Move.parse(Move.parse("JK=7 7S"))
    assert Move("pass") == Move("") == PASS and Card(Card("TH")) is Card("10h")
    assert format_cards("10h,3s") == format_cards(["TH", "3S"]) == format_cards(parse_cards(["th", "3s"])) == "TH 3S"


def test_a_leg_and_the_tools_take_text():
    assert explain("party") == explain(Rules.preset("party"))
    leg = Leg("classic", map(format_cards, shuffles("text", "classic", 2)))
    while (decision := leg.decision).kind != "exchange":
        leg.play(decision.legal_moves[0].text)
    leg.give(str(decision.hand[0]))
    again, observer = Leg.from_hands("classic", [map(format_cards, leg.deals[0].dealt)]), Observer("classic")
    observer.see(again.take_events(0))
    assert observer.view().hand == leg.deals[0].dealt[0] and leg.decision.kind == "turn"
    assert view_of(parse_cards("5C 5D"), Move("4H"), played=[Card("3S")]).played == parse_cards("3S 4H")
    assert view_after(map(parse_cards, HANDS), "0: 3C").table == Move("3C")
    assert Encoding().action("5C 5D") == Encoding().actions.index("5 5")


def test_a_bot_may_answer_with_text():
    assert ask(Texter(), VIEW) == Move("5C")
    assert ask(Texter(), view_of("3C 5C", kind="exchange")) == (Card("3C"),)
    options = {"rules": "party", "matches": 1, "deals": 3}
    first, second = (play_matches([bot, "greedy", "greedy"], **options) for bot in (Texter, "lowest"))
    assert first[0].by_match == second[0].by_match


@pytest.mark.parametrize(
    ("call", "wanted"),
    [
        (lambda: Deal("classic", HANDS).play(Card("3C")), r"a move is a Move object, such as Move\(cards\), or text"),
        (lambda: VIEW.is_legal(None), "a move is"),
        (lambda: Move.parse(["3C"]), "a move is"),
        (lambda: Move(Card("3C")), "cards are a list of Card objects, or text"),
        (lambda: format_cards([None]), "a card is a Card object, or text"),
        (lambda: VIEW.strength(["3C"]), "a card is"),
        (lambda: Deal("classic", "3C 5C 7D"), "hands are a list with one for each seat"),
        (lambda: Deal({"players": 3}, HANDS), "rules are a Rules object, or a preset's name"),
        (lambda: Deal("parti", HANDS), "There is no preset 'parti'"),
        (lambda: Rules("party"), r"write Rules.preset\('party'\)"),
        (lambda: Rules.from_dict("party"), "options are a dict"),
        (lambda: parse_listed_move(Move("3C")), "is not a seat and its move, such as '0: 3S 3H'"),
    ],
)
def test_anything_else_is_told_what_is_wanted(call, wanted):
    with pytest.raises((TypeError, NotationError, RulesError), match=wanted):
        call()
