"""Enters the hand-ins that count in an assignment's gauntlet. All of it runs in a transaction."""

from collections import defaultdict

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.service.bots.jobs import queue_build
from arena.service.names import name_key, numbered, usable_name
from arena.service.tournaments.entering.intake import numbered_entry
from arena.service.tournaments.entering.late_entries import forget_results
from arena.service.tournaments.entering.senders import Senders, tie
from arena.service.tournaments.marks.of_students import work_of
from arena.store.assignments import Assignment, HandIn, HandInStage
from arena.store.people import Person, Team
from arena.store.tournaments import ScheduledMatch, Tournament, TournamentEntry, TournamentState

_REPLACED = "A later hand-in took its place."


def enter_hand_ins(session: Session, assignment: Assignment) -> None:
    """It waits for a round to end. A student's entry waits for their own check, and for nobody else's."""
    tournament = assignment.tournament
    is_idle = tournament.state in (TournamentState.OPEN, TournamentState.FINISHED)
    if not (assignment.grading and assignment.has_news and is_idle):
        return
    assignment.has_news = False
    work, moving = work_of(session, assignment), defaultdict[HandIn, set[int]](set)
    for person_id, own in work.items():
        if (hand_in := own.hand_in) and hand_in.checked and own.entries != [own.entry]:
            moving[hand_in].add(person_id)
    if not moving:
        return
    people = {person.id: person for person in session.scalars(select(Person).where(Person.id.in_(work)))}
    present = {entry.version_id: entry for entry in tournament.entries if not entry.reference}
    taken = {name_key(entry.private_name or entry.name) for entry in tournament.entries}
    earlier = {person_id: own.entries for person_id, own in work.items()}
    for hand_in, person_ids in moving.items():
        entry, left = present.get(hand_in.id), {each for person_id in person_ids for each in earlier[person_id]}
        for each in left - {entry}:
            each.people = [tied for tied in each.people if tied.person_id not in person_ids]
        emptied = sorted((each for each in left - {entry} if not each.people), key=lambda each: each.position)
        # A new hand-in is no way out of a disqualification.
        barred = next((each.disqualified for each in left if each.disqualified), None)
        for each in emptied:
            present.pop(each.version_id, None)
            forget_results(session, each)
            each.problem = _REPLACED
        if entry is None or not entry.people:
            entry = entry or next(iter(emptied), None) or _new_entry(tournament)
            _give(session, tournament, entry, hand_in, [people[each] for each in sorted(person_ids)], taken)
        else:
            tie(entry, Senders([(people[each], {}) for each in sorted(entry.person_ids | person_ids)], entry.team))
        entry.disqualified, present[hand_in.id] = entry.disqualified or barred, entry
    tournament.state, tournament.ended_at = TournamentState.BUILDING, None


def grade_afresh(session: Session, assignment: Assignment) -> None:
    """After the terms of play have changed. What failed its check under the old ones is checked again."""
    tournament = assignment.tournament
    if tournament.state != TournamentState.OPEN:
        if tournament.ended_at is None:
            raise ArenaError(f"{assignment.name} is being graded. Change how it is played once that is over.")
        session.execute(delete(ScheduledMatch).where(ScheduledMatch.tournament_id == tournament.id))
        tournament.state, tournament.ended_at, tournament.round = TournamentState.BUILDING, None, 0
    for entry in tournament.entries:
        entry.graded = False
        if entry.version and entry.version.program and entry.problem != _REPLACED:
            entry.problem = None
    for hand_in in session.scalars(select(HandIn).filter_by(assignment_id=assignment.id).where(HandIn.problem != "")):
        if hand_in.version.program:
            entry = session.get_one(TournamentEntry, (assignment.practice_id, hand_in.position))
            hand_in.stage, hand_in.problem, entry.problem = HandInStage.BUILDING, None, None


def reopen_if_cancelled(session: Session, tournament: Tournament) -> None:
    """An assignment outlives a cancelled grading, whose results so far still hold."""
    theirs = (ScheduledMatch.tournament_id == tournament.id, ScheduledMatch.match_id.is_(None))
    session.execute(update(ScheduledMatch).where(*theirs).values(job_id=None))
    for entry in tournament.entries:
        if (version := entry.version) and version.program is None and not (entry.problem or version.removed_at):
            version.failure = None
            queue_build(session, version).tournament_id = tournament.id
    tournament.state, tournament.ended_at, tournament.reason = TournamentState.BUILDING, None, None


def _new_entry(tournament: Tournament) -> TournamentEntry:
    tournament.entries.append(entry := TournamentEntry(position=len(tournament.entries), name="", reference=False))
    return entry


def _give(
    session: Session,
    tournament: Tournament,
    entry: TournamentEntry,
    hand_in: HandIn,
    people: list[Person],
    taken: set[str],
) -> None:
    version = hand_in.version
    senders = Senders([(each, {}) for each in people], session.get(Team, version.team_id) if version.team_id else None)
    taken.discard(name_key(entry.private_name or ""))
    entry.private_name = numbered(usable_name(senders.account or people[0].label), taken)
    taken.add(name_key(entry.private_name))
    is_public = tournament.published and not tournament.names_public
    entry.name = numbered_entry(tournament, entry.position) if is_public else entry.private_name
    entry.version, entry.version_id, entry.problem, entry.file_name = version, version.id, hand_in.problem, None
    entry.sent_at, entry.late, entry.days_late, entry.graded = version.received_at, False, None, False
    tie(entry, senders)
