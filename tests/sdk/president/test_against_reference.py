"""The engine and the plain reference play the same random deals, and must agree at every step."""

import pytest

from arena_sdk.president import PASS, Card, Deal, Move
from tests.sdk.president.generators import close_hands, rule_sets
from tests.sdk.president.reference import Reference, cards_of, is_set


@pytest.mark.slow
def test_the_engine_agrees_with_the_reference():
    for rules, random in rule_sets(150):
        for _ in range(2):
            hands, leader = close_hands(rules, random), random.randrange(rules.players)
            deal = Deal(rules, hands, leader)
            reference = Reference(rules.to_dict(), [map(str, hand) for hand in hands], leader)
            while not deal.is_over:
                where = f"{rules} {deal}"
                assert (deal.to_move, deal.is_offer) == (reference.to_move, bool(reference.offers)), where
                assert deal.reversed == reference.reversed, where
                legal = {Move.parse(reference.text(play)): play for play in sorted(reference.legal())}
                check_listing(deal, reference, legal, where)
                check_judging(deal, reference, legal, random, where)
                advance(deal, reference, legal, random)
            assert list(deal.finish) == reference.finish, f"{rules} {deal}"


def check_listing(deal, reference, legal, where):
    listed = list(deal.legal_moves())
    if reference.pile and not reference.offers:
        assert listed.pop() is PASS, where
    assert set(listed) <= set(legal), where
    choices = [reference.choice(legal[move]) for move in listed]
    assert len(choices) == len(set(choices)), where
    assert set(choices) == set(map(reference.choice, legal.values())), where
    keys = [reference.sort_key(legal[move]) for move in listed]
    assert keys == sorted(keys), where


def check_judging(deal, reference, legal, random, where):
    """Plays that are not listed, wild cards with no `=`, and cards that make no play at all."""
    hand = reference.hands[deal.to_move]
    plays = sorted(reference.all_plays(hand))
    for play in random.sample(plays, min(4, len(plays))):
        assert deal.is_legal(Move.parse(reference.text(play))) == (play in legal.values()), f"{where} {play}"
    for cards in [cards_of(random.choice(plays)), random.sample(hand, random.randint(1, min(5, len(hand))))]:
        readings = [play for play in legal.values() if cards_of(play) == sorted(cards)]
        bare = Move(map(Card, cards))
        assert deal.is_legal(bare) == bool(readings), f"{where} {bare}"
        if readings:
            best = min(readings, key=lambda p: (not is_set(p), -reference.sort_key(p)[0], sorted(s for *_, s in p)))
            assert legal[deal.effect(bare).move] == best, f"{where} {bare}"


def advance(deal, reference, legal, random):
    if deal.is_offer and random.random() < 0.5:
        deal.decline()
        reference.decline()
    elif reference.pile and not deal.is_offer and (not legal or random.random() < 0.25):
        deal.play(PASS)
        reference.pass_turn()
    else:
        # Weak and large plays make for long tricks and revolutions.
        moves = sorted(legal, key=lambda move: reference.sort_key(legal[move]))
        move = random.choice([moves[0], random.choice(moves), max(moves, key=lambda move: len(move.cards))])
        deal.play(move)
        reference.play(legal[move])
