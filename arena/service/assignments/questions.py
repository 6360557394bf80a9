"""Lists what the staff should settle before they release an assignment's marks."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.text import counted
from arena.service.assignments.views import Question, StudentView
from arena.service.names import split_id
from arena.service.tournaments.entering.doubts import doubts_in
from arena.service.tournaments.marks.of_students import StudentMark, unplaced_in
from arena.service.tournaments.plan import references_of
from arena.service.tournaments.stalls import why_stalled
from arena.store.assignments import Assignment
from arena.store.base import now
from arena.store.tournaments import EntryPerson, TournamentEntry

_MOST_NAMES = 5


def open_questions(
    session: Session,
    assignment: Assignment,
    rows: Sequence[StudentView],
    marks: Mapping[int, StudentMark],
    asked: Mapping[int, str],
) -> list[Question]:
    questions = [*_about_the_arena(session, assignment), *_about_files(session, assignment)]
    for row in rows:
        person_id, who = split_id("person", row.person) or 0, _who(row)
        mark = marks[person_id]
        if mark.earned and mark.earned.undecided and not mark.set_by_hand:
            why = "The course site calls it late, but they have an extension" if row.late is None else "It was late"
            text = f"How late was the work of {who}? {why}, and it is not known when it was sent."
            questions.append(Question(kind="lateness", text=text, person=row.person))
        if person_id in asked:
            text = f"{who} asks for a regrade: {asked[person_id]}"
            questions.append(Question(kind="regrade", text=text, person=row.person))
    if not assignment.grading:
        return questions
    if not any(each.work.hand_ins or each.work.entries for each in marks.values()):
        text = "Nobody has handed in here. If they did on your course site, grade its download."
        questions.append(Question(kind="waiting", text=text))
    if waiting := [row for row in rows if row.state in ("checking", "grading")]:
        questions.append(Question(kind="waiting", text=f"Grading has not finished for {_some(waiting)}."))
    if not assignment.released_at and assignment.deadline and (due := [row for row in rows if row.state == "due"]):
        extended = [row for row in due if row.deadline != assignment.deadline]
        if others := [row for row in due if row not in extended]:
            when = "on time" if now() <= assignment.deadline else "late"
            text = f"{_some(others)} can still hand in {when}. Releasing the marks ends that."
            questions.append(Question(kind="open", text=text))
    return questions


def _about_the_arena(session: Session, assignment: Assignment) -> Iterator[Question]:
    tournament = assignment.tournament
    if not tournament.marks:
        yield Question(kind="setup", text="There is no marking scheme, so scores earn no marks.")
    for each in references_of(tournament):
        if problem := each.problem or (each.version and each.version.failure):
            yield Question(kind="setup", text=f"The reference bot {each.name} is broken. {problem}")
    reasons = [tournament.reason, *(why_stalled(session, each) for each in (tournament, assignment.practice) if each)]
    for reason in dict.fromkeys(filter(None, reasons)):
        yield Question(kind="stalled", text=f"Play has stopped, and no student is charged. {reason}")


def _about_files(session: Session, assignment: Assignment) -> Iterator[Question]:
    if not (positions := set(session.scalars(select(EntryPerson.position).where(unplaced_in(assignment))))):
        return
    could_be = {each.work: each.could_be for each in doubts_in(session, assignment.tournament)}
    for position in sorted(positions):
        entry, key = session.get_one(TournamentEntry, (assignment.id, position)), f"entry:{position + 1}"
        why = "It could be one of several students'" if could_be.get(key) else "Its sender is not on the roster"
        text = f"Whose is the file of {entry.private_name or entry.name} ({key})? {why}."
        yield Question(kind="unplaced", text=text, entry=key, could_be=could_be.get(key, {}))


def _who(row: StudentView) -> str:
    known_as = row.account or row.student_id
    return row.name if known_as in (None, row.name) else f"{row.name} ({known_as})"


def _some(rows: Sequence[StudentView]) -> str:
    return ", ".join(map(_who, rows)) if len(rows) <= _MOST_NAMES else counted(len(rows), "student")
