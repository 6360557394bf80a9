"""The commands of `arena assignment` that grade it and decide its marks."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.calling import call, local_home
from arena.cli.commands.tournament import SiteOption
from arena.cli.commands.tournament_play import entries_pool
from arena.cli.display.assignments import print_assignment, print_questions, print_student
from arena.cli.display.course import print_found, tell_found
from arena.cli.display.output import JsonFlag, activity, command, print_json, say, show_warnings, tell
from arena.cli.display.sheet_report import HeadingOption
from arena.cli.display.tournament_report import stage
from arena.cli.exporting import AcceptOption, ColumnOption, CsvOption, Export, ReportsOption, SheetOption
from arena.cli.options import SandboxOption, WorkersOption
from arena.cli.questions import YesFlag, ask_first
from arena.cli.waiting import watched
from arena.records.errors import ArenaError, PlatformError
from arena.records.program import DEFAULT_SANDBOX
from arena.records.text import counted
from arena.service.assignments import decisions, releasing
from arena.service.assignments.agenda import HandInPlay
from arena.service.assignments.reports import marks_csv, show_assignment
from arena.service.assignments.views import AssignmentView, StudentReport
from arena.service.scheduling.scheduler import Scheduler
from arena.service.tournaments import actions as tournaments
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.reports import tournament_progress
from arena.workers.pool import Pool

Name = Annotated[str, typer.Argument(metavar="NAME", help="The assignment's name.")]
TimeZone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="The deadline's time zone, such as Europe/Paris, UTC+2 or AoE.")
]
_Person = Annotated[str, typer.Argument(help="A student's account, name or id, or a team.")]
_Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Why. The student reads it with their mark.")]
_Clear = Annotated[bool, typer.Option("--clear", help="Take it back.")]


def grade(
    name: Name,
    download: Annotated[Path | None, typer.Argument(help="A course site's download, as a zip or a folder.")] = None,
    site: SiteOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show who was found in the download.")] = False,
    yes: YesFlag = False,
    wait: Annotated[bool, typer.Option(help="Play it now, or leave it to `arena serve`.")] = True,
    workers: WorkersOption = None,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Grade the hand-ins, or a course site's download. The marks are drafts until you release them."""
    name = call(show_assignment, name).name
    if (dry_run or site) and not download:
        raise ArenaError("--dry-run and --site are about a download. Give that too.")
    if download:
        with activity("Reading the download"):
            found = call(tournaments.add_entries, name, download, site=site, dry_run=True)
        if dry_run:
            (print_json if as_json else print_found)(found)
            return
        tell_found(found)
        if replaced := [each.bot for each in found.entries if each.action == "replace"]:
            ask_first(f"Replace the work of {', '.join(replaced)}?", yes)
    pool = entries_pool(sandbox, workers) if wait else None
    if download:
        call(tournaments.add_entries, name, download, site=site)
    assignment = call(releasing.grade, name)
    if wait:
        assignment = _graded(name, pool)
    (print_json if as_json else print_assignment)(assignment)
    if wait and (stalled := [each.text for each in assignment.questions if each.kind == "stalled"]):
        raise PlatformError(f"{stalled[0]}\nTry again with: {command('assignment', 'grade', name)}")
    if not assignment.released_at:
        tell(f"The marks are drafts. Show them to the students with: {command('assignment', 'release', name)}")


def mark(
    name: Name,
    person: _Person,
    mark: Annotated[str | None, typer.Argument(help="Such as 72 or B+.")] = None,
    reason: _Reason = None,
    clear: _Clear = False,
    as_json: JsonFlag = False,
) -> None:
    """Set a mark by hand. It outlasts any regrade, and no penalty is taken from it."""
    if clear == (mark is not None) or not (clear or reason):
        raise ArenaError("Give a mark with its --reason, or else --clear.")
    done = (
        call(decisions.set_mark, name, person, mark, reason or "") if mark else call(decisions.clear_mark, name, person)
    )
    _report(done, as_json)


def excuse(
    name: Name, person: _Person, reason: _Reason = None, clear: _Clear = False, as_json: JsonFlag = False
) -> None:
    """Excuse a student, who then gets no mark."""
    if clear == bool(reason):
        raise ArenaError("Give either a --reason or --clear.")
    _report(
        call(decisions.excuse, name, person, reason) if reason else call(decisions.clear_mark, name, person), as_json
    )


def extend(
    name: Name,
    person: _Person,
    time: Annotated[str | None, typer.Argument(help="Their deadline, such as `2027-03-04 17:00`.")] = None,
    time_zone: TimeZone = None,
    clear: _Clear = False,
    as_json: JsonFlag = False,
) -> None:
    """Give a student or a team a later deadline."""
    if clear == bool(time):
        raise ArenaError("Give either a time or --clear.")
    _report(call(decisions.extend, name, person, time, time_zone), as_json)


def late(
    name: Name, person: _Person, days: Annotated[int, typer.Argument(help="0 is on time.")], as_json: JsonFlag = False
) -> None:
    """Say by how many days a student's work was late."""
    _report(call(decisions.set_days_late, name, person, days), as_json)


def comment(
    name: Name, person: _Person, text: Annotated[str, typer.Argument(help="What to say.")], as_json: JsonFlag = False
) -> None:
    """Write to a student about their work, or answer their request for a regrade."""
    _report(call(decisions.comment, name, person, text), as_json)


def regrade(name: Name, text: Annotated[str, typer.Argument(help="Your reason.")], as_json: JsonFlag = False) -> None:
    """As a student, ask the staff to look at your mark again."""
    (print_json if as_json else print_student)(call(decisions.ask_for_regrade, name, text))


def release(
    name: Name,
    undo: Annotated[bool, typer.Option("--undo", help="Make the marks drafts again.")] = False,
    show_matches: Annotated[bool, typer.Option(help="Let students watch the matches that graded them.")] = True,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show each student their mark. Open questions are listed first."""
    if not undo and (before := call(show_assignment, name)).questions and before.state not in ("open", "closed"):
        if not as_json:
            print_questions(before.questions)
        ask_first(f"Release the marks with {counted(len(before.questions), 'question')} open?", yes)
    assignment = call(releasing.withdraw, name) if undo else call(releasing.release, name, True, show_matches)
    if as_json:
        print_json(assignment)
    else:
        marks = counted(sum(row.mark is not None for row in assignment.students), "mark")
        say(f"The marks of {assignment.name} are drafts again." if undo else f"Released {marks} for {assignment.name}.")
        if not undo and (waiting := [row.name for row in assignment.students if row.withheld_until]):
            say(f"These can still hand in, and see how they did once their extensions end: {', '.join(waiting)}")


def export(
    name: Name,
    csv: CsvOption = None,
    sheet: SheetOption = None,
    column: ColumnOption = None,
    accept: AcceptOption = None,
    heading: HeadingOption = None,
    reports: ReportsOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the marks as CSV, fill them into a course site's sheet, or save each student's report."""
    wanted = Export(csv, sheet, column, accept, heading, reports, as_json)
    assignment = call(show_assignment, name)
    wanted.write(assignment.name, "marks", assignment.students, marks_csv(assignment))


COMMANDS = (grade, mark, excuse, extend, late, comment, regrade, release, export)


def _graded(name: str, pool: Pool | None) -> AssignmentView:
    if pool:
        show_warnings()
        home = local_home()
        agendas = [HandInPlay(name, practice=False), TournamentPlay(tournament_progress(home, name).id)]
        with activity("Grading") as show:

            def show_progress() -> None:
                now = tournament_progress(home, name)
                show(f"{stage(now)}: {now.matches_played:,} of {counted(now.matches_planned, 'match', 'matches')}")

            Scheduler(home, pool, agendas).run(on_step=show_progress if sys.stderr.isatty() else lambda: None)
        return call(show_assignment, name)

    def still(now: AssignmentView) -> str | None:
        waiting = sum(row.state in ("checking", "grading") for row in now.students)
        is_stalled = any(each.kind == "stalled" for each in now.questions)
        return f"Grading: {counted(waiting, 'student')} to go" if waiting and not is_stalled else None

    return watched(lambda: call(show_assignment, name), still, f"{name} is graded even if you stop waiting.")


def _report(students: list[StudentReport], as_json: bool) -> None:
    if as_json:
        print_json(students)
        return
    for student in students:
        print_student(student)
