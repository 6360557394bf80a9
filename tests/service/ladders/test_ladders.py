from datetime import UTC, datetime

import pytest

from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import ORGANISER
from arena.service.bots import participation
from arena.service.bots.challenges import challenge
from arena.service.ladders import ladders
from arena.service.ladders.deadlines import read_deadline
from arena.service.reports.status import get_job
from arena.service.scheduling import pairing
from arena.service.scheduling.agendas import Challenges
from arena_sdk.president import Rules
from tests.support.classes.people import member


@pytest.mark.slow
def test_closing_locks_the_entries_plays_the_minimum_and_freezes(contest):
    contest.fill(6)
    contest.play(10)
    contest.queue("bot0")
    assert ladders.close_ladder(contest.home, ORGANISER, "main", min_matches=2).state == "closing"
    with pytest.raises(NotAllowedError, match="entries are locked"):
        contest.queue("late", ladders=["main"])
    contest.play(None)
    final = contest.board()
    assert ladders.get_ladder(contest.home, "main").state == "closed"
    assert min(row.matches for row in final.values()) >= 2
    assert (final["bot0"].version, final["bot0"].provisional) == (2, None)
    participation.retire(contest.home, ORGANISER, "bot1")
    participation.disable_bot(contest.home, "bot2", "gone")
    assert (contest.play(3), contest.board()) == (0, final)


@pytest.mark.slow
def test_a_benched_bot_does_not_hold_up_the_close(local_contest):
    local_contest.fill(3)
    local_contest.submit("faulty", "sly")
    ladders.close_ladder(local_contest.home, ORGANISER, "main", min_matches=6)
    local_contest.play(None)
    assert ladders.get_ladder(local_contest.home, "main").state == "closed"
    assert local_contest.board()["faulty"].matches < 6


@pytest.mark.slow
def test_the_next_season_becomes_the_default(local_contest):
    ladders.create_ladder(local_contest.home, ORGANISER, "spring", Rules.preset("classic"))
    assert ladders.get_ladder(local_contest.home).name == "main"
    ladders.close_ladder(local_contest.home, ORGANISER, "main")
    assert ladders.get_ladder(local_contest.home).name == "spring"


def test_rules_are_fixed_once_a_bot_has_entered(local_contest):
    assert ladders.change_ladder(local_contest.home, ORGANISER, "main", Rules.preset("office")).preset == "office"
    local_contest.submit("one")
    with pytest.raises(NotAllowedError, match="rules are fixed"):
        ladders.change_ladder(local_contest.home, ORGANISER, "main", Rules.preset("party"))
    assert ladders.change_ladder(local_contest.home, ORGANISER, "main", limits={"move_ms": 30}).limits.move_ms == 30


@pytest.mark.slow
def test_house_bots_fill_the_largest_table_and_are_never_listed(contest):
    ladders.create_ladder(contest.home, ORGANISER, "big", Rules.preset("classic", players=10), deals=1, mirror=False)
    contest.submit("alone", ladders=["big"])
    contest.play(2)
    assert [sum(name.startswith("house:") for name in match.bots) for match in contest.matches()] == [9, 9]
    assert [(row.bot, row.matches) for row in contest.board("big").values()] == [("alone", 2)]


@pytest.mark.slow
def test_ladders_take_turns(local_contest):
    ladders.create_ladder(local_contest.home, ORGANISER, "second", Rules.preset("classic"), deals=1, mirror=False)
    local_contest.submit("one", ladders=["main", "second"])
    local_contest.play(6)
    assert sorted(match.ladder for match in local_contest.matches()) == ["main"] * 3 + ["second"] * 3


@pytest.mark.slow
def test_in_a_large_field_everyone_still_plays(contest, monkeypatch):
    for name, size in (("_WHOLE_FIELD", 5), ("_LEAST_PLAYED", 3), ("_NEIGHBOURS_EACH_WAY", 4)):
        monkeypatch.setattr(pairing, name, size)
    contest.fill(10, "random")
    contest.play(25)
    assert min(row.matches for row in contest.board().values()) >= 4
    assert all(len(set(match.bots)) == 4 for match in contest.matches())


@pytest.mark.slow
def test_a_challenge_is_unrated_and_limited(contest):
    owner = member(contest.home, "owner")
    contest.submit("mine", actor=owner)
    contest.submit("theirs")
    with pytest.raises(NotAllowedError):
        challenge(contest.home, owner, ["theirs", "mine"])
    [job] = challenge(contest.home, owner, ["mine", "theirs@1"], most_pending=1)
    with pytest.raises(NotAllowedError, match="1 challenge waiting"):
        challenge(contest.home, owner, ["mine"], most_pending=1)
    assert get_job(contest.home, job).state == "queued"
    contest.run(Challenges())
    (match,) = contest.matches()
    assert (match.purpose, match.bots[:2], get_job(contest.home, job).match) == (
        "challenge",
        ["mine", "theirs"],
        match.id,
    )
    assert contest.board()["mine"].matches == 0


@pytest.mark.parametrize(
    ("text", "zone", "moment"),
    [
        ("2027-07-01 17:00", "America/New York", datetime(2027, 7, 1, 21, tzinfo=UTC)),
        ("2027-03-01T17:00+05:30", None, datetime(2027, 3, 1, 11, 30, tzinfo=UTC)),
        ("2027-03-01", "utc", datetime(2027, 3, 1, 23, 59, 59, 999_999, tzinfo=UTC)),
    ],
)
def test_deadlines_as_typed(text, zone, moment):
    assert read_deadline(text, zone)[0] == moment


@pytest.mark.parametrize(
    ("text", "zone", "complaint"),
    [
        ("2027-03-01 17:00", None, "needs its time zone"),
        ("2027-03-01 17:00", "Europe/Pari", "Did you mean 'Europe/Paris'"),
        ("2027-03-01 17:00", "../../etc/passwd", "no time zone"),
        ("01/03/2027", "UTC", "Write the deadline as"),
        ("2027-03-28 02:30", "Europe/Paris", "clocks change"),
        ("2027-10-31 02:30", "Europe/Paris", "clocks change"),
        ("0001-01-01", "Asia/Tokyo", "year"),
    ],
)
def test_an_unclear_deadline_is_refused(text, zone, complaint):
    with pytest.raises(ArenaError, match=complaint):
        read_deadline(text, zone)
