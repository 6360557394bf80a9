"""Takes files into a tournament: finds out whose each is, packs it, and makes its entry."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import SubmissionError
from arena.sandbox.bundles import Bundle, pack
from arena.sandbox.settings import SandboxSettings
from arena.service.bots.jobs import queue_build
from arena.service.bots.versions import add_version, bot_named
from arena.service.course.downloads import HandIn
from arena.service.course.identity import Identity
from arena.service.course.people import called, identify
from arena.service.course.roster import enrolled, person_of
from arena.service.course.unpacking import Gathered, contents, gather, has_loose_code, is_archive
from arena.service.ladders.ladders import deadline_for
from arena.service.names import name_key, numbered, usable_name
from arena.service.tournaments.views import FoundEntry
from arena.store.accounts import User
from arena.store.base import now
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
    account: str | None = None
    people: list[Identity] = field(default_factory=list)
    note: str | None = None


def packed(hand_ins: Sequence[HandIn], scratch: Path, settings: SandboxSettings) -> list[HandedIn]:
    """What cannot be packed gets a problem, and is never dropped."""
    return [_pack(hand_in, scratch / str(index), settings) for index, hand_in in enumerate(hand_ins)]


def find_senders(session: Session, handed_in: Sequence[HandedIn]) -> None:
    """Give each the roster's account or team that sent it, and what the roster knows of those people."""
    users = enrolled(session)
    teams = [team for team in session.scalars(select(User.team).distinct()) if team]
    alone = [each for each in handed_in if not called(each.hand_in.name, teams)]
    matches = iter(identify([person for each in alone for person in each.hand_in.people], list(map(person_of, users))))
    senders: dict[int, list[User]] = {}
    for each in alone:
        found = [(person, next(matches)) for person in each.hand_in.people]
        senders[id(each)] = [users[at[0]] for _, at in found if len(at) == 1]
        each.people = [
            person_of(users[at[0]]).updated(_ids(person)) if len(at) == 1 else person for person, at in found
        ]
        each.account = next((user.team or user.name for user in senders[id(each)]), None)
    for each in handed_in:
        each.account = each.account or called(each.hand_in.name, teams)
    claims = Counter(each.account for each in handed_in)
    for each in handed_in:
        sent_by = senders.get(id(each), [])
        if sent_by and sent_by[0].team and claims[each.account] > 1:
            each.account, each.note = (
                sent_by[0].name,
                f"{each.account} sent more than one, so this is its sender's alone",
            )
        elif each.account:
            named = {person.account for person in each.people}
            each.people += [person for person in members_of(session, each.account) if person.account not in named]
            if len({user.team or user.name for user in sent_by}) > 1:
                each.note = f"its senders are not one team here, so all get its mark but only {each.account} sees it"


def members_of(session: Session, owner: str | None) -> list[Identity]:
    users = select(User).where((User.name == owner) | (User.team == owner)).order_by(User.id)
    return [] if owner is None else list(map(person_of, session.scalars(users)))


def give_names(handed_in: Sequence[HandedIn], taken: set[str]) -> None:
    """A plain file keeps its own name. Of `ada.py` and `ada.zip`, both are Ada's, and each keeps its suffix."""
    stems = Counter(name_key(usable_name(each.hand_in.name)) for each in handed_in)
    for each in handed_in:
        name = usable_name(each.hand_in.name)
        if not each.hand_in.plain:
            name = each.account or name
        elif stems[name_key(name)] > 1 and each.hand_in.whole:
            name = usable_name(each.hand_in.whole.name)
        each.name = numbered(name, taken)
        taken.add(name_key(each.name))


def file_entry(session: Session, tournament: Tournament, handed: HandedIn, reference: bool = False) -> TournamentEntry:
    return TournamentEntry(
        name=handed.name,
        owner=handed.account or usable_name(handed.hand_in.name),
        account=handed.account,
        people=None if reference else [person.known() for person in handed.people],
        late=is_late(handed, tournament.ladder),
        reference=reference,
        version=store_version(session, tournament, handed),
        problem=handed.problem,
    )


def store_version(session: Session, tournament: Tournament, handed: HandedIn, bot: Bot | None = None) -> Version | None:
    """The caller keeps the bundle's file once all else has gone well."""
    if handed.bundle is None:
        return None
    name = f"{tournament.name}:{handed.name}"
    while bot is None and bot_named(session, name):
        name += "+"
    bot = bot or Bot(name=name, key=name_key(name), owner=handed.account, tournament_id=tournament.id)
    version = add_version(session, bot, handed.bundle.digest, handed.bundle.size)
    queue_build(session, version).tournament_id = tournament.id
    return version


def is_late(handed: HandedIn, ladder: Ladder | None) -> bool:
    """The course site says so, unless a ladder's deadline or extension shows otherwise."""
    deadline: datetime | None = deadline_for(ladder, handed.account) if ladder else None
    if ladder is None or deadline is None:
        return handed.hand_in.late
    if handed.hand_in.sent_at is not None:
        return handed.hand_in.sent_at > deadline
    return handed.hand_in.late and not (deadline != ladder.deadline and now() <= deadline)


def found_entry(entry: TournamentEntry, handed: HandedIn | None, action: str = "add") -> FoundEntry:
    return FoundEntry(
        bot=entry.name,
        action=action,
        account=entry.account,
        student_id=student_ids(entry),
        late=entry.late,
        files=handed.files if handed else [],
        set_aside=handed.set_aside if handed else [],
        problem=entry.problem,
        note=handed.note if handed else None,
    )


def student_ids(entry: TournamentEntry) -> str | None:
    return " ".join(filter(None, (Identity(**each).best_id for each in entry.people or ()))) or None


def _ids(person: Identity) -> Identity:
    """The course site's own, which its sheet will use. The roster knows the rest better."""
    return Identity(canvas=person.canvas, moodle=person.moodle, github=person.github)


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
    whole = hand_in.whole
    if whole is None:
        return gather(hand_in.sent, folder, settings)
    if not whole.is_dir():
        return Gathered(whole, [whole.name], [])
    inside = {path.name: path for path in contents(whole)}
    if has_loose_code(whole) or not any(map(is_archive, inside.values())):
        return Gathered(whole, list(inside), [])
    return gather(inside, folder, settings)
