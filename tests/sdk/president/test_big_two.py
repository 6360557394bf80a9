"""Big Two's plays and options, and the two options that it brings to any game."""

import json
from collections import Counter

import pytest

from arena_sdk import wire
from arena_sdk.bridge.lines import request_line
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import PRESETS, Deal, Leg, Move, Rules, RulesError, explain, format_cards
from arena_sdk.president.explanation import five_card_kind
from arena_sdk.testing import view_after, view_of
from tests.sdk.president.positions import check, table

B = "preset=big-two"
BIG_TWO = PRESETS["big-two"]


@table(
    ("suits break ties", B, "5C 9S/5D 5H 6D/KS", "0: 5C", "1> 5H, 6D, pass"),
    ("a lower suit", B, "5C 9S/5D/KS", "0: 5C; 1: 5D", "! its suit is not higher"),
    ("a lower rank", B, "5C 9S/4S/KS", "0: 5C; 1: 4S", "! its rank is not higher"),
    ("suits CDHS", f"{B} suits=CDHS", "5C 9S/5D/KS", "0: 5C", "1> 5D, pass"),
    ("suits CSHD", f"{B} suits=CSHD", "5H 9S/5D 5S/KS", "0: 5H", "1> 5D, pass"),
    ("a pair goes by its best card", B, "5C 5H 9S/5D 5S/KS", "0: 5C 5H", "1> 5D 5S, pass"),
    ("not by its worst", B, "5D 5S 9S/5C 5H/KS", "0: 5D 5S", "1> pass"),
    ("every pair is listed", B, "4C 4H 9S/5D 5C 5S/KS", "0: 4C 4H", "1> 5D 5C, 5D 5S, 5C 5S, pass"),
    ("triples", B, "4D 4C 4H 9S/5D 5C 5H/KS", "0: 4D 4C 4H", "1> 5D 5C 5H, pass"),
    ("no triples", f"{B} triples=false", "4D 4C 4H/5D/KS", "0: 4D 4C 4H", "! is not a single, a pair, a straight"),
    ("but full houses", f"{B} triples=false", "4D 4C 4H 6D 6C 7S/5D/KS", "0: 4D 4C 4H 6D 6C", "1> pass"),
    ("four cards are no play", B, "4D 4C 4H 4S/5D/KS", "0: 4D 4C 4H 4S", "! four of a kind with a fifth card"),
    ("nor two pairs", B, "4D 4C 5H 5S 6D/7D/KS", "0: 4D 4C 5H 5S 6D", "! is not a single"),
    ("as many cards", B, "4D 9S/5D 5C/KS", "0: 4D; 1: 5D 5C", "! the answer must have 1 card"),
    ("five cards are no bomb", B, "2S 9S/5D 5C 5H 5S 6D/KS", "0: 2S", "1> pass"),
    ("nothing is wild", B, "4D 4C/5D/KS", "0: 4D 4C=4", "! it is not wild"),
    (
        "by size, then weakest first",
        B,
        "8S 4D 4C 5D 6D 7D 8D/9S/KS",
        "",
        "0> 4D, 4C, 5D, 6D, 7D, 8D, 8S, 4D 4C, 8D 8S, 4C 5D 6D 7D 8D, 4D 5D 6D 7D 8S, 4C 5D 6D 7D 8S, 4D 5D 6D 7D 8D",
    ),
    (
        "a lower kind",
        B,
        "4D 6D 7D 8D TD 3S/9C TC JH QS KS/2S",
        "0: 4D 6D 7D 8D TD; 1: 9C TC JH QS KS",
        "! a straight does not beat a flush",
    ),
    (
        "a lower straight",
        B,
        "4D 5C 6D 7D 8S 3S/4C 5H 6C 7C 8H/2S",
        "0: 4D 5C 6D 7D 8S; 1: 4C 5H 6C 7C 8H",
        "! not higher than the straight",
    ),
    ("a passed seat plays again", B, "4D 9S/5D 6D/5C KS", "0: 4D; 1: pass; 2: 5C; 0: pass", "1> 6D, pass"),
    ("pass_locks", f"{B} pass_locks=true", "4D 9S/5D 6D/5C KS", "0: 4D; 1: pass; 2: 5C; 0: pass", "2> KS"),
    ("the deal is played out", B, "4D 5C 6D 7D 8S/5D/5H KS", "0: 4D 5C 6D 7D 8S; 1: pass; 2: pass; 1: 5D", "= 0 1 2"),
)
def test_plays(row):
    check(row)


@pytest.mark.parametrize(
    ("options", "low_to_high"),
    [
        ({}, "JD QC KD AD 2S < 3D 4D 5D 6D 8D < 9S JS QS KS 2S < 3D 3C 3H 2D 2C < 2D 2C 2H 3D 3C"),
        ({}, "2D 2C 2H 3D 3C < 3D 3C 3H 3S 2S < 4D 4C 4H 4S 3D < 3D 4D 5D 6D 7D < 3C 4C 5C 6C 7C < JD QD KD AD 2D"),
        ({}, "3S 4S 5S 6S 7D < 3D 4D 5D 6D 7C < 4S 5S 6S 7S 8D < TD JD QD KD AS < JS QS KS AS 2D"),
        ({"straights": "hong-kong"}, "3D 4D 5D 6D 7S < TD JD QD KD AS < 2D 3S 4S 5S 6S < 2C 3D 4D 5D 6D"),
        ({"straights": "hong-kong"}, "2S 3D 4D 5D 6D < AS 2D 3S 4S 5S < AD 2C 3D 4D 5D < JD QD KD AD 2D"),
        ({"straights": "poker"}, "AS 2S 3S 4S 5D < AD 2D 3D 4D 5C < 2S 3S 4S 5S 6D < 2D 3D 4D 5D 6C < 3S 4S 5S 6S 7D"),
        ({"straights": "poker"}, "TD JD QD KD AS < JD QD KD AD 2D < 3D 3C 3H 4D 4C < AD 2D 3D 4D 5D"),
        ({}, "8S 9S TS JS KS < 3D 4D 5D 6D AD < 3C 4C 5C 6C AC < 3D 4D 5D 6D 2D"),
        ({"flush": "suit-first"}, "3D 4D 5D 6D AD < 3D 4D 5D 7D 2D < 3C 4C 5C 6C 8C < 3S 4S 5S 6S 8S"),
        ({"flush": "suit-first", "suits": "CSHD"}, "3S 4S 5S 7S 2S < 3H 4H 5H 6H 8H < 3D 4D 5D 6D 8D"),
    ],
    ids=str,
)
def test_the_order_of_five_cards(options, low_to_high):
    rules = BIG_TWO.replace(lead_card_played=False, **options)
    keys = [view_of(cards, rules=rules).effect(Move.parse(cards)).key for cards in low_to_high.split(" < ")]
    assert keys == sorted(set(keys))


@pytest.mark.parametrize(
    ("straights", "runs"), [("two-high", "JQKA2"), ("hong-kong", "A2345 23456"), ("poker", "A2345 23456")]
)
def test_no_other_run_counts(straights, runs):
    def kind(run):
        cards = Move.parse(" ".join(rank + suit for rank, suit in zip(run, "DCHSD", strict=True)))
        return five_card_kind(BIG_TWO.replace(straights=straights), cards)

    assert [run for run in ("JQKA2", "QKA23", "KA234", "A2345", "23456") if kind(run)] == runs.split()


@pytest.mark.slow
def test_a_deck_holds_as_many_of_each_kind_as_in_poker():
    rules = Rules(plays="big-two", straights="poker", players=3)
    deck = rules.deck()
    deal = Deal(rules, [deck[2:], deck[:1], deck[1:2]])
    # Poker's 10,200, 5,108, 3,744, 624 and 40, less those that hold either of the two 3s that the others have.
    assert Counter(play.kind for play in deal.leads(0) if len(play.move.cards) == 5) == {
        "straight": 10200 - 3 * (512 - 2),
        "flush": 5108 - 2 * (495 - 3),
        "full house": 3744 - 4 * 12 * 6 - 12 * 4 * 5,
        "four of a kind": 624 - 48 - 12 * 2,
        "straight flush": 40 - 2 * 3,
    }


LEAD = "first_lead=3D lead_card_played=true"


@table(
    ("only plays with the card", B, "3D 3S 4C 5C 6C 7C/9S/KS", "", "0> 3D, 3D 3S, 3D 4C 5C 6C 7C"),
    ("another is refused", B, "3D 4C/9S/KS", "0: 4C", "! the first play must hold 3D"),
    ("only the first play", B, "3D 4C/9S 9H/KS", "0: 3D; 1: pass; 2: pass", "0> 4C"),
    ("a leader without the card", B, "3C 4C/3D/KS", "", "0> 3C, 4C"),
    ("switched off", f"{B} lead_card_played=false", "3D 4C/9S/KS", "", "0> 3D, 4C"),
    ("no card chose the leader", "lead_card_played=true", "3D 4C/9S/KS", "", "0> 3D, 4C"),
    ("where suits are merged", LEAD, "3C 3D 3H 4C/9S/KS", "", "0> 3D, 3C 3D, 3C 3D 3H"),
    ("any set with the card", LEAD, "3C 3D 3H 4C/9S/KS", "0: 3D 3H", "1> pass"),
    ("and none without", LEAD, "3C 3D 3H 4C/9S/KS", "0: 3C", "! the first play must hold 3D"),
    ("in a sequence", f"{LEAD} sequences=true", "3D 4D 5D 6D/9S/KS", "", "0> 3D, 3D 4D 5D, 3D 4D 5D 6D"),
    (
        "a joker is not the card",
        f"{LEAD} jokers=1 joker=wild sequences=true",
        "3D 4D 5D JK/9S/KS",
        "0: JK=3D 4D 5D",
        "! must hold 3D",
    ),
    ("two copies", f"{LEAD} decks=2", "3C 3D 3D/9S/KS", "", "0> 3D, 3C 3D, 3C 3D 3D"),
)
def test_lead_card_played(row):
    check(row)


def second_deal(rules, shuffle):
    leg = Leg(rules, [rules.deck(), shuffle])
    while len(leg.deals) == 1:
        leg.play(leg.decision.legal_moves[0])
    return leg


@pytest.mark.parametrize(("later_lead", "is_bound"), [("president", False), ("3D", True)])
def test_a_later_leader_is_bound_only_if_a_card_chose_it(later_lead, is_bound):
    rules = BIG_TWO.replace(later_lead=later_lead, exchange=())
    president = second_deal(rules, rules.deck()).deals[1].players[0]
    deck = rules.deck()
    decision = second_deal(rules, deck[-13 * president :] + deck[: -13 * president]).decision
    assert format_cards(decision.hand[:1]) == "3D"
    assert all("3D" in move.text for move in decision.legal_moves) == is_bound


def test_a_staged_first_lead_is_bound_too():
    assert [move.text for move in view_of("3D 4C", rules="big-two").legal_moves] == ["3D"]
    assert [move.text for move in view_of("3D 4C", rules="big-two", played="5S").legal_moves] == ["3D", "4C"]
    assert [move.text for move in view_after(["3D 4C", "9S", "KS"], rules="big-two").legal_moves] == ["3D"]
    assert [play.move.text for play in view_of("3D 4C", "KS", rules="big-two").leads] == ["3D", "4C"]


@pytest.mark.parametrize(("suits", "best", "worst"), [("CDHS", "S", "C"), ("DCHS", "S", "D"), ("CSHD", "D", "C")])
def test_suits_settle_an_exchange_in_any_game(suits, best, worst):
    rules = Rules(suits=suits, exchange_return="lowest")
    president, *_, scum = second_deal(rules, rules.deck()).deals[1].players
    deck = rules.deck()
    shares = {president: deck[:13], scum: deck[39:]}
    others = iter([deck[13:26], deck[26:39]])
    shuffle = [card for player in range(4) for card in shares.get(player) or next(others)]
    gifts = second_deal(rules, shuffle).deals[1].exchange
    assert [format_cards(gift.cards) for gift in gifts] == [f"2{best}", f"3{worst}"]


_NOT_IN_BIG_TWO = {"decks": 2, "jokers": 1, "order": "ace-high", "equal_rank": "allowed", "revolution": "lead"}
_NOT_IN_BIG_TWO |= {"bomb_count": "single", "lead_bomb": False, "finish_on_bomb": "scum"}
_NOT_IN_BIG_TWO |= dict.fromkeys(["quick_clear", "bomb_clears", "bomb_out_of_turn", "pair_tops_bomb"], True)
_NOT_IN_BIG_TWO |= dict.fromkeys(["royal_bombs", "sequences", "eight_cut", "suit_lock", "spade_three"], True)


@pytest.mark.parametrize(
    "options",
    [
        *({"plays": "big-two", name: value} for name, value in _NOT_IN_BIG_TWO.items()),
        {"plays": "sets", "straights": "poker"},
        {"plays": "sets", "flush": "suit-first"},
        {"plays": "sets", "triples": False},
        {"lead_card_played": True, "lead_bomb": False},
    ],
    ids=str,
)
def test_a_refused_combination_names_both_options(options):
    with pytest.raises(RulesError) as error:
        Rules.from_dict(options)
    assert all(f"{name} = " in str(error.value) for name in options)


def test_every_option_changes_the_explanation():
    changes = [{"suits": "CSHD"}, {"straights": "poker"}, {"straights": "hong-kong"}, {"flush": "suit-first"}]
    changes += [{"triples": False}, {"lead_card_played": False}, {"plays": "sets"}, {"plays": "sets", "suits": "CDHS"}]
    assert len({tuple(explain(BIG_TWO.replace(**change))) for change in [{}, *changes]}) == len(changes) + 1


def test_a_later_option_is_written_only_away_from_its_default():
    def bridged(rules):
        return json.loads(request_line(pb.RefereeMessage(start=pb.Start(rules=wire.write_rules(rules)))))["rules"]

    released = list(bridged(Rules()))
    assert (len(released), released[-1]) == (30, "spade_three")
    rules = BIG_TWO.replace(triples=False)
    assert list(bridged(rules)) == [*released, "plays", "suits", "triples", "lead_card_played"]
    for each in (rules, *PRESETS.values()):
        assert Rules.from_stored(bridged(each)) == each
        assert wire.read_rules(wire.write_rules(each)) == each == Rules.from_stored(each.to_dict())
