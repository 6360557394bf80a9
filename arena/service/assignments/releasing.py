"""The two acts that take an assignment from hand-ins to marks: grading it, and releasing the marks."""

from typing import Annotated

from pydantic import Field

from arena.records.errors import ArenaError
from arena.service.access import Actor
from arena.service.actions import Role, action, note
from arena.service.assignments.finding import find_assignment
from arena.service.assignments.grading import enter_hand_ins, reopen_if_cancelled
from arena.service.assignments.reports import show_assignment
from arena.service.assignments.views import AssignmentView
from arena.service.course.enrolment import begin_grading
from arena.service.home import Home
from arena.service.tournaments.agenda import play_on, retry_jobs
from arena.service.tournaments.marks.releasing import release_marks
from arena.store.tournaments import TournamentState


@action("assignments.grade", Role.STAFF, "POST /assignments/{name}/grade")
def grade(home: Home, actor: Actor, name: str) -> AssignmentView:
    """Grade the hand-ins now, and later ones as they come. It also tries again whatever the arena had to give up."""
    with home.db.write() as session:
        assignment = find_assignment(session, name, actor)
        if assignment.tournament.state == TournamentState.CANCELLED:
            reopen_if_cancelled(session, assignment.tournament)
        if assignment.practice:
            retry_jobs(session, assignment.practice)
        begin_grading(session, assignment)
        enter_hand_ins(session, assignment)
        note(session, name := assignment.name)
    with home.db.write() as session:
        play_on(session, find_assignment(session, name, actor).tournament)
    return show_assignment(home, actor, name)


@action("assignments.release", Role.ORGANISER, "POST /assignments/{name}/release")
def release(
    home: Home,
    actor: Actor,
    name: str,
    anyway: Annotated[bool, Field(description="Go ahead though questions are open")] = False,
    show_matches: Annotated[bool, Field(description="Let students watch the matches that graded them")] = True,
) -> AssignmentView:
    """Show each student their mark. This ends the hand-ins. Those with an extension see theirs once it has ended."""
    # This also reads the results, which is too slow for a write transaction.
    questions = show_assignment(home, actor, name).questions
    with home.db.write() as session:
        assignment = find_assignment(session, name, actor)
        if not assignment.grading:
            raise ArenaError(f"{assignment.name} has not been graded, so it has no marks to release.")
        if questions and not anyway:
            raise ArenaError("Settle these first, or release anyway:\n" + "\n".join(each.text for each in questions))
        note(session, assignment.name, new={"open questions": len(questions), "matches shown": show_matches})
        release_marks(session, assignment, show_matches=show_matches)
    return show_assignment(home, actor, name)


@action("assignments.withdraw", Role.ORGANISER, "POST /assignments/{name}/withdraw")
def withdraw(home: Home, actor: Actor, name: str) -> AssignmentView:
    """Make the marks drafts again. At the next release, students are told of any that changed meanwhile."""
    with home.db.write() as session:
        assignment = find_assignment(session, name, actor)
        assignment.released_at, assignment.show_matches = None, False
        assignment.tournament.held |= assignment.practice_id is not None
        note(session, assignment.name)
    return show_assignment(home, actor, name)
