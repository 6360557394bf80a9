"""Prints assignments, their students and receipts."""

from datetime import datetime

from arena.cli.display.output import command, print_filled_columns, say
from arena.records.text import counted
from arena.service.assignments.views import (
    AssignmentView,
    HandInReceipt,
    HandInView,
    Question,
    StudentReport,
    StudentView,
)
from arena.service.tournaments.marks.releasing import Released


def print_assignments(assignments: list[AssignmentView]) -> None:
    rows = []
    for each in assignments:
        own = each.students[0] if each.students else None
        due = _moment(own.deadline if own else each.deadline)
        rows.append([each.name, each.state, due, own and own.state, own and own.mark])
    print_filled_columns(["Assignment", "State", "Due", "Your work", ">Mark"], rows)


def print_assignment(assignment: AssignmentView) -> None:
    say(f"{assignment.name} ({assignment.state})", "bold")
    window = assignment.late_days and f"Hand-ins are taken for {counted(assignment.late_days, 'more day')}."
    facts = {
        "Due": _moment(assignment.deadline),
        "Late": " ".join(filter(None, [window or "", assignment.late_rule])),
        "Rules": f"{assignment.preset or 'custom'}, {assignment.rules.players} players",
        "Against": ", ".join(assignment.references),
        "Scheme": " ".join(assignment.scheme),
        "Handout": assignment.handout,
        "Ladder": assignment.practice_ladder,
    }
    for heading, fact in facts.items():
        if fact:
            say(f"{heading + ':':9}{fact}")
    own = assignment.students[0] if assignment.students else None
    if isinstance(own, StudentReport):
        say(f"\n{assignment.text}\n" if assignment.text else "")
        print_student(own)
        return
    print_questions(assignment.questions)
    rows = [
        [row.name, row.account, row.student_id, row.team, row.state, _score(row), row.mark, ", ".join(row.flags)]
        for row in assignment.students
    ]
    if rows:
        print_filled_columns(["Student", "Account", "Student id", "Team", "State", "Score", ">Mark", "Flags"], rows)
    else:
        say("It has no students yet. Import a roster, or add or invite accounts.")
        admit = command("assignment", "change", assignment.name, "--add-student", "NAME")
        say(f"Someone who signed up uninvited is a student only after: {admit}")


def print_questions(questions: list[Question]) -> None:
    if questions:
        say("\nOpen questions", "bold")
    for question in questions:
        say(f"- {question.text}", "yellow")
        for choice in question.could_be.values():
            say(f"  It could be {choice}")


def print_student(student: StudentReport) -> None:
    due = f", due {_moment(student.deadline)}" if student.deadline else ""
    say(f"{student.name}: {', '.join([student.state, *student.flags])}{due}", "bold")
    if student.working:
        say(f"Mark: {Released(student.mark, student.state == 'excused', student.working).explained}")
    if student.score is not None:
        say(f"Score: {_score(student)}")
    if student.problem:
        say(student.problem, "red")
    rows = [
        [each.id, _moment(each.received_at), each.file_name, each.check, _score(each), _remarks(each)]
        for each in student.hand_ins
    ]
    if rows:
        print_filled_columns([">Hand-in", "Received", "File", "Check", "Practice score", ""], rows)
    for remark in student.remarks:
        say(f"{_moment(remark.at)}, {remark.kind}{f' from {remark.by}' if remark.by else ''}: {remark.text}")


def print_receipt(receipt: HandInReceipt) -> None:
    say(f"Hand-in {receipt.id} for {receipt.assignment}, received {_moment(receipt.received_at)}", "bold")
    say(f"For:      {', '.join(receipt.people)}")
    say(f"File:     {receipt.file_name}, SHA-256 {receipt.digest}")
    if receipt.days_late:
        say(f"It is {counted(receipt.days_late, 'day')} late.", "yellow")
    for warning in receipt.warnings:
        say(warning, "yellow")
    if receipt.check == "failed":
        say(receipt.output.strip())
    elif receipt.check == "waiting":
        say("It is stored, and is still to be checked.")
    else:
        other = f"hand-in {receipt.instead}" if receipt.instead else "another"
        say(
            f"It passed its check, {'and is the one that counts' if receipt.counts else f'but {other} counts'}.",
            "green",
        )
        none = "still being played" if receipt.practice == "waiting" else "none"
        say(f"Practice score: {_score(receipt) or none}")


def _remarks(hand_in: HandInView) -> str:
    late = f"{counted(hand_in.days_late, 'day')} late" if hand_in.days_late else ""
    return ", ".join(filter(None, ["counts" if hand_in.counts else "", late]))


def _score(row: StudentView | HandInView) -> str | None:
    if row.score is None:
        return None
    return f"{row.score:.2f}" + (f" ({row.low:.2f} to {row.high:.2f})" if row.low != row.high else "")


def _moment(moment: datetime | None) -> str | None:
    """In this machine's time zone."""
    return f"{moment.astimezone():%Y-%m-%d %H:%M %Z}" if moment else None
