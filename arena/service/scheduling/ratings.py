"""Applies results to ratings as they come in, and makes the changes after which they must be worked out again."""

from collections.abc import Sequence

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from arena.ranking.rating import RatingSystemName
from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.service.access import ORGANISER
from arena.service.actions import Progress, no_progress, note
from arena.service.bots.versions import find_bot
from arena.service.home import Home
from arena.service.ladders.entries import bench_if_due, take_place_if_due
from arena.service.ladders.ladders import find_ladder
from arena.service.scheduling.rater import Rater
from arena.service.scheduling.rebuilding import Rebuilt, check_ladder, rebuild_ladder
from arena.service.settings import LadderSettings
from arena.service.views import ApiModel
from arena.store.base import LARGEST_ID
from arena.store.bots import Entry, Ladder, LadderState
from arena.store.finals import Final
from arena.store.matches import Match, Purpose, SeatResult


class Annulment(ApiModel):
    matches: int
    ladders: list[Rebuilt]


def rate_match(session: Session, match: Match, settings: LadderSettings) -> None:
    ladder = session.get_one(Ladder, match.ladder_id)
    seats = [seat for seat in match.seats if seat.entry_id is not None]
    entries = [session.get_one(Entry, seat.entry_id) for seat in seats]
    # The season's figures stay as they were when its final began.
    in_season = ladder.state == LadderState.OPEN or session.get(Final, ladder.id) is None
    if in_season:
        Rater(ladder).apply(ladder, entries, seats, match)
    else:
        ladder.matches += 1
    for seat, entry in zip(seats, entries, strict=True):
        seat.mu, seat.sigma = (entry.mu, entry.sigma) if in_season else (None, None)
        if seat.verdict:
            bench_if_due(session, entry, settings)
        take_place_if_due(session, entry)


def rebuild_ratings(
    home: Home, ladder: str | None = None, *, check: bool = False, progress: Progress = no_progress
) -> list[Rebuilt]:
    """Work out one ladder's ratings from the results, or those of all that are not closed.

    With `check`, compare them, on closed ladders too, and change nothing.
    """
    with home.db.read() if check else home.db.write() as session:
        every = select(Ladder).where(*[] if check else [Ladder.state != LadderState.CLOSED]).order_by(Ladder.id)
        ladders = [find_ladder(session, ladder)] if ladder else session.scalars(every).all()
        for each in () if check else ladders:
            _adopt(each, home.settings.ladder)
            each.rebuilds_due += 1
            note(session, each.name)
    return [(check_ladder if check else rebuild_ladder)(home, each.id, progress) for each in ladders]


def adopt_rating_system(home: Home) -> None:
    """Have the running ladders rated again if the settings name another system, but for those that chose their own."""
    with home.db.write() as session:
        for ladder in session.scalars(select(Ladder)).all():
            ladder.rebuilds_due += _adopt(ladder, home.settings.ladder)


def switch_rating_system(home: Home, name: str, system: RatingSystemName, progress: Progress = no_progress) -> Rebuilt:
    """Give a ladder its own system, and rate all of its matches again."""
    with home.db.write() as session:
        ladder = find_ladder(session, name)
        if ladder.state == LadderState.CLOSED:
            raise NotAllowedError(f"The ladder {ladder.name!r} is closed, and can no longer be changed.")
        note(session, ladder.name, old={"rating_system": ladder.rating_system}, new={"rating_system": system})
        ladder.rating_system, ladder.own_rating_system = system, True
        ladder.rebuilds_due += 1
    return rebuild_ladder(home, ladder.id, progress)


def annul(
    home: Home,
    bot: str | None = None,
    match_ids: Sequence[int] = (),
    ladder: str | None = None,
    *,
    undo: bool = False,
    progress: Progress = no_progress,
) -> Annulment:
    """Strike a bot's ladder matches, or the given ones, from the ratings. The results themselves are kept."""
    if (bot is None) == (not match_ids):
        raise ArenaError("Name either a bot or some matches.")
    with home.db.write() as session:
        chosen, found = [Match.purpose == Purpose.LADDER], None if bot is None else find_bot(session, bot, ORGANISER)
        if ladder is not None:
            chosen.append(Match.ladder_id == find_ladder(session, ladder).id)
        if found:
            chosen.append(Match.id.in_(select(SeatResult.match_id).where(SeatResult.bot_id == found.id)))
            here = [] if ladder is None else [Entry.ladder_id == find_ladder(session, ladder).id]
            session.execute(update(Entry).where(Entry.bot_id == found.id, *here).values(annulled=not undo))
        else:
            chosen.append(Match.id.in_([match_id for match_id in match_ids if 0 < match_id <= LARGEST_ID]))
            if missing := set(match_ids) - set(session.scalars(select(Match.id).where(*chosen))):
                raise NotFoundError(f"There is no ladder match {min(missing)}{f' on {ladder!r}' if ladder else ''}.")
        chosen.append(Match.annulled == undo)
        by_ladder = select(Match.ladder_id, func.count().label("matches")).where(*chosen).group_by(Match.ladder_id)
        counts = {row.ladder_id: row.matches for row in session.execute(by_ladder)}
        session.connection().execute(update(Match).where(*chosen).values(annulled=not undo))
        session.execute(update(Ladder).where(Ladder.id.in_(counts)).values(rebuilds_due=Ladder.rebuilds_due + 1))
        subject = found.name if found else f"matches {', '.join(map(str, sorted(set(match_ids))))}"
        changes = {"annulled": not undo, "matches": sum(counts.values())} | ({"ladder": ladder} if ladder else {})
        people = {each for version in found.versions for each in version.person_ids} if found else ()
        note(session, subject, old={"annulled": undo}, new=changes, people=people)
    rebuilt = [rebuild_ladder(home, ladder_id, progress) for ladder_id in sorted(counts)]
    return Annulment(matches=sum(counts.values()), ladders=rebuilt)


def _adopt(ladder: Ladder, settings: LadderSettings) -> bool:
    if ladder.state == LadderState.CLOSED or ladder.own_rating_system:
        return False
    if settings.rating_system is None or settings.rating_system == ladder.rating_system:
        return False
    ladder.rating_system = settings.rating_system
    return True
