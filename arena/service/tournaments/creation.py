"""Creates a tournament: fixes its plan, freezes its field and queues the builds. A scheduler does the rest."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from random import Random

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, SubmissionError
from arena.records.limits import Limits
from arena.records.match import DEFAULT_DEALS, new_seed
from arena.sandbox.bundles import Bundle, pack
from arena.service.bots.house import HOUSE_BOTS, ensure_house_bots, house_version
from arena.service.bots.jobs import queue_build
from arena.service.bots.submissions import require_room
from arena.service.bots.versions import add_version, bot_named, playable_version
from arena.service.home import Home
from arena.service.ladders.ladders import find_ladder, ladder_limits
from arena.service.names import clean_name, name_key, numbered, usable_name
from arena.service.settings import Settings, checked
from arena.service.tournaments.plan import TournamentPlan, TournamentRequest
from arena.service.tournaments.reports import summary
from arena.service.tournaments.submissions import Submission, named, unwrapped
from arena.service.tournaments.views import TournamentView
from arena.store.bots import Bot, Entry, Ladder, Version
from arena.store.tournaments import UNDER_WAY, Tournament, TournamentEntry
from arena_sdk.president import Rules

DEFAULT_REFERENCES = ("thrifty", "greedy", "lowest")


@dataclass(frozen=True)
class _Packed:
    submission: Submission
    reference: bool
    file: Path
    bundle: Bundle | None = None
    problem: str | None = None


def create_tournament(
    home: Home,
    request: TournamentRequest,
    files: Sequence[Path] = (),
    reference_files: Sequence[Path] = (),
    suggested_name: str | None = None,
) -> TournamentView:
    """For the organiser alone. `files` are further entries, on this machine; a broken one is reported, not refused."""
    if request.top and (request.bots or files):
        raise ArenaError("Either name the entries or take the top of a ladder, not both.")
    if reference_files and request.format != "gauntlet":
        raise ArenaError(f"Only the format gauntlet has references, and this one is {request.format}.")
    require_room(home)
    ensure_house_bots(home)
    with ExitStack() as stack:
        scratch = stack.enter_context(home.blobs.scratch())
        packed = [
            _pack(home.settings, submission, index >= len(files), scratch / str(index))
            for index, submission in enumerate(named([*files, *reference_files]))
        ]
        session = stack.enter_context(home.db.write())
        from_ladder = request.ladder is not None or not (request.bots or files)
        ladder = find_ladder(session, request.ladder) if from_ladder else None
        name = _free_name(session, request.name, suggested_name or request.format)
        plan = _plan(home.settings, request, ladder).model_dump(mode="json")
        tournament = Tournament(
            name=name, key=name_key(name), plan=plan, seed=request.seed or new_seed(), ladder=ladder
        )
        session.add(tournament)
        session.flush()
        entries = _stored_entries(session, request, ladder, whole_ladder=not (request.bots or files))
        entries += _stored_references(session, request, ladder, by_default=not reference_files)
        entries += [_file_entry(session, tournament, each) for each in packed]
        tournament.entries = _seeded(session, tournament, entries)
        handed_in = packed or any(entry.version and entry.version.bot.tournament_id for entry in entries)
        tournament.published = request.format != "gauntlet" and not handed_in
        session.flush()
        for each in packed:
            if each.bundle:
                home.blobs.keep(each.file, each.bundle.digest)
        return summary(session, tournament)


def _pack(settings: Settings, submission: Submission, reference: bool, file: Path) -> _Packed:
    try:
        return _Packed(submission, reference, file, bundle=pack(unwrapped(submission.source), file, settings.sandbox))
    except (SubmissionError, PermissionError) as error:
        if reference:
            raise ArenaError(f"The reference bot {submission.source} cannot be used: {error}") from error
        # Other people will read this, and the folder's place is the organiser's business.
        problem = str(error).replace(str(submission.source), submission.source.name)
        return _Packed(submission, reference, file, problem=problem)


def _free_name(session: Session, wanted: str | None, suggested: str) -> str:
    # A file's bot is stored as TOURNAMENT:NAME, which must not pass for a house bot.
    taken = {"house", *session.scalars(select(Tournament.key))}
    name = usable_name(suggested) if wanted is None else clean_name(wanted, "tournament")
    if session.scalar(select(Tournament.id).where(Tournament.key == name_key(name), UNDER_WAY)):
        raise ArenaError(f"The tournament {name!r} is under way. Resume it, cancel it, or choose another name.")
    if wanted is not None and name_key(name) in taken:
        raise ArenaError(f"The name {name!r} is taken. Choose another for this tournament.")
    return numbered(name, taken)


def _plan(settings: Settings, request: TournamentRequest, ladder: Ladder | None) -> TournamentPlan:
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
    )


def _leaderboard(session: Session, ladder: Ladder) -> Sequence[Bot]:
    listed = select(Bot).join(Entry, Entry.bot_id == Bot.id).where(Entry.ladder_id == ladder.id, Entry.listed.is_(True))
    return session.scalars(listed.order_by(Entry.score.desc(), Entry.id)).all()


def _stored_entries(
    session: Session, request: TournamentRequest, ladder: Ladder | None, whole_ladder: bool
) -> list[TournamentEntry]:
    if ladder and whole_ladder:
        if not (bots := _leaderboard(session, ladder)[: request.top]):
            raise ArenaError(f"The ladder {ladder.name!r} has no bots yet. Submit some, or name the entries.")
        return [_listed_entry(session, bot, ladder) for bot in bots]
    versions = [_version(session, reference, ladder) for reference in request.bots]
    for index, version in enumerate(versions):
        if version in versions[:index]:
            raise ArenaError(f"Version {version.number} of {version.bot.name} is entered twice.")
    bot_ids = [version.bot_id for version in versions]
    return [_entry(version, tell_version=bot_ids.count(version.bot_id) > 1) for version in versions]


def _listed_entry(session: Session, bot: Bot, ladder: Ladder) -> TournamentEntry:
    try:
        return _entry(playable_version(session, bot.name, ladder))
    except ArenaError as error:
        return TournamentEntry(name=bot.name, owner=bot.owner, account=bot.owner, reference=False, problem=str(error))


def _stored_references(
    session: Session, request: TournamentRequest, ladder: Ladder | None, by_default: bool
) -> list[TournamentEntry]:
    if request.format == "gauntlet" and by_default and not request.references:
        return [_entry(house_version(session, name), reference=True) for name in DEFAULT_REFERENCES]
    return [_entry(_version(session, name, ladder), reference=True) for name in request.references]


def _version(session: Session, reference: str, ladder: Ladder | None) -> Version:
    if reference in HOUSE_BOTS and bot_named(session, reference) is None:
        return house_version(session, reference)
    return playable_version(session, reference, ladder)


def _entry(version: Version, *, reference: bool = False, tell_version: bool = False) -> TournamentEntry:
    name = f"{version.bot.name}@{version.number}" if tell_version else version.bot.name
    owner = version.bot.owner
    return TournamentEntry(name=name, owner=owner, account=owner, reference=reference, version=version)


def _file_entry(session: Session, tournament: Tournament, packed: _Packed) -> TournamentEntry:
    version = None
    if packed.bundle:
        name = f"{tournament.name}:{packed.submission.name}"
        bot = Bot(name=name, key=name_key(name), tournament_id=tournament.id)
        version = add_version(session, bot, packed.bundle.digest, packed.bundle.size)
        queue_build(session, version).tournament_id = tournament.id
    name, owner = packed.submission.name, packed.submission.owner
    return TournamentEntry(name=name, owner=owner, reference=packed.reference, version=version, problem=packed.problem)


def _seeded(session: Session, tournament: Tournament, entries: list[TournamentEntry]) -> list[TournamentEntry]:
    """The ladder's bots by rank, then the other entries by lot, then the reference bots as they were given."""
    ranked = _leaderboard(session, tournament.ladder) if tournament.ladder else ()
    ranks = {bot.id: rank for rank, bot in enumerate(ranked)}
    field = [entry for entry in entries if not entry.reference]
    Random(f"{tournament.seed}/seeding").shuffle(field)
    field.sort(key=lambda entry: ranks.get(entry.version.bot_id, len(ranks)) if entry.version else len(ranks) + 1)
    ordered = field + [entry for entry in entries if entry.reference]
    for position, entry in enumerate(ordered):
        entry.position = position
    return ordered
