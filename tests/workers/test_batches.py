"""A run of matches with no database follows the same rule on voids as a ladder does."""

from itertools import count, islice

import pytest

from arena.records.errors import DockerUnavailableError, PlatformError
from arena.records.jobs import MatchOutcome, Voided
from arena.workers.batches import play_in_order
from arena.workers.retries import Retries
from tests.support.sandboxed_matches import play_here, spec_for

NO_PAUSE = (0, 0)


class UnsteadyPool:
    """Finishes the latest match first. `voids` gives how often the match with each seed is void."""

    capacity = 2

    def __init__(self, voids, problem=None):
        self.voids, self.problem, self.started, self._running = voids, problem, [], []

    def submit(self, job_id, task):
        self.started.append(task.spec.seed)
        self._running.append((job_id, task.spec))
        assert len(self._running) <= self.capacity

    def collect(self, timeout):
        return [self._outcome(*self._running.pop()) for _ in range(len(self._running))]

    def check(self):
        if self.problem:
            raise self.problem

    def _outcome(self, job_id, spec):
        if self.started.count(spec.seed) <= self.voids.get(spec.seed, 0):
            return job_id, Voided(reason="the disk is on fire")
        return job_id, MatchOutcome(record=play_here(spec))


def specs():
    return (spec_for(seed=str(number), deals=1, mirror=False) for number in count())


def test_a_void_match_is_played_again_and_keeps_its_place():
    pool = UnsteadyPool({"0": 2})
    records = list(islice(play_in_order(pool, specs(), Retries(3, NO_PAUSE)), 4))
    assert records == [play_here(spec) for spec in islice(specs(), 4)]
    assert pool.started.count("0") == 3


def test_a_match_is_given_up_after_its_attempts():
    pool = UnsteadyPool({"1": 99})
    with pytest.raises(PlatformError, match="on fire"):
        list(play_in_order(pool, islice(specs(), 3), Retries(4, NO_PAUSE)))
    assert pool.started.count("1") == 4


def test_a_stopped_engine_is_reported_at_once():
    pool = UnsteadyPool({"0": 99}, DockerUnavailableError("it stopped"))
    with pytest.raises(DockerUnavailableError):
        list(play_in_order(pool, islice(specs(), 1), Retries()))
    assert pool.started == ["0"]


def test_the_pause_doubles_with_each_void_in_a_row(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("arena.workers.retries.time", type("Clock", (), {"monotonic": lambda: now[0]}))
    retries = Retries(pause_seconds=(1, 5))

    def pause():
        retries.note_void()
        began = now[0]
        while retries.pausing:
            now[0] += 1
        return now[0] - began

    assert [pause() for _ in range(5)] == [1, 2, 4, 5, 5]
    retries.note_success()
    assert pause() == 1
