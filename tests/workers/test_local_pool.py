from contextlib import closing

import psutil
import pytest

from arena.records.jobs import BuildTask, MatchTask
from arena.records.match import Entrant, MatchSpec
from arena.sandbox import SandboxSettings
from arena.sandbox.bundles import pack
from arena.sandbox.interface import Machine
from arena.shipped import example_bots
from arena.store.blobs import Blobs
from arena.workers.local import LocalPool, fitting_capacity
from arena_sdk.president import Rules


@pytest.fixture
def events():
    return []


@pytest.fixture
def pool(tmp_path, events):
    blobs = Blobs(tmp_path / "files")
    with closing(LocalPool("none", SandboxSettings(), tmp_path, blobs, 1, lambda *event: events.append(event))) as pool:
        yield pool


@pytest.fixture
def match(pool, tmp_path):
    blobs = Blobs(tmp_path / "files")
    with blobs.scratch() as scratch:
        bundle = pack(example_bots()["lowest"], scratch / "bundle", SandboxSettings())
        blobs.keep(scratch / "bundle", bundle.digest)
    entrants = (Entrant(name="lowest", program=outcome_of(pool, BuildTask(bundle=bundle.digest)).program),) * 3
    rules = Rules.preset("classic", players=3)
    return lambda deals: MatchTask(spec=MatchSpec(rules=rules, entrants=entrants, deals=deals, mirror=False), live=True)


def outcome_of(pool, task):
    pool.submit(7, task)
    ((job_id, outcome),) = pool.collect(timeout=200)
    assert job_id == 7
    return outcome


def workers():
    children = psutil.Process().children()
    return [c for c in children if c.status() != psutil.STATUS_ZOMBIE and "arena.workers.process" in c.cmdline()]


@pytest.mark.slow
def test_a_worker_is_reused_and_cleans_up_after_itself(pool, match, events, tmp_path):
    (builder,) = workers()
    assert sum(outcome_of(pool, match(1)).record.replay.points) == 3
    assert [(job_id, event.kind) for job_id, event in (events[0], events[-1])] == [
        (7, "match_started"),
        (7, "match_ended"),
    ]
    assert workers() == [builder]
    assert list(tmp_path.glob("owners/*/*.owner"))
    pool.close()
    assert (workers(), list(tmp_path.glob("owners/*/*"))) == ([], [])


@pytest.mark.slow
def test_a_killed_worker_voids_its_match_and_is_replaced(pool, match, events):
    pool.submit(1, match(1000))
    while len(events) < 10:
        assert pool.collect(timeout=0.05) == []
    workers()[0].kill()
    ((_, outcome),) = pool.collect(timeout=200)
    assert (outcome.kind, outcome.reason) == ("voided", "A worker process ended with status -9.")
    assert outcome_of(pool, match(1)).kind == "played"


def test_a_missing_file_is_a_void(pool):
    assert "is missing" in outcome_of(pool, BuildTask(bundle="0" * 64)).reason


@pytest.mark.slow
def test_the_pool_fits_the_memory():
    assert fitting_capacity(match_memory_mb=psutil.virtual_memory().total // 2**20) == 1
    assert 1 <= fitting_capacity(match_memory_mb=1) <= psutil.cpu_count()


@pytest.mark.slow
def test_capacity_is_that_of_the_machine_that_runs_the_bots():
    assert fitting_capacity(2_048, Machine(cores=64, free_mb=7_000)) == 3
    assert fitting_capacity(1, Machine(cores=64, free_mb=64_000)) == 64
