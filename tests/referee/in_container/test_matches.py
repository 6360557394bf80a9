"""A referee in a container plays the same match as one in the arena, and its own trouble is never a bot's."""

import asyncio
import json

import pytest

from arena.records.errors import PlatformError
from arena.records.limits import Limits
from arena.records.match import Entrant
from arena.referee.seat import Answer, Seat
from arena.sandbox.containers.referee_image import MOST_SEATS
from arena_sdk import Rules
from arena_sdk.president import Move, RulesError
from tests.sandbox.running import PATIENT, engine
from tests.sandbox.uploads import BOT
from tests.support.sandboxed_matches import TEST_BOTS, Whimsical, play_here, seats_for, spec_for

ABUSER = str(TEST_BOTS.parents[1] / "sandbox/bots/unruly.py")


class Stubborn(Seat):
    async def ask(self, request):
        return Answer(Move.parse("JK"))


def moves(record):
    return [deal.moves for leg in record.replay.legs for deal in leg.deals]


@pytest.mark.docker
def test_the_same_seed_gives_the_same_match_and_the_same_events(containers):
    house = Entrant(name="house", house="greedy")
    options = {"rules": Rules.preset("party").with_players(3), "limits": Limits(**PATIENT)}
    spec, events, expected = spec_for(entrants=[containers.entrant("lowest"), house], **options), [], []
    record = asyncio.run(containers.match(spec, seats={2: seats_for(spec, Whimsical)[2]}, sink=events.append))

    spec = spec_for(entrants=[Entrant(name="lowest", house="lowest"), house], **options)
    here = play_here(spec, seats={0: None, 1: None}, bot=Whimsical, sink=expected.append)
    assert (moves(record), events) == (moves(here), expected)
    assert (record.replay.clock, record.replay.faults, len(record.replay.legs)) == ("cpu", (), 3)


@pytest.mark.docker
def test_one_container_referees_match_after_match_with_no_way_out(containers):
    containers.play(containers.entrant("lowest"), **PATIENT)
    (referee,) = containers.referees()
    containers.play(containers.entrant("lowest"), **PATIENT)
    assert containers.referees() == [referee]
    with engine() as api:
        found = api.inspect_container(referee)
    host = found["HostConfig"]
    assert (found["Config"]["User"], host["NetworkMode"], host["CapDrop"]) == ("65534:65534", "none", ["ALL"])
    assert [(each["Source"], each["RW"]) for each in found["Mounts"] if each["Type"] == "bind"] == [
        ("/sys/fs/cgroup", False)
    ]


@pytest.mark.docker
def test_a_bot_finds_only_its_own_socket_and_can_leave_nothing_beside_it(containers):
    spy, writer = (
        containers.entrant(ABUSER, "looks_around", "seat.sock"),
        containers.entrant(ABUSER, "writes_by_socket"),
    )
    record = containers.play(spy, writer, **PATIENT)
    seen, wrote = (json.loads(log.output[0]) for log in record.logs[:2])
    assert (len(seen["sockets"]), seen["found"], seen["processes"], wrote) == (1, ["seat.sock"], 2, False)


@pytest.mark.docker
def test_a_bot_with_an_image_of_its_own_is_built_and_plays(containers, tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    (tmp_path / "Dockerfile").write_text('FROM arena-python\nCOPY bot.py /own.py\nCMD ["python3", "/own.py"]\n')
    entrant = containers.entrant(str(tmp_path))
    assert (entrant.program.kind, containers.play(entrant, **PATIENT).replay.faults) == ("image", ())


@pytest.mark.docker
def test_a_seat_in_the_arena_is_blamed_for_its_own_illegal_move(containers):
    spec = spec_for(entrants=[containers.entrant("lowest")], mirror=False, limits=Limits(**PATIENT))
    (fault,) = asyncio.run(containers.match(spec, seats=seats_for(spec) | {1: Stubborn})).replay.faults
    assert (fault.bot, fault.verdict) == (1, "illegal_move") and "does not hold JK" in fault.detail


@pytest.mark.docker
@pytest.mark.parametrize("how", ["killed", "cancelled"])
def test_a_match_that_is_cut_short_blames_nobody_and_leaves_nothing(containers, how):
    spec = spec_for(entrants=[containers.entrant("unruly", "sleeps")], limits=Limits(move_ms=600_000, start_ms=120_000))

    async def cut_short():
        dealt = asyncio.Event()
        match = asyncio.create_task(containers.match(spec, sink=lambda event: "deal" in event.kind and dealt.set()))
        await dealt.wait()
        if how == "killed":
            with engine() as api:
                api.kill(*containers.referees())
        while how == "cancelled" and match.cancel():
            await asyncio.sleep(0.01)
        await match

    with pytest.raises(PlatformError if how == "killed" else asyncio.CancelledError):
        asyncio.run(cut_short())
    assert (containers.leftovers(), containers.referees()) == ([], [])


def test_the_image_has_a_seat_for_the_largest_table():
    with pytest.raises(RulesError):
        Rules(players=MOST_SEATS + 1)
