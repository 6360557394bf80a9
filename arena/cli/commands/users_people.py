"""The commands of `arena users` that say who is who."""

from typing import Annotated

import typer

from arena.cli.calling import call
from arena.cli.display.output import JsonFlag, command, print_filled_columns, print_json, say
from arena.cli.questions import YesFlag, ask_first
from arena.records.errors import ArenaError
from arena.service.accounts import teams, users
from arena.service.accounts.actions import show_user
from arena.service.course import merging
from arena.service.course.merging import PersonView
from arena.service.names import name_key
from arena.service.tournaments.entering.doubts import credit as credit_work
from arena.service.tournaments.entering.doubts import list_doubts

Account = Annotated[str, typer.Argument(help="The account's name.")]
_WHO = "An account, a real name, a student id, an email address or person:ID."


def people(as_json: JsonFlag = False) -> None:
    """List everyone who is known, with an account or without."""
    found = call(merging.list_people)
    if as_json:
        print_json(found)
    elif found:
        rows = [[each.key, each.name, each.account, ", ".join(each.ids), each.team] for each in found]
        print_filled_columns(["Person", "Name", "Account", "Ids", "Team"], rows)
    else:
        say("Nobody is known yet.")


def rename(
    name: Annotated[str, typer.Argument(help="The name of an account or a team.")],
    new_name: Annotated[str, typer.Argument(help="Its new name.")],
    as_json: JsonFlag = False,
) -> None:
    """Give an account or a team another name. It keeps all its work and marks."""
    is_team = any(name_key(name) in (each.key, name_key(each.name)) for each in call(teams.list_teams))
    renamed = call(teams.rename_team, name, new_name) if is_team else call(users.rename_user, name, new_name)
    if as_json:
        print_json(renamed)
    else:
        say(f"{name} is now called {renamed.name}." + ("" if is_team else " They sign in with that name."))


def link(
    account: Account,
    student: Annotated[str, typer.Argument(help=_WHO)],
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Say that an account belongs to a student from a roster or a file."""
    ask_first(f"Let the account {account} read all the work and marks of {student}?", yes)
    _report(call(merging.link, account, student), as_json)


def unlink(account: Account, as_json: JsonFlag = False) -> None:
    """Take an account and its student apart. The account keeps only what was uploaded through it."""
    _report(call(merging.unlink, account), as_json)


def merge(
    kept: Annotated[str, typer.Argument(help=f"The person to keep. {_WHO}")],
    other: Annotated[str, typer.Argument(help="The same person under another name. Their account is removed.")],
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Make two people one, with the work and marks of both."""
    ask_first(f"Give {kept} all the work and marks of {other}? This cannot be undone.", yes)
    _report(call(merging.merge, kept, other), as_json)


def doubts(as_json: JsonFlag = False) -> None:
    """List the entries and uploads that are nobody's until you say whose they are."""
    found = call(list_doubts)
    if as_json:
        print_json(found)
        return
    for doubt in found:
        say(f"{doubt.tournament}: {doubt.name}" if doubt.tournament else doubt.work, "bold")
        for description in doubt.could_be.values():
            say(f"  It could be {description}")
        where = ["--tournament", doubt.tournament] if doubt.tournament else []
        say(f"  Decide with: {command('users', 'credit', doubt.work, 'WHO', *where)}")
    if not found:
        say("Nothing is in doubt.")


def credit(
    work: Annotated[str, typer.Argument(help="An entry of --tournament, or else a version as BOT@NUMBER.")],
    who: Annotated[list[str], typer.Argument(help=f"A team, or one or more people. {_WHO}")],
    tournament: Annotated[str | None, typer.Option(metavar="NAME", help="The tournament that the entry is in.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Say or correct whose an entry or an upload is. They can then read it, and get its mark."""
    found = call(credit_work, work, who, tournament)
    if as_json:
        print_json(found)
    else:
        say(f"{work} is the work of {' and '.join(each.name for each in found)}.")


def team(
    name: Annotated[str, typer.Argument(help="The user's name.")],
    team: Annotated[str | None, typer.Argument(help="The team to join. It is made if it is new.")] = None,
    leave: Annotated[bool, typer.Option("--leave", help="Take them out of their team.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Start another team, though one has this name.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Put a user in a team, whose members share the bots that they make from then on."""
    if leave == (team is not None):
        raise ArenaError("Give either a team or --leave.")
    joined = call(teams.set_team, name, team, new)
    if as_json:
        print_json(call(show_user, name))
    elif joined:
        say(f"{name} is in the team {joined.name}. These share what it makes from now on: {', '.join(joined.members)}")
    else:
        say(f"{name} is in no team.")


def _report(person: PersonView, as_json: bool) -> None:
    if as_json:
        print_json(person)
    else:
        say(f"{person.name} ({person.key}) has {f'the account {person.account}' if person.account else 'no account'}.")
