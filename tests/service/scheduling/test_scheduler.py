import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.records.errors import DockerUnavailableError
from arena.records.jobs import MatchTask, Voided
from arena.service.access import ORGANISER
from arena.service.reports.bots import get_submission
from arena.service.reports.status import status
from arena.service.scheduling import results, scheduler
from arena.service.scheduling.agendas import Forever, LadderPlay, Requests
from arena.service.scheduling.ratings import rebuild_ratings
from tests.support.contest import InProcessPool


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    for name in ("_POLL_SECONDS", "_PAUSE_SECONDS"):
        monkeypatch.setattr(scheduler, name, 0)
    monkeypatch.setattr("arena.workers.retries._PAUSE_SECONDS", (0, 0))


class VoidingPool(InProcessPool):
    def __init__(self, home, voids):
        super().__init__(home, capacity=1)
        self.voids = voids

    def outcome(self, task):
        return Voided(reason="a hiccup") if self.voids(task) else super().outcome(task)


@pytest.mark.slow
def test_validation_goes_ahead_of_ladder_play(local_contest):
    local_contest.fill()
    local_contest.queue("new")
    local_contest.run(
        Requests(), LadderPlay(local_contest.home.settings, matches=2), pool=InProcessPool(local_contest.home, 1)
    )
    validation = local_contest.matches(purpose="validation")[-1]
    assert validation.id < local_contest.matches()[0].id
    assert "new" in local_contest.matches()[0].bots


@pytest.mark.slow
def test_a_void_is_played_again_on_the_same_seed(contest):
    contest.fill()
    voids = iter([True, True, False])
    pool = contest.run(
        LadderPlay(contest.home.settings, matches=1), pool=VoidingPool(contest.home, lambda _: next(voids))
    )
    assert pool.started == [pool.started[0]] * 3
    assert {(row.matches, row.faults) for row in contest.board().values()} == {(1, 0)}


def test_a_validation_that_is_always_void_fails_without_blaming_the_bot(contest):
    contest.queue("one")
    pool = contest.run(Requests(), pool=VoidingPool(contest.home, lambda task: isinstance(task, MatchTask)))
    submission = get_submission(contest.home, "one", 1, ORGANISER)
    assert len(pool.started) == 1 + contest.home.settings.scheduler.attempts
    assert (submission.done, submission.accepted, status(contest.home).abandoned) == (True, False, 1)
    assert submission.entries[0].reason.startswith("The arena failed, not the bot")


@pytest.mark.slow
def test_a_bot_whose_matches_are_always_void_does_not_stop_the_ladder(local_contest):
    local_contest.fill(12)
    play = LadderPlay(local_contest.home.settings, matches=12)
    cursed = VoidingPool(local_contest.home, lambda task: "bot0" in [bot.name for bot in task.spec.entrants])
    local_contest.run(play, pool=cursed)
    assert (play.played, play.abandoned) == (12, 2)
    assert (local_contest.board()["bot0"].faults, local_contest.board()["bot0"].benched) == (0, None)


@pytest.mark.slow
def test_an_outcome_that_arrives_twice_counts_once(contest):
    class Twice(InProcessPool):
        def collect(self, timeout):
            return super().collect(timeout) * 2

    contest.fill()
    contest.run(LadderPlay(contest.home.settings, matches=3), pool=Twice(contest.home))
    assert {row.matches for row in contest.board().values()} == {len(contest.matches())} == {3}


@pytest.mark.slow
def test_a_result_is_recorded_whole_or_not_at_all(contest, monkeypatch):
    contest.fill()
    before = contest.board()

    def rate_and_die(*args, rate=results.rate_match):
        rate(*args)
        args[0].flush()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(results, "rate_match", rate_and_die)
        contest.play(1)
    assert (contest.matches(), contest.board(), status(contest.home).queued) == ([], before, 1)
    assert (contest.play(1), status(contest.home).queued) == (1, 0)


@pytest.mark.slow
def test_while_the_engine_is_down_play_pauses_and_no_fault_counts(contest, caplog):
    contest.fill(3)
    contest.submit("faulty", "sly")
    stop, seen = threading.Event(), []

    class EngineDown(InProcessPool):
        def check(self):
            seen.append(status(self.home, ORGANISER).pause_reason)
            if len(seen) > 20:
                stop.set()
            raise DockerUnavailableError("No Docker engine answers.")

    pool = contest.run(LadderPlay(contest.home.settings), pool=EngineDown(contest.home), stop=stop)
    assert (len(pool.started), seen[-1]) == (2, "No Docker engine answers.")
    assert (contest.matches(), status(contest.home).abandoned) == ([], 0)
    assert [record.getMessage().endswith("No Docker engine answers.") for record in caplog.records] == [True]


@pytest.mark.slow
def test_a_full_disk_pauses_play_until_there_is_room(local_contest, monkeypatch, caplog):
    local_contest.fill()
    free = iter([0] * 5)
    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=next(free, 2**40)))
    assert local_contest.play(2) == 2
    paused, resumed = (record.getMessage() for record in caplog.records)
    assert "disk is full: 0 MB are free" in paused
    assert resumed == "Play goes on."


@pytest.mark.slow
def test_two_schedulers_share_a_home(contest):
    contest.fill(6, "random")
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(contest.play, [15, 15])) == [15, 15]
    assert sum(row.matches for row in contest.board().values()) == 4 * len(contest.matches()) == 120
    assert rebuild_ratings(contest.home, check=True)[0].changed == []


@pytest.mark.slow
def test_the_status_tells_what_runs_and_what_waits(contest):
    contest.fill()
    stop, seen = threading.Event(), []

    def look():
        seen.append(status(contest.home))
        stop.set()

    contest.run(
        LadderPlay(contest.home.settings), Forever(), pool=InProcessPool(contest.home, 3), stop=stop, on_step=look
    )
    assert (seen[0].schedulers, seen[0].capacity, len(seen[0].running), seen[0].queued) == (1, 3, 3, 0)
    after = status(contest.home)
    assert (after.schedulers, after.running, after.queued) == (0, [], 3)
