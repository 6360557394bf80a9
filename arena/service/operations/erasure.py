"""Erases a person: their account, source, output and names. Their bots' results stay, as others' rest on them.

It takes the work that records them and nobody else. What they made with others stays those others'.
"""

import secrets
from dataclasses import dataclass

from pydantic import Field
from sqlalchemy import delete, select, tuple_, update
from sqlalchemy.orm import Session, selectinload

from arena.records.owner import NOBODY
from arena.service.accounts.teams import last_author, settle_teams
from arena.service.accounts.users import require_another_organiser
from arena.service.actions import note
from arena.service.bots.owners import account_or_person, described
from arena.service.bots.participation import disable_in, take_out_of_play
from arena.service.bots.renaming import set_name
from arena.service.course.identity import Identity, squashed, words
from arena.service.course.people import identities_of
from arena.service.home import Home
from arena.service.names import name_key, usable_name
from arena.service.operations.removal import finish_removals, left_in_words, overwrite_later, rename_later
from arena.service.reviews.removal import drop_reviews
from arena.service.scheduling.unneeded_files import drop_work_of
from arena.service.views import ApiModel
from arena.store.accounts import Invitation, User
from arena.store.assignments import HandIn
from arena.store.base import now
from arena.store.bots import Author, Bot, Entry, Extension, Version
from arena.store.matches import SeatResult, StoredLog
from arena.store.operations.history import Event, EventPerson
from arena.store.people import Person
from arena.store.posts import Post
from arena.store.references import forget
from arena.store.reviews import StoredReview
from arena.store.tournaments import EntryPerson, Tournament, TournamentEntry

_ERASED = "Its owner's data was erased."
# In a name or an email address.
_MOST_WORDS = 6


class Erasure(ApiModel):
    person: str = Field(description="As `person:ID`, which names exactly this one")
    description: str
    account: str | None
    bots: list[str] = Field(description="Their source and output go, and their results stay under another name")
    versions: list[str] = Field(description="As BOT@NUMBER: theirs alone, in bots that others have worked on too")
    entries: list[str] = Field(description="Their rows, as TOURNAMENT: ENTRY")
    shared: list[str] = Field(description="Bots that they made with others, who keep them")
    team: str | None = Field(description="It has other members, and keeps its bots")
    posts: list[str] = Field(default=[], description="The organiser's texts that name them, which are not changed")
    pending: list[str] = Field(default=[], description="What could not be removed at once, and will be later")

    @property
    def lines(self) -> list[str]:
        lists = {
            "Person": [self.description],
            "Account": [self.account] if self.account else [],
            "Bots": self.bots,
            "Versions": self.versions,
            "Entries": self.entries,
            "Kept, as others worked on them too": self.shared,
        }
        return [f"{heading}: {', '.join(names)}" for heading, names in lists.items() if names]

    @property
    def left_to_do(self) -> str:
        texts = f" These texts name them, so edit them on the About page: {'; '.join(self.posts)}" if self.posts else ""
        return left_in_words(self.pending) + texts


@dataclass
class _Traces:
    person: Person
    handles: set[str]
    """The ways to write their name, as `squashed` gives them."""
    own_versions: list[Version]
    own_bots: list[Bot]
    shared_bots: list[Bot]
    entries: list[TournamentEntry]


def plan_erasure(home: Home, name: str) -> Erasure:
    with home.db.read() as session:
        return _view(session, _find_traces(session, name))


def erase(home: Home, name: str) -> Erasure:
    """`name` is an account's, or else anything that names one person."""
    with home.db.write() as session:
        traces = _find_traces(session, name)
        view = _view(session, traces)
        drop_work_of(session, [version.id for version in traces.own_versions])
        for bot in traces.own_bots:
            _erase_bot(session, bot)
        for version in traces.own_versions:
            _erase_version(session, version)
        renamed = _leave_entries(traces) + _leave_shared_bots(session, traces)
        _erase_person(session, traces)
        rename_later(session, [bot.id for bot in traces.own_bots + renamed])
        overwrite_later(session)
        note(session, "someone who was erased")
    return view.model_copy(update={"pending": finish_removals(home)})


def _find_traces(session: Session, name: str) -> _Traces:
    person = account_or_person(session, name)
    if person.user:
        require_another_organiser(session, person.user)
    authored = select(Version.bot_id).join(Author).where(Author.person_id == person.id)
    whole = select(Bot).options(selectinload(Bot.versions).selectinload(Version.authors)).order_by(Bot.id)
    bots = session.scalars(whole.where(Bot.id.in_(authored) | (Bot.person_id == person.id))).all()
    versions = [version for bot in bots for version in bot.versions if version.person_ids == {person.id}]
    own = [
        bot for bot in bots if all(each in versions or (each.removed_at and not each.authors) for each in bot.versions)
    ]
    named = select(EntryPerson.tournament_id, EntryPerson.position).where(EntryPerson.person_id == person.id)
    theirs = tuple_(TournamentEntry.tournament_id, TournamentEntry.position).in_(named)
    entries = session.scalars(select(TournamentEntry).where(theirs).order_by(TournamentEntry.tournament_id)).all()
    said = [Identity(**each.said) for entry in entries for each in entry.people if each.person is person]
    facts = [
        fact for each in identities_of(person) + said for fact in (*each.known().values(), each.email.split("@")[0])
    ]
    handles = set(map(squashed, [person.label, *facts])) - {""}
    return _Traces(person, handles, versions, own, [bot for bot in bots if bot not in own], list(entries))


def _view(session: Session, traces: _Traces) -> Erasure:
    person = traces.person
    return Erasure(
        person=f"person:{person.id}",
        description=described(person),
        account=person.user.name if person.user else None,
        bots=[bot.name for bot in traces.own_bots],
        versions=[f"{each.bot.name}@{each.number}" for each in traces.own_versions if each.bot in traces.shared_bots],
        entries=[
            f"{session.get_one(Tournament, entry.tournament_id).name}: {entry.private_name or entry.name}"
            for entry in traces.entries
        ],
        shared=[bot.name for bot in traces.shared_bots],
        team=person.team.name if person.team and len(person.team.members) > 1 else None,
        posts=_posts_naming(session, traces),
    )


def _posts_naming(session: Session, traces: _Traces) -> list[str]:
    """A name may be an ordinary word, or someone else's too, so it is for the organiser to take it out."""
    names = traces.handles | {squashed(bot.name.rpartition(":")[2]) for bot in traces.own_bots}

    def names_them(post: Post) -> bool:
        said = words(f"{post.title or ''} {post.text}")
        runs = (said[start : start + length] for start in range(len(said)) for length in range(1, _MOST_WORDS + 1))
        return any("".join(run) in names for run in runs)

    return [post.title or "About" for post in session.scalars(select(Post).order_by(Post.id)) if names_them(post)]


def _new_name() -> str:
    return f"erased-{secrets.token_hex(4)}"


def _erase_bot(session: Session, bot: Bot) -> None:
    disable_in(session, bot, _ERASED)
    set_name(session, bot, _new_name())
    bot.owned_by = NOBODY


def _erase_version(session: Session, version: Version) -> None:
    if version.bot.disabled_reason != _ERASED:
        take_out_of_play(session, version)
    version.program, version.failure, version.build_log, version.team_id = None, _ERASED, "", None
    version.warnings = []
    version.retired_at, version.removed_at = version.retired_at or now(), version.removed_at or now()
    session.execute(delete(HandIn).where(HandIn.id == version.id))
    for entry in session.scalars(select(Entry).where(Entry.version_id == version.id)):
        entry.reason, entry.disqualified = entry.reason and _ERASED, entry.disqualified and _ERASED
        entry.public_reason = None
    theirs = (SeatResult.bot_id == version.bot_id, SeatResult.version_id == version.id)
    seats = select(SeatResult.match_id, SeatResult.position).where(*theirs)
    session.execute(delete(StoredLog).where(tuple_(StoredLog.match_id, StoredLog.position).in_(seats)))
    drop_reviews(session, tuple_(StoredReview.match_id, StoredReview.position).in_(seats))


def _names_them(name: str | None, traces: _Traces) -> bool:
    return any(squashed(part) in traces.handles for part in (name or "").rpartition(":")[2].split(" & "))


def _leave_entries(traces: _Traces) -> list[Bot]:
    """What they made with others stays, but may bear their name. Returns the bots that were renamed."""
    renamed = []
    for entry in traces.entries:
        entry.people = [each for each in entry.people if each.person is not traces.person]
        bot = entry.version.bot if entry.version else None
        if not entry.people:
            entry.name = bot.name if bot and bot in traces.own_bots else _new_name()
            entry.private_name = entry.file_name = entry.team = entry.public_reason = None
            entry.problem, entry.disqualified = entry.problem and _ERASED, entry.disqualified and _ERASED
            continue
        labels = (each.person.label if each.person else Identity(**each.said).label for each in entry.people)
        others = usable_name(entry.account or " & ".join(labels))
        for column in ("name", "private_name", "file_name"):
            if _names_them(getattr(entry, column), traces) and not (bot and bot.tournament_id is None):
                setattr(entry, column, others)
        if bot and bot.tournament_id and _names_them(bot.name, traces):
            bot.name = "".join(bot.name.rpartition(":")[:2]) + f"{entry.name[:40]}-{secrets.token_hex(2)}"
            bot.key = name_key(bot.name)
            renamed.append(bot)
    return renamed


def _leave_shared_bots(session: Session, traces: _Traces) -> list[Bot]:
    """Returns those that were renamed."""
    renamed = []
    for bot in traces.shared_bots:
        for version in bot.versions:
            version.authors = [author for author in version.authors if author.person_id != traces.person.id]
        if bot.person_id == traces.person.id:
            bot.owned_by = last_author(bot)
        if _names_them(bot.name, traces):
            stem = bot.owner if bot.team_id and bot.owner else "bot"
            set_name(session, bot, "".join(bot.name.rpartition(":")[:2]) + f"{stem[:40]}-{secrets.token_hex(2)}")
            renamed.append(bot)
    return renamed


def _erase_person(session: Session, traces: _Traces) -> None:
    person, user, team_id = traces.person, traces.person.user, traces.person.team_id
    for invitation in session.scalars(select(Invitation)):
        if squashed(invitation.label) in traces.handles:
            invitation.label = ""
    _clear_history(session, person)
    person.outside_ids, person.user, person.team = [], None, None
    session.execute(delete(Extension).where(Extension.person_id == person.id))
    session.flush()
    forget(session, Person, person.id)
    session.delete(person)
    if user:
        session.execute(update(Entry).where(Entry.late_by == user.name).values(late_by="the organiser"))
        drop_reviews(session, StoredReview.user_id == user.id)
        forget(session, User, user.id)
        session.delete(user)
    session.flush()
    session.expire_all()
    settle_teams(session, [team_id] if team_id else [])


def _clear_history(session: Session, person: Person) -> None:
    """That something was done stays on the record, but not to whom or by whom."""
    about_them = Event.id.in_(select(EventPerson.event_id).where(EventPerson.person_id == person.id))
    session.execute(update(Event).where(about_them).values(subject="someone who was erased", old={}, new={}))
    session.execute(update(Event).where(Event.actor_id == person.id).values(actor="someone who was erased"))
