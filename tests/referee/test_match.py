"""Whole matches between bots in this process."""

import asyncio
import json

import pytest

from arena.referee.in_process import InProcessSeat
from arena.referee.match import play_match
from arena.referee.seat import Answer, Seat
from arena.referee.verify import verify, verify_against
from arena_sdk import Bot, Move, Rules
from arena_sdk.president import PRESETS, DealEnded
from tests.support.sandboxed_matches import Lowest, Whimsical, only_fault, play_here, seats_for, spec_for


def all_moves(record):
    return [move for leg in record.replay.legs for deal in leg.deals for move in deal.moves]


@pytest.mark.parametrize("bot", [Lowest, Whimsical])
@pytest.mark.parametrize("rules", [*PRESETS, Rules(players=10, bomb_out_of_turn=True, quick_clear=True)], ids=str)
def test_a_bot_with_only_play_and_one_with_every_method_both_finish(rules, bot):
    spec = spec_for(rules, deals=3, mirror=False)
    replay = play_here(spec, bot).replay
    players = spec.rules.players
    assert replay.faults == () and sum(replay.points) == 3 * players * (players - 1) // 2
    assert verify(replay) is None and verify_against(replay, spec) is None


def test_every_bot_holds_every_hand_between_the_same_neighbours():
    replay = play_here(spec_for(deals=3, seating=(2, 0, 3, 1)), Whimsical).replay
    assert [leg.deals[0].players for leg in replay.legs] == [(2, 0, 3, 1), (0, 3, 1, 2), (3, 1, 2, 0), (1, 2, 0, 3)]
    for number in range(3):
        deals = [leg.deals[number] for leg in replay.legs]
        for bot in range(4):
            assert {deal.dealt[deal.players.index(bot)] for deal in deals} == set(deals[0].dealt)


def test_copies_of_one_bot_tie_exactly():
    assert play_here(spec_for(deals=5)).replay.points == (30, 30, 30, 30)


def test_the_salt_changes_the_bots_seeds_and_not_the_cards():
    plain, salted = (play_here(spec_for(bot_salt=salt)).replay for salt in ("", "x"))
    assert [leg.deals for leg in plain.legs] == [leg.deals for leg in salted.legs]
    assert len({seed for replay in (plain, salted) for leg in replay.legs for seed in leg.seeds}) == 32


def test_offers_are_put_to_the_bot_and_a_decline_is_not_a_pass():
    offers = []

    class Eager(Lowest):
        def interject(self, view):
            offers.append(view.legal_moves)
            return view.legal_moves[0]

    spec = spec_for("party", deals=5, mirror=False)
    events = []
    play_here(spec, Eager, sink=events.append)
    assert len(offers) == sum(event.data.get("out_of_turn", False) for event in events) > 0
    events.clear()
    declined = play_here(spec, sink=events.append)
    assert not any(event.data.get("out_of_turn") for event in events)
    assert sum(event.kind == "passed" for event in events) == sum("pass" in move for move in all_moves(declined))


def test_the_cards_that_a_bot_chooses_are_given_back():
    class Generous(Lowest):
        def give_back(self, view, count):
            return view.received

    deal = play_here(spec_for("office", mirror=False), Generous).replay.legs[0].deals[1]
    assert [len(gift.cards.split()) for gift in deal.exchange] == [3, 3, 2, 2, 1, 1]
    assert deal.hands == deal.dealt


def test_a_turn_with_one_legal_move_is_not_asked():
    choices = []

    class Counting(Bot):
        def play(self, view):
            choices.append(len(view.legal_moves))
            return view.legal_moves[0]

    record = play_here(spec_for(), Counting)
    assert min(choices) == 2 and len(choices) < len(all_moves(record))


def test_notes_point_at_their_moves_and_stay_out_of_the_replay():
    class Chatty(Whimsical):
        def play(self, view):
            move = super().play(view)
            view.note(f"secret \ud800 {view.seat}: {move}")
            return move

    record = play_here(spec_for("party", deals=6), Chatty)
    assert any("decline" in move for move in all_moves(record))
    for log in record.logs:
        assert log.notes
        for note in log.notes:
            assert note.text == rf"secret \ud800 {record.replay.legs[note.leg].deals[note.deal].moves[note.move]}"
    assert "secret" not in record.replay.model_dump_json()


def test_a_fault_ends_the_match_with_the_points_so_far():
    made = []

    class Tiring(Lowest):
        def __init__(self):
            made.append(self)

        def play(self, view):
            return Move.parse("JK " * 40) if len(made) == 2 and view.deal_number == 1 else super().play(view)

    spec = spec_for()
    record = play_here(spec, seats={0: lambda: InProcessSeat(Tiring())})
    verdict, detail = only_fault(record)
    assert verdict == "illegal_move" and len(detail) < 160
    assert [[bool(deal.finish) for deal in leg.deals] for leg in record.replay.legs] == [[True, True], [True, False]]
    assert sum(record.replay.points) == 18 and verify_against(record.replay, spec) is None


def test_spectators_get_plain_values_in_order():
    events = []
    replay = play_here(spec_for(), sink=events.append).replay
    assert [event.kind for event in events[:3]] == ["match_started", "leg_started", "deal_started"]
    assert (events[-1].kind, events[-1].data) == ("match_ended", {"points": list(replay.points), "faults": []})
    assert all(json.loads(json.dumps(event.data)) == event.data for event in events)
    started = [(event.leg, event.deal, tuple(event.data["players"])) for event in events if "dealer" in event.data]
    assert started == [(at, n, deal.players) for at, leg in enumerate(replay.legs) for n, deal in enumerate(leg.deals)]


def test_a_person_follows_live_is_asked_every_turn_and_may_try_again():
    class Person(Seat):
        asked_when_forced = follows_live = True

        def __init__(self):
            self.seen, self.told, self.asked, self.reasons = [], [], [], []

        def see(self, events):
            self.seen += events

        def reject(self, request, reason):
            self.reasons.append(reason)
            return True

        async def ask(self, request):
            self.told += request.events
            self.asked.append(len(request.legal_moves))
            return Answer(request.legal_moves[0] if self.reasons else Move.parse("JK"))

    person = Person()
    replay = play_here(spec_for(deals=1, mirror=False), seats={0: lambda: person}).replay
    assert replay.faults == () and len(person.reasons) == 1 and 1 in person.asked
    assert person.seen[: len(person.told)] == person.told and isinstance(person.seen[-1], DealEnded)


def test_a_match_that_never_waits_can_still_be_cancelled():
    spec, deals = spec_for(deals=1000), []

    async def cancel():
        def sink(event):
            if event.kind == "deal_ended":
                deals.append(event)
                match.cancel()

        match = asyncio.create_task(play_match(spec, None, seats=seats_for(spec), sink=sink))
        await match

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    assert len(deals) == 1
