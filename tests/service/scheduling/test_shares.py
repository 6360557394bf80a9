"""The site's scheduler on two workers, with a simulated clock. A slow match takes 100 seconds and a quick one 10."""

import threading
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from arena.records.jobs import MatchTask, ReviewOutcome, ReviewTask
from arena.referee.public import stage_event
from arena.service.access import ORGANISER
from arena.service.bots.challenges import challenge
from arena.service.operations.background import site_scheduler
from arena.service.reports.bots import get_submission
from arena.service.reviews.requests import request_match_review
from arena.service.scheduling import scheduler
from arena.service.scheduling.agendas import Requests
from arena.service.scheduling.shares import Shares
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.store.bots import Version
from arena.store.jobs import Job
from tests.support.classes.people import member
from tests.support.contest import InProcessPool


@dataclass
class Run:
    purpose: str
    bots: list[str]
    tournament: int | None
    start: float
    end: float


class TimedPool(InProcessPool):
    spare = 1

    def __init__(self, home):
        super().__init__(home)
        self.now, self.runs, self.stand_still = 0.0, {}, False

    def submit(self, job_id, task):
        bots = [entrant.name for entrant in task.spec.entrants] if isinstance(task, MatchTask) else []
        with self.home.db.read() as session:
            job = session.get_one(Job, job_id)
        seconds = 100 if "slow" in bots and job.purpose != "validation" else 10
        self.runs[job_id] = Run(job.purpose, bots, job.tournament_id, self.now, self.now + seconds)
        super().submit(job_id, task)
        self.running.sort(key=lambda running: self.runs[running[0]].end)

    def collect(self, timeout):
        if self.stand_still:
            self.stand_still = False
            return []
        if self.running:
            self.now = self.runs[self.running[0][0]].end
        return [(job_id, self._with_think_times(outcome)) for job_id, outcome in super().collect(timeout)]

    def outcome(self, task):
        return ReviewOutcome(failure="skipped") if isinstance(task, ReviewTask) else super().outcome(task)

    def _with_think_times(self, outcome):
        """The slow bot thinks for five seconds a move."""
        if outcome.kind != "played" or "slow" not in outcome.record.replay.bots:
            return outcome
        stored = outcome.model_dump()
        replay = stored["record"]["replay"]
        for deal in (deal for leg in replay["legs"] for deal in leg["deals"]):
            own = [replay["bots"][deal["players"][int(move[0])]] == "slow" for move in deal["moves"]]
            deal["think_ms"] = [5_000 * each for each in own]
        return type(outcome).model_validate(stored)

    def of(self, purpose):
        return [run for run in self.runs.values() if run.purpose == purpose]

    def seconds(self, runs):
        return sum(min(run.end, self.now) - run.start for run in runs)

    def longest_pause(self, purpose):
        return max(
            later - earlier for earlier, later in pairwise([0, *(run.start for run in self.of(purpose)), self.now])
        )


def most_at_once(runs):
    return max(sum(other.start <= run.start < other.end for other in runs) for run in runs)


@pytest.fixture
def serve(local_contest, monkeypatch):
    def serve(seconds, on_step=lambda pool: None):
        pool, stop = TimedPool(local_contest.home), threading.Event()
        monkeypatch.setattr(scheduler, "time", SimpleNamespace(monotonic=lambda: pool.now))
        site_scheduler(local_contest.home, pool).run(stop, lambda: stop.set() if pool.now >= seconds else on_step(pool))
        return pool

    return serve


def enter(contest, quick, slow=True):
    for name in [f"bot{number}" for number in range(quick)] + ["slow"] * slow:
        contest.queue(name, by=name)
    contest.run(Requests(), pool=TimedPool(contest.home))


@pytest.mark.slow
def test_one_users_slow_challenges_stop_neither_the_ladder_nor_a_tournament(local_contest, serve):
    enter(local_contest, 5)
    create_tournament(local_contest.home, TournamentRequest(bots=[f"bot{n}" for n in range(4)], matches=50))
    for _ in range(3):
        challenge(local_contest.home, member(local_contest.home, "slow"), ["slow"] * 4)
    pool = serve(320)
    assert len(pool.of("challenge")) >= 2
    assert most_at_once([run for run in pool.runs.values() if "slow" in run.bots]) == 1
    assert pool.longest_pause("tournament") <= 60
    assert len(pool.of("ladder")) >= 8
    assert pool.seconds(pool.of("tournament")) == pytest.approx(pool.seconds(pool.of("ladder")), abs=120)


@pytest.mark.slow
def test_a_slow_bot_on_a_ladder_of_eight_plays_on_but_holds_only_one_worker(local_contest, serve):
    enter(local_contest, 7)
    pool = serve(250)
    slow = [run for run in pool.of("ladder") if "slow" in run.bots]
    assert (most_at_once(slow), len(slow) >= 2) == (1, True)
    assert pool.seconds(slow) <= pool.seconds(pool.of("ladder")) / 2
    with local_contest.home.db.read() as session:
        assert [version.bot.name for version in session.scalars(select(Version).where(Version.deal_seconds > 5))] == [
            "slow"
        ]


@pytest.mark.slow
def test_a_validation_starts_at_once_while_slow_matches_hold_every_worker(local_contest, serve):
    enter(local_contest, 0)

    def upload(pool):
        if not pool.of("build"):
            pool.stand_still = local_contest.queue("new")

    pool = serve(30, upload)
    assert [(run.start, run.end) for run in pool.of("ladder")][:2] == [(0, 100)] * 2
    assert [(run.purpose, run.start) for run in list(pool.runs.values())[2:4]] == [("build", 0), ("validation", 10)]


@pytest.mark.slow
def test_a_rush_of_uploads_leaves_the_ladder_some_time_and_one_user_cannot_push_in_front(local_contest, serve):
    enter(local_contest, 4, slow=False)
    for number in range(6):
        local_contest.queue(f"many{number}", by="greedy")
    for number in range(6):
        local_contest.queue(f"one{number}", by=f"user{number}")
    pool = serve(70)
    validated = [run.bots[0] for run in pool.of("validation")]
    assert {f"one{number}" for number in range(3)} <= set(validated)
    assert most_at_once([run for run in pool.of("validation") if "many" in run.bots[0]]) == 1
    assert 0 < pool.seconds(pool.of("ladder")) < pool.seconds(pool.of("validation") + pool.of("build")) / 2


@pytest.mark.slow
def test_a_small_tournament_does_not_wait_for_an_older_large_one(local_contest, serve):
    enter(local_contest, 4, slow=False)
    for matches in (100, 1):
        create_tournament(local_contest.home, TournamentRequest(name=f"of {matches}", matches=matches))
    assert Counter(run.tournament for run in serve(130).of("tournament"))[2] == 4 + 1


def test_an_uploads_progress_says_what_is_happening(local_contest, serve):
    home, said = local_contest.home, []
    for name in ("first", "second"):
        local_contest.queue(name, by="ada")

    def look(pool):
        said.extend(get_submission(home, name, 1, ORGANISER).waiting_for for name in ("first", "second"))
        for stage in ("installing", "playing") * (pool.now == 10):
            home.live.add(pool.running[0][0], stage_event(stage))
            said.append(get_submission(home, "first", 1, ORGANISER).waiting_for)

    serve(20, look)
    earlier = "Waiting for an earlier upload of yours"
    assert said == ["Building", earlier, "Being validated", earlier, "Making its image", "Playing its validation match"]


def share_out(shares, weights, turns, wanting=None):
    """One worker, whose every job takes ten seconds."""
    served = []
    for _ in range(turns):
        shares.next_job(weights, lambda party: party in (wanting or weights) and not served.append(party) and Job(id=1))
        shares.charge(10, ())
    return Counter(served)


def test_a_kind_of_work_with_a_low_weight_gets_little_time_but_some():
    assert share_out(Shares(), {"ladder": 1, "reviews": 0.25}, 50) == {"ladder": 40, "reviews": 10}


def test_time_that_was_not_wanted_is_not_saved_up():
    shares, weights = Shares(), {"ladder": 1, "tournament": 1}
    assert share_out(shares, weights, 100, ["ladder"]) == {"ladder": 100}
    assert share_out(shares, weights, 10) == {"ladder": 5, "tournament": 5}


@pytest.mark.slow
def test_a_queue_of_reviews_moves_on_but_leaves_the_ladder_most_of_the_time(local_contest, serve):
    enter(local_contest, 4, slow=False)
    local_contest.play(3)
    for match in local_contest.matches():
        for bot in match.bots:
            request_match_review(local_contest.home, member(local_contest.home, bot), match.id, bot)
    pool = serve(160)
    assert 2 <= len(pool.of("review")) <= len(pool.of("ladder")) / 3
