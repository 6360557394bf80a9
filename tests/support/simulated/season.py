"""A season in a real arena, whose matches are not played: each bot scores its known skill, plus luck."""

import heapq

from arena.ranking.luck import match_scale
from arena.records.jobs import BuildOutcome, MatchOutcome, MatchTask
from arena.records.match import MatchRecord, PrivateLog
from arena.records.program import Program
from arena.records.replay import DealRecord, Fault, LegRecord, Replay, Verdict
from arena.service.access import ORGANISER
from arena.service.bots import submissions
from arena.service.bots.house import ensure_house_bots, house_version
from arena.service.ladders import ladders
from arena.service.reports.leaderboard import leaderboard
from arena.service.scheduling.agendas import LadderPlay, Requests
from arena.service.scheduling.scheduler import Scheduler

_HOUSE_SKILL = -0.5
_QUICK_MS, _SLOW_MS = 30, 2_000


class SimulatedSeason:
    """It is also the pool of workers. `skills` are by bot, in points a deal, and may be changed at any time."""

    spare = 0

    def __init__(self, home, folder, rng, capacity=4):
        self.home, self.capacity = home, capacity
        self.skills, self.slow = {}, set()
        self.crashes = {}
        """For a bot, the share of its rated matches in which it has a fault."""
        self._folder, self._rng = folder, rng
        self._clock, self._running = 0, []
        ensure_house_bots(home)
        with home.db.read() as session:
            self._program = Program.model_validate(house_version(session, "lowest").program)

    def upload(self, name, skill, owner=None, **options):
        self.skills[name] = skill
        source = self._folder / "bot.py"
        source.write_text(f"from arena_sdk import Bot, run\n\nrun(Bot())  # {name}\n", encoding="utf-8")
        return submissions.submit(self.home, source, name, actor=ORGANISER, owner=owner, **options)

    def play(self, matches=None):
        """Validate what is waiting, and play so many matches, or a closing ladder to its end. Returns the number."""
        Scheduler(self.home, self, [Requests()]).run()
        play = LadderPlay(self.home.settings, "main", matches)
        play._rng = self._rng
        Scheduler(self.home, self, [Requests(), play]).run()
        return play.played

    def close_season(self, min_matches=ladders.DEFAULT_MIN_MATCHES):
        ladders.close_ladder(self.home, ORGANISER, "main", min_matches)
        return self.play()

    def standings(self, **options):
        return leaderboard(self.home, "main", **options).items

    def points(self, names, scale, deals):
        shown = [
            self._rng.gauss(self.skills.get(name, _HOUSE_SKILL), scale.beta / scale.mu_per_point) for name in names
        ]
        par = (len(names) - 1) / 2 - sum(shown) / len(names)
        return tuple(max(0, round((par + own) * deals)) for own in shown)

    def submit(self, job_id, task):
        if not isinstance(task, MatchTask):
            heapq.heappush(self._running, (self._clock, job_id, BuildOutcome(program=self._program, log="")))
            return
        names = [entrant.name for entrant in task.spec.entrants]
        think_ms = tuple(_SLOW_MS if name in self.slow else _QUICK_MS for name in names)
        outcome = MatchOutcome(record=self._record(task, names, think_ms))
        heapq.heappush(self._running, (self._clock + sum(think_ms), job_id, outcome))

    def collect(self, timeout):
        done = []
        self._clock = self._running[0][0] if self._running else self._clock
        while self._running and self._running[0][0] == self._clock:
            done.append(heapq.heappop(self._running)[1:])
        return done

    def check(self):
        pass

    def close(self):
        self._running.clear()

    def _record(self, task, names, think_ms):
        spec, seats = task.spec, tuple(range(len(names)))
        legs, scale = len(names) if spec.mirror else 1, match_scale(spec.rules, spec.deals, spec.mirror)
        rated = not task.report_stages
        crashed = [seat for seat in seats if rated and self._rng.random() < self.crashes.get(names[seat], 0)]
        # Only the points and the time are simulated. The deals are there to be counted.
        no_cards = ("",) * len(names)
        deal = DealRecord.model_construct(
            players=seats,
            dealt=no_cards,
            exchange=(),
            hands=no_cards,
            leader=0,
            moves=tuple(f"{seat}: pass" for seat in seats),
            finish=seats,
            think_ms=think_ms,
        )
        replay = Replay.model_construct(
            rules=spec.rules,
            limits=spec.limits,
            deals=spec.deals,
            mirror=spec.mirror,
            clock="cpu",
            bots=tuple(names),
            digests=(None,) * len(names),
            points=self.points(names, scale, legs * spec.deals),
            faults=tuple(Fault(bot=seat, leg=0, verdict=Verdict.CRASH, detail="simulated") for seat in crashed[:1]),
            legs=(LegRecord.model_construct(seeds=seats, deals=(deal,) * spec.deals),) * legs,
        )
        return MatchRecord.model_construct(replay=replay, logs=(PrivateLog(),) * len(names))
