"""The server's side of the cluster, through the client that a worker uses. No broker is needed for that."""

import hashlib
import secrets
from contextlib import closing
from datetime import timedelta

import httpx
import pytest
from sqlalchemy import event, select, update

from arena.records.errors import PlatformError
from arena.records.jobs import BuildFailed, BuildOutcome, MatchOutcome, ReviewOutcome, Voided
from arena.records.review import Review
from arena.referee.public import PublicEvent
from arena.service.access import ORGANISER
from arena.service.cluster import tokens
from arena.service.cluster.workers import list_workers
from arena.service.operations.upkeep import LeaseWatch
from arena.service.reviews.requests import request_match_review
from arena.service.scheduling.agendas import LadderPlay, Requests, Reviews
from arena.service.settings import Settings, checked
from arena.store.base import now
from arena.store.cluster import KnownWorker, Lease
from arena.store.jobs import Job, JobState
from arena.workers.remote.messages import PREFIX, Claim, Delivery, Events, Heartbeat
from arena.workers.remote.server import DismissedError, LeaseRefusedError, Server
from tests.support.contest import InProcessPool
from tests.support.site import running_site


class Hand:
    """A worker whose every step the test takes."""

    def __init__(self, site, name):
        self.server, self.id = (
            Server(site.url, tokens.issue_token(site.home, ORGANISER, name).token),
            secrets.token_hex(16),
        )
        self.server.give_up_in(0)
        self.lease = None
        self.beat()

    def beat(self, state="ready", **machine):
        leases = [self.lease] if self.lease else []
        return self.server.beat(
            self.id, Heartbeat(host="h", slots=2, sandbox="docker", state=state, problem=None, leases=leases, **machine)
        )

    def claim(self, job_id, again=False):
        self.lease = self.lease if again else secrets.token_hex(16)
        return self.server.claim(self.lease, Claim(worker=self.id, job=job_id)).task

    def deliver(self, outcome, **options):
        return self.server.deliver(self.lease, Delivery(outcome=outcome, **options)).refusal


@pytest.fixture
def site(contest):
    contest.home.settings = checked(
        Settings, {"cluster": {"broker_url": "amqp://unused"}, "scheduler": {"attempts": 9}}
    )
    contest.fill(1)
    with running_site(contest.home) as site:
        yield site


@pytest.fixture
def east(site):
    with closing((hand := Hand(site, "east")).server):
        yield hand


@pytest.fixture
def west(site):
    with closing((hand := Hand(site, "west")).server):
        yield hand


def start(home, agenda=None):
    with home.db.write() as session:
        job = (agenda or LadderPlay(home.settings)).next_job(session)
        job.state = JobState.RUNNING
        return job.id


def job_of(home, job_id):
    with home.db.read() as session:
        return session.get(Job, job_id)


@pytest.mark.slow
def test_a_job_has_one_worker_and_its_result_counts_once(contest, east, west, tmp_path):
    job_id = start(contest.home)
    task = east.claim(job_id)
    assert east.claim(job_id, again=True) == task
    for job in (job_id, job_id + 1):
        with pytest.raises(LeaseRefusedError):
            west.claim(job)
    outcome, west.lease = InProcessPool(contest.home).outcome(task), east.lease
    with pytest.raises(LeaseRefusedError):
        west.deliver(outcome)

    needed = min(task.files)
    east.server.download(east.lease, needed, tmp_path / "file")
    with pytest.raises(PlatformError, match="does not need that file"):
        east.server.download(east.lease, min(set(contest.home.blobs.digests()) - task.files), tmp_path / "file")
    contest.home.blobs.path(needed).write_bytes(b"rot")
    with pytest.raises(PlatformError, match="does not match its hash"):
        east.server.download(east.lease, needed, tmp_path / "file")
    east.server.show(east.lease, Events(events=[PublicEvent("match_started", 0, 0, {})]))
    assert contest.home.live.running() == [job_id]

    assert east.deliver(outcome) is None
    with pytest.raises(LeaseRefusedError):
        east.deliver(outcome)
    with pytest.raises(LeaseRefusedError):
        east.server.download(east.lease, needed, tmp_path / "file")
    assert contest.board()["bot0"].matches == 1
    assert contest.home.live.running() == []
    assert [(each.done, each.jobs) for each in list_workers(contest.home)] == [(1, []), (0, [])]


@pytest.mark.slow
def test_a_result_that_is_not_the_jobs_is_refused_until_the_attempts_run_out(contest, east):
    home, pool = contest.home, InProcessPool(contest.home)
    task = east.claim(job_id := start(home))
    record = pool.outcome(task).record
    other_cards = task.model_copy(update={"spec": task.spec.model_copy(update={"seed": "my own"})})

    def changed(**fields):
        return MatchOutcome(record=record.model_copy(update={"replay": record.replay.model_copy(update=fields)}))

    blame = {"bot": 0, "leg": 0, "verdict": "timeout", "detail": ""}
    cases = [
        (pool.outcome(other_cards), "seeds are not this match's"),
        (changed(points=(99, 0, 0, 0)), "points"),
        (changed(bots=("a", "b", "c", "d")), "`bots`"),
        (changed(limits=task.spec.limits.model_copy(update={"move_ms": 9_999})), "`limits`"),
        (changed(legs=()), "0 of the match's 1 legs"),
        (
            MatchOutcome.model_validate(
                {"record": {**dict(record), "replay": {**dict(record.replay), "faults": [blame]}}}
            ),
            "blamed",
        ),
        (MatchOutcome(record=record.model_copy(update={"logs": ()})), "one log for each bot"),
        (BuildFailed(reason="", log=""), "A match cannot end as build_failed"),
    ]
    for attempt, (outcome, refusal) in enumerate(cases, 1):
        assert refusal in east.deliver(outcome, hand_back=True)
        assert job_of(home, job_id).voids == attempt
        assert east.claim(start(home)).spec == task.spec
    east.deliver(Voided(reason="Its disk is full."), hand_back=True)
    east.claim(start(home))
    east.deliver(Voided(reason="The ninth."))
    with pytest.raises(LeaseRefusedError):
        east.deliver(Voided(reason="The ninth."))
    assert (job_of(home, job_id).state, job_of(home, job_id).voids) == (JobState.ABANDONED, 9)
    assert contest.board()["bot0"].matches == 0


@pytest.mark.slow
def test_a_build_counts_only_with_its_artifact(contest, east, tmp_path):
    home = contest.home
    contest.queue("new")
    built = InProcessPool(home).outcome(east.claim(start(home, Requests())))
    assert isinstance(built, BuildOutcome)
    digest = built.program.artifact
    artifact = home.blobs.path(digest).replace(tmp_path / "artifact")
    with pytest.raises(PlatformError, match="does not match its hash"):
        east.server.upload(east.lease, "0" * 64, artifact)
    assert "not uploaded" in east.deliver(built)

    east.claim(start(home, Requests()))
    (large := tmp_path / "large").write_bytes(secrets.token_bytes(3 * 2**20))
    east.server.upload(east.lease, large_digest := hashlib.sha256(large.read_bytes()).hexdigest(), large)
    assert home.blobs.fetch(large_digest).read_bytes() == large.read_bytes()
    east.server.upload(east.lease, digest, artifact)
    assert east.deliver(built) is None

    assert not east.claim(start(home, Requests())).live
    with pytest.raises(PlatformError, match="Only a build"):
        east.server.upload(east.lease, digest, artifact)


@pytest.mark.slow
def test_a_revoked_worker_is_shut_out_and_what_it_saw_is_dealt_afresh(contest, east, west, tmp_path):
    home = contest.home
    passed_on = east.claim(first := start(home))
    east.deliver(Voided(reason="So it says."))
    assert west.claim(start(home)).spec.seed == passed_on.spec.seed
    held = east.claim(second := start(home))

    assert tokens.revoke_token(home, ORGANISER, "EAST").jobs == 2

    for call in (east.beat, lambda: east.claim(first), lambda: east.deliver(Voided(reason=""))):
        with pytest.raises(DismissedError, match="wrong or revoked"):
            call()
    with pytest.raises(LeaseRefusedError):
        west.deliver(InProcessPool(home).outcome(passed_on))
    for job_id, known in ((first, passed_on), (second, held)):
        assert start(home) == job_id
        spec = west.claim(job_id).spec
        assert spec.seed != known.spec.seed
        assert spec.entrants == known.spec.entrants
    assert [worker.token for worker in list_workers(home)] == ["west"]


@pytest.mark.slow
def test_a_silent_worker_loses_its_job_but_not_for_the_servers_own_absence(contest, east, west):
    home, clock = contest.home, [0]
    east.claim(lost := start(home))
    west.claim(kept := start(home))
    with home.db.write() as session:
        session.execute(update(Lease).values(renewed_at=now() - timedelta(seconds=31)))
        session.execute(update(KnownWorker).values(seen_at=now() - timedelta(seconds=31)))
    watch = LeaseWatch(home, lambda: clock[0])

    def holders_after(*steps):
        for seconds in steps:
            clock[0] += seconds
            watch.look()
        with home.db.read() as session:
            return session.scalars(select(Lease.job_id).where(~Lease.ended).order_by(Lease.job_id)).all()

    assert holders_after(10, 10) == holders_after(600, 10, 10) == [lost, kept]
    west.beat("draining")
    assert holders_after(10) == [kept]
    assert (job_of(home, lost).state, job_of(home, lost).voids) == (JobState.QUEUED, 1)
    assert [(each.state, each.capacity) for each in list_workers(home)] == [("lost", 0), ("draining", 1)]


def test_each_kind_of_token_opens_only_its_own_routes(site):
    headers = {"Authorization": f"Bearer {tokens.issue_token(site.home, ORGANISER, 'east').token}"}
    path = f"{PREFIX}/workers/{'0' * 32}"
    for client in (site.client(), site.client("boss", organiser=True)):
        assert client.put(path, content=b"{").status_code == 401
    worker = site.client(headers=headers)
    assert worker.get("/metrics", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 401
    answer = worker.put(path, headers={"Arena-Release": "0.0.1"})
    assert (answer.status_code, "must match" in answer.text) == (httpx.codes.CONFLICT, True)


@pytest.mark.slow
def test_a_review_must_be_of_its_own_bot_and_outlives_its_workers_token(contest, east, west):
    request_match_review(contest.home, ORGANISER, contest.matches(purpose="validation")[0].id, 0)
    task = east.claim(start(contest.home, Reviews()))
    other = ReviewOutcome(review=Review(bot=1, deals=1, complete=True, decisions=()))
    assert "It reviews another bot" in east.deliver(other)
    east.claim(start(contest.home, Reviews()))
    tokens.revoke_token(contest.home, ORGANISER, "east")
    assert west.claim(start(contest.home, Reviews())) == task


@pytest.mark.slow
def test_another_architecture_is_refused_and_a_much_slower_worker_gets_no_job(contest, east, west):
    with pytest.raises(DismissedError, match=r'Its bots run on s390x.*architecture = "s390x"'):
        west.beat(architecture="s390x")
    east.beat(test_ms=40)
    assert "2.5 times slower" in west.beat(test_ms=100).too_slow
    assert [(each.state, each.capacity) for each in list_workers(contest.home)] == [("ready", 2), ("paused", 0)]
    job_id = start(contest.home)
    with pytest.raises(LeaseRefusedError, match="slower"):
        west.claim(job_id)
    assert west.beat(test_ms=60).too_slow is None
    west.claim(job_id)


@pytest.mark.slow
def test_events_that_came_before_the_first_spectator_are_shown_in_order(contest, east):
    def watched(*deals):
        events = [PublicEvent("deal_started", 0, deal, {"players": [0, 1]}) for deal in deals]
        return east.server.show(east.lease, Events(events=events)).watched

    east.claim(job_id := start(contest.home))
    east.server.show(east.lease, Events(events=[PublicEvent("match_started", 0, 0, {})]))
    assert [watched(0, 1), watched(2)] == [False, False]
    match = contest.home.live.match(job_id)
    assert watched(3)
    assert [deal.number for deal in match.summaries()] == [0, 1, 2, 3]


@pytest.mark.slow
def test_recording_a_match_takes_few_statements(contest, east):
    contest.fill(4)
    outcome, statements = InProcessPool(contest.home).outcome(east.claim(start(contest.home))), []

    @event.listens_for(contest.home.db.engine, "before_cursor_execute")
    def note(connection, cursor, statement, *_):
        statements.extend([statement] * bool(connection.get_execution_options().get("arena_writes")))

    assert east.deliver(outcome) is None
    assert 10 < len(statements) <= 24, "\n".join(" ".join(each.split())[:40] + " " + each[-70:] for each in statements)
