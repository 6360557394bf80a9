"""Lists what the staff should settle before they release an assignment's marks."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.text import counted
from arena.service.assignments.views import Question, StudentView
from arena.service.course.identity import Identity
from arena.service.course.people import identities_of, names_agree
from arena.service.names import split_id
from arena.service.tournaments.entering.doubts import doubts_in, namesakes_in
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
    questions = [
        *_about_the_arena(session, assignment),
        *_about_files(session, assignment, rows, marks),
        *_about_groups(marks),
    ]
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
    due = [row for row in rows if row.state == "due" and row.withheld_until is None]
    if due and assignment.deadline and not assignment.released_at:
        when = "on time" if now() <= assignment.deadline else "late"
        text = f"{_some(due)} can still hand in {when}. Releasing the marks ends that."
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


def _about_files(
    session: Session, assignment: Assignment, rows: Sequence[StudentView], marks: Mapping[int, StudentMark]
) -> Iterator[Question]:
    unplaced = sorted(set(session.scalars(select(EntryPerson.position).where(unplaced_in(assignment)))))
    doubts = {each.work: each.could_be for each in doubts_in(session, assignment.tournament)} if unplaced else {}
    could_be = {position: doubts.get(f"entry:{position + 1}", {}) for position in unplaced}
    # Next year's roster says nothing about marks that were released this year.
    if not assignment.released_at:
        could_be |= namesakes_in(session, assignment.tournament)
    for position, people in could_be.items():
        entry, key = session.get_one(TournamentEntry, (assignment.id, position)), f"entry:{position + 1}"
        why = "It could be one of several students'" if people else "Its sender is not on the roster"
        text = f"Whose is the file of {entry.private_name or entry.name} ({key})? {why}."
        yield Question(kind="unplaced", text=text, entry=key, could_be=people)
    named = [row for row in rows if marks[split_id("person", row.person) or 0].work.by_name]
    if named and not all(could_be.values()):
        text = (
            f"Only a name ties a file to {_some(named)}. The roster lacks some senders, so it may lack a namesake too. "
            "Import the whole roster."
        )
        yield Question(kind="roster", text=text)


def _about_groups(marks: Mapping[int, StudentMark]) -> Iterator[Question]:
    """Canvas gives a group's file the group's name, and the id of only one member."""
    if not any(each.state == "missing" and not each.set_by_hand for each in marks.values()):
        return
    for entry in (each.work.entry for each in marks.values()):
        if entry and len(entry.people) == 1 and (sender := entry.people[0]).person and sender.said.get("canvas"):
            said, known = Identity(**sender.said), identities_of(sender.person)[0]
            if said.canvas == known.canvas and not names_agree(said, known):
                key = f"entry:{entry.position + 1}"
                text = (
                    f"The file of {sender.person.name} ({key}) bears the name {said.name!r}. If that is a group, make "
                    "it a team and say that the file is the team's, or its other members count as missing."
                )
                yield Question(kind="unplaced", text=text, entry=key)


def _who(row: StudentView) -> str:
    known_as = row.account or row.student_id
    return row.name if known_as in (None, row.name) else f"{row.name} ({known_as})"


def _some(rows: Sequence[StudentView]) -> str:
    return ", ".join(map(_who, rows)) if len(rows) <= _MOST_NAMES else counted(len(rows), "student")
