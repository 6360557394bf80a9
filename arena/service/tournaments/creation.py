"""Creates a tournament: fixes its plan, freezes its field and queues the builds. A scheduler does the rest."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload, selectinload

from arena.ranking.formats.knockout import MOST_EXTRA_MATCHES
from arena.ranking.marks import split_scheme
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.match import DEFAULT_DEALS
from arena.service.access import ORGANISER
from arena.service.actions import note
from arena.service.bots.house import HOUSE_BOTS, ensure_house_bots, house_version
from arena.service.bots.submissions import require_room
from arena.service.bots.versions import bot_named, playable_version
from arena.service.course.downloads import Download, plain_file, read_download
from arena.service.home import Home
from arena.service.ladders.ladders import ladder_limits
from arena.service.names import clean_name, name_key, numbered, usable_name
from arena.service.settings import Settings, checked
from arena.service.tournaments.entering.from_ladder import (
    awaited_uploads,
    ladder_field,
    ladder_meant,
    seeded,
    stored_entry,
)
from arena.service.tournaments.entering.intake import file_entries, found_entry, give_names, packed, tie_to_senders
from arena.service.tournaments.entering.senders import authors_of, tie
from arena.service.tournaments.marking import without_an_entry
from arena.service.tournaments.marks.adopting import adopt
from arena.service.tournaments.plan import LadderField, TournamentPlan, TournamentRequest, scheme_of
from arena.service.tournaments.reports import summary
from arena.service.tournaments.schedule import tournament_seed
from arena.service.tournaments.views import FoundField, TournamentView
from arena.store.base import now
from arena.store.bots import Ladder, Version
from arena.store.people import Person
from arena.store.tournaments import UNDER_WAY, Tournament, TournamentEntry
from arena_sdk.president import Rules

DEFAULT_REFERENCES = ("thrifty", "greedy", "lowest")


def create_tournament(
    home: Home,
    request: TournamentRequest,
    files: Sequence[Path] = (),
    reference_files: Sequence[Path] = (),
    download: Path | None = None,
) -> TournamentView:
    """For the staff alone. Each of `files` is a further entry, and `download` is a folder or an archive of many.

    A broken entry is reported, not refused.
    """
    return start_tournament(home, request, files, reference_files, download)[0]


def start_tournament(
    home: Home,
    request: TournamentRequest,
    files: Sequence[Path] = (),
    reference_files: Sequence[Path] = (),
    download: Path | None = None,
    *,
    dry_run: bool = False,
) -> tuple[TournamentView, FoundField]:
    """As `create_tournament`, and also says who was found. A dry run does the same work, and then undoes it."""
    whole_ladder = not (request.bots or files or download)
    if request.top and not whole_ladder:
        raise ArenaError("Either name the entries or take the top of a ladder, not both.")
    if request.site and not download:
        raise ArenaError("A course site goes with its download. Give that as one zip or folder.")
    if reference_files and request.format != "gauntlet":
        raise ArenaError(f"Only the format gauntlet has references, and this one is {request.format}.")
    require_room(home)
    ensure_house_bots(home)
    with ExitStack() as stack:
        scratch, settings = stack.enter_context(home.blobs.scratch()), home.settings.sandbox
        read = read_download(download, scratch, settings, request.site) if download else Download(None, [])
        handed_in = packed([*read.hand_ins, *map(plain_file, files)], scratch / "entries", settings)
        references = packed(list(map(plain_file, reference_files)), scratch / "references", settings)
        if broken := next((each for each in references if each.problem), None):
            raise ArenaError(f"The reference bot {broken.hand_in.whole} cannot be used: {broken.problem}")
        # Looking up a large field takes seconds, so it is done before the write lock is taken.
        with home.db.read() as session:
            ladder = ladder_meant(session, request.ladder) if request.ladder is not None or whole_ladder else None
            started, unsettled = now(), None
            if ladder and whole_ladder:
                with_failed = request.format == "gauntlet" and not request.top
                wanted = LadderField(top=request.top, all_bots=request.all_bots, with_failed=with_failed)
                if not (stored := ladder_field(session, ladder, wanted, started)):
                    raise ArenaError(
                        f"The ladder {ladder.name!r} has no bots yet. "
                        "Choose another ladder, submit some, or name the entries."
                    )
                unsettled = wanted if session.scalar(awaited_uploads(ladder.id, started).limit(1)) else None
            else:
                stored = _named_entries(session, request, ladder)
        for each in [] if dry_run else [*handed_in, *references]:
            if each.bundle:
                home.blobs.keep(each.file, each.bundle.digest)
        session = stack.enter_context(home.db.write())
        ladder = session.get_one(Ladder, ladder.id) if ladder else None
        stored = _moved_to(session, stored)
        is_a_class = download and (download.is_dir() or read.site or len(read.hand_ins) > 1)
        suggested = plain_file(download.resolve()).name if download and is_a_class else request.format
        name = free_name(session, request.name, suggested)
        plan = new_plan(home.settings, request, ladder).model_copy(update={"unsettled": unsettled})
        tournament = Tournament(
            name=name,
            key=name_key(name),
            plan=plan.model_dump(mode="json"),
            seed=tournament_seed(session, request.seed),
            ladder=ladder,
            created_at=started,
        )
        session.add(tournament)
        session.flush()
        tie_to_senders(session, tournament, handed_in)
        give_names([*handed_in, *references], set())
        from_files = file_entries(session, tournament, handed_in)
        entries = stored + from_files + stored_references(session, request, ladder, by_default=not reference_files)
        entries += file_entries(session, tournament, references, reference=True)
        tournament.entries = seeded(session, tournament, entries)
        tournament.marks = split_scheme(request.marks) or None
        scheme_of(tournament)
        adopt(session, tournament)
        private = from_files or any(entry.version and entry.version.bot.tournament_id for entry in entries)
        tournament.published = not (private or tournament.marks or request.format == "gauntlet")
        tournament.held = request.hold
        session.flush()
        view = summary(session, tournament)
        found = FoundField(
            tournament=name,
            site=read.site,
            site_reason=read.reason,
            entries=[found_entry(entry, None) for entry in stored] + list(map(found_entry, from_files, handed_in)),
            sent_nothing=without_an_entry(session, tournament),
            ignored=read.ignored,
        )
        note(session, name, new={"format": request.format, "entries": view.entries, "scheme": tournament.marks})
        if dry_run:
            session.rollback()
        return view, found


def _moved_to(session: Session, entries: Sequence[TournamentEntry]) -> list[TournamentEntry]:
    """Give entries that were made in another session this one's versions, and the people that those record."""
    wanted = select(Version).where(Version.id.in_([entry.version.id for entry in entries if entry.version]))
    whole = wanted.options(joinedload(Version.bot), selectinload(Version.authors))
    versions = {version.id: version for version in session.scalars(whole)}
    # Holding them keeps each from being fetched alone.
    _people = session.scalars(select(Person)).all()
    for entry in entries:
        if entry.version:
            if entry.version.id not in versions:
                raise ArenaError(f"{entry.name} has just been erased. Start the tournament again.")
            entry.version = versions[entry.version.id]
            tie(entry, authors_of(session, entry.version))
    return list(entries)


def free_name(session: Session, wanted: str | None, suggested: str) -> str:
    # A file's bot is stored as TOURNAMENT:NAME, which must not pass for a house bot.
    taken = {"house", *session.scalars(select(Tournament.key))}
    name = usable_name(suggested) if wanted is None else clean_name(wanted, "tournament")
    if session.scalar(select(Tournament.id).where(Tournament.key == name_key(name), UNDER_WAY)):
        raise ArenaError(f"The tournament {name!r} is under way. Resume it, cancel it, or choose another name.")
    if wanted is not None and name_key(name) in taken:
        raise ArenaError(f"The name {name!r} is taken. Choose another for this tournament.")
    return numbered(name, taken)


def new_plan(settings: Settings, request: TournamentRequest, ladder: Ladder | None) -> TournamentPlan:
    return TournamentPlan(
        format=request.format,
        rules=request.rules or (Rules.from_stored(ladder.rules) if ladder else Rules.preset("classic")),
        limits=checked(
            Limits, {**dict(ladder_limits(settings, ladder) if ladder else settings.limits), **request.limits}
        ),
        deals=request.deals or (ladder.deals if ladder else DEFAULT_DEALS),
        mirror=(ladder.mirror if ladder else True) if request.mirror is None else request.mirror,
        validation_deals=settings.ladder.validation_deals,
        matches=request.matches,
        rounds=request.rounds,
        precision=request.precision,
        most_extra=MOST_EXTRA_MATCHES if request.format == "knockout" else 0,
    )


def _named_entries(session: Session, request: TournamentRequest, ladder: Ladder | None) -> list[TournamentEntry]:
    versions = [_version(session, reference, ladder) for reference in request.bots]
    for index, version in enumerate(versions):
        if version in versions[:index]:
            raise ArenaError(f"Version {version.number} of {version.bot.name} is entered twice.")
    bot_ids = [version.bot_id for version in versions]
    entries = [stored_entry(session, version, ladder) for version in versions]
    for entry, version in zip(entries, versions, strict=True):
        entry.name += f"@{version.number}" if bot_ids.count(version.bot_id) > 1 else ""
    return entries


def stored_references(
    session: Session, request: TournamentRequest, ladder: Ladder | None, by_default: bool
) -> list[TournamentEntry]:
    if request.format == "gauntlet" and by_default and not request.references:
        return [_entry(house_version(session, name), reference=True) for name in DEFAULT_REFERENCES]
    return [_entry(_version(session, name, ladder), reference=True) for name in request.references]


def _version(session: Session, reference: str, ladder: Ladder | None) -> Version:
    if reference in HOUSE_BOTS and bot_named(session, reference) is None:
        return house_version(session, reference)
    return playable_version(session, reference, ladder, actor=ORGANISER)


def _entry(version: Version, *, reference: bool = False) -> TournamentEntry:
    return TournamentEntry(name=version.bot.name, reference=reference, version=version)
