"""Creates, changes and closes ladders."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session, object_session

from arena.ranking.rating import RatingSystemName
from arena.records.base import RulesField
from arena.records.errors import ArenaError, NotAllowedError
from arena.records.limits import Limits
from arena.records.match import DEFAULT_DEALS
from arena.records.owner import NOBODY, Owner
from arena.service.access import STRANGER, Actor
from arena.service.actions import Role, action, note
from arena.service.home import Home
from arena.service.ladders.deadlines import deadline_text, read_deadline
from arena.service.ladders.entries import RANKED
from arena.service.ladders.final import advance_closing, final_view, upload_times
from arena.service.ladders.pace import chooses_deals, is_resting, rated_deals
from arena.service.names import clean_name, name_key, no_such
from arena.service.new_ladder import MAIN, checked_deals, checked_limits, new_ladder
from arena.service.settings import Settings
from arena.service.views import NO_PUBLIC_REASON, Disqualified, LadderView
from arena.service.visibility import visible_ladders
from arena.store.base import now
from arena.store.bots import Bot, Entry, EntryState, Extension, Ladder, LadderState
from arena.store.people import Person
from arena_sdk.president import PRESETS, Rules, RulesError

DEFAULT_MIN_MATCHES = 40
_MOST_MIN_MATCHES = 1_000_000

ChangedLimits = Annotated[dict[str, Any] | None, Field(description="Those to change, such as move_ms")]
Deadline = Annotated[str | None, Field(description="Such as 2027-03-01 17:00, in `time_zone`")]


def find_ladder(session: Session, name: str | None) -> Ladder:
    """With no name: `main` while it is open, and after that the newest open ladder."""
    if name is None:
        is_open = Ladder.state == LadderState.OPEN
        order = (Ladder.for_class, is_open.desc(), (is_open & (Ladder.key == MAIN)).desc(), Ladder.id.desc())
        return session.scalars(select(Ladder).order_by(*order).limit(1)).one()
    ladder = session.scalar(select(Ladder).where(Ladder.key == name_key(name)))
    if ladder is None:
        raise no_such("ladder", name, session.scalars(select(Ladder.name).where(~Ladder.for_class)))
    return ladder


def require_visible_ladder(home: Home, actor: Actor, name: str | None) -> None:
    """A class's ladder is reported to everyone else as if it did not exist."""
    if name and not actor.staff and name_key(name) in home.shared(_class_ladders):
        with home.db.read() as session:
            if not session.scalar(select(exists().where(Ladder.key == name_key(name), visible_ladders(actor)))):
                raise no_such("ladder", name, session.scalars(select(Ladder.name).where(~Ladder.for_class)))


def _class_ladders(home: Home) -> set[str]:
    with home.db.read() as session:
        return set(session.scalars(select(Ladder.key).where(Ladder.for_class)))


def get_ladder(home: Home, name: str | None = None) -> LadderView:
    with home.db.read() as session:
        return _view(session, home.settings, find_ladder(session, name))


def list_ladders(home: Home, actor: Actor = STRANGER) -> list[LadderView]:
    with home.db.read() as session:
        return [
            _view(session, home.settings, ladder)
            for ladder in session.scalars(select(Ladder).where(visible_ladders(actor)).order_by(Ladder.id))
        ]


def ladder_names(home: Home, actor: Actor = STRANGER) -> list[str]:
    """Those that still play come first."""
    with home.db.read() as session:
        return list(
            session.scalars(
                select(Ladder.name)
                .where(visible_ladders(actor))
                .order_by(Ladder.state == LadderState.CLOSED, Ladder.id)
            )
        )


@action("ladders.create", Role.ORGANISER, "POST /ladders", status=201)
def create_ladder(
    home: Home,
    actor: Actor,
    name: str,
    rules: RulesField | None = None,
    limits: ChangedLimits = None,
    deals: Annotated[int | None, Field(description="In each leg. By default, the ladder chooses")] = None,
    mirror: bool = True,
    deadline: Deadline = None,
    time_zone: str | None = None,
    rating_system: RatingSystemName | None = None,
) -> LadderView:
    """Create a ladder. By default, it has the classic rules."""
    name, rules = clean_name(name, "ladder"), rules or Rules.preset("classic")
    ladder = new_ladder(home.settings, name, rules, limits or {}, deals, mirror, rating_system)
    ladder.deadline, ladder.time_zone = read_deadline(deadline, time_zone)
    with home.db.write() as session:
        if session.scalar(select(exists().where(Ladder.key == ladder.key))):
            raise ArenaError(f"There is already a ladder named {ladder.name!r}.")
        session.add(ladder)
        session.flush()
        note(session, ladder.name, new={"rules": preset_name(rules) or "custom", **ladder.limits, **_deadline(ladder)})
        return _view(session, home.settings, ladder)


@action("ladders.change", Role.ORGANISER, "POST /ladders/{name}/change")
def change_ladder(
    home: Home,
    actor: Actor,
    name: str,
    rules: RulesField | None = None,
    limits: ChangedLimits = None,
    deals: int | Literal["auto"] | None = None,
    mirror: bool | None = None,
) -> LadderView:
    """Change what is given. Rules are fixed once a bot has entered, as its validation and rating rest on them."""
    with home.db.write() as session:
        ladder = find_ladder(session, name)
        if ladder.state != LadderState.OPEN:
            raise NotAllowedError(f"The ladder {ladder.name!r} is {ladder.state}, and can no longer be changed.")
        old = _terms(home.settings, ladder)
        if rules is not None and rules != Rules.from_stored(ladder.rules):
            if session.scalar(select(exists().where(Entry.ladder_id == ladder.id, Entry.state != EntryState.FAILED))):
                raise NotAllowedError(
                    f"Bots have entered {ladder.name!r}, so its rules are fixed. Create a new ladder."
                )
            ladder.rules = rules.to_dict()
        ladder.limits = checked_limits({**ladder.limits, **(limits or {})})
        if deals is not None:
            ladder.auto_deals = deals == "auto"
            ladder.deals = DEFAULT_DEALS if deals == "auto" else checked_deals(deals)
        ladder.mirror = ladder.mirror if mirror is None else mirror
        note(session, ladder.name, old=old, new=_terms(home.settings, ladder))
        return _view(session, home.settings, ladder)


@action("ladders.deadline", Role.ORGANISER, "POST /ladders/{name}/deadline")
def set_deadline(home: Home, actor: Actor, name: str, deadline: Deadline, time_zone: str | None = None) -> LadderView:
    """Lock the entries from a moment on. A deadline of null takes it away."""
    with home.db.write() as session:
        ladder = find_ladder(session, name)
        old = _deadline(ladder)
        ladder.deadline, ladder.time_zone = read_deadline(deadline, time_zone)
        note(session, ladder.name, old=old, new=_deadline(ladder))
        return _view(session, home.settings, ladder)


@action("ladders.close", Role.ORGANISER, "POST /ladders/{name}/close")
def close_ladder(home: Home, actor: Actor, name: str, min_matches: int = DEFAULT_MIN_MATCHES) -> LadderView:
    """Lock the entries, and end the season with a final in which each owner's one bot plays at least `min_matches`.

    With a minimum of 0 there is no final, and the leaderboard is frozen as it stands.
    """
    if not 0 <= min_matches <= _MOST_MIN_MATCHES:
        raise ArenaError(f"The minimum of matches must be from 0 to {_MOST_MIN_MATCHES:,}.")
    with home.db.write() as session:
        ladder = find_ladder(session, name)
        if ladder.state == LadderState.CLOSED:
            raise NotAllowedError(f"The ladder {ladder.name!r} is already closed.")
        ladder.state, ladder.min_matches = LadderState.CLOSING, min_matches
        ladder.locked_at = ladder.locked_at or now()
        advance_closing(session, ladder, upload_times(home))
        note(session, ladder.name, new={"min_matches": min_matches})
        return _view(session, home.settings, ladder)


def _terms(settings: Settings, ladder: Ladder) -> dict[str, Any]:
    length = {"deals": "auto" if ladder.auto_deals else ladder.deals, "mirror": ladder.mirror}
    return {**ladder.rules, **dict(ladder_limits(settings, ladder)), **length}


def _deadline(ladder: Ladder) -> dict[str, str | None]:
    return {"deadline": deadline_text(ladder.deadline, ladder.time_zone) if ladder.deadline else None}


def deadline_for(ladder: Ladder, *owners: Owner) -> datetime | None:
    """With any extension that these people or teams have. A member's holds for the whole team."""
    if ladder.deadline is None or (session := object_session(ladder)) is None:
        return ladder.deadline
    people = Person.id.in_([owner.person_id for owner in owners if owner.person_id])
    teams = {*session.scalars(select(Person.team_id).where(people)), *(owner.team_id for owner in owners)} - {None}
    members = select(Person.id).where(people | Person.team_id.in_(teams))
    theirs = Extension.team_id.in_(teams) | Extension.person_id.in_(members)
    return max(
        [ladder.deadline, *session.scalars(select(Extension.deadline).where(Extension.ladder_id == ladder.id, theirs))]
    )


def _was_open(ladder: Ladder, moment: datetime) -> bool:
    """An upload that arrived just before the organiser began to close the ladder may be stored only afterwards."""
    if ladder.state == LadderState.CLOSING and ladder.locked_at is not None:
        return moment < ladder.locked_at
    return ladder.state == LadderState.OPEN


def accepts_entries(ladder: Ladder, moment: datetime, owner: Owner = NOBODY) -> bool:
    return _was_open(ladder, moment) and moment <= (deadline_for(ladder, owner) or moment)


def require_open(ladder: Ladder, moment: datetime, owner: Owner = NOBODY) -> None:
    if not _was_open(ladder, moment):
        raise NotAllowedError(f"The ladder {ladder.name!r} is {ladder.state}, so its entries are locked.")
    if (deadline := deadline_for(ladder, owner)) is not None and moment > deadline:
        passed = deadline_text(deadline, ladder.time_zone)
        raise NotAllowedError(f"The deadline of the ladder {ladder.name!r} passed at {passed}.")


def ladder_limits(settings: Settings, ladder: Ladder) -> Limits:
    return settings.limits.model_copy(update=ladder.limits)


def preset_name(rules: Rules) -> str | None:
    for name in PRESETS:
        try:
            if Rules.preset(name).with_players(rules.players) == rules:
                return name
        except RulesError:
            continue
    return None


def _view(session: Session, settings: Settings, ladder: Ladder) -> LadderView:
    rules = Rules.from_stored(ladder.rules)
    ruled_out = (
        select(Bot.name, func.coalesce(Entry.public_reason, NO_PUBLIC_REASON))
        .join(Entry.bot)
        .where(Entry.ladder_id == ladder.id, Entry.disqualified.is_not(None))
        .distinct()
        .order_by(Bot.name)
    )
    return LadderView(
        name=ladder.name,
        rules=rules,
        preset=preset_name(rules),
        limits=ladder_limits(settings, ladder),
        deals=ladder.deals,
        auto_deals=chooses_deals(ladder),
        rated_deals=rated_deals(ladder),
        resting=is_resting(session, settings, ladder),
        mirror=ladder.mirror,
        validation_deals=settings.ladder.validation_deals,
        rating_system=ladder.rating_system,
        state=ladder.state.value,
        accepts_entries=accepts_entries(ladder, now()),
        deadline=ladder.deadline,
        time_zone=ladder.time_zone,
        min_matches=ladder.min_matches,
        bots=session.scalar(select(func.count()).where(Entry.ladder_id == ladder.id, RANKED)) or 0,
        matches=ladder.matches,
        final=final_view(session, ladder),
        disqualified=[Disqualified(bot=bot, reason=reason) for bot, reason in session.execute(ruled_out)],
    )
