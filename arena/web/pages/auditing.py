"""The page on which the staff audit a ladder or a tournament, and the organiser disqualifies."""

import threading

from fastapi import APIRouter, Request, Response

from arena.records.errors import ArenaError
from arena.service.cheating import actions
from arena.service.ladders import ladders
from arena.service.tournaments.reports import list_tournaments, tournament_report
from arena.web.dependencies import CurrentActor, CurrentHome, may
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, OptionalText, Text
from arena.web.rendering import redirect, render

router = APIRouter(prefix="/organiser/audit", dependencies=[may(actions.run_audit)])

# An audit keeps a core busy, so a server runs one at a time.
_auditing = threading.Lock()


@router.get("")
def audit_page(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    ladder: str | None = None,
    tournament: str | None = None,
    run: bool = False,
) -> Response:
    if tournament:
        standings = tournament_report(home, tournament, actor)
        where = {"tournament": standings.name}
        ruled_out = [(row.bot, row.disqualified) for row in standings.standings if row.disqualified]
    else:
        found = ladders.get_ladder(home, ladder or None)
        where, ruled_out = {"ladder": found.name}, [(each.bot, each.reason) for each in found.disqualified]
    report = None
    if run:
        if not _auditing.acquire(blocking=False):
            raise ArenaError("Another audit is running. Try again in a minute.")
        try:
            report = actions.run_audit(home, actor, where.get("ladder"), where.get("tournament"))
        finally:
            _auditing.release()
    return render(
        request,
        "organiser/audit.html",
        where=where,
        report=report,
        ruled_out=ruled_out,
        ladder_names=ladders.ladder_names(home),
        tournament_names=[each.name for each in list_tournaments(home, actor)],
    )


@router.post("/disqualify")
def disqualify_bot(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    bot: Text = "",
    reason: Text = "",
    ladder: OptionalText = None,
    tournament: OptionalText = None,
    undo: Checkbox = False,
) -> Response:
    ruling = actions.disqualify(home, actor, bot, reason, ladder, tournament, undo)
    notice = f"{ruling.bot} is {'no longer ' if undo else ''}disqualified."
    return redirect(request, link("organiser", "audit", ladder=ladder, tournament=tournament), notice)
