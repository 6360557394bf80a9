"""A person's seat, and what their browser is told, against bots in this process."""

import asyncio
import json
import random
from types import SimpleNamespace

import pytest

from arena.records.match import Entrant, MatchSpec
from arena.referee.match import play_match
from arena.referee.verify import verify
from arena.service.play.person import PersonSeat
from arena.web.play.timeline import game_state
from arena_sdk.president import PRESETS, Rules
from tests.web.viewer.matches import NAMES, TimedSeat, failing, states


async def sit(rules, answer, deals=3, seats=None):
    """Play a game in which `answer(state, table)` speaks for the person. Returns the table at the end."""
    entrants = tuple(Entrant(name=name) for name in NAMES[: rules.players])
    spec = MatchSpec(rules=rules, entrants=entrants, deals=deals, mirror=False, seed="person")
    table = SimpleNamespace(spec=spec, person=PersonSeat(lambda: None), replay=None, ending=None, version=0)
    everyone = dict.fromkeys(range(rules.players), TimedSeat) | {0: lambda: table.person} | (seats or {})
    match = asyncio.create_task(play_match(spec, None, seats=everyone))
    while not match.done():
        if table.person.question:
            state = game_state(table, 0)
            assert table.person.answer(state["question"]["number"], answer(state, table))
        await asyncio.sleep(0)
    table.replay = match.result().replay
    return table


def own_hand(state):
    *_, (_, _, seats) = states(state["deals"][-1])
    assert [seat["hand"] is not None for seat in seats] == [bot == 0 for bot in state["deals"][-1]["players"]]
    return next(seat["hand"] for seat in seats if seat["hand"] is not None).split()


def first_choice(state, table=None):
    question = state["question"]
    if question["kind"] == "exchange":
        return " ".join(own_hand(state)[: question["give"]])
    return [*question["plays"], "pass"][0]


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_every_highlighted_card_leads_to_a_move_that_is_accepted(preset):
    chance = random.Random(preset)

    def answer(state, table):
        question, request = state["question"], table.person.question.request
        assert question["refusal"] is None
        assert own_hand(state) == list(map(str, request.hand))
        assert {str(card) for move in request.legal_moves for card in move.cards} <= set(question["suggestions"])
        assert all(card in move for card, move in question["suggestions"].items())
        if question["kind"] == "turn" and question["table"] is None and preset == "classic":
            assert set(question["suggestions"]) == set(own_hand(state))
        if question["kind"] == "exchange":
            return first_choice(state)
        others = ["decline"] * (question["kind"] == "offer") + ["pass"] * question["may_pass"]
        return chance.choice([*question["suggestions"].values(), *others])

    table = asyncio.run(sit(Rules.preset(preset), answer))
    assert (table.replay.faults, verify(table.replay)) == ((), None)
    state = game_state(table, 2)
    assert state["match"]["points"] == [
        sum(deal["points"][bot] for deal in state["match"]["deals"]) for bot in range(len(table.replay.bots))
    ]
    assert [deal["players"] for deal in state["deals"]] == [list(table.replay.legs[0].deals[2].players)]


def test_a_person_is_told_no_card_that_they_could_not_see():
    def answer(state, table):
        played = [event.move.cards for event in table.person.events if hasattr(event, "move")]
        visible = {str(card) for cards in played for card in cards} | set(own_hand(state))
        sent = json.dumps(state)
        assert {card for card in map(str, Rules().deck()) if card in sent} == visible
        return first_choice(state)

    asyncio.run(sit(Rules(), answer, deals=1))


def test_a_wrong_answer_is_explained_and_is_no_fault():
    wrong = ["", "banana", "decline", "JK"]
    refusals = []

    def answer(state, table):
        refusals.append(state["question"]["refusal"])
        assert not table.person.answer(state["question"]["number"] - 1, "pass")
        return wrong.pop(0) if wrong else first_choice(state)

    assert asyncio.run(sit(Rules(), answer, deals=1)).replay.faults == ()
    for refusal, words in zip(refusals[1:5], ["empty", "banana", "decline", "does not hold JK"], strict=True):
        assert words in refusal
    assert not any([refusals[0], *refusals[5:]])


@pytest.mark.parametrize("question", [None, 3])
def test_a_bots_fault_is_shown_to_the_person(question):
    table = asyncio.run(sit(Rules(), first_choice, seats={2: failing(0, question)}))
    state = game_state(table, 0)
    assert len(state["match"]["deals"]) == len(state["deals"]) == 1
    assert [fault["bot"] for fault in state["deals"][0]["steps"][-1]["faults"]] == [2]


def test_five_cards_come_with_their_kind():
    named = set()

    def answer(state, table):
        question = state["question"]
        fives = {move for move in (*question["plays"], question["table"] or "") if len(move.split()) == 5}
        assert set(question.get("kinds", {})) == fives
        named.update(question.get("kinds", {}).values())
        return [*question["plays"], "pass"][0]

    asyncio.run(sit(PRESETS["big-two"].replace(exchange=()), answer))
    assert "straight" in named
