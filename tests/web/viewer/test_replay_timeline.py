"""The states that the viewer is given agree with the rules engine's own."""

from collections import Counter

import pytest

from arena.records.errors import ArenaError, NotFoundError
from arena.web.viewer.replay import ReplayTimeline
from arena_sdk.president import PRESETS, Deal, Move, format_cards
from arena_sdk.president.tracing import parse_listed_move, play_listed_move
from tests.web.viewer.matches import failing, played, states

TABLES = [
    *((preset, {}) for preset in PRESETS),
    ("classic", {"players": 3, "decks": 3, "jokers": 2, "joker": "wild"}),
    ("party", {"players": 10, "bomb_out_of_turn": True, "bomb_clears": False}),
    ("classic", {"players": 7, "dealer": "scum", "reseat": False, "trick": "one-lap", "ending": "count-values"}),
]


def deals_of(replay, notes=None):
    timeline = ReplayTimeline(replay, notes)
    return [timeline.deal(index) for index in range(len(timeline.outline()["deals"]))]


def records_of(replay):
    return [deal for leg in replay.legs for deal in leg.deals]


def moves_of(deal):
    return [step for step in deal["steps"] if step["kind"] in ("played", "passed")]


@pytest.mark.parametrize(("preset", "options"), TABLES)
def test_every_move_shows_the_engines_position(preset, options):
    replay = played(preset, deals=3, mirror=False, **options).replay
    for shown, record in zip(deals_of(replay), records_of(replay), strict=True):
        engine = Deal(replay.rules, record.hands, record.leader)
        listed = iter(zip(map(parse_listed_move, record.moves), record.think_ms, strict=True))
        for step, table, seats in states(shown):
            if step["kind"] == "deal_started":
                assert tuple(seat["hand"] for seat in seats) == record.dealt
            if step["kind"] not in ("played", "passed"):
                continue
            (seat, move), think_ms = next(listed)
            while move is None:
                play_listed_move(engine, seat, move)
                (seat, move), think_ms = next(listed)
            play_listed_move(engine, seat, move)
            assert (step["seat"], step["think_ms"], Move.parse(step["legal"][step["chosen"]])) == (seat, think_ms, move)
            assert think_ms in (0, len(step["legal"]))
            assert [each["hand"] for each in seats] == [format_cards(engine.hand(at)) for at in range(len(seats))]
            assert tuple(each["count"] for each in seats) == engine.counts
            if engine.table:
                assert (table["pile"][-1], table["lock"]) == (engine.table.text, engine.locked_suits)
                assert all(seats[out]["status"] == "passed" for out in engine.locked_out)
        assert next(listed, None) is None
        assert step["kind"] == "deal_ended"
        assert tuple((seat["place"], seat["points"]) for seat in seats) == tuple(
            zip(engine.places, engine.points, strict=True)
        )


def test_house_rules_have_steps_of_their_own():
    party = [step for deal in deals_of(played("party", deals=4).replay) for step in deal["steps"]]
    assert {"skipped", "cleared", "cards_given", "went_out"} <= {step["kind"] for step in party}
    assert any(step.get("out_of_turn") for step in party)
    uecda = [state for deal in deals_of(played("uecda", deals=4, players=3, jokers=2).replay) for state in states(deal)]
    assert any(step["kind"] == "revolution" and table["reversed"] for step, table, _ in uecda)
    assert any(table["lock"] for _, table, _ in uecda)


def test_a_move_in_other_suits_takes_the_place_of_the_listed_one():
    replay = played(deals=1, mirror=False).replay
    record = replay.legs[0].deals[0]
    engine = Deal(replay.rules, record.hands, record.leader)
    unlisted = next(move for card in engine.hand(record.leader) if (move := Move([card])) not in engine.legal_moves())
    cut = record.model_copy(update={"moves": (f"{record.leader}: {unlisted}",), "think_ms": (1,), "finish": ()})
    (step,) = moves_of(deals_of(with_only(replay, cut))[0])
    assert step["legal"][step["chosen"]] == unlisted.text
    assert len(step["legal"]) == len(engine.legal_moves())


def test_the_outline_adds_up_to_the_matchs_points():
    replay = played("office").replay
    outline = ReplayTimeline(replay).outline()
    assert [(deal["leg"], deal["number"]) for deal in outline["deals"]] == [(a, b) for a in range(6) for b in range(2)]
    assert [sum(deal["points"][bot] for deal in outline["deals"]) for bot in range(6)] == list(replay.points)
    assert outline["titles"] == ["President", "Vice-President", "Secretary", "Clerk", "High-Scum", "Scum"]


@pytest.mark.parametrize(("preset", "share"), [("classic", 13), ("uecda", 10), ("office", 8)])
def test_each_shared_hand_was_dealt_to_every_bot(preset, share):
    replay = played(preset, deals=3).replay
    records = records_of(replay)
    for index, deal in enumerate(deals_of(replay)):
        for row in deal["shares"]:
            cards = Counter(row["cards"].split())
            assert cards.total() >= share
            assert row["holders"][deal["players"][row["seat"]]] == index
            for bot, held_in in enumerate(row["holders"]):
                record = records[held_in]
                assert cards <= Counter(record.dealt[record.players.index(bot)].split())


def test_notes_are_on_the_moves_of_the_bots_that_they_were_given_for():
    record = played("party", deals=3)
    noted = [
        (deal["players"][step["seat"]], step)
        for deal in deals_of(record.replay, {2: record.logs[2].notes})
        for step in deal["steps"]
        if "note" in step
    ]
    assert len(noted) == len(record.logs[2].notes) > 0
    assert all((bot, step["note"]) == (2, f"chose {step.get('move', 'pass')}") for bot, step in noted)


@pytest.mark.parametrize(("leg", "question"), [(0, None), (2, None), (0, 0), (1, 9), (3, 25)])
def test_a_fault_is_the_last_step(leg, question):
    replay = played(deals=4, seats={1: failing(leg, question)}).replay
    *before, last = deals_of(replay)
    *_, (step, _, seats) = states(last)
    assert [(fault["bot"], fault["leg"]) for fault in step["faults"]] == [(1, leg)]
    assert [last["players"][at] for at, seat in enumerate(seats) if seat["status"] == "fault"] == [1]
    assert all(deal["steps"][-1]["kind"] == "deal_ended" for deal in before)
    assert ReplayTimeline(replay).outline()["deals"][-1]["points"] is None


def with_only(replay, deal):
    return replay.model_copy(update={"legs": (replay.legs[0].model_copy(update={"deals": (deal,)}),)})


@pytest.mark.parametrize("moves", [("0: pass",), ("1: pass",), ("0: JK",), ("0: decline",)])
def test_a_deal_that_breaks_the_rules_is_refused_in_words(moves):
    replay = played(deals=1, mirror=False).replay
    forged = with_only(replay, replay.legs[0].deals[0].model_copy(update={"moves": moves, "think_ms": (0,)}))
    with pytest.raises(ArenaError, match="Deal 1 of leg 1 does not follow the rules"):
        ReplayTimeline(forged).deal(0)


@pytest.mark.parametrize("index", [-1, 1])
def test_a_deal_outside_the_match_is_not_found(index):
    with pytest.raises(NotFoundError):
        ReplayTimeline(played(deals=1, mirror=False).replay).deal(index)
