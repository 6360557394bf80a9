"""Takes each hand-in through its build, its check and its practice matches. All of it runs in a transaction."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from arena.ranking.formats.base import PlannedMatch, tallies
from arena.ranking.seating import against
from arena.service.tournaments.marks.of_entries import score_range
from arena.service.tournaments.plan import plan_of, references_of
from arena.service.tournaments.schedule import VALIDATION_ROUND, results_of_entries, schedule_matches, take_in_results
from arena.store.assignments import Assignment, HandIn, HandInStage
from arena.store.bots import Version
from arena.store.jobs import Job
from arena.store.tournaments import ScheduledMatch, Tournament, TournamentEntry

PRACTICE_MATCHES = 12
UNFINISHED = HandIn.stage.in_((HandInStage.BUILDING, HandInStage.CHECKING, HandInStage.PRACTISING))


def move_hand_ins_on(session: Session, assignment: Assignment, practice: Tournament) -> None:
    """A job that the arena gave up holds its hand-in where it is, since no student may pay for that."""
    take_in_results(session, practice)
    unsettled = (ScheduledMatch.tournament_id == practice.id, ScheduledMatch.match_id.is_(None))
    busy = select(ScheduledMatch.table).where(*unsettled)
    building = exists().where(Job.version_id == HandIn.id)
    ready = (HandIn.assignment_id + 0 == assignment.id, UNFINISHED, HandIn.position.not_in(busy), ~building)
    for hand_in in session.scalars(select(HandIn).where(*ready).order_by(HandIn.id)).all():
        entry = session.get_one(TournamentEntry, (practice.id, hand_in.position))
        if hand_in.stage == HandInStage.BUILDING:
            _start_check(session, practice, hand_in, entry)
        elif hand_in.stage == HandInStage.CHECKING and not entry.problem:
            _start_practice(session, practice, hand_in)
        elif hand_in.stage == HandInStage.PRACTISING:
            _score(session, practice, hand_in, entry)
        if entry.problem:
            hand_in.stage, hand_in.problem, hand_in.practises = HandInStage.DONE, entry.problem, False
        assignment.has_news |= hand_in.checked and hand_in.score is None


def _start_check(session: Session, practice: Tournament, hand_in: HandIn, entry: TournamentEntry) -> None:
    if hand_in.version.program is None:
        entry.problem = f"It could not be built: {hand_in.version.failure}"
        return
    lineup = (hand_in.position, *[None] * (plan_of(practice).rules.players - 1))
    schedule_matches(session, practice, [PlannedMatch(VALIDATION_ROUND, hand_in.position, 1, lineup)])
    hand_in.stage = HandInStage.CHECKING


def _start_practice(session: Session, practice: Tournament, hand_in: HandIn) -> None:
    references, plan = references_of(practice), plan_of(practice)
    unbuilt = [session.get_one(Version, each.version_id) for each in references]
    unbuilt = [version for version in unbuilt if version.program is None]
    if not hand_in.practises or any(version.failure for version in unbuilt):
        hand_in.stage, hand_in.practises = HandInStage.DONE, False
    elif not unbuilt:
        seats, position = [each.position for each in references], hand_in.position
        planned = [
            PlannedMatch(1, position, number + 1, against(position, seats, plan.rules.players, number))
            for number in range(min(PRACTICE_MATCHES, plan.matches or PRACTICE_MATCHES))
        ]
        schedule_matches(session, practice, planned)
        hand_in.stage = HandInStage.PRACTISING


def _score(session: Session, practice: Tournament, hand_in: HandIn, entry: TournamentEntry) -> None:
    tally = tallies(results_of_entries(session, [entry]))[entry.position]
    scores = [float(each.points_per_deal) for each in tally.showings]
    hand_in.score, hand_in.low, hand_in.high = score_range(scores, plan_of(practice).rules.players)
    hand_in.stage, hand_in.faults = HandInStage.DONE, tally.faults
