"""Reports assignments: all of a class to the staff, and to a student their own row."""

from collections.abc import Collection
from statistics import fmean
from typing import Any

from sqlalchemy import exists, select
from sqlalchemy.orm import Session, aliased, selectinload

from arena.ranking.formats.base import tallies
from arena.records.errors import NotFoundError
from arena.records.text import counted, spreadsheet_csv
from arena.service.access import Actor
from arena.service.actions import Role, action
from arena.service.assignments.finding import display_name, find_assignment, find_student
from arena.service.assignments.hand_ins import hand_in_views, practice_left
from arena.service.assignments.questions import open_questions
from arena.service.assignments.unchanged import Originals
from arena.service.assignments.views import AssignmentView, RemarkView, StudentReport, StudentView, Threshold
from arena.service.bots.owners import everyone
from arena.service.course.people import identities_of
from arena.service.home import Home
from arena.service.ladders.ladders import preset_name
from arena.service.names import name_key
from arena.service.tournaments.marks.lateness import Deadlines
from arena.service.tournaments.marks.of_students import State, StudentMark, marks_of
from arena.service.tournaments.marks.releasing import Released, as_released
from arena.service.tournaments.plan import plan_of, references_of, scheme_of
from arena.service.tournaments.schedule import results_of
from arena.service.visibility import visible_assignments
from arena.store.assignments import Assignment, Remark, RemarkKind
from arena.store.base import now
from arena.store.bots import Bot, Version
from arena.store.people import Person, Team
from arena.store.tournaments import TournamentEntry, TournamentState

_IN_CSV = ("name", "student_id", "account", "team", "state", "late", "days_late", "score", "low", "high", "mark")


@action("assignments.list", Role.ANYONE, "GET /assignments")
def list_assignments(home: Home, actor: Actor) -> list[AssignmentView]:
    """Your assignments, the soonest due first. `students` has only a student's own row."""
    with home.db.read() as session:
        order = (Assignment.put_away, Assignment.deadline.is_(None), Assignment.deadline, Assignment.id)
        found = session.scalars(select(Assignment).where(visible_assignments(actor)).order_by(*order)).all()
        return [assignment_view(session, home, each, actor, whole_class=False) for each in found]


@action("assignments.show", Role.ANYONE, "GET /assignments/{name}", submitting=True)
def show_assignment(home: Home, actor: Actor, name: str) -> AssignmentView:
    """An assignment with its students. A student gets only their own row, with no mark until it is released."""
    with home.db.read() as session:
        return assignment_view(session, home, find_assignment(session, name, actor), actor)


@action("assignments.student", Role.STAFF, "GET /assignments/{name}/students/{who}")
def show_student(home: Home, actor: Actor, name: str, who: str) -> StudentReport:
    """One student's hand-ins, mark, and all that was said about it."""
    with home.db.read() as session:
        assignment = find_assignment(session, name, actor)
        return student_report(session, assignment, find_student(session, assignment, who), staff=True)


def terms_of(home: Home, actor: Actor, name: str) -> AssignmentView:
    """Without the rest of the class."""
    with home.db.read() as session:
        return assignment_view(session, home, find_assignment(session, name, actor), actor, whole_class=False)


def has_assignments(home: Home, actor: Actor) -> bool:
    """Whether any that they can see is in use."""
    if actor.name is None:
        return False
    with home.db.read() as session:
        return bool(session.scalar(select(exists().where(~Assignment.put_away, visible_assignments(actor)))))


def handout_of(home: Home, actor: Actor, name: str) -> tuple[bytes, str]:
    with home.db.read() as session:
        assignment = find_assignment(session, name, actor)
        if assignment.handout is None:
            raise NotFoundError(f"{assignment.name} has no handout.")
        return assignment.handout, assignment.handout_name or "handout"


def marks_csv(assignment: AssignmentView) -> str:
    rows = ([*(getattr(row, key) for key in _IN_CSV), row.working, "; ".join(row.flags)] for row in assignment.students)
    return spreadsheet_csv([(*_IN_CSV, "working", "flags"), *rows])


def assignment_view(
    session: Session, home: Home, assignment: Assignment, actor: Actor, *, whole_class: bool = True
) -> AssignmentView:
    session.flush()
    tournament, plan, scheme = assignment.tournament, plan_of(assignment.tournament), scheme_of(assignment.tournament)
    people: dict[str, Any] = {"students": []}
    if not actor.staff:
        people["students"] = [
            student_report(session, assignment, session.get_one(Person, actor.person_id), staff=False)
        ]
    elif whole_class:
        people = _whole_class(session, home, assignment)
    return AssignmentView(
        name=tournament.name,
        state=_state(assignment, actor),
        text=assignment.text,
        handout=assignment.handout_name,
        deadline=assignment.deadline,
        time_zone=assignment.time_zone,
        late_days=assignment.late_days,
        late_rule=scheme.late_rule_in_words if scheme else None,
        takes_hand_ins=assignment.practice_id is not None,
        teams=assignment.teams,
        rules=plan.rules,
        preset=preset_name(plan.rules),
        limits=plan.limits,
        deals=plan.deals,
        mirror=plan.mirror,
        matches=plan.matches,
        references=[each.name.removeprefix("house:") for each in references_of(tournament)],
        practice_a_day=assignment.practice_a_day,
        practice_ladder=tournament.ladder.name if tournament.ladder and tournament.ladder.for_class else None,
        grade_at_deadline=assignment.grade_at_deadline,
        scheme=(tournament.marks or []) if actor.staff or assignment.released_at else [],
        released_at=assignment.released_at,
        secret_deals=plan.format == "gauntlet" and not tournament.deals_released,
        **people,
    )


def student_report(session: Session, assignment: Assignment, person: Person, *, staff: bool) -> StudentReport:
    session.flush()
    marks = marks_of(session, assignment, [person.id])
    mark, asked = marks[person.id], bool(awaiting_answer(session, assignment, person.id))
    team = person.team if assignment.teams else None
    side = mark.work.partners | {person.id}
    deadlines = Deadlines(session, assignment, side)
    row = dict(_row(session, person, mark, _flags(mark, assignment, asked, None) if staff else []))
    if not staff:
        row |= _for_student(assignment, mark, as_released(session, assignment, marks).get(person.id))
    remarks = select(Remark).filter_by(assignment_id=assignment.id, person_id=person.id).order_by(Remark.id)
    may_read = staff or (assignment.released_at and (row["working"] or not mark.withheld_until))
    said = session.scalars(remarks.options(selectinload(Remark.author))) if may_read else ()
    return StudentReport(
        **row,
        closes=deadlines.closes(side),
        can_hand_in=assignment.practice_id is not None and deadlines.are_open(side, now()),
        with_team=team.name if team else None,
        practice_left=practice_left(assignment, [mark.work]),
        hand_ins=hand_in_views(session, assignment, mark.work.hand_ins[::-1], mark.work.hand_in),
        remarks=[
            RemarkView(kind=each.kind.value, text=each.text, by=each.author and display_name(each.author), at=each.at)
            for each in said
        ],
        regrade_asked=asked,
    )


def awaiting_answer(session: Session, assignment: Assignment, person_id: int | None = None) -> dict[int, str]:
    """The requests for a regrade that have no answer, by their students' ids."""
    later = aliased(Remark)
    same = (later.assignment_id == Remark.assignment_id, later.person_id == Remark.person_id, later.id > Remark.id)
    query = select(Remark.person_id, Remark.text).filter_by(assignment_id=assignment.id, kind=RemarkKind.REQUEST)
    query = query.where(~exists().where(*same, later.kind == RemarkKind.ANSWER))
    return dict(session.execute(query if person_id is None else query.filter_by(person_id=person_id)).all())


def _state(assignment: Assignment, actor: Actor) -> Any:
    if assignment.put_away or assignment.released_at:
        return "put-away" if assignment.put_away else "released"
    if assignment.grading and actor.staff:
        is_idle = assignment.tournament.state in (TournamentState.FINISHED, TournamentState.OPEN)
        return "graded" if is_idle and not assignment.has_news else "grading"
    return "open" if assignment.practice_id and now() <= (assignment.deadline or now()) else "closed"


def _whole_class(session: Session, home: Home, assignment: Assignment) -> dict[str, Any]:
    marks, asked = marks_of(session, assignment), awaiting_answer(session, assignment)
    people = sorted(everyone(session, Person.id.in_(marks)), key=lambda each: name_key(display_name(each)))
    # Holding them keeps each from being fetched alone.
    _held = _bots_and_teams(session, marks.values())
    originals, rows = Originals(home, assignment), []
    for person in people:
        mark, version = marks[person.id], _version(marks[person.id])
        flags = _flags(mark, assignment, person.id in asked, originals.of(version.digest) if version else None)
        rows.append(_row(session, person, mark, flags))
    return {
        "students": rows,
        "questions": open_questions(session, assignment, rows, marks, asked),
        "thresholds": _thresholds(session, assignment),
    }


def _bots_and_teams(session: Session, marks: Collection[StudentMark]) -> list[object]:
    bots = select(Bot).where(Bot.id.in_({version.bot_id for version in map(_version, marks) if version}))
    return [*session.scalars(bots), *session.scalars(select(Team))]


def _version(mark: StudentMark) -> Version | None:
    work = mark.work.hand_in or mark.work.entry
    return work.version if work else None


def _row(session: Session, person: Person, mark: StudentMark, flags: list[str]) -> StudentView:
    hand_in, entry, earned, version = mark.work.hand_in, mark.work.entry, mark.earned, _version(mark)
    team_id = entry.team_id if entry else version.team_id if version else None
    return StudentView(
        person=f"person:{person.id}",
        account=person.user.name if person.user else None,
        name=display_name(person),
        student_id=identities_of(person)[0].best_id or None,
        team=session.get_one(Team, team_id).name if team_id else None,
        state=mark.state,
        deadline=mark.deadline,
        late=mark.late,
        days_late=mark.days_late,
        received_at=hand_in.version.received_at if hand_in else entry.sent_at if entry else None,
        bot=version.bot.name if version else None,
        version=version.number if version else None,
        problem=_problem(entry) if entry else hand_in.problem if hand_in else None,
        score=earned.score if earned else None,
        low=earned.low if earned else None,
        high=earned.high if earned else None,
        mark=mark.mark,
        working=mark.working,
        withheld_until=mark.withheld_until,
        flags=flags,
    )


def _problem(entry: TournamentEntry) -> str | None:
    return f"Disqualified: {entry.disqualified}" if entry.disqualified else entry.problem


def _for_student(assignment: Assignment, mark: StudentMark, released: Released | None) -> dict[str, Any]:
    shown = {"mark": released.mark if released else None, "working": released.working if released else ""}
    if assignment.released_at and not mark.withheld_until:
        return shown
    hand_in = mark.work.hand_in
    is_sent = mark.state in ("grading", "graded", "broken")
    state: State = mark.state if not is_sent else "broken" if hand_in and hand_in.problem else "handed-in"
    return shown | dict.fromkeys(("score", "low", "high")) | {"state": state, "problem": hand_in and hand_in.problem}


def _flags(mark: StudentMark, assignment: Assignment, asked: bool, original: str | None) -> list[str]:
    work = mark.work
    flags = {
        "asks for a regrade": asked,
        "lateness unknown": mark.late is None or bool(mark.earned and mark.earned.undecided),
        f"{counted(mark.days_late, 'day')} late" if mark.days_late else "late": bool(mark.late),
        "extension": mark.deadline != assignment.deadline,
        "not shown yet": bool(assignment.released_at and mark.withheld_until and mark.mark and mark.pending),
        "matched by name": work.by_name,
        "borderline": bool(mark.earned and mark.earned.borderline and not mark.set_by_hand),
        "set by hand": mark.set_by_hand and not mark.excused,
        "disqualified": bool(work.entry and work.entry.disqualified),
        f"same as {original}": original is not None,
        "last hand-in failed": bool(work.hand_ins and work.hand_ins[-1].problem and mark.state != "broken"),
        "several entries": len(work.entries) > 1,
    }
    return [flag for flag, holds in flags.items() if holds]


def _thresholds(session: Session, assignment: Assignment) -> list[Threshold]:
    if (scheme := scheme_of(assignment.tournament)) is None:
        return []
    names = {each.position: each.name.removeprefix("house:") for each in references_of(assignment.tournament)}
    rivals = any(each.reference for each in scheme.thresholds)
    played, found = tallies(results_of(session, assignment.tournament) if rivals else ()), []
    for each in scheme.thresholds:
        scores = [float(showing.points_per_deal) for seat in each.reference for showing in played[seat].showings]
        if scores or not each.reference:
            rival = names[min(each.reference)] if scores else None
            found.append(Threshold(score=fmean(scores) if scores else each.score, mark=each.mark, reference=rival))
    return found
