"""What becomes of a bot's place as its versions come and go."""

import pytest

from arena.ranking.rating import INITIAL_SIGMA
from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import ORGANISER
from arena.service.bots import participation
from arena.service.ladders import entries
from arena.service.reports.logs import bot_logs
from arena.service.scheduling.ratings import rebuild_ratings


@pytest.mark.slow
def test_the_old_version_keeps_its_place_until_the_new_one_is_placed(contest):
    contest.fill()
    contest.play(12)
    before = contest.board()["bot0"]
    contest.submit("bot0")
    held = contest.board()["bot0"]
    assert (held.version, held.rank, held.rating) == (1, before.rank, before.rating)
    assert (held.provisional.version, held.provisional.mu, held.provisional.sigma) == (2, before.mu, INITIAL_SIGMA)
    contest.play(2)
    assert (contest.board()["bot0"].matches, contest.board()["bot0"].provisional.matches) == (12, 2)
    contest.play(25)
    placed = contest.board()["bot0"]
    assert (placed.version, placed.matches, placed.provisional) == (2, 27, None)


@pytest.mark.slow
def test_uploading_again_and_again_does_not_keep_a_rank_for_ever(local_contest, monkeypatch):
    monkeypatch.setattr(entries, "_LONGEST_HOLD", 4)
    local_contest.fill()
    local_contest.play(15)
    listed = []
    for _ in range(3):
        local_contest.submit("bot0")
        listed.append(local_contest.board()["bot0"].version)
        local_contest.play(2)
    assert listed == [1, 1, 3]


@pytest.mark.slow
def test_a_rollback_is_placed_afresh(contest):
    contest.fill()
    contest.play(5)
    contest.submit("bot0", "passer")
    contest.play(15)
    listed = contest.board()["bot0"]
    second = listed.provisional or listed
    assert second.version == 2
    assert contest.validated(participation.roll_back(contest.home, ORGANISER, "bot0")).accepted
    back = contest.board()["bot0"].provisional
    assert (back.version, back.matches, back.mu, back.sigma) == (1, 0, second.mu, INITIAL_SIGMA)
    assert contest.states("bot0") == ["active", "inactive"]
    with pytest.raises(ArenaError, match="no earlier version"):
        participation.roll_back(contest.home, ORGANISER, "bot0")
    with pytest.raises(ArenaError, match="already on 'main'"):
        participation.roll_back(contest.home, ORGANISER, "bot0", 1)
    assert rebuild_ratings(contest.home, check=True)[0].changed == []


@pytest.mark.slow
def test_a_bot_that_keeps_faulting_is_benched_and_loses_its_old_place(contest):
    contest.fill()
    contest.play(6)
    contest.submit("bot0", "sly")
    contest.play(10)
    benched = contest.board()["bot0"]
    assert benched.version == 2
    assert benched.benched.startswith("3 faults in its last 3 matches")
    assert "2S" in benched.benched
    # A match that had started before the third fault is still played.
    assert 3 <= benched.faults == benched.matches <= 4
    assert len(bot_logs(contest.home, ORGANISER, "bot0").faults) == benched.faults
    assert "bot0" not in contest.matches()[-1].bots
    participation.enable_bot(contest.home, "bot0")
    contest.play(1)
    assert (contest.board()["bot0"].benched, contest.board()["bot0"].faults) == (None, benched.faults + 1)


@pytest.mark.slow
def test_a_fault_is_a_loss_to_all_and_ranks_nobody_else(local_contest):
    local_contest.fill(3)
    local_contest.submit("faulty", "sly")
    local_contest.play(1)
    board = local_contest.board()
    assert board["faulty"].mu < 25
    assert {(board[f"bot{n}"].mu, board[f"bot{n}"].points_per_deal) for n in range(3)} == {(25, None)}


@pytest.mark.slow
def test_leaving_and_entering_again(contest):
    contest.fill()
    contest.play(3)
    mu = contest.board()["bot0"].mu
    participation.leave(contest.home, ORGANISER, "bot0")
    contest.play(2)
    assert "bot0" not in contest.board()
    assert "bot0" not in contest.matches()[-1].bots
    contest.validated(participation.enter(contest.home, ORGANISER, "bot0"))
    assert (contest.board()["bot0"].matches, contest.board()["bot0"].mu) == (0, mu)


def test_a_retired_version_cannot_come_back(local_contest):
    local_contest.submit("one")
    local_contest.submit("one")
    participation.retire(local_contest.home, ORGANISER, "one", 1)
    assert local_contest.states("one") == ["retired", "active"]
    with pytest.raises(ArenaError, match="is retired"):
        participation.roll_back(local_contest.home, ORGANISER, "one", 1)
    participation.retire(local_contest.home, ORGANISER, "one")
    assert (local_contest.board(), local_contest.play(1)) == ({}, 0)


@pytest.mark.slow
def test_a_disabled_bot_neither_plays_nor_takes_uploads(contest):
    contest.fill()
    contest.play(1)
    waiting = contest.queue("bot0")
    participation.disable_bot(contest.home, "bot0", "It copies another.")
    assert not contest.validated(waiting).accepted
    with pytest.raises(NotAllowedError, match="It copies another"):
        contest.queue("bot0")
    contest.play(1)
    assert "bot0" not in contest.board()
    assert "bot0" not in contest.matches()[-1].bots
    participation.enable_bot(contest.home, "bot0")
    assert (contest.board()["bot0"].version, contest.board()["bot0"].matches) == (1, 1)
