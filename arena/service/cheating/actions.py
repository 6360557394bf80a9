"""What the staff do about cheating."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from arena.service.access import Actor
from arena.service.actions import Progress, Role, action
from arena.service.cheating import disqualification
from arena.service.cheating.audit import audit
from arena.service.cheating.views import AuditReport, Ruling
from arena.service.home import Home


@action("cheating.audit", Role.STAFF, "POST /audits", long=True, recorded=False)
def run_audit(
    home: Home,
    actor: Actor,
    ladder: str | None = None,
    tournament: str | None = None,
    everything: Annotated[bool, Field(description="Read every stored replay, however long it takes")] = False,
    handouts: list[Path] | None = None,
    earlier: Annotated[list[str] | None, Field(description="Assignments whose sources to compare with too")] = None,
    progress: Progress = lambda _: None,
) -> AuditReport:
    """Look for copies and collusion on a ladder or in a tournament. It changes nothing.

    Each of `handouts` is code that everyone was given.
    """
    return audit(
        home,
        ladder,
        tournament,
        everything=everything,
        handouts=handouts or (),
        earlier=earlier or (),
        progress=progress,
    )


@action("cheating.disqualify", Role.ORGANISER, "POST /disqualifications")
def disqualify(
    home: Home,
    actor: Actor,
    bot: str,
    reason: str = "",
    ladder: str | None = None,
    tournament: str | None = None,
    undo: bool = False,
    everywhere: Annotated[bool, Field(description="From all that it has entered, and not only one")] = False,
    public_reason: Annotated[
        str, Field(description="For all to read. Only the staff and its owner read `reason`")
    ] = "",
) -> Ruling:
    """Take a bot out of the ranks, or with `undo` give its rank back."""
    if undo:
        return disqualification.reinstate(home, bot, ladder, tournament, everywhere=everywhere)
    return disqualification.disqualify(
        home, bot, reason, ladder, tournament, everywhere=everywhere, public_reason=public_reason
    )
