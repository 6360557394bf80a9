"""A spectator sees the deal that a replay shows, less all that is hidden."""

import gc
import json
import pickle
import tracemalloc

import pytest

from arena.service import live
from arena.service.live import LiveMatch, LiveMatches
from arena.web.viewer.live import LiveTimeline, WatchedMatches
from arena.web.viewer.replay import ReplayTimeline
from tests.web.viewer.matches import failing, played, states


def watched(preset="classic", **options):
    events = []
    return events, played(preset, sink=events.append, **options).replay


def timeline_of(events):
    """A spectator looks after each event, so whatever is remembered must keep up."""
    timeline = LiveTimeline(LiveMatch(events[0]))
    for event in events[1:]:
        timeline.match.add(event)
        if timeline.match.deals:
            timeline.deal(timeline.match.deals - 1)
    return timeline


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "options"),
    [
        ("party", {}),
        ("uecda", {"dealer": "scum"}),
        ("classic", {"seats": {1: failing(1, 7)}}),
        ("classic", {"seats": {1: failing(2, None)}}),
    ],
)
def test_it_is_the_replay_without_hands(preset, options):
    events, replay = watched(preset, **options)
    spectator, everything = timeline_of(events), ReplayTimeline(replay)
    assert spectator.outline() == everything.outline() | {"hands_shown": False}
    for index in range(len(spectator.outline()["deals"])):
        seen, whole = spectator.deal(index), everything.deal(index)
        assert (seen["dealer"], seen["places"]) == (whole["dealer"], whole["places"])
        for (step, table, seats), (_, whole_table, whole_seats) in zip(states(seen), states(whole), strict=True):
            assert (table, seats) == (whole_table, [seat | {"hand": None} for seat in whole_seats])
            assert not any(step.get(secret) for secret in ("cards", "legal", "think_ms", "note"))


def test_no_card_is_named_before_it_is_played():
    events, replay = watched(mirror=False)
    second_deal = [index for index, event in enumerate(events) if event.kind == "play_started"][1]
    timeline = timeline_of(events[: second_deal + 2])
    sent = json.dumps([timeline.outline(), timeline.deal(1)])
    assert {card for card in map(str, replay.rules.deck()) if card in sent} == set(
        replay.legs[0].deals[1].moves[0].split()[1:]
    )
    assert timeline.outline()["running"]
    assert not timeline.deal(1)["finished"]


def test_a_poll_gets_only_the_deals_that_are_new():
    timeline = timeline_of(watched(mirror=False)[0])
    whole = timeline.outline()
    assert timeline.outline(1) == whole | {"deals": whole["deals"][1:]}
    assert timeline.outline(99)["deals"] == []


@pytest.mark.slow
def test_a_finished_deal_takes_under_two_kilobytes():
    events, _ = watched(mirror=False)
    starts = [index for index, event in enumerate(events) if event.kind == "deal_started"]
    match, deal, used = LiveMatch(events[0]), pickle.dumps(events[starts[0] : starts[1]]), []
    tracemalloc.start()
    try:
        for _ in range(2):
            for _ in range(20):
                for event in pickle.loads(deal):
                    match.add(event)
            gc.collect()
            used.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert (match.deals, used[1] - used[0] < 20 * 2_000) == (40, True)


def test_a_match_that_starts_over_is_shown_from_its_new_start():
    events, _ = watched(mirror=False)
    matches = LiveMatches()
    kept = WatchedMatches(matches)
    for event in events[:20]:
        matches.add(7, event)
    assert len(kept.timeline(7).outline()["deals"]) == 1
    matches.add(7, events[0])
    assert kept.timeline(7).outline()["deals"] == []


def test_a_watched_match_outlasts_the_schedulers_memory(monkeypatch):
    monkeypatch.setattr(live, "_LINGER_SECONDS", -1)
    events, replay = watched(mirror=False)
    matches = LiveMatches()
    kept = WatchedMatches(matches)
    assert kept.timeline(7) is None
    matches.add(7, events[0])
    assert kept.timeline(7).outline()["deals"] == []
    for event in events[1:]:
        matches.add(7, event)
    kept.timeline(7)
    matches.end(7)
    assert matches.match(7) is None
    assert kept.timeline(7).outline()["points"] == list(replay.points)
