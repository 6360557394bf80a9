"""`arena submit`."""

from typing import Annotated

import typer

from arena.cli.display.output import JsonFlag
from arena.cli.display.reports import report_submission
from arena.cli.options import SandboxOption
from arena.cli.uploading import upload
from arena.cli.waiting import validated
from arena.records.errors import ArenaError
from arena.records.program import DEFAULT_SANDBOX
from arena.service.authoring.sources import local_source, not_a_bot

WaitFlag = Annotated[bool, typer.Option("--wait/--no-wait", help="Wait for the validation, or only queue it.")]


def submit(
    bot: Annotated[str, typer.Argument(help="A folder, a `.py` file, an archive or an example's name.")],
    name: Annotated[str | None, typer.Option(help="The bot's name. By default, its file's or folder's.")] = None,
    ladder: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A ladder to enter. May be repeated. By default, those that the bot is on, or `main`."
        ),
    ] = None,
    assignment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Hand it in for this assignment, and enter no ladder.")
    ] = None,
    owner: Annotated[str | None, typer.Option(help="For an organiser: whose bot it is.")] = None,
    late: Annotated[
        bool, typer.Option("--late", help="For an organiser: take it after the deadline, on the record.")
    ] = False,
    wait: WaitFlag = True,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    as_json: JsonFlag = False,
) -> None:
    """Upload a new version of a bot. It plays once it has passed a short validation match. Or hand it in."""
    if (source := local_source(bot)) is None:
        raise not_a_bot(bot)
    if assignment is not None:
        if name or ladder:
            raise ArenaError("A hand-in has no --name, and enters no --ladder. Submit to a ladder separately.")
        from arena.cli.commands.hand_in import hand_in

        hand_in(source, assignment, owner, late, sandbox, wait, as_json)
        return
    report_submission(validated(lambda: upload(source, name, ladder or (), owner, late), sandbox, wait), as_json)
