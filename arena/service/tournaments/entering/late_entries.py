"""Adds late and corrected entries to a finished gauntlet. They play the same deals, and no other result changes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.records.owner import Owner
from arena.service.access import ORGANISER
from arena.service.bots.owners import everyone, one_of, owner_named, team_or_self
from arena.service.bots.submissions import require_room
from arena.service.bots.versions import playable_version
from arena.service.course.downloads import Download, is_one_bot, plain_file, read_download
from arena.service.course.enrolment import begin_grading
from arena.service.course.identity import Identity
from arena.service.course.merging import drop_unused_people
from arena.service.home import Home
from arena.service.names import name_key, numbered
from arena.service.tournaments.agenda import fix_shared_matches
from arena.service.tournaments.entering.from_ladder import stored_entry
from arena.service.tournaments.entering.intake import (
    HandedIn,
    file_entry,
    found_entry,
    give_names,
    is_late,
    packed,
    store_version,
    tie_to_senders,
)
from arena.service.tournaments.entering.senders import Senders, authors_of, give_file, senders_named, tie
from arena.service.tournaments.marking import entries_of, without_an_entry
from arena.service.tournaments.marks.adopting import adopt
from arena.service.tournaments.marks.lateness import count_as_late
from arena.service.tournaments.marks.releasing import record_changes
from arena.service.tournaments.plan import TournamentRequest, plan_of
from arena.service.tournaments.reports import find_tournament
from arena.service.tournaments.stalls import require_references
from arena.service.tournaments.views import FoundEntry, FoundField
from arena.store.assignments import Assignment
from arena.store.people import Person
from arena.store.tournaments import ScheduledMatch, Tournament, TournamentEntry, TournamentState
from arena_sdk.president import Rules


def add_entries(
    home: Home,
    name: str,
    source: Path | str,
    who: str | None = None,
    *,
    site: str | None = None,
    late: bool = False,
    dry_run: bool = False,
) -> FoundField:
    """`source` is one bot's files, a whole download, or a submitted bot's name. What has not changed is left alone."""
    require_room(home)
    with home.blobs.scratch() as scratch:
        download = _download(source, who, site, scratch, home) if isinstance(source, Path) else Download(None, [])
        handed_in = packed(download.hand_ins, scratch / "packed", home.settings.sandbox)
        if len(handed_in) == 1 and download.site is None and handed_in[0].problem:
            raise ArenaError(
                f"{source.name if isinstance(source, Path) else source} is not a bot. {handed_in[0].problem}"
            )
        with home.db.write() as session:
            tournament = _finished_gauntlet(session, name)
            fix_shared_matches(session, tournament)
            adopt(session, tournament)
            if assignment := session.get(Assignment, tournament.id):
                record_changes(session, assignment)
                begin_grading(session, assignment)
            if isinstance(source, Path):
                found = _add_files(session, tournament, handed_in, who, late)
            else:
                found = [_add_stored(session, tournament, source, who, late)]
            if any(each.action != "keep" for each in found):
                tournament.state, tournament.ended_at = TournamentState.BUILDING, None
            session.flush()
            if assignment:
                record_changes(session, assignment)
            drop_unused_people(session)
            field = FoundField(
                tournament=tournament.name,
                site=download.site,
                site_reason=download.reason,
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


def open_assignment(home: Home, request: TournamentRequest) -> str | None:
    """The name of the assignment that the request means, if it names one that is still to be graded."""
    with home.db.read() as session:
        named = select(Tournament).filter_by(key=name_key(request.name or ""), state=TournamentState.OPEN)
        if (tournament := session.scalar(named)) is None:
            return None
    others = ("ladder", "references", "limits", "deals", "matches", "precision", "seed")
    if request.rules not in (None, Rules.preset("classic"), plan_of(tournament).rules) or any(
        getattr(request, each) for each in others
    ):
        raise ArenaError(f"{tournament.name!r} is an assignment, and has its own rules, limits and opponents.")
    return tournament.name


def _download(source: Path, who: str | None, site: str | None, scratch: Path, home: Home) -> Download:
    if who is not None:
        return Download(None, [replace(plain_file(source), name=who, people=[Identity(name=who)], plain=False)])
    if source.is_dir() and is_one_bot(source):
        return Download(None, [plain_file(source)])
    return read_download(source, scratch, home.settings.sandbox, site)


def _finished_gauntlet(session: Session, name: str) -> Tournament:
    tournament = find_tournament(session, name, ORGANISER)
    if plan_of(tournament).format != "gauntlet":
        raise ArenaError(
            f"Only a gauntlet takes late entries, as its entries never meet. {tournament.name!r} is not one."
        )
    if tournament.state not in (TournamentState.FINISHED, TournamentState.OPEN):
        raise ArenaError(f"{tournament.name!r} is {tournament.state}. Entries can be added once it has finished.")
    require_references(session, tournament)
    return tournament


def _add_files(
    session: Session, tournament: Tournament, handed_in: Sequence[HandedIn], who: str | None, late: bool
) -> list[FoundEntry]:
    named = _only(entries_of(session, tournament, who), who) if who else None
    if named:
        handed_in[0].senders = Senders([(each.person, each.said) for each in named.people], named.team)
    elif who and (owner := _anyone_named(session, who)):
        handed_in[0].senders = senders_named(session, team_or_self(session, owner))
    else:
        tie_to_senders(session, tournament, handed_in)
    give_names(handed_in, set())
    earlier = [named] if named else _earlier_entries(tournament, handed_in)
    found = []
    for handed, entry in zip(handed_in, earlier, strict=True):
        action = "add"
        if entry is None:
            handed.name = numbered(
                handed.name, {name_key(each.private_name or each.name) for each in tournament.entries}
            )
            entry = _append(tournament, file_entry(session, tournament, handed))
        else:
            action = _correct(session, tournament, entry, handed, chosen=who is not None)
        if late and (action != "keep" or len(handed_in) == 1):
            count_as_late(session, tournament, entry, late=True)
        found.append(found_entry(entry, handed, action))
    return found


def _earlier_entries(tournament: Tournament, handed_in: Sequence[HandedIn]) -> list[TournamentEntry | None]:
    """The row that each would replace. No row is replaced twice."""
    field = [entry for entry in tournament.entries if not entry.reference]
    by_person, by_file = defaultdict[int, list[TournamentEntry]](list), defaultdict[str, list[TournamentEntry]](list)
    for entry in field:
        for person_id in entry.person_ids:
            by_person[person_id].append(entry)
        by_file[_what_was_said(each.said for each in entry.people)].append(entry)
    found: list[TournamentEntry | None] = []
    for handed in handed_in:
        # The same file again finds the entry that it made, even if the organiser has since said whose that is.
        said = _what_was_said(said for _, said in handed.senders.people)
        theirs = by_file[said] if said else []
        theirs = theirs or [entry for person_id in handed.senders.person_ids for entry in by_person[person_id]]
        if handed.hand_in.plain:
            theirs = [each for each in field if name_key(each.name) == name_key(handed.name)] or theirs
        theirs = [each for each in dict.fromkeys(theirs) if each not in found]
        found.append(
            _only([each for each in theirs if handed.name in (each.name, each.private_name)] or theirs, handed.name)
        )
    return found


def _what_was_said(people: Iterable[Mapping[str, str]]) -> str:
    return "".join(str(sorted(said.items())) for said in people if said)


def _anyone_named(session: Session, who: str) -> Owner | None:
    person = one_of(everyone(session, Person.on_roster.is_(True)), who)
    return owner_named(session, who) or (Owner(person.id) if person else None)


def _only(entries: Sequence[TournamentEntry], who: str) -> TournamentEntry | None:
    if len(entries) > 1:
        raise ArenaError(
            f"{who} has several entries ({', '.join(each.name for each in entries)}). Say which one it is for."
        )
    return entries[0] if entries else None


def _correct(session: Session, tournament: Tournament, entry: TournamentEntry, handed: HandedIn, chosen: bool) -> str:
    own_bot = entry.version.bot if entry.version and entry.version.bot.tournament_id == tournament.id else None
    # A roster that came later can name those whom the entry knew only from its file.
    if entry.account is None and handed.senders.account is not None:
        tie(entry, handed.senders)
        for version in own_bot.versions if own_bot else ():
            give_file(version, entry)
    if (entry.version and entry.version.digest) == (handed.bundle and handed.bundle.digest):
        return "keep"
    # A download that is taken again still holds what the organiser has since corrected.
    is_old = handed.bundle is None or (own_bot and handed.bundle.digest in {each.digest for each in own_bot.versions})
    if is_old and not chosen:
        handed.senders.note = "its present entry stays, as this one is older or cannot be read"
        return "keep"
    forget_results(session, entry)
    entry.version, entry.problem = store_version(session, tournament, handed, entry, own_bot), handed.problem
    if not chosen and (handed.hand_in.sent_at or handed.hand_in.late):
        entry.late, entry.sent_at, entry.days_late = is_late(handed, tournament.ladder), handed.hand_in.sent_at, None
    return "replace"


def _add_stored(session: Session, tournament: Tournament, bot: str, who: str | None, late: bool) -> FoundEntry:
    version = playable_version(session, bot, tournament.ladder, actor=ORGANISER)
    new = stored_entry(session, version, tournament.ladder)
    tie(new, authors_of(session, version))
    field = [each for each in tournament.entries if not each.reference]
    same_bot = [each for each in field if each.version and each.version.bot_id == version.bot_id]
    same_people = [each for each in field if each.person_ids & new.person_ids]
    entry = _only(entries_of(session, tournament, who) if who else same_bot or same_people, who or bot)
    if who and entry is None:
        raise ArenaError(f"{who} has no entry to correct. A submitted bot is entered for its own owner.")
    action = "add" if entry is None else "keep" if entry.version is version else "replace"
    entry = entry or _append(tournament, new)
    if action == "replace":
        forget_results(session, entry)
        entry.name, entry.version, entry.problem = entry.name if who else new.name, version, None
        if not who:
            entry.private_name = None
            tie(entry, authors_of(session, version))
    if new.late:
        entry.late, entry.sent_at = True, new.sent_at
    if late:
        count_as_late(session, tournament, entry, late=True)
    return found_entry(entry, None, action)


def _append(tournament: Tournament, entry: TournamentEntry) -> TournamentEntry:
    entry.position = len(tournament.entries)
    tournament.entries.append(entry)
    return entry


def forget_results(session: Session, entry: TournamentEntry) -> None:
    """Its matches stay on the record, but no longer count."""
    entry.graded = False
    lineups = select(ScheduledMatch.id, ScheduledMatch.lineup).where(
        ScheduledMatch.tournament_id == entry.tournament_id
    )
    own = [number for number, lineup in session.execute(lineups) if entry.position in lineup]
    session.execute(delete(ScheduledMatch).where(ScheduledMatch.id.in_(own)))
