"""Draws tournaments' next rounds on a thread. A large draw takes seconds, for which no lock may be held."""

import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass
from random import Random

from sqlalchemy.orm import Session

from arena.ranking.formats.base import PlannedMatch
from arena.service.home import Home
from arena.service.tournaments.plan import format_of
from arena.service.tournaments.schedule import results_of
from arena.store.tournaments import Tournament, revision_of

# Most draws are done by then, and the others must not keep the scheduler from its work.
_PATIENCE_SECONDS = 0.25


@dataclass(frozen=True)
class _Draw:
    revision: int
    matches: list[PlannedMatch]


class Draws:
    def __init__(self) -> None:
        self._draws: dict[int, Future[_Draw | None]] = {}

    def start(self, home: Home, due: list[int]) -> None:
        """Draw these tournaments, unless that is under way, and forget any others."""
        new = {each: _in_background(home, each) for each in due if each not in self._draws}
        self._draws = {each: new.get(each) or self._draws[each] for each in due}
        wait(new.values(), _PATIENCE_SECONDS)

    def take(self, session: Session, tournament: Tournament) -> list[PlannedMatch] | None:
        """The next round, which is empty after the last. None if it is not ready, or is out of date."""
        if (future := self._draws.get(tournament.id)) is None or not future.done():
            return None
        draw = self._draws.pop(tournament.id).result()
        return draw.matches if draw and draw.revision == revision_of(session, tournament.id) else None


def _in_background(home: Home, tournament_id: int) -> Future[_Draw | None]:
    future = Future[_Draw | None]()

    def run() -> None:
        try:
            future.set_result(_draw(home, tournament_id))
        except Exception as error:
            future.set_exception(error)

    # An executor's thread would make Ctrl-C wait for the draw.
    threading.Thread(target=run, name="draw", daemon=True).start()
    return future


def _draw(home: Home, tournament_id: int) -> _Draw | None:
    with home.db.read() as session:
        if (tournament := session.get(Tournament, tournament_id)) is None:
            return None
        revision = revision_of(session, tournament_id)
        layout, results = format_of(tournament), results_of(session, tournament)
    return _Draw(revision, layout.next_round(results, Random(f"{tournament.seed}/round/{tournament.round}")))
