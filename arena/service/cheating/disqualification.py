"""Takes a bot out of the ranks of ladders and tournaments. No result or rating changes, so it can be undone."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import ORGANISER
from arena.service.actions import note
from arena.service.bots.versions import bot_named, find_bot
from arena.service.cheating.views import Ruling
from arena.service.home import Home
from arena.service.ladders.ladders import find_ladder
from arena.service.names import name_key, no_such
from arena.service.tournaments.marks.releasing import changing_marks
from arena.service.tournaments.reports import find_tournament
from arena.store.bots import Bot, Entry, Version
from arena.store.jobs import Job, JobState
from arena.store.matches import Purpose
from arena.store.tournaments import Tournament, TournamentEntry

LONGEST_REASON = 300


def disqualify(
    home: Home,
    name: str,
    reason: str,
    ladder: str | None = None,
    tournament: str | None = None,
    *,
    everywhere: bool = False,
    public_reason: str = "",
) -> Ruling:
    """From one ladder or tournament, which need not be named if the bot has entered no other, or from `everywhere`.

    Only the staff and the bot's owner read `reason`.
    """
    if not (reason := _cleaned(reason)):
        raise ArenaError("Give a reason. Only the staff and the bot's owner will see it.")
    return _rule(home, name, reason, _cleaned(public_reason) or None, ladder, tournament, everywhere)


def reinstate(
    home: Home, name: str, ladder: str | None = None, tournament: str | None = None, *, everywhere: bool = False
) -> Ruling:
    return _rule(home, name, None, None, ladder, tournament, everywhere)


def ladder_rulings(home: Home, ladder: str) -> list[tuple[str, str]]:
    """For the staff: each bot that is disqualified there, with the private reason."""
    with home.db.read() as session:
        ruled_out = (Entry.ladder_id == find_ladder(session, ladder).id, Entry.disqualified.is_not(None))
        reasons = select(Bot.name, Entry.disqualified).join(Entry.bot).where(*ruled_out).distinct().order_by(Bot.name)
        return [(bot, str(reason)) for bot, reason in session.execute(reasons)]


def _cleaned(reason: str) -> str:
    reason = " ".join(reason.replace("\0", "").split())
    if len(reason) > LONGEST_REASON:
        raise ArenaError(f"A reason may have at most {LONGEST_REASON} characters; this one has {len(reason):,}.")
    return reason.encode(errors="replace").decode()


def _rule(
    home: Home,
    name: str,
    reason: str | None,
    public_reason: str | None,
    ladder: str | None,
    tournament: str | None,
    everywhere: bool,
) -> Ruling:
    if (ladder is not None) + (tournament is not None) + everywhere > 1:
        raise ArenaError("Name either a ladder or a tournament, or choose everywhere.")
    with home.db.write() as session:
        entries: Sequence[Entry] = []
        rows: Sequence[TournamentEntry]
        if tournament is not None:
            rows = _rows_named(session, find_tournament(session, tournament, ORGANISER), name)
            name = rows[0].name
        else:
            bot = find_bot(session, name, ORGANISER)
            name, (entries, rows) = bot.name, _places_of(session, bot, ladder)
        if reason is None:
            entries, rows = [e for e in entries if e.disqualified], [row for row in rows if row.disqualified]
            if not (entries or rows):
                where = ladder or tournament
                raise ArenaError(f"{name} is not disqualified{f' from {where!r}' if where else ''}.")
        ruling = Ruling(
            bot=name,
            reason=reason,
            public_reason=public_reason,
            ladders=list(dict.fromkeys(entry.ladder.name for entry in entries)),
            tournaments=list(dict.fromkeys(session.get_one(Tournament, row.tournament_id).name for row in rows)),
        )
        if len(ruling.places) > 1 and not everywhere:
            raise ArenaError(
                f"Where does this apply? {name} is in {', '.join(ruling.places)}. "
                "Choose one with --ladder or --tournament, or all with --everywhere."
            )
        old = next(filter(None, [entry.disqualified for entry in entries] + [row.disqualified for row in rows]), None)
        people = set[int]().union(*(entry.version.person_ids for entry in entries), *(row.person_ids for row in rows))
        new = {"disqualified": reason} | ({"public_reason": public_reason} if public_reason else {})
        subject = f"{name} in {ladder or tournament}" if ladder or tournament else name
        note(session, subject, old={"disqualified": old}, new=new, people=people)
        for entry in entries:
            entry.disqualified, entry.public_reason = reason, public_reason
        for row in rows:
            with changing_marks(session, session.get_one(Tournament, row.tournament_id), row.person_ids):
                row.disqualified, row.public_reason = reason, public_reason
        if reason is not None:
            _stop_play(session, entries)
        return ruling


def _places_of(session: Session, bot: Bot, ladder: str | None) -> tuple[Sequence[Entry], Sequence[TournamentEntry]]:
    if bot.house:
        raise NotAllowedError(f"{bot.name} is a house bot, and has no rank.")
    query = select(Entry).where(Entry.bot_id == bot.id).order_by(Entry.id)
    if ladder is not None:
        found = find_ladder(session, ladder)
        if not (entries := session.scalars(query.where(Entry.ladder_id == found.id)).all()):
            raise ArenaError(f"{bot.name} has never entered the ladder {found.name!r}.")
        return entries, []
    entered = select(TournamentEntry).join(Version).where(Version.bot_id == bot.id, ~TournamentEntry.reference)
    entries, rows = session.scalars(query).all(), session.scalars(entered.order_by(TournamentEntry.tournament_id)).all()
    if not (entries or rows):
        raise ArenaError(f"{bot.name} has entered no ladder and no tournament.")
    return entries, rows


def _rows_named(session: Session, tournament: Tournament, name: str) -> list[TournamentEntry]:
    """By the name in the standings, or else by the bot's name in the arena."""
    field, bot = [row for row in tournament.entries if not row.reference], bot_named(session, name)
    rows = [row for row in field if name_key(name) in (name_key(row.name), name_key(row.private_name or row.name))]
    if rows := rows or [row for row in field if row.version and row.version.bot is bot]:
        return rows
    raise no_such(f"entry of {tournament.name!r}", name, (row.name for row in field))


def _stop_play(session: Session, entries: Sequence[Entry]) -> None:
    entry_ids = {entry.id for entry in entries}
    for job in session.scalars(select(Job).where(Job.state == JobState.QUEUED, Job.purpose == Purpose.LADDER)).all():
        if entry_ids.intersection(entry_id for _, entry_id in job.seats):
            session.delete(job)
