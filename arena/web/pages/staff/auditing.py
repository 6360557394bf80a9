"""The page on which the staff audit a ladder or a tournament, and the organiser disqualifies."""

from typing import Annotated

from fastapi import APIRouter, Request, Response

from arena.service.assignments.reports import list_assignments
from arena.service.cheating import actions
from arena.service.cheating.disqualification import ladder_rulings
from arena.service.cheating.views import AuditReport
from arena.service.ladders import ladders
from arena.service.operations.tasks import Task
from arena.service.tournaments.reports import list_tournaments, tournament_report
from arena.web.dependencies import CurrentActor, CurrentHome, actor_of, home_of, may
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, OptionalText, Text
from arena.web.pages.staff.file_forms import FileForm, file_form
from arena.web.rendering import redirect, render
from arena.web.tasks import ends, start_task

router = APIRouter(prefix="/organiser/audit", dependencies=[may(actions.run_audit)])


@router.get("")
def audit_page(request: Request, ladder: str | None = None, tournament: str | None = None) -> Response:
    return _page(request, ladder, tournament, None)


@router.post("")
def run_audit(request: Request, form: Annotated[FileForm, file_form(actions.run_audit)]) -> Response:
    return start_task(
        request,
        actions.run_audit,
        ladder=form.fields.get("ladder"),
        tournament=form.fields.get("tournament"),
        everything="everything" in form.fields,
        handouts=[form.sent] if form.sent else [],
        earlier=[name for key, name in form.fields.items() if key.startswith("earlier-")],
    )


@ends(actions.run_audit)
def _audited(request: Request, task: Task) -> Response:
    return _page(request, task.result.ladder, task.result.tournament, task.result)


def _page(request: Request, ladder: str | None, tournament: str | None, report: AuditReport | None) -> Response:
    home, actor = home_of(request), actor_of(request)
    if tournament:
        standings = tournament_report(home, tournament, actor)
        where = {"tournament": standings.name}
        ruled_out = [(row.bot, row.disqualified) for row in standings.standings if row.disqualified]
    else:
        found = ladders.get_ladder(home, ladder or None)
        where, ruled_out = {"ladder": found.name}, ladder_rulings(home, found.name)
    return render(
        request,
        "organiser/audit.html",
        where=where,
        report=report,
        ruled_out=ruled_out,
        ladder_names=ladders.ladder_names(home, actor),
        assignment_names=[each.name for each in list_assignments(home, actor)],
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
    public_reason: Text = "",
) -> Response:
    ruling = actions.disqualify(home, actor, bot, reason, ladder, tournament, undo, public_reason=public_reason)
    notice = f"{ruling.bot} is {'no longer ' if undo else ''}disqualified."
    return redirect(request, link("organiser", "audit", ladder=ladder, tournament=tournament), notice)
