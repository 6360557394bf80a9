"""`verify` names the first difference."""

import re

import pytest

from arena.records.limits import Limits
from arena.records.replay import Replay
from arena.referee.verify import verify, verify_against
from tests.support.sandboxed_matches import play_here, spec_for

SPEC = spec_for(seating=(0, 1, 2, 3))
REPLAY = play_here(SPEC).replay


def altered(change):
    replay = REPLAY.model_dump(mode="json")
    change(replay, replay["legs"][1]["deals"][1])
    return Replay.model_validate(replay)


def swap(values, first=0, second=1):
    values[first], values[second] = values[second], values[first]


def stop_at(deal, moves):
    deal.update(moves=deal["moves"][:moves], think_ms=deal["think_ms"][:moves], finish=[])


def blame(replay, bot, verdict="crash", leg=1):
    replay.update(legs=replay["legs"][: leg + 1], faults=[{"bot": bot, "leg": leg, "verdict": verdict, "detail": ""}])


def go_on(deal):
    deal["moves"].append("0: pass")
    deal["think_ms"].append(0)


def other_cards(replay, deal):
    replay["legs"][1] = play_here(spec_for(seating=(0, 1, 2, 3), seed="other")).replay.model_dump()["legs"][1]


DIFFERENCES = [
    (
        lambda r, d: d["moves"].__setitem__(0, "0: pass"),
        "In leg 2, deal 2, move 1, `0: pass` is illegal: the leader may",
    ),
    (lambda r, d: d["moves"].__setitem__(1, "1: JK"), "move 2, `1: JK` is illegal: seat 1 does not hold JK"),
    (lambda r, d: d["moves"].__setitem__(1, "1: decline"), "there is no offer to decline"),
    (lambda r, d: swap(d["moves"], 1, 2), "move 2, `2: .*` is illegal: it is the turn of seat 1"),
    (lambda r, d: go_on(d), "the deal is over"),
    (lambda r, d: swap(d["finish"]), r"In leg 2, deal 2, the replay gives the finish as \["),
    (lambda r, d: swap(d["players"]), "In leg 2, deal 2, the replay gives the players as"),
    (lambda r, d: swap(d["hands"]), "has seat 0 left after the exchange with"),
    (lambda r, d: d.update(leader=2), "gives the leader as 2, and the rules as 0"),
    (lambda r, d: d["exchange"][0].update(cards="JK"), "gives a gift as JK from seat 3 to seat 0"),
    (lambda r, d: d["exchange"][1].update(cards="JK"), "seat 0 may not give back JK"),
    (lambda r, d: d.update(exchange=[]), "gives the number of gifts as 0"),
    (lambda r, d: d["dealt"].__setitem__(0, d["dealt"][1]), "In leg 2, deal 2, no shuffle of the deck gives"),
    (lambda r, d: r["points"].__setitem__(0, 99), r"gives the points as \[99,"),
    (lambda r, d: r["legs"].pop(), "has 3 of the match's 4 legs"),
    (lambda r, d: r["legs"][1]["deals"].pop(), "In leg 2, the replay has 1 of the 2 deals"),
    (lambda r, d: swap(r["legs"], 1, 2), "In leg 2, the seating is not the first leg's"),
    (lambda r, d: stop_at(d, 1), "In leg 2, deal 2, move 2, the deal stops before it is over"),
    (lambda r, d: blame(r, 0), "a bot is blamed, though it answered every question"),
    (lambda r, d: (stop_at(d, 1), blame(r, d["players"][2])), "the fault does not fit"),
    (lambda r, d: (stop_at(d, 1), blame(r, d["players"][1], "failed_start")), "the fault does not fit"),
    (lambda r, d: r.update(faults=[{"bot": 0, "leg": 0, "verdict": "crash", "detail": ""}]), "goes on after a fault"),
    (other_cards, "In deal 1, the legs were not dealt from the same shuffle"),
]


@pytest.mark.parametrize(("change", "words"), DIFFERENCES, ids=[words for _, words in DIFFERENCES])
def test_it_names_the_difference(change, words):
    replay = altered(change)
    assert re.search(words, verify(replay))
    assert verify_against(replay, SPEC)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"seed": "other"}, "the bots' seeds are not this match's"),
        ({"bot_salt": "x"}, "the bots' seeds are not this match's"),
        ({"seating": (1, 0, 2, 3)}, "the seating is not this match's"),
        ({"deals": 3}, "in `deals`"),
        ({"limits": Limits(move_ms=9)}, "in `limits`"),
        ({"entrants": SPEC.entrants[::-1]}, "in `bots`"),
    ],
)
def test_a_true_replay_of_another_match_is_refused(asked, words):
    assert verify_against(REPLAY, SPEC) is None
    assert words in verify_against(REPLAY, SPEC.model_copy(update=asked))


def test_a_match_on_cards_of_the_workers_choosing_is_refused():
    rigged = play_here(SPEC.model_copy(update={"seed": "rigged"})).replay
    legs = [leg.model_copy(update={"seeds": true.seeds}) for leg, true in zip(rigged.legs, REPLAY.legs, strict=True)]
    rigged = rigged.model_copy(update={"legs": tuple(legs)})
    assert verify(rigged) is None
    assert "In leg 1, deal 1, the replay has seat 0 dealt" in verify_against(rigged, SPEC)
