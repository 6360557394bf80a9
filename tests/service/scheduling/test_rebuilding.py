"""Ratings are worked out again while play goes on."""

import pytest
from sqlalchemy import select

from arena.service.scheduling import rebuilding
from arena.service.scheduling.ratings import annul, rebuild_ratings
from arena.service.scheduling.rebuilding import finish_rebuilds
from arena.store.bots import Ladder
from arena.store.matches import SeatResult

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(rebuilding, "_MATCHES_AT_ONCE", 2)


def history(home):
    with home.db.read() as session:
        seats = select(SeatResult.mu, SeatResult.sigma).order_by(SeatResult.match_id, SeatResult.position)
        return session.execute(seats).all()


def is_settled(home):
    """Nothing is due, and a rebuild in one go changes nothing."""
    with home.db.read() as session:
        due = session.scalar(select(Ladder.rebuilds_due))
    before = history(home)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rebuilding, "_MATCHES_AT_ONCE", 1_000)
        return not due and rebuild_ratings(home)[0].changed == [] and history(home) == before


def test_matches_and_new_versions_that_come_meanwhile_are_taken_in(contest):
    contest.fill(5)
    contest.play(5)
    meanwhile = [lambda: contest.play(3), lambda: contest.submit("bot1", "random"), lambda: contest.play(2)]
    first = contest.matches(purpose="ladder")[0].id
    (rebuilt,) = annul(contest.home, match_ids=[first], progress=lambda _: meanwhile and meanwhile.pop(0)()).ladders
    assert (meanwhile, rebuilt.matches) == ([], 9)
    assert is_settled(contest.home)


def test_a_second_annulment_meanwhile_starts_it_again(local_contest, monkeypatch):
    local_contest.fill(4)
    local_contest.play(5)
    first, second = (match.id for match in local_contest.matches(purpose="ladder")[:2])

    def annul_another(_):
        with monkeypatch.context() as patch:
            # It would wait for the lock that this thread holds.
            patch.setattr("arena.service.scheduling.ratings.rebuild_ladder", lambda *_: done)
            annul(local_contest.home, match_ids=[second])

    (done,) = rebuild_ratings(local_contest.home)
    assert annul(local_contest.home, match_ids=[first], progress=annul_another).ladders[0].matches == 3
    assert is_settled(local_contest.home)


def test_one_that_is_cut_short_is_finished_later(local_contest):
    local_contest.fill(5)
    local_contest.play(5)

    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        annul(local_contest.home, match_ids=[local_contest.matches(purpose="ladder")[0].id], progress=stop)
    assert rebuild_ratings(local_contest.home, check=True)[0].changed
    finish_rebuilds(local_contest.home)
    assert is_settled(local_contest.home)
