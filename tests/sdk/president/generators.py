"""Seeded rule sets, hands and legs for the property tests."""

import os
from random import Random

from arena_sdk.president import PRESETS, Leg, Rules, RulesError
from arena_sdk.president.validation import CHOICES
from arena_sdk.seeds import shuffles

# `RULES_EFFORT=50 pytest tests/rules` tries fifty times as many cases.
EFFORT = int(os.environ.get("RULES_EFFORT", "1"))

# These go together only in some ways, and are drawn apart from the rest.
_APART = {"plays", "suits", "straights", "flush", "triples", "lead_card_played"}
FREE_OPTIONS = {name: value for name, value in Rules().to_dict().items() if name not in _APART}
_VALUES = (
    {name: [False, True] for name, value in FREE_OPTIONS.items() if isinstance(value, bool)}
    | {name: values for name, values in CHOICES.items() if name in FREE_OPTIONS}
    | {
        "players": [3, 3, 4, 4, 5, 6, 7, 8, 9, 10],
        "decks": [1, 1, 1, 2, 3],
        "jokers": [0, 1, 2],
        "exchange": [[], [1], [2], [2, 1], [0, 2], [3, 2, 1], [1, 1, 1, 1], [5]],
        "first_lead": ["left-of-dealer", "3S", "JK"],
        "later_lead": ["president", "scum", "left-of-dealer", "3D", "2S"],
    }
)
_LATER_VALUES = {name: CHOICES[name] for name in ("suits", "straights", "flush")} | {
    "triples": [False, True],
    "lead_card_played": [False, True],
}


def random_rules(random, plays="sets"):
    """Options are set in a random order and kept unless refused, so that every valid combination can come up."""
    rules, values = Rules(plays=plays), _VALUES | _LATER_VALUES
    for name in random.sample(sorted(values), len(values)):
        try:
            rules = rules.replace(**{name: random.choice(values[name])})
        except RulesError:
            continue
    # Six wild jokers in a hand of 54 make tens of thousands of sequences, which would only slow the tests.
    return rules.replace(decks=1) if rules.sequences and rules.joker == "wild" and rules.players < 9 else rules


def rule_sets(count):
    """The presets, then random rule sets, each with its own source of chance."""
    for name, rules in PRESETS.items():
        yield rules, Random(name)
    for seed in range(count * EFFORT):
        random = Random(seed)
        yield random_rules(random), random
    for seed in range(count * EFFORT // 4):
        random = Random(f"big two {seed}")
        yield random_rules(random, "big-two"), random


def close_hands(rules, random):
    """Small hands from a few neighbouring ranks and the special cards, where house rules meet most often."""
    start = random.randrange(13)
    if rules.plays == "big-two":
        # Few suits make flushes, and few ranks make full houses.
        suits, span = random.choice([(2, 13), (3, 8), (4, 6), (4, 8)])
        ranks, suits = ("3456789TJQKA2" * 2)[start : start + span], random.sample("CDHS", suits)
        cards = [card for card in rules.deck() if card.rank in ranks and card.suit in suits]
        random.shuffle(cards)
        return [cards[seat :: rules.players] for seat in range(rules.players)]
    ranks = ("3456789TJQKA2" * 2)[start : start + random.choice([3, 4, 6])] + random.choice(["", "23", "8", "JK"])
    cards = [card for card in rules.deck() if card.is_joker or card.rank in ranks]
    cards = random.sample(cards, min(len(cards), 8 * rules.players))
    return [cards[seat :: rules.players] for seat in range(rules.players)]


def new_leg(rules, random, deals):
    return Leg(rules, shuffles(str(random.random()), rules, deals))


def decide_at_random(leg, random):
    decision = leg.decision
    if decision.kind == "exchange":
        leg.give(random.sample(decision.hand, decision.give))
    elif decision.kind == "offer" and random.random() < 0.5:
        leg.decline()
    else:
        leg.play(random.choice(decision.legal_moves))
