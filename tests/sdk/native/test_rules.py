"""The rules in Rust against the referee's. `RULES_EFFORT=20` tries twenty times as many rule sets."""

import json
import re
from collections import Counter
from random import Random

import pytest

from arena_sdk import native
from arena_sdk.president import PRESETS, Deal, Leg, Move, Observer, PresidentError, Rules, RulesError, format_cards
from arena_sdk.president.rules import OPTIONS
from arena_sdk.president.tracing import trace
from arena_sdk.president.validation import CHOICES, RANGES
from arena_sdk.seeds import shuffles
from tests.sdk.president.generators import close_hands, rule_sets
from tests.support.cli import arena
from tests.support.native import native_engine

PLAIN_FACTS = ("last_player", "reversed", "locked_suits")
LISTED_FACTS = ("counts", "locked_out", "waiting", "places", "titles", "scores")


@pytest.fixture
def engine():
    return native_engine()


def test_it_has_every_option_with_the_same_default_and_every_preset(engine):
    assert [name for name, _ in engine.options("classic")] == list(OPTIONS)
    for name, rules in PRESETS.items():
        assert dict(engine.options(name)) == native.option_texts(rules)
    for players in (3, 9):
        assert dict(engine.options(f"office players={players}")) == native.option_texts(
            Rules.preset("office", players=players)
        )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("classic gravity=true", 'no option "gravity"'),
        ("classic gravity=false", 'no option "gravity"'),
        ("classic trick=two-laps", 'trick cannot be "two-laps"'),
        ("clasic", "The presets are classic, office"),
        ("uecda decks=2", "suit_lock=true cannot be combined with decks=2"),
    ],
)
def test_it_refuses_what_it_does_not_know(engine, text, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        engine.options(text)


def test_it_takes_the_same_values_and_combinations(engine):
    random, verdicts = Random(1), Counter()
    values = {name: [False, True] for name in OPTIONS} | {name: list(each) for name, each in CHOICES.items()}
    values |= {name: range(each[0] - 1, each[-1] + 2) for name, each in RANGES.items()}
    values |= {"exchange": [[], [1, 1, 1], [14], [6]], "first_lead": ["left-of-dealer", "JK", "scum"]}
    for _ in range(1500):
        options = {name: random.choice(values[name]) for name in random.sample(OPTIONS, 4)}
        text = " ".join(f"{name}={json.dumps(value, separators=',:').strip('[]')}" for name, value in options.items())
        try:
            expected = native.option_texts(Rules(**options))
        except RulesError:
            with pytest.raises(ValueError):
                engine.options("classic " + text.replace('"', ""))
            verdicts["refused"] += 1
        else:
            assert dict(engine.options("classic " + text.replace('"', ""))) == expected
            verdicts["taken"] += 1
    assert min(verdicts["refused"], verdicts["taken"]) > 300


def facts_of(view):
    return {
        "history": list(map(native.plain_event, view.history)),
        "past_deals": [list(map(native.plain_event, events)) for events in view.past_deals],
        **{name: format_cards(getattr(view, name)) for name in ("hand", "unseen", "given", "received")},
        "leads": [lead.move.text for lead in view.leads],
        "table": view.table and view.table.text,
        **{name: getattr(view, name) for name in PLAIN_FACTS},
        **{name: list(getattr(view, name)) for name in LISTED_FACTS},
    }


def allows(view, hands):
    try:
        view.with_hands(hands)
    except PresidentError:
        return False
    return True


def compare_views(view, twin, leg, random):
    assert twin.facts() == facts_of(view)
    for move in random.sample(view.legal_moves, min(3, len(view.legal_moves))):
        if not move.is_pass:
            e = view.effect(move)
            flags = [e.is_bomb, e.clears, e.reverses, e.skips, e.demotes]
            assert twin.effect(move.text) == (e.move.text, e.strength, e.wilds, flags)
    if view.kind != "exchange":
        assert allows(view, twin.sample_hands())
        hands = [list(leg.hand(seat)) for seat in range(view.rules.players)]
        for each in (hands, view.sample_hands()):
            assert twin.allows(list(map(format_cards, each)))
        one, other = random.sample([hand for hand in hands if hand], 2)
        one[-1], other[0] = other[0], one[-1]
        assert twin.allows(list(map(format_cards, hands))) == allows(view, hands)


@pytest.mark.slow
def test_whole_legs_have_the_same_moves_views_and_results(engine):
    seen = Counter()
    for rules, random in rule_sets(60):
        decks = shuffles(str(random.random()), rules, 3)
        leg, twin = Leg(rules, decks), engine.Leg(native.rules_text(rules), list(map(format_cards, decks)))
        observers = [Observer(rules) for _ in range(rules.players)]
        while asked := leg.decision:
            moves = [move.text for move in asked.legal_moves]
            assert twin.decision() == (*asked[:3], asked.give, format_cards(asked.hand), moves), rules
            if random.random() < 0.03:
                observers[asked.player].see(leg.take_events(asked.player))
                compare_views(observers[asked.player].view(asked.kind), twin.view(asked.player), leg, random)
                seen["view"] += 1
            if asked.kind == "exchange":
                answer = "give", format_cards(random.sample(asked.hand, asked.give))
            else:
                answer = (
                    ("decline",) if asked.kind == "offer" and random.random() < 0.5 else ("play", random.choice(moves))
                )
            for each in (leg, twin):
                getattr(each, answer[0])(*answer[1:])
            seen[answer[0]] += 1
        assert (twin.decision(), twin.points()) == (None, leg.points)
        facts = twin.view(0).facts()
        told = [event for events in (*facts["past_deals"], facts["history"]) for event in events]
        leg._told.pop(0, None)
        assert told == list(map(native.plain_event, leg.take_events(0)))
    assert min(seen[kind] for kind in ("view", "give", "decline", "play")) > 50


def any_move(deal, random):
    """Often illegal, or written in another way than it is listed."""
    hand, legal = deal.hand(deal.to_move), random.choice(deal.legal_moves())
    start = random.randrange(len(hand))
    cards = random.choice([legal.cards, legal.cards, hand[start : start + random.randint(1, 5)], deal.rules.deck()[:1]])
    cards = random.sample([*cards, *hand[-1:] * (random.random() < 0.2)], len(cards))
    meant = random.choice(hand)
    meanings = ["", "", "", str(meant), meant.rank] if meant.suit else [""]
    return Move(cards, [random.choice(meanings) if card.rank in ("JK", "2") else "" for card in cards])


@pytest.mark.slow
def test_traces_agree_on_illegal_moves_and_their_reasons(engine):
    reasons = set()
    for rules, random in rule_sets(60):
        hands = close_hands(rules, random)
        if not all(hands):
            continue
        deal, moves = Deal(rules, hands), []
        while not deal.is_over:
            seat = deal.to_move
            if random.random() < 0.4:
                listed = [*moves, f"{seat if random.random() < 0.9 else 0}: {any_move(deal, random)}"]
                expected = trace(Deal(rules, hands), listed)
                assert native.trace(Deal(rules, hands), listed) == expected, (rules, hands, listed)
                reasons.add(re.sub(r"\b[\dA-Z]\w?\b|=| ", "", expected["reason"] or ""))
            move = random.choice(deal.legal_moves())
            deal.play(move)
            moves.append(f"{seat}: {move}")
        assert native.trace(Deal(rules, hands), [*moves, "0: decline"]) == trace(
            Deal(rules, hands), [*moves, "0: decline"]
        )
    assert len(reasons) > 12


def test_hands_are_drawn_as_often_as_python_draws_them(engine):
    rules, random = Rules.preset("uecda"), Random(3)
    leg, observer = Leg(rules, shuffles("drawn", rules, 2)), Observer(rules)
    while len(leg.deals) < 2 or leg.decision.kind == "exchange":
        asked = leg.decision
        leg.give(asked.hand[: asked.give]) if asked.give else leg.play(random.choice(asked.legal_moves))
    observer.see(leg.take_events(leg.deals[1].places.index(0)))
    view = observer.view()
    twin, draws = native.view_of(view), 1500
    ours = Counter(
        (seat, str(card)) for _ in range(draws) for seat, hand in enumerate(view.sample_hands()) for card in hand
    )
    theirs = Counter(
        (seat, card) for _ in range(draws) for seat, hand in enumerate(twin.sample_hands()) for card in hand.split()
    )
    assert ours.keys() == theirs.keys()
    assert max(abs(ours[key] - theirs[key]) for key in ours) < 0.08 * draws


@pytest.mark.slow
def test_the_trace_command_asks_it_or_says_why_not(engine, tmp_path):
    position = {"id": 1, "rules": "uecda", "hands": ["3s 4s jk", "5C", "KD"], "moves": ["0: 3♠ 4♠ jk", "1: 5C"]}
    (file := tmp_path / "positions.jsonl").write_text(json.dumps(position))
    answer = arena("rules", "trace", file, "--native").stdout
    assert answer == arena("rules", "trace", file).stdout and "only a sequence beats a sequence" in answer
    assert "ARENA_NATIVE is 0" in arena("rules", "trace", file, "--native", env={"ARENA_NATIVE": "0"}, status=1).stderr
