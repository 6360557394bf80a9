"""`arena assignment`: setting one up, and showing it."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli.calling import call
from arena.cli.commands import assignment_marks
from arena.cli.commands.assignment_marks import Name, TimeZone
from arena.cli.commands.tournament import files_and_names
from arena.cli.display.assignments import print_assignment, print_assignments, print_receipt, print_student
from arena.cli.display.output import JsonFlag, activity, command, print_json, print_table, say
from arena.cli.options import LimitOption, changed_limits
from arena.cli.questions import YesFlag, ask_first
from arena.cli.rule_options import RulesOption, SetOption, resolve_rules
from arena.ranking.rating import RatingSystemName
from arena.records.errors import ArenaError
from arena.records.saved_text import saved_text
from arena.records.text import counted
from arena.service.assignments import hand_ins, reports, setting_up
from arena.service.assignments.views import AssignmentView
from arena.service.bots.house import HOUSE_BOTS
from arena.service.operations.leavers import erase_leavers, list_leavers
from arena.service.operations.removal import left_in_words
from arena.service.settings import checked
from arena_sdk.president import Rules

app = typer.Typer(help="Set, grade and release assignments.")

_Deadline = Annotated[str | None, typer.Option(metavar="TIME", help="The deadline, such as `2027-03-01 17:00`.")]
_LateDays = Annotated[int | None, typer.Option(help="Take late hand-ins for this many days after the deadline.")]
_Marks = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=MARK", help="A rule of the marking scheme, such as `1.5=60`. May be repeated."),
]
_Text = Annotated[Path | None, typer.Option(metavar="FILE", help="What students are to do, in Markdown.")]
_Handout = Annotated[Path | None, typer.Option(metavar="FILE", help="A file for students to start from.")]
_References = Annotated[
    list[str] | None, typer.Option(metavar="BOT", help="An opponent: a file or a bot's name. May be repeated.")
]
_Teams = Annotated[bool | None, typer.Option(help="Whether a hand-in is for its sender's whole team, as is usual.")]
_Practice = Annotated[int | None, typer.Option(help="Hand-ins a day that get a practice score. By default, 5.")]
_Ladder = Annotated[bool, typer.Option("--practice-ladder", help="Add a ladder that only the class can see.")]
_System = Annotated[RatingSystemName | None, typer.Option(help="How that ladder rates its bots.")]
_AtDeadline = Annotated[bool | None, typer.Option(help="Whether a server starts grading by itself, as is usual.")]
_Matches = Annotated[int | None, typer.Option(help="The most matches that a bot plays for its mark.")]
_Players = Annotated[int | None, typer.Option(help="Bots at a table, from 3 to 10.")]
_Deals = Annotated[int | None, typer.Option(help="Deals in each leg.")]
_Mirror = Annotated[bool | None, typer.Option(help="Play the same deals from every seat, as is usual, or only once.")]
_Who = Annotated[list[str] | None, typer.Option(metavar="PERSON", help="May be repeated.")]


def _term_options(
    deadline: _Deadline = None,
    time_zone: TimeZone = None,
    late_days: _LateDays = None,
    mark: _Marks = None,
    text: _Text = None,
    handout: _Handout = None,
    reference: _References = None,
    teams: _Teams = None,
    practice: _Practice = None,
    practice_ladder: _Ladder = False,
    rating_system: _System = None,
    grade_at_deadline: _AtDeadline = None,
    matches: _Matches = None,
    rules: RulesOption = None,
    settings: SetOption = None,
    players: _Players = None,
    deals: _Deals = None,
    mirror: _Mirror = None,
    limit: LimitOption = None,
) -> None:
    """The options that `create` and `change` share."""


def _with_term_options(function: Callable[..., None]) -> Callable[..., None]:
    """Typer finds a command's options in its signature, so these take the place of `**given` there."""
    name, *own, _ = inspect.signature(function).parameters.values()
    shared = inspect.signature(_term_options).parameters.values()
    vars(function)["__signature__"] = inspect.Signature([name, *shared, *own])
    return function


@app.command()
@_with_term_options
def create(name: Name, as_json: JsonFlag = False, **given: Any) -> None:
    """Set an assignment for the students on the roster."""
    terms, files = _terms(given)
    _report(call(setting_up.create_assignment, name, terms, given["handout"], files), as_json)


@app.command()
@_with_term_options
def change(
    name: Name,
    no_deadline: Annotated[bool, typer.Option("--no-deadline", help="Take the deadline away.")] = False,
    no_handout: Annotated[bool, typer.Option("--no-handout", help="Take the handout away.")] = False,
    add_student: _Who = None,
    remove_student: _Who = None,
    as_json: JsonFlag = False,
    **given: Any,
) -> None:
    """Change what is given. `--mark` and `--reference` replace the whole scheme and all the opponents."""
    terms, files = _terms(given, call(reports.show_assignment, name).rules)
    terms = terms.model_copy(update={"no_handout": no_handout} | ({"deadline": ""} if no_deadline else {}))
    if add_student or remove_student:
        call(setting_up.set_students, name, add_student, remove_student)
    _report(call(setting_up.change_assignment, name, terms, given["handout"], files), as_json)


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List your assignments, the soonest due first."""
    if as_json:
        print_json(call(reports.list_assignments))
    elif found := call(reports.list_assignments):
        print_assignments(found)
    else:
        say("There are no assignments yet.")


@app.command()
def show(
    name: Name,
    person: Annotated[str | None, typer.Argument(help="For the staff: show this student's hand-ins.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show an assignment with its students. A student sees only their own work."""
    if person is None:
        _report(call(reports.show_assignment, name), as_json)
    else:
        (print_json if as_json else print_student)(call(reports.show_student, name, person))


@app.command()
def choose(
    name: Name, number: Annotated[int, typer.Argument(help="The hand-in's number.")], as_json: JsonFlag = False
) -> None:
    """Make an earlier hand-in of yours the one that counts."""
    (print_json if as_json else print_receipt)(call(hand_ins.choose, name, number))


for _each in assignment_marks.COMMANDS:
    app.command()(_each)


@app.command()
def copy(
    name: Name,
    new_name: Annotated[str, typer.Argument(help="The copy's name.")],
    deadline: _Deadline = None,
    time_zone: TimeZone = None,
    as_json: JsonFlag = False,
) -> None:
    """Set an assignment again for today's students, on new deals."""
    _report(call(setting_up.copy_assignment, name, new_name, deadline, time_zone), as_json)


@app.command("put-away")
def put_away(
    name: Name, undo: Annotated[bool, typer.Option("--undo", help="Bring it back.")] = False, as_json: JsonFlag = False
) -> None:
    """End an assignment. Its students can still read their work and marks."""
    call(setting_up.put_away, name, undo)
    if as_json:
        print_json(call(reports.show_assignment, name))
    else:
        say(f"{name} is {'in use again' if undo else 'put away'}.")


@app.command()
def leavers(
    erase: Annotated[bool, typer.Option("--erase", help="Erase them all, with their work.")] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """List the students whose assignments have all been put away, and whom the latest roster does not list."""
    found = call(list_leavers)
    if not as_json:
        print_table(["Name", "Account", "Ids"], [[each.name, each.account, " ".join(each.ids)] for each in found])
    if not (erase and found):
        if as_json:
            print_json(found)
        elif found:
            say(f"Erase them with: {command('assignment', 'leavers', '--erase')}")
        return
    ask_first(
        f"Erase {counted(len(found), 'leaver')}, with their accounts, work and marks? This cannot be undone.", yes
    )
    with activity("Erasing") as show_progress:
        done = call(erase_leavers, [each.key for each in found], progress=show_progress)
    if as_json:
        print_json(done)
    else:
        say(f"Erased {counted(done.erased, 'leaver')}.{left_in_words(done.pending)}")


def _terms(given: dict[str, Any], base: Rules | None = None) -> tuple[setting_up.Terms, list[Path]]:
    rules, text = resolve_rules(given["rules"], given["settings"], given["players"], base=base), given["text"]
    files, names = files_and_names(given["reference"] or (), as_names=HOUSE_BOTS)
    terms = {key: value for key, value in given.items() if key in setting_up.Terms.model_fields}
    terms |= {"rules": rules, "limits": changed_limits(given["limit"]), "practice_a_day": given["practice"]}
    terms |= {"scheme": list(given["mark"] or ()) or None, "references": names if given["reference"] else None}
    try:
        terms["text"] = text and saved_text(text.read_bytes())
    except ValueError as error:
        raise ArenaError(f"{text} {error}") from None
    return checked(setting_up.Terms, terms), files


def _report(assignment: AssignmentView, as_json: bool) -> None:
    (print_json if as_json else print_assignment)(assignment)
