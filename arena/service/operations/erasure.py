"""Erases a person: their account, source, output and names. Their bots' results stay, as others' rest on them."""

import secrets
from dataclasses import dataclass

from pydantic import Field
from sqlalchemy import delete, select, tuple_, update
from sqlalchemy.orm import Session

from arena.service.accounts.users import require_another_organiser
from arena.service.bots.owners import user_named
from arena.service.bots.participation import disable_in
from arena.service.bots.renaming import set_name
from arena.service.course.identity import Identity, squashed, words
from arena.service.course.people import identify
from arena.service.course.roster import enrolled, person_of
from arena.service.home import Home
from arena.service.names import name_key, no_such, usable_name
from arena.service.operations.removal import finish_removals, left_in_words, overwrite_later, rename_later
from arena.service.reviews.removal import drop_reviews
from arena.service.scheduling.unneeded_files import drop_work_of
from arena.service.views import ApiModel
from arena.store.accounts import Credential, Invitation, User
from arena.store.base import now
from arena.store.bots import Bot, Entry, Extension
from arena.store.jobs import Job
from arena.store.matches import SeatResult, StoredLog
from arena.store.posts import Post
from arena.store.reviews import StoredReview
from arena.store.tournaments import Tournament, TournamentEntry

_ERASED = "Its owner's data was erased."
# In a name or an email address.
_MOST_WORDS = 6


class Erasure(ApiModel):
    account: str | None
    bots: list[str] = Field(description="Their source and output go, and their results stay under another name")
    entries: list[str] = Field(description="Their rows, as TOURNAMENT: ENTRY")
    team: str | None = Field(description="It has other members, and keeps its bots")
    posts: list[str] = Field(default=[], description="The organiser's texts that name them, which are not changed")
    pending: list[str] = Field(default=[], description="What could not be removed at once, and will be later")

    @property
    def left_to_do(self) -> str:
        texts = f" These texts name them, so edit them on the About page: {'; '.join(self.posts)}" if self.posts else ""
        return left_in_words(self.pending) + texts


@dataclass
class _Traces:
    user: User | None
    owners: set[str]
    handles: set[str]
    """The ways to write their name, as `squashed` gives them."""
    bots: list[Bot]
    own_entries: list[TournamentEntry]
    co_authors: dict[TournamentEntry, list[Identity]]
    """For each entry that names them, the others whom it names."""


def plan_erasure(home: Home, name: str) -> Erasure:
    with home.db.read() as session:
        return _view(session, _find_traces(session, name))


def erase(home: Home, name: str) -> Erasure:
    """`name` is an account's, or for someone who has none, that of a bot's owner or of a tournament's entry."""
    with home.db.write() as session:
        traces = _find_traces(session, name)
        view, names = _view(session, traces), {bot.id: _new_name() for bot in traces.bots}
        drop_work_of(session, names)
        for bot in traces.bots:
            _erase_bot(session, bot, names[bot.id])
        names |= _rename_shared_bots(session, traces)
        _erase_entries(traces, names)
        _erase_account(session, traces)
        rename_later(session, names)
        overwrite_later(session)
    return view.model_copy(update={"pending": finish_removals(home)})


def _new_name() -> str:
    return f"erased-{secrets.token_hex(4)}"


def _find_traces(session: Session, name: str) -> _Traces:
    user, key = user_named(session, name), name_key(name)
    owners = (
        {user.name} if user else {each for each in session.scalars(select(Bot.owner)) if each and name_key(each) == key}
    )
    if user:
        require_another_organiser(session, user)
        if user.team and session.scalars(select(User.id).where(User.team == user.team)).all() == [user.id]:
            owners.add(user.team)
    elif session.scalar(select(User.id).where(User.team.in_(owners)).limit(1)):
        owners = set()
    own, co_authors, people = _entries_naming(session, user, key, owners)
    handed_in = {entry.version.bot_id for entry in own if entry.version and ":" in entry.version.bot.name}
    bots = session.scalars(select(Bot).where(~Bot.house, Bot.owner.in_(owners) | Bot.id.in_(handed_in))).all()
    if not (user or bots or own or co_authors):
        raise no_such(
            "user, owner or entry", name, session.scalars(select(User.name).union(select(TournamentEntry.name)))
        )
    handles = {
        squashed(value) for person in people for value in (*person.known().values(), person.email.partition("@")[0])
    }
    return _Traces(user, owners, (handles | {squashed(name)}) - {""}, list(bots), own, co_authors)


def _entries_naming(
    session: Session, user: User | None, key: str, owners: set[str]
) -> tuple[list[TournamentEntry], dict[TournamentEntry, list[Identity]], list[Identity]]:
    roster = [person_of(each) for each in enrolled(session)]

    def is_them(person: Identity) -> bool:
        if person.account:
            return name_key(person.account) == key
        if user is None or user.person is None:
            return key in map(name_key, person.known().values())
        return [roster[index].account for index in identify([person], roster)[0]] == [user.name]

    own, co_authors, found = [], {}, [person_of(user)] if user else []
    for entry in session.scalars(select(TournamentEntry)):
        people = [Identity(**each) for each in entry.people or ()]
        others = [person for person in people if not is_them(person)]
        found += [person for person in people if person not in others]
        if others != people:
            co_authors[entry] = others
        labelled = entry.account is None and not entry.reference and key == name_key(entry.owner or "")
        named = user is None and entry.account is None and not entry.reference and key == name_key(entry.name)
        if entry.account in owners or labelled or named or (entry.account is None and people and not others):
            own.append(entry)
    return own, co_authors, found


def _view(session: Session, traces: _Traces) -> Erasure:
    user, entries = traces.user, dict.fromkeys([*traces.own_entries, *traces.co_authors])
    return Erasure(
        account=user.name if user else None,
        bots=[bot.name for bot in traces.bots],
        entries=[f"{session.get_one(Tournament, entry.tournament_id).name}: {entry.name}" for entry in entries],
        team=user.team if user and user.team not in traces.owners else None,
        posts=_posts_naming(session, traces),
    )


def _posts_naming(session: Session, traces: _Traces) -> list[str]:
    """A name may be an ordinary word, or someone else's too, so it is for the organiser to take it out."""
    names = traces.handles | {squashed(bot.name.rpartition(":")[2]) for bot in traces.bots}

    def names_them(post: Post) -> bool:
        said = words(f"{post.title or ''} {post.text}")
        runs = (said[start : start + length] for start in range(len(said)) for length in range(1, _MOST_WORDS + 1))
        return any("".join(run) in names for run in runs)

    return [post.title or "About" for post in session.scalars(select(Post).order_by(Post.id)) if names_them(post)]


def _erase_bot(session: Session, bot: Bot, name: str) -> None:
    disable_in(session, bot, _ERASED)
    set_name(session, bot, name)
    bot.owner = None
    for version in bot.versions:
        version.program, version.failure, version.build_log = None, _ERASED, ""
        version.retired_at, version.removed_at = version.retired_at or now(), version.removed_at or now()
    for entry in session.scalars(select(Entry).where(Entry.bot_id == bot.id)):
        entry.reason, entry.disqualified = entry.reason and _ERASED, entry.disqualified and _ERASED
    seats = select(SeatResult.match_id, SeatResult.position).where(SeatResult.bot_id == bot.id)
    session.execute(delete(StoredLog).where(tuple_(StoredLog.match_id, StoredLog.position).in_(seats)))
    drop_reviews(session, tuple_(StoredReview.match_id, StoredReview.position).in_(seats))


def _rename_shared_bots(session: Session, traces: _Traces) -> dict[int, str]:
    """What they made with others stays, but may bear their name."""
    team = traces.user.team if traces.user else None
    shared = dict.fromkeys(session.scalars(select(Bot).where(Bot.owner == team)), team) if team else {}
    for entry, others in traces.co_authors.items():
        if entry not in traces.own_entries and _names_them(entry.name, traces):
            entry.name = entry.owner = usable_name(entry.account or " & ".join(person.label for person in others))
            shared |= {entry.version.bot: entry.name} if entry.version else {}
    names = {}
    for bot, owner in shared.items():
        if _names_them(bot.name.rpartition(":")[2], traces):
            names[bot.id] = "".join(bot.name.rpartition(":")[:2]) + f"{owner[:40]}-{secrets.token_hex(2)}"
            set_name(session, bot, names[bot.id])
    return names


def _names_them(name: str, traces: _Traces) -> bool:
    return any(squashed(part) in traces.handles for part in name.split(" & "))


def _erase_entries(traces: _Traces, names: dict[int, str]) -> None:
    for entry, others in traces.co_authors.items():
        entry.people = [person.known() for person in others] or None
        if entry.owner and squashed(entry.owner) in traces.handles:
            entry.owner = entry.account
    for entry in traces.own_entries:
        entry.name = names.get(entry.version.bot_id if entry.version else 0) or _new_name()
        entry.owner = entry.account = None
        entry.problem, entry.disqualified = entry.problem and _ERASED, entry.disqualified and _ERASED


def _erase_account(session: Session, traces: _Traces) -> None:
    session.execute(delete(Extension).where(Extension.owner.in_(traces.owners)))
    for asked in (Job, StoredReview):
        session.execute(update(asked).where(asked.requested_by.in_(traces.owners)).values(requested_by=None))
    session.execute(update(Entry).where(Entry.late_by.in_(traces.owners)).values(late_by="the organiser"))
    for invitation in session.scalars(select(Invitation)):
        if squashed(invitation.label) in traces.handles:
            invitation.label = ""
    if traces.user:
        session.execute(delete(Credential).where(Credential.user_id == traces.user.id))
        drop_reviews(session, StoredReview.user_id == traces.user.id)
        session.delete(traces.user)
