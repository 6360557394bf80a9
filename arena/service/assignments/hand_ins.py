"""Takes a student's hand-in, gives its receipt, and lets them choose which one counts."""

import secrets
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.records.owner import Owner
from arena.sandbox.bundles import pack
from arena.service.access import Actor
from arena.service.actions import Role, acting, action, note
from arena.service.assignments.finding import display_name, find_assignment, find_students
from arena.service.assignments.views import HandInReceipt, HandInView
from arena.service.bots.jobs import queue_build
from arena.service.bots.owners import people_of, record_authors, team_or_self
from arena.service.bots.submissions import Receipt, require_room
from arena.service.bots.versions import add_version, bot_named
from arena.service.course.enrolment import add_students, students_of
from arena.service.home import Home
from arena.service.ladders.deadlines import deadline_text
from arena.service.names import name_key, usable_name
from arena.service.reports.matches import private_log
from arena.service.tournaments.entering.senders import authors_of, tie
from arena.service.tournaments.marks.lateness import Deadlines
from arena.service.tournaments.marks.of_students import Work, work_of
from arena.service.tournaments.marks.releasing import changing_marks, record_changes
from arena.store.assignments import Assignment, Choice, HandIn
from arena.store.base import LARGEST_ID, now
from arena.store.bots import Bot
from arena.store.matches import SeatResult
from arena.store.people import Person
from arena.store.tournaments import TournamentEntry

_DAY = timedelta(days=1)


def hand_in(
    home: Home,
    actor: Actor,
    source: Path,
    received_at: datetime,
    *,
    name: str,
    file_name: str | None = None,
    owner: str | None = None,
    late: bool = False,
) -> Receipt:
    """It is for the sender's team as it is now. The organiser names an `owner`, and with `late` is never too late."""
    if (owner or late) and not actor.organiser:
        raise NotAllowedError("Only the organiser may hand in for someone else, or after hand-ins have closed.")
    require_room(home)
    with home.blobs.scratch() as scratch:
        bundle = pack(source, scratch / "bundle", home.settings.sandbox)
        with home.db.write() as session:
            assignment = find_assignment(session, name, actor)
            whose, people = _senders(session, assignment, actor, owner)
            if assignment.practice_id is None:
                raise NotAllowedError(f"{assignment.name} takes no hand-ins here. Ask the staff where to send yours.")
            earlier = work_of(session, assignment, people)
            if not late:
                sender = None if owner else actor.person_id
                require_open(
                    session, assignment, earlier[sender].partners | {sender} if sender else people, received_at
                )
            if not actor.organiser:
                _require_room_for(home, earlier[actor.person_id or 0], bundle.digest, bundle.size)
            position = _next_position(session, assignment)
            bot = _new_bot(session, assignment, whose)
            version = add_version(session, bot, bundle.digest, bundle.size)
            version.received_at, version.sender_id = received_at, actor.person_id
            version.add_warnings(bundle.warnings)
            record_authors(version, people, whose.team_id)
            entry = TournamentEntry(tournament_id=assignment.practice_id, position=position, name=bot.name)
            tie(entry, authors_of(session, version))
            entry.version = version
            row = HandIn(version=version, assignment_id=assignment.id, position=position)
            row.file_name = usable_name(file_name or source.resolve().name)
            row.practises = practice_left(assignment, earlier.values()) > 0
            session.add_all([entry, row])
            queue_build(session, version).tournament_id = assignment.practice_id
            add_students(session, assignment.id, people)
            with acting("hand_ins.add", actor):
                record_changes(session, assignment, people)
            if owner:
                with acting("hand_ins.add", actor):
                    note(
                        session,
                        f"{owner} in {assignment.name}",
                        new={"hand-in": version.id, "late": late},
                        people=people,
                    )
            home.blobs.keep(scratch / "bundle", bundle.digest)
            return Receipt(bot.name, version.number, version.id, bundle.warnings)


@action("hand_ins.show", Role.MEMBER, "GET /assignments/{name}/hand-ins/{number}", submitting=True)
def show_hand_in(home: Home, actor: Actor, name: str, number: int) -> HandInReceipt:
    """A hand-in's receipt, with the result of its check and its practice score."""
    with home.db.read() as session:
        assignment = find_assignment(session, name, actor)
        return _receipt(session, assignment, _find(session, assignment, number, actor), actor)


@action("hand_ins.choose", Role.MEMBER, "POST /assignments/{name}/hand-ins/{number}/choose")
def choose(home: Home, actor: Actor, name: str, number: int, asked_at: datetime | None = None) -> HandInReceipt:
    """Make an earlier hand-in the one that counts, until there is a newer one."""
    moment = asked_at or now()
    with home.db.write() as session:
        assignment = find_assignment(session, name, actor)
        chosen = _find(session, assignment, number, actor)
        people = chosen.version.person_ids
        if not (actor.organiser or actor.took_part_in(chosen.version)):
            raise NotAllowedError("Only the organiser and those whom it was for may choose a hand-in.")
        if chosen.problem:
            raise ArenaError(f"Hand-in {number} failed its check, so it cannot be chosen.")
        if not actor.organiser:
            work = work_of(session, assignment, people)
            # Someone who has since handed in with others is not taken back to an old team's work.
            people = {each for each in people if work[each].hand_in is work[actor.person_id or 0].hand_in}
            require_open(session, assignment, people, moment)
        with changing_marks(session, assignment.tournament, people):
            for person_id in people:
                session.merge(Choice(assignment_id=assignment.id, person_id=person_id, version_id=number, at=moment))
        assignment.has_news = True
        note(session, assignment.name, new={"hand-in that counts": number}, people=people)
        return _receipt(session, assignment, chosen, actor)


def hand_in_stored_as(home: Home, actor: Actor, bot: str) -> HandInView | None:
    """If this bot is a hand-in that the actor may read."""
    with home.db.read() as session:
        stored = bot_named(session, bot)
        row = session.get(HandIn, stored.versions[0].id) if stored else None
        if row is None or not actor.may_read(row.version):
            return None
        return hand_in_views(session, session.get_one(Assignment, row.assignment_id), [row], None)[0]


def require_open(session: Session, assignment: Assignment, people: Collection[int], moment: datetime) -> None:
    deadlines = Deadlines(session, assignment, people)
    if not deadlines.are_open(people, moment):
        closed = None if assignment.put_away else deadlines.closes(people)
        when = f" at {deadline_text(closed.replace(microsecond=0), assignment.time_zone)}" if closed else ""
        raise NotAllowedError(f"Hand-ins for {assignment.name} closed{when}. The staff can give an extension.")


def practice_left(assignment: Assignment, work: Collection[Work]) -> int:
    """A hand-in that fails its check uses none."""
    since = now() - _DAY
    used = (sum(each.practises and each.version.received_at > since for each in own.hand_ins) for own in work)
    return max(0, assignment.practice_a_day - max(used, default=0))


def hand_in_views(
    session: Session, assignment: Assignment, hand_ins: Sequence[HandIn], counted: HandIn | None
) -> list[HandInView]:
    deadlines = Deadlines(session, assignment, {person for each in hand_ins for person in each.version.person_ids})
    return [
        HandInView(
            id=each.id,
            assignment=assignment.name,
            file_name=each.file_name,
            digest=each.version.digest,
            size=each.version.size,
            received_at=each.version.received_at,
            people=[display_name(session.get_one(Person, person)) for person in sorted(each.version.person_ids)],
            days_late=deadlines.days_late(each.version.person_ids, each.version.received_at),
            check="failed" if each.problem else "passed" if each.checked else "waiting",
            problem=each.problem,
            counts=each is counted,
            practice="played" if each.score is not None else "waiting" if each.practises else "none",
            score=each.score,
            low=each.low,
            high=each.high,
            faults=each.faults,
            bot=each.version.bot.name,
        )
        for each in hand_ins
    ]


def _senders(session: Session, assignment: Assignment, actor: Actor, owner: str | None) -> tuple[Owner, set[int]]:
    if actor.staff and not owner:
        raise ArenaError("The staff do not hand in. The organiser can name the student whom it is for.")
    named = find_students(session, assignment, owner) if owner else [session.get_one(Person, actor.person_id)]
    if len(named) > 1 and not (assignment.teams and len({each.team_id for each in named}) == 1):
        raise ArenaError(f"{owner} is several students who do not hand in together. Name one of them.")
    whose = team_or_self(session, Owner(named[0].id)) if assignment.teams else Owner(named[0].id)
    people = {each.id for each in people_of(session, whose)}
    return whose, (people & students_of(session, assignment) | {named[0].id}) if len(people) > 1 else people


def _require_room_for(home: Home, work: Work, digest: str, size: int) -> None:
    most = home.site.stored_mb_per_owner
    if (
        sum(({each.version.digest: each.version.size for each in work.hand_ins} | {digest: size}).values())
        > most * 2**20
    ):
        raise NotAllowedError(f"Your hand-ins for one assignment may take {most:,} MB, and this would make it more.")


def _next_position(session: Session, assignment: Assignment) -> int:
    last = select(func.max(TournamentEntry.position)).where(TournamentEntry.tournament_id == assignment.practice_id)
    return (session.scalar(last) or 0) + 1


def _new_bot(session: Session, assignment: Assignment, whose: Owner) -> Bot:
    """Its name tells neither whose it is nor when it came, as the organiser may publish the matches."""
    name = f"{assignment.name}:{secrets.token_hex(3)}"
    while bot_named(session, name):
        name += "+"
    return Bot(name=name, key=name_key(name), tournament_id=assignment.practice_id, owned_by=whose)


def _find(session: Session, assignment: Assignment, number: int, actor: Actor) -> HandIn:
    found = session.get(HandIn, number) if 0 < number <= LARGEST_ID else None
    if found is None or found.assignment_id != assignment.id or not actor.may_read(found.version):
        raise NotFoundError(f"You have no hand-in {number} for {assignment.name}.")
    return found


def _receipt(session: Session, assignment: Assignment, row: HandIn, actor: Actor) -> HandInReceipt:
    session.flush()
    version = row.version
    reader = actor.person_id if actor.took_part_in(version) else min(version.person_ids, default=None)
    counted = work_of(session, assignment, [reader])[reader].hand_in if reader else None
    check = session.scalar(select(SeatResult).filter_by(version_id=row.id).order_by(SeatResult.match_id).limit(1))
    printed = "".join(private_log(session, check).output) if check else ""
    return HandInReceipt(
        **dict(hand_in_views(session, assignment, [row], counted)[0]),
        warnings=version.warnings,
        output=version.build_log if version.failure else printed,
        instead=counted.id if counted and counted is not row else None,
    )
