"""Takes files into a tournament: packs each, and makes its entry."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import SubmissionError
from arena.records.owner import Owner
from arena.sandbox.bundles import Bundle, pack
from arena.sandbox.settings import SandboxSettings
from arena.service.bots.jobs import build_job, queue_build
from arena.service.bots.versions import add_version, bot_named
from arena.service.course.downloads import HandIn
from arena.service.course.identity import Identity
from arena.service.course.people import identities_of
from arena.service.course.unpacking import Gathered, contents, gather, has_loose_code, is_archive
from arena.service.ladders.deadlines import deadline_text
from arena.service.ladders.ladders import deadline_for
from arena.service.names import name_key, numbered, usable_name
from arena.service.tournaments.entering.senders import Senders, find_senders, give_file, tie
from arena.service.tournaments.views import FoundEntry
from arena.store.assignments import Assignment
from arena.store.bots import Bot, Ladder, Version
from arena.store.tournaments import Tournament, TournamentEntry


@dataclass
class HandedIn:
    """A hand-in on its way to being an entry. It has either a `bundle`, which lies in `file`, or a `problem`."""

    hand_in: HandIn
    file: Path
    files: list[str] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    bundle: Bundle | None = None
    problem: str | None = None
    name: str = ""
    senders: Senders = field(default_factory=Senders)


def packed(hand_ins: Sequence[HandIn], scratch: Path, settings: SandboxSettings) -> list[HandedIn]:
    """What cannot be packed gets a problem, and is never dropped."""
    return [_pack(hand_in, scratch / str(index), settings) for index, hand_in in enumerate(hand_ins)]


def tie_to_senders(session: Session, tournament: Tournament, handed_in: Sequence[HandedIn]) -> None:
    found = find_senders(session, tournament, [each.hand_in for each in handed_in])
    for handed, senders in zip(handed_in, found, strict=True):
        handed.senders = senders
    if (terms := session.get(Assignment, tournament.id) or tournament.ladder) and terms.deadline:
        for handed in handed_in:
            _read_local_time(handed, terms.deadline, terms.time_zone or "UTC")


def _read_local_time(handed: HandedIn, deadline: datetime, zone: str) -> None:
    if (local := handed.hand_in.local_time) and MINYEAR < local.year < MAXYEAR:
        handed.hand_in.sent_at = local.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)
        # Only within a day of the deadline, or after it, could the zone change a mark.
        if handed.hand_in.sent_at > deadline - timedelta(days=1):
            read_as = f"its time has no zone, and is read as {deadline_text(handed.hand_in.sent_at, zone)}"
            handed.senders.note = "; ".join(filter(None, [handed.senders.note, read_as]))


def give_names(handed_in: Sequence[HandedIn], taken: set[str]) -> None:
    """A plain file keeps its own name. Of `ada.py` and `ada.zip`, both are Ada's, and each keeps its suffix."""
    stems = Counter(name_key(usable_name(each.hand_in.name)) for each in handed_in)
    for each in handed_in:
        name = usable_name(each.hand_in.name)
        if not each.hand_in.plain:
            name = each.senders.account or name
        elif stems[name_key(name)] > 1 and each.hand_in.whole:
            name = usable_name(each.hand_in.whole.name)
        each.name = numbered(name, taken)
        taken.add(name_key(each.name))


def file_entry(session: Session, tournament: Tournament, handed: HandedIn, reference: bool = False) -> TournamentEntry:
    return file_entries(session, tournament, [handed], reference)[0]


def file_entries(
    session: Session, tournament: Tournament, handed_in: Sequence[HandedIn], reference: bool = False
) -> list[TournamentEntry]:
    """Each gets a new bot. It flushes only twice, as a whole class is stored under the write lock."""
    entries, versions = [_entry(tournament, each, reference) for each in handed_in], []
    taken = set(session.scalars(select(Bot.key).where(Bot.key.startswith(name_key(tournament.name), autoescape=True))))
    with session.no_autoflush:
        for entry, handed in zip(entries, handed_in, strict=True):
            if handed.bundle:
                name = f"{tournament.name}:{entry.name}"
                while name_key(name) in taken:
                    name += "+"
                taken.add(name_key(name))
                bot = Bot(name=name, key=name_key(name), tournament_id=tournament.id)
                entry.version = Version(bot=bot, number=1, digest=handed.bundle.digest, size=handed.bundle.size)
                give_file(entry.version, entry)
                versions.append(entry.version)
    session.add_all(versions)
    session.flush()
    session.add_all(build_job(version, tournament.id) for version in versions)
    session.flush()
    return entries


def _entry(tournament: Tournament, handed: HandedIn, reference: bool) -> TournamentEntry:
    entry = TournamentEntry(
        name=handed.name,
        private_name=None if handed.hand_in.plain else handed.name,
        file_name=usable_name(handed.hand_in.name),
        late=is_late(handed, tournament.ladder),
        sent_at=handed.hand_in.sent_at,
        reference=reference,
        problem=handed.problem,
    )
    if entry.private_name and tournament.published and not tournament.names_public:
        entry.name = numbered_entry(tournament, len(tournament.entries))
    tie(entry, handed.senders)
    return entry


def numbered_entry(tournament: Tournament, position: int) -> str:
    """The public name of an entry that is named after a student."""
    # In order, the last numbers would show who was late.
    drawn = Random(f"{tournament.seed}/name/{position}").randrange(1_000, 10_000)
    return numbered(f"entry-{drawn}", {name_key(each.name) for each in tournament.entries})


def store_version(
    session: Session, tournament: Tournament, handed: HandedIn, entry: TournamentEntry, bot: Bot | None = None
) -> Version | None:
    """The caller keeps the bundle's file once all else has gone well."""
    if handed.bundle is None:
        return None
    name = f"{tournament.name}:{entry.name}"
    while bot is None and bot_named(session, name):
        name += "+"
    bot = bot or Bot(name=name, key=name_key(name), tournament_id=tournament.id)
    version = add_version(session, bot, handed.bundle.digest, handed.bundle.size)
    give_file(version, entry)
    queue_build(session, version).tournament_id = tournament.id
    return version


def is_late(handed: HandedIn, ladder: Ladder | None) -> bool:
    """The course site says so, unless the time of sending and a ladder's deadline show otherwise."""
    owners = [Owner(each) for each in handed.senders.person_ids]
    deadline: datetime | None = deadline_for(ladder, *owners) if ladder else None
    sent_at = handed.hand_in.sent_at
    return sent_at > deadline if sent_at and deadline else handed.hand_in.late


def found_entry(entry: TournamentEntry, handed: HandedIn | None, action: str = "add") -> FoundEntry:
    return FoundEntry(
        bot=entry.private_name or entry.name,
        action=action,
        account=entry.account,
        student_id=student_ids(entry),
        late=entry.late,
        files=handed.files if handed else [],
        set_aside=handed.set_aside if handed else [],
        problem=entry.problem,
        note=handed.senders.note if handed else None,
        by_name=any(each.by_name for each in entry.people),
    )


def student_ids(entry: TournamentEntry) -> str | None:
    ids = (
        (each.person and identities_of(each.person)[0].best_id) or Identity(**each.said).best_id
        for each in entry.people
    )
    return " ".join(filter(None, ids)) or None


def _pack(hand_in: HandIn, file: Path, settings: SandboxSettings) -> HandedIn:
    handed = HandedIn(hand_in, file, list(hand_in.sent), list(hand_in.set_aside))
    file.parent.mkdir(parents=True, exist_ok=True)
    folder = file.with_suffix(".files") / "bot"
    try:
        gathered = _gathered(hand_in, folder, settings)
        handed.files, handed.set_aside = gathered.files, hand_in.set_aside + gathered.set_aside
        handed.bundle = pack(gathered.source, file, settings)
    except (SubmissionError, PermissionError) as error:
        # Other people will read this, and where the files lie is the organiser's business.
        handed.problem = str(error).replace(f"{folder}/", "")
        for path in filter(None, [hand_in.whole, *hand_in.sent.values()]):
            handed.problem = handed.problem.replace(str(path), path.name)
    return handed


def _gathered(hand_in: HandIn, folder: Path, settings: SandboxSettings) -> Gathered:
    if hand_in.problem:
        raise SubmissionError(hand_in.problem)
    whole = hand_in.whole
    if whole is None:
        return gather(hand_in.sent, folder, settings)
    if not whole.is_dir():
        return Gathered(whole, [whole.name], [])
    inside = {path.name: path for path in contents(whole)}
    if has_loose_code(whole) or not any(map(is_archive, inside.values())):
        return Gathered(whole, list(inside), [])
    return gather(inside, folder, settings)
