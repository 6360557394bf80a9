import asyncio
from typing import get_args

import pytest
from pydantic import ValidationError

from arena.records.match import Entrant, HouseBot
from arena.referee.match import play_match
from arena.referee.verify import verify_against
from tests.support.sandboxed_matches import spec_for

HOUSE = [Entrant(name=name, house=name) for name in get_args(HouseBot)]


def moves(record):
    return [(deal.exchange, deal.moves) for leg in record.replay.legs for deal in leg.deals]


@pytest.mark.slow
def test_house_bots_need_no_sandbox_and_make_the_moves_that_they_would_in_one(processes):
    spec = spec_for("party", HOUSE, mirror=False, deals=4)
    seated = asyncio.run(play_match(spec, None))
    assert verify_against(seated.replay, spec) is None
    sandboxed = spec.model_copy(update={"entrants": tuple(processes.entrant(each.name) for each in HOUSE)})
    assert moves(seated) == moves(asyncio.run(processes.match(sandboxed)))


@pytest.mark.parametrize("name", ["montecarlo", "../starters/python", "house:greedy"])
def test_no_other_code_can_be_named_as_the_houses(name):
    with pytest.raises(ValidationError):
        Entrant(name="greedy", house=name)


def test_a_name_alone_gets_no_seat_in_the_referee():
    with pytest.raises(ValueError, match="needs either a seat, or a program and a sandbox"):
        asyncio.run(play_match(spec_for("classic", [Entrant(name="house:greedy"), *HOUSE[1:]]), None))
