from datetime import UTC, datetime, timedelta

import pytest

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError, SubmissionError
from arena.service.access import ORGANISER, STRANGER
from arena.service.bots import participation, submissions
from arena.service.bots.submissions import Quota
from arena.service.ladders import ladders
from arena.service.reports import bots
from arena.service.reports.logs import bot_logs
from arena.service.scheduling.agendas import Requests
from arena_sdk.president import Rules
from tests.support.classes.people import member


def test_a_version_plays_only_after_its_validation(contest):
    receipt = contest.queue("one")
    waiting = bots.get_submission(contest.home, "one", None, ORGANISER)
    assert (waiting.done, waiting.accepted, waiting.waiting_for) == (False, False, "Waiting: no scheduler is running")
    assert contest.board() == {}
    passed = contest.validated(receipt)
    assert (passed.done, passed.accepted, passed.state) == (True, True, "active")
    assert contest.board()["one"].matches == 0
    assert contest.matches() == []
    assert len(contest.matches(purpose="validation")) == 1


def test_a_failed_version_leaves_the_old_one_playing_and_says_why(contest):
    contest.submit("one")
    failed = contest.submit("one", "crash")
    assert (failed.done, failed.accepted) == (True, False)
    assert failed.entries[0].reason.startswith("crash: ")
    assert "my own bug" in failed.validations[0].output
    assert contest.states("one") == ["active", "failed"]
    assert contest.board()["one"].version == 1
    logs = bot_logs(contest.home, ORGANISER, "one")
    assert (logs.version, [log.fault.verdict for log in logs.faults]) == (2, ["crash"])


def test_the_later_upload_wins_whichever_is_validated_first(contest):
    first, second = contest.queue("one"), contest.queue("one")
    contest.run(Requests([second.version_id]))
    contest.run(Requests([first.version_id]))
    assert contest.states("one") == ["inactive", "active"]
    assert contest.board()["one"].version == 2


def test_a_refused_upload_leaves_nothing(local_contest, tmp_path):
    local_contest.submit("taken", by="owner")
    stored = set(local_contest.home.blobs.digests())
    (tmp_path / "empty").mkdir()
    with pytest.raises(SubmissionError):
        submissions.submit(local_contest.home, tmp_path / "empty", actor=ORGANISER)
    with pytest.raises(NotAllowedError, match="someone else's"):
        local_contest.queue("TAKEN", by="rival")
    with pytest.raises(NotFoundError, match="Did you mean 'main'"):
        local_contest.queue("new", ladders=["mian"])
    assert set(local_contest.home.blobs.digests()) == stored
    assert list((local_contest.home.blobs.root / "incoming").iterdir()) == []
    assert [bot.name for bot in bots.list_bots(local_contest.home).items] == ["taken"]


@pytest.mark.parametrize("name", ["", "  ", "..", "a/b", "a\\b", "house:random", "a\x1b[31m", "a\u202eb", "x" * 65])
def test_a_name_that_could_mislead_is_refused(local_contest, name):
    with pytest.raises(ArenaError, match="bot's name"):
        local_contest.queue(name)


def test_names_keep_their_spelling_and_are_found_by_any(contest):
    contest.submit("Zoe\u0308  <b>=1")
    assert list(contest.board()) == ["Zoë <b>=1"]
    assert contest.submit("ZOË <B>=1").version == 2
    with pytest.raises(NotFoundError):
        bots.get_bot(contest.home, "nul\0and\udc80")


@pytest.mark.slow
def test_source_details_and_output_reach_only_the_owner_and_the_organiser(local_contest):
    local_contest.submit("one", "crash", by="owner")
    for actor in (member(local_contest.home, "owner"), ORGANISER):
        assert "my own bug" in bot_logs(local_contest.home, actor, "one").faults[0].output[0]
    for actor in (STRANGER, member(local_contest.home, "rival")):
        for private in (
            bot_logs,
            participation.retire,
            participation.roll_back,
            participation.leave,
            participation.enter,
        ):
            with pytest.raises(NotAllowedError):
                private(local_contest.home, actor, "one")
        with pytest.raises(NotAllowedError):
            bots.get_submission(local_contest.home, "one", 1, actor)
        assert "my own bug" not in bots.get_bot(local_contest.home, "one", actor).model_dump_json()


def test_nobody_owns_a_bot_without_an_owner(local_contest):
    local_contest.submit("one")
    for actor in (STRANGER, member(local_contest.home, "rival")):
        with pytest.raises(NotAllowedError):
            local_contest.queue("one", actor=actor)
        with pytest.raises(NotAllowedError):
            bot_logs(local_contest.home, actor, "one")


def test_quotas_count_bots_and_bytes(contest):
    contest.queue("one", by="owner", quota=Quota(bots=1, stored_mb=1))
    contest.queue("one", by="owner", quota=Quota(bots=1, stored_mb=1))
    with pytest.raises(NotAllowedError, match="may have 1 bot"):
        contest.queue("two", by="owner", quota=Quota(bots=1, stored_mb=1))
    with pytest.raises(NotAllowedError, match="may store 0 MB"):
        contest.queue("one", by="owner", quota=Quota(bots=1, stored_mb=0))
    participation.retire(contest.home, member(contest.home, "owner"), "one")
    assert contest.queue("two", by="owner", quota=Quota(bots=1, stored_mb=1)).version == 1


def test_the_time_of_receipt_counts_for_a_deadline(contest):
    ladder = ladders.set_deadline(contest.home, ORGANISER, "main", "2020-03-01 17:00", "europe/paris")
    assert (ladder.deadline, ladder.time_zone) == (datetime(2020, 3, 1, 16, tzinfo=UTC), "Europe/Paris")
    assert contest.submit("prompt", received_at=ladder.deadline).accepted
    with pytest.raises(NotAllowedError, match="passed at 2020-03-01 17:00 Europe/Paris"):
        contest.queue("late", received_at=ladder.deadline + timedelta(seconds=1))


@pytest.mark.slow
def test_a_bot_is_validated_and_rated_for_each_ladder(contest):
    ladders.create_ladder(
        contest.home, ORGANISER, "party", Rules.preset("party", players=5), {"move_ms": 50}, 1, mirror=False
    )
    passed = contest.submit("one", ladders=["main", "party"])
    assert [validation.ladder for validation in passed.validations] == ["main", "party"]
    contest.play(3, "party")
    assert (contest.board("party")["one"].matches, contest.board("main")["one"].matches) == (3, 0)
    assert {len(match.bots) for match in contest.matches()} == {5}


@pytest.mark.slow
def test_an_upload_goes_to_the_ladders_that_its_bot_is_on(local_contest):
    ladders.create_ladder(local_contest.home, ORGANISER, "party", Rules.preset("party"))
    local_contest.submit("one", ladders=["party"])
    assert [entry.ladder for entry in local_contest.submit("one").entries] == ["party"]
    assert [entry.ladder for entry in local_contest.submit("two").entries] == ["main"]
