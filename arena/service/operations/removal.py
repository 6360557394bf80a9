"""Deletes a tournament, and carries out what erasures and deletions have left to do.

The transaction that erases or deletes is short, and stores the rest of its work as removals. `finish_removals` can be
killed at any moment and run again, and the server runs it every few seconds.
"""

from collections.abc import Collection
from contextlib import suppress
from itertools import count

from sqlalchemy import delete, exists, func, select, update
from sqlalchemy.orm import Session

from arena.records.errors import PlatformError
from arena.service.access import ORGANISER
from arena.service.actions import Progress, no_progress, note
from arena.service.bots.renaming import rename_in_replays
from arena.service.course.merging import drop_unused_people
from arena.service.home import Home
from arena.service.reviews.removal import drop_reviews
from arena.service.scheduling.runners import live_runners
from arena.service.scheduling.unneeded_files import drop_work_of, remove_unneeded_files
from arena.service.tournaments.reports import find_tournament
from arena.store.assignments import PER_STUDENT, Assignment, HandIn
from arena.store.bots import Author, Bot, Entry, Version
from arena.store.jobs import Job
from arena.store.matches import Match, SeatResult, StoredLog, StoredReplay
from arena.store.operations.removals import Removal, RemovalKind
from arena.store.reviews import StoredReview
from arena.store.sign_in import CourseLink
from arena.store.tournaments import EntryPerson, ScheduledMatch, Tournament, TournamentEntry

# In place of a tournament's id. No tournament has it, so what bears it is private.
_DELETED = -1
# A step rewrites some pages of an index for each bot that it touches, so small steps would cost far more in all.
_MATCHES_AT_ONCE = 1_000
_BOTS_AT_ONCE = 25
# Rewriting a file of this size holds up other writers for a fraction of a second.
_SMALL_DATABASE_BYTES = 16 * 2**20


def delete_tournament(home: Home, name: str, progress: Progress = no_progress) -> list[str]:
    """With its matches and marks, and the bots that were handed in to it. Ladders' bots and ratings are untouched.

    Returns what is left to remove, in words.
    """
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        numbers = [tournament.id]
        if assignment := session.get(Assignment, tournament.id):
            numbers += filter(None, [assignment.practice_id])
            for rows in (HandIn, *PER_STUDENT):
                session.execute(delete(rows).where(rows.assignment_id == assignment.id))
            session.execute(update(CourseLink).filter_by(assignment_id=assignment.id).values(assignment_id=None))
            session.execute(delete(Assignment).where(Assignment.id == assignment.id))
        note(session, tournament.name)
        for owned in (Match, Bot):
            session.execute(update(owned).where(owned.tournament_id.in_(numbers)).values(tournament_id=_DELETED))
        for table in (Job, ScheduledMatch, EntryPerson, TournamentEntry):
            session.execute(delete(table).where(table.tournament_id.in_(numbers)))
        session.execute(delete(Tournament).where(Tournament.id.in_(numbers)))
        session.add(Removal(kind=RemovalKind.TOURNAMENT))
        overwrite_later(session)
    return finish_removals(home, progress)


def rename_later(session: Session, bot_ids: Collection[int]) -> None:
    """Have the replays of these bots given the names that the bots have now."""
    session.add_all(Removal(kind=RemovalKind.OLD_NAME, bot_id=bot_id) for bot_id in bot_ids)


def overwrite_later(session: Session) -> None:
    """Have what is being deleted taken out of SQLite's files too. PostgreSQL vacuums by itself."""
    if session.connection().dialect.name == "sqlite":
        session.add_all([Removal(kind=RemovalKind.LOG), Removal(kind=RemovalKind.SPARE_ROOM)])


def finish_removals(home: Home, progress: Progress = no_progress) -> list[str]:
    """Returns what is left, in words. A later call goes on with it."""
    with home.db.read() as session:
        pending = session.scalars(select(Removal).where(Removal.kind != RemovalKind.FILE)).all()
    of_kind = {kind: [each for each in pending if each.kind == kind] for kind in RemovalKind}
    if renamed := of_kind[RemovalKind.OLD_NAME]:
        with home.db.read() as session:
            names = session.execute(select(Bot.id, Bot.name).where(Bot.id.in_([each.bot_id for each in renamed])))
            by_id = {bot.id: bot.name for bot in names}
        rename_in_replays(home, by_id)
        _done(home, renamed)
    if deleted := of_kind[RemovalKind.TOURNAMENT]:
        steps = count()

        def delete_matches(session: Session) -> bool:
            progress(f"Removing its matches: {next(steps) * _MATCHES_AT_ONCE:,} so far")
            return _delete_some_matches(session)

        home.db.in_steps(delete_matches)
        progress("Removing its bots and their files")
        home.db.in_steps(_delete_some_bots)
        with home.db.write() as session:
            drop_unused_people(session)
        _done(home, deleted)
    return remove_unneeded_files(home) + _overwrite(home, of_kind[RemovalKind.LOG], of_kind[RemovalKind.SPARE_ROOM])


def left_in_words(left: list[str]) -> str:
    """A sentence to follow the news that something is erased or deleted, or nothing."""
    later = "A running server finishes this by itself, and so does `arena prune`."
    return f" Still to be removed: {'; '.join(left)}. {later}" if left else ""


def _done(home: Home, removals: Collection[Removal]) -> None:
    with home.db.write() as session:
        session.execute(delete(Removal).where(Removal.id.in_([each.id for each in removals])))


def _overwrite(home: Home, in_log: list[Removal], in_spare_room: list[Removal]) -> list[str]:
    if home.db.engine.name != "sqlite":  # A backup has brought them from SQLite.
        if in_log or in_spare_room:
            _done(home, in_log + in_spare_room)
        return []
    if in_log and not home.db.empty_log():
        return ["the deleted rows in the database's files, until another program stops reading it"]
    if in_spare_room:
        with home.db.read() as session:
            may_hold_up = bool(live_runners(home, session)) and home.db.size() > _SMALL_DATABASE_BYTES
        if not may_hold_up:
            with suppress(PlatformError):  # Such as a disk without room for a second copy.
                home.db.rewrite()
                if home.db.empty_log():
                    _done(home, in_log + in_spare_room)
                    return []
    if in_log:
        _done(home, in_log)
    scraps = "any scraps of those rows in the database's file, until it is rewritten at the server's next start"
    return [scraps] if in_spare_room else []


def _delete_some_matches(session: Session) -> bool:
    matches = session.scalars(select(Match.id).where(Match.tournament_id == _DELETED).limit(_MATCHES_AT_ONCE)).all()
    drop_reviews(session, StoredReview.match_id.in_(matches))
    for rows in (StoredLog, StoredReplay, SeatResult):
        session.execute(delete(rows).where(rows.match_id.in_(matches)))
    session.execute(delete(Match).where(Match.id.in_(matches)))
    return bool(matches)


def _delete_some_bots(session: Session) -> bool:
    """Those that play elsewhere pass to another tournament of theirs, or become public."""
    # Another tournament was deleted meanwhile, and a bot's seats in its matches would pass for play elsewhere.
    if session.scalar(select(exists().where(Match.tournament_id == _DELETED))):
        return _delete_some_matches(session)
    bots, unused = session.scalars(select(Bot).where(Bot.tournament_id == _DELETED).limit(_BOTS_AT_ONCE)).all(), []
    for bot in bots:
        entered = select(func.min(TournamentEntry.tournament_id)).join(Version).where(Version.bot_id == bot.id)
        bot.tournament_id = session.scalar(entered)
        played = exists().where(SeatResult.bot_id == bot.id) | exists().where(Entry.bot_id == bot.id)
        if bot.tournament_id is None and not session.scalar(select(played)):
            unused.append(bot.id)
    versions = session.scalars(select(Version.id).where(Version.bot_id.in_(unused))).all()
    drop_work_of(session, versions)
    session.execute(delete(Author).where(Author.version_id.in_(versions)))
    session.execute(delete(Version).where(Version.bot_id.in_(unused)))
    session.execute(delete(Bot).where(Bot.id.in_(unused)))
    return bool(bots)
