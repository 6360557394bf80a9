"""The view that a bot gets from messages is the one that the rules give, whenever it is first looked at."""

import copy
import dataclasses
import pickle
import random
from collections import Counter

import pytest

from arena.referee import messages
from arena.referee.playback import Playback, leg_start
from arena.referee.seat import Request, SeatFaultError
from arena_sdk import Bot, Move, View, message_views, run, wire
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import PRESETS, IllegalMoveError, Leg, Observer, Passed, Played, RulesError
from arena_sdk.seeds import shuffles
from tests.support.sandboxed_matches import Lowest, Whimsical, play_here, spec_for

SPELLED_OUT = ("kind", "rules", "hand", "legal_moves", "table")
WORKED_OUT = ("seat", "counts", "bank", "history", "unseen", "scores", "titles", "reversed", "received", "past_deals")


def both_views(rules, deals=3, timer=lambda: 0.0):
    replay = play_here(spec_for(rules, deals=deals, mirror=False), Whimsical).replay
    start = leg_start(replay, 0, 0)
    views = message_views.Views(pb.RefereeMessage.FromString(messages.start_message(start)).start, timer)
    observer = Observer(start.rules, deals=start.deals, seed=start.seed)
    for request in [step.request for step in Playback(replay, 0, follow=0) if step.request]:
        observer.see(request.events)
        message = pb.RefereeMessage.FromString(messages.request_message(2, request))
        assert wire.read_events(message.events) == request.events
        yield views.of(request.kind, message), observer.view(request.kind, bank_ms=request.bank_ms)


def seen(view, names):
    return {name: getattr(view, name) for name in names}


@pytest.mark.parametrize("rules", PRESETS)
def test_it_is_the_same_at_once_and_long_after(rules):
    pairs = []
    for number, (given, due) in enumerate(both_views(rules)):
        assert seen(given, SPELLED_OUT) == seen(due, SPELLED_OUT)
        assert given.random.random() == due.random.random()
        given.note("kept")
        if number % 5 == 0:
            assert given.played == due.played
        pairs.append((given, due))
    for given, due in pairs:
        assert seen(given, WORKED_OUT + SPELLED_OUT) == seen(due, WORKED_OUT + SPELLED_OUT)
        assert isinstance(given, View) and given.attached_note == "kept" and not hasattr(given, "hands")


def test_time_runs_from_the_message_and_not_from_the_first_look():
    now = [0.0]
    view, _ = next(both_views("classic", timer=lambda: now[0]))
    now[0] = 0.05
    assert view.time_left == pytest.approx(0.15)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda view: pickle.loads(pickle.dumps(view))])
def test_a_view_can_be_copied_and_sent_to_another_process(duplicate):
    given, due = next(both_views("classic", timer=float))
    assert seen(duplicate(given), WORKED_OUT + SPELLED_OUT) == seen(due, WORKED_OUT + SPELLED_OUT)


def test_no_move_has_a_long_leg_to_catch_up_on(monkeypatch):
    monkeypatch.setattr(message_views, "_LONGEST_BACKLOG", 5)
    views = [given for given, _ in both_views("classic")]
    assert [view._whole is not None for view in views] == [True] * (len(views) - 5) + [False] * 5


def test_a_rule_from_a_later_version_is_refused():
    later = pb.Rules.FromString(wire.write_rules(PRESETS["classic"]).SerializeToString() + b"\xf8\x7f\x01")
    with pytest.raises(RulesError, match="upgrade to read this"):
        message_views.Views(pb.Start(rules=later, deals=1), float)


def test_a_play_is_sent_as_it_was_written_whatever_other_matches_have_sent():
    for text in ("3C 3D", "3D 3C"):
        request = Request("turn", [Played(0, Move.parse(text))], 1, (), [], None, (), 0, 0)
        assert pb.RefereeMessage.FromString(messages.request_message(2, request)).events[0].played.move == text


def test_an_event_from_a_later_version_is_ignored():
    unknown = pb.Event.FromString(b"\xfa\x01\x02\x08\x01")
    assert wire.read_events([unknown, wire.write_event(Passed(2))]) == [Passed(2)]


def test_the_rules_events_and_the_protocols_have_the_same_fields():
    kinds = {field.name: set(field.message_type.fields_by_name) for field in pb.Event.DESCRIPTOR.fields}
    assert kinds == {kind: {f.name for f in dataclasses.fields(type)} for kind, type in wire._EVENT_TYPES.items()}


@pytest.mark.parametrize("rules", PRESETS.values(), ids=PRESETS)
def test_no_reply_can_raise_anything_but_a_fault(rules):
    luck, outcomes = random.Random(0), Counter()
    leg = Leg(rules, shuffles("x", rules, 20))
    while decision := leg.decision:
        cards = [*map(str, decision.hand), "JK", "2S", "pass", "", "=", "10♠", "\0", "٣S"]
        words = [
            luck.choice(cards) + luck.choice(["", "", "", "=7", "=2H", "=JK", "=3"]) for _ in range(luck.randrange(4))
        ]
        text = " ".join(words * luck.choice([1, 1, 1, 2, 8, 300]))
        try:
            choice = messages.read_answer(pb.BotMessage(**{"give" if decision.give else "move": text})).choice
            leg.play(choice) if isinstance(choice, Move) else leg.give(choice)
            outcomes["legal"] += 1
        except (SeatFaultError, IllegalMoveError) as error:
            outcomes[type(error)] += 1
            leg.give(decision.hand[: decision.give]) if decision.give else leg.play(decision.legal_moves[0])
    assert len(outcomes) == 3


def test_run_explains_a_class_in_place_of_an_instance():
    with pytest.raises(TypeError, match=r"as in run\(Lowest\(\)\)"):
        run(Lowest)
    with pytest.raises(TypeError, match="play"):
        Bot()
