"""Adds late and corrected entries to a finished gauntlet. They play the same deals, and no other result changes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.service.bots.owners import owner_for
from arena.service.bots.submissions import require_room
from arena.service.bots.versions import playable_version
from arena.service.course.downloads import Download, is_one_bot, plain_file, read_download
from arena.service.course.identity import Identity
from arena.service.course.people import identify
from arena.service.home import Home
from arena.service.names import name_key, numbered
from arena.service.tournaments.agenda import fix_shared_matches
from arena.service.tournaments.creation import stored_entry
from arena.service.tournaments.intake import (
    HandedIn,
    file_entry,
    find_senders,
    found_entry,
    give_names,
    is_late,
    members_of,
    packed,
    store_version,
)
from arena.service.tournaments.marking import entries_of, without_an_entry
from arena.service.tournaments.plan import plan_of
from arena.service.tournaments.reports import find_tournament
from arena.service.tournaments.views import FoundEntry, FoundField
from arena.store.tournaments import ScheduledMatch, Tournament, TournamentEntry, TournamentState


def add_entries(
    home: Home, name: str, source: Path | str, who: str | None = None, *, late: bool = False, dry_run: bool = False
) -> FoundField:
    """`source` is one bot's files, a whole download, or a submitted bot's name. What has not changed is left alone."""
    require_room(home)
    with home.blobs.scratch() as scratch:
        download = _download(source, who, scratch, home) if isinstance(source, Path) else Download(None, [])
        handed_in = packed(download.hand_ins, scratch / "packed", home.settings.sandbox)
        if len(handed_in) == 1 and download.site is None and handed_in[0].problem:
            raise ArenaError(
                f"{source.name if isinstance(source, Path) else source} is not a bot. {handed_in[0].problem}"
            )
        with home.db.write() as session:
            tournament = _finished_gauntlet(session, name)
            fix_shared_matches(session, tournament)
            if isinstance(source, Path):
                found = _add_files(session, tournament, handed_in, who, late)
            else:
                found = [_add_stored(session, tournament, source, who, late)]
            if any(each.action != "keep" for each in found):
                tournament.state, tournament.ended_at = TournamentState.BUILDING, None
            session.flush()
            field = FoundField(
                tournament=tournament.name,
                site=download.site,
                entries=found,
                sent_nothing=without_an_entry(session, tournament),
                ignored=download.ignored,
            )
            if dry_run:
                session.rollback()
                return field
            for handed, each in zip(handed_in, found, strict=False):
                if handed.bundle and each.action != "keep":
                    home.blobs.keep(handed.file, handed.bundle.digest)
            return field


def _download(source: Path, who: str | None, scratch: Path, home: Home) -> Download:
    if who is not None:
        return Download(None, [replace(plain_file(source), name=who, people=[Identity(name=who)], plain=False)])
    if source.is_dir() and is_one_bot(source):
        return Download(None, [plain_file(source)])
    return read_download(source, scratch, home.settings.sandbox)


def _finished_gauntlet(session: Session, name: str) -> Tournament:
    tournament = find_tournament(session, name)
    if plan_of(tournament).format != "gauntlet":
        raise ArenaError(
            f"Only a gauntlet takes late entries, as its entries never meet. {tournament.name!r} is not one."
        )
    if tournament.state != TournamentState.FINISHED:
        raise ArenaError(f"{tournament.name!r} is {tournament.state}. Entries can be added once it has finished.")
    return tournament


def _add_files(
    session: Session, tournament: Tournament, handed_in: Sequence[HandedIn], who: str | None, late: bool
) -> list[FoundEntry]:
    find_senders(session, handed_in)
    if who is not None and (owner := owner_for(session, who)):
        handed_in[0].account, handed_in[0].people = owner, members_of(session, owner)
    give_names(handed_in, set())
    named = _only(entries_of(tournament, who), who) if who else None
    earlier = [named] if named else _earlier_entries(tournament, handed_in)
    found = []
    for handed, entry in zip(handed_in, earlier, strict=True):
        action = "add"
        if entry is None:
            handed.name = numbered(handed.name, {name_key(each.name) for each in tournament.entries})
            entry = _append(tournament, file_entry(session, tournament, handed))
        else:
            action = _correct(session, tournament, entry, handed, chosen=who is not None)
        entry.late |= late and (action != "keep" or len(handed_in) == 1)
        found.append(found_entry(entry, handed, action))
    return found


def _earlier_entries(tournament: Tournament, handed_in: Sequence[HandedIn]) -> list[TournamentEntry | None]:
    """The row that each would replace. No row is replaced twice."""
    field = [entry for entry in tournament.entries if not entry.reference]
    known = [(entry, Identity(**person)) for entry in field for person in entry.people or [{"name": entry.name}]]
    wanted = [handed.people[0] if handed.people else Identity(name=handed.name) for handed in handed_in]
    found: list[TournamentEntry | None] = []
    for handed, indexes in zip(handed_in, identify(wanted, [person for _, person in known]), strict=True):
        theirs = [known[at][0] for at in indexes] or [
            each for each in field if each.account and each.account == handed.account
        ]
        if handed.hand_in.plain:
            theirs = [each for each in field if name_key(each.name) == name_key(handed.name)] or theirs
        theirs = [each for each in dict.fromkeys(theirs) if each not in found]
        found.append(_only([each for each in theirs if each.name == handed.name] or theirs, handed.name))
    return found


def _only(entries: Sequence[TournamentEntry], who: str) -> TournamentEntry | None:
    if len(entries) > 1:
        raise ArenaError(
            f"{who} has several entries ({', '.join(each.name for each in entries)}). Say which one it is for."
        )
    return entries[0] if entries else None


def _correct(session: Session, tournament: Tournament, entry: TournamentEntry, handed: HandedIn, chosen: bool) -> str:
    own_bot = entry.version.bot if entry.version and entry.version.bot.tournament_id == tournament.id else None
    if entry.account is None and handed.account is not None:
        entry.account = entry.owner = handed.account
        entry.people = [person.known() for person in handed.people]
        if own_bot:
            own_bot.owner = handed.account
    if (entry.version and entry.version.digest) == (handed.bundle and handed.bundle.digest):
        return "keep"
    # A download that is taken again still holds what the organiser has since corrected.
    is_old = handed.bundle is None or (own_bot and handed.bundle.digest in {each.digest for each in own_bot.versions})
    if is_old and not chosen:
        handed.note = "its present entry stays, as this one is older or cannot be read"
        return "keep"
    handed.name, handed.account = entry.name, entry.account
    _forget_results(session, entry)
    entry.version, entry.problem = store_version(session, tournament, handed, own_bot), handed.problem
    entry.late |= is_late(handed, tournament.ladder)
    return "replace"


def _add_stored(session: Session, tournament: Tournament, bot: str, who: str | None, late: bool) -> FoundEntry:
    version = playable_version(session, bot, tournament.ladder)
    new = stored_entry(session, version, tournament.ladder)
    entry = _only(
        entries_of(tournament, who or new.name) or entries_of(tournament, who or new.account or ""), who or bot
    )
    if who and entry is None:
        raise ArenaError(f"{who} has no entry to correct. A submitted bot is entered for its own owner.")
    action = "add" if entry is None else "keep" if entry.version is version else "replace"
    entry = entry or _append(tournament, new)
    if action == "replace":
        _forget_results(session, entry)
        entry.name, entry.version, entry.problem = entry.name if who else new.name, version, None
    entry.late |= late or new.late
    return found_entry(entry, None, action)


def _append(tournament: Tournament, entry: TournamentEntry) -> TournamentEntry:
    entry.position = len(tournament.entries)
    tournament.entries.append(entry)
    return entry


def _forget_results(session: Session, entry: TournamentEntry) -> None:
    """Its matches stay on the record, but no longer count."""
    lineups = select(ScheduledMatch.id, ScheduledMatch.lineup).where(
        ScheduledMatch.tournament_id == entry.tournament_id
    )
    own = [number for number, lineup in session.execute(lineups) if entry.position in lineup]
    session.execute(delete(ScheduledMatch).where(ScheduledMatch.id.in_(own)))
