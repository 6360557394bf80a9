"""Carries out one task. Local and remote workers share it."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from arena.records import replay_file
from arena.records.errors import ArenaError, PlatformError, SubmissionError
from arena.records.jobs import (
    BuildFailed,
    BuildOutcome,
    BuildTask,
    MatchOutcome,
    Outcome,
    ReviewOutcome,
    ReviewTask,
    Task,
    Voided,
)
from arena.records.match import MatchRecord, MatchSpec
from arena.referee.match import play_match
from arena.referee.public import Sink, stage_event
from arena.sandbox import Sandbox

Fetch = Callable[[str], Path]
"""Gives the file that has this digest."""

_log = logging.getLogger(__name__)


class Executor:
    """Runs one task at a time on the calling thread. Ctrl-C stops a task cleanly."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        # gRPC ties itself to an event loop, so one loop serves every match.
        self._runner = asyncio.Runner()

    def execute(self, task: Task, fetch: Fetch, destination: Path, sink: Sink | None = None) -> Outcome:
        """The task's outcome, whatever goes wrong. A build writes its artifact to `destination`."""
        try:
            if isinstance(task, BuildTask):
                return self._build(fetch(task.bundle), destination)
            if isinstance(task, ReviewTask):
                return _review(task)
            if sink and task.report_stages:
                sink(stage_event("installing"))
                install_entrants(self._sandbox, task.spec, fetch)
                sink(stage_event("playing"))
            return MatchOutcome(record=self.play(task.spec, fetch, sink if task.live else None))
        except (PlatformError, SubmissionError, OSError) as error:
            return Voided(reason=str(error))
        except Exception as error:
            _log.exception("A task failed")
            return Voided(reason=f"An internal error: {error!r}")

    def play(self, spec: MatchSpec, fetch: Fetch, sink: Sink | None = None) -> MatchRecord:
        install_entrants(self._sandbox, spec, fetch)
        return self._runner.run(play_match(spec, self._sandbox, sink=sink))

    def close(self) -> None:
        self._runner.close()

    def _build(self, bundle: Path, destination: Path) -> Outcome:
        try:
            built = self._sandbox.build(bundle, destination)
        except SubmissionError as error:
            return BuildFailed(reason=str(error), log=error.log, warnings=error.warnings)
        return BuildOutcome(program=built.program, log=built.log, warnings=built.warnings)


def _review(task: ReviewTask) -> ReviewOutcome:
    """A void would pause the play of others, and the same task would fail in the same way each time."""
    from arena.review.engine import review_match

    try:
        return ReviewOutcome(review=review_match(replay_file.decode(task.replay), task.bot, most_deals=task.most_deals))
    except ArenaError as error:
        return ReviewOutcome(failure=str(error))
    except Exception as error:
        _log.exception("A review failed")
        return ReviewOutcome(failure=f"The arena failed with {type(error).__name__}. The worker's log has the details.")


def install_entrants(sandbox: Sandbox, spec: MatchSpec, fetch: Fetch) -> None:
    for program in {entrant.program for entrant in spec.entrants if entrant.program}:
        sandbox.install(program, partial(fetch, program.artifact))
