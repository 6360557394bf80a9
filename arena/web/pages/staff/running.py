"""The pages on which the organiser and assistants see the entries and run tournaments."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from arena.records.limits import Limits
from arena.service.ladders import ladders
from arena.service.operations.actions import delete_tournament
from arena.service.operations.removal import left_in_words
from arena.service.operations.tasks import Task
from arena.service.reports.bots import list_bots
from arena.service.settings import checked
from arena.service.tournaments import actions
from arena.service.tournaments.plan import TournamentRequest
from arena.web.dependencies import CurrentActor, CurrentHome, may
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, OptionalNumber, OptionalText, Text
from arena.web.pages.staff.rule_fields import PRESET_CHOICES, FormLimits, RuleChanges
from arena.web.rendering import redirect, render
from arena.web.tasks import ends, start_task
from arena_sdk.president import Rules

router = APIRouter(prefix="/organiser")
_FOR_STAFF = [may(actions.start_tournament)]


@router.get("/bots", dependencies=_FOR_STAFF)
def bots_page(request: Request, home: CurrentHome, actor: CurrentActor, after: int = 0) -> Response:
    return render(request, "organiser/bots.html", bots=list_bots(home, actor, after=after))


@router.get("/tournaments", dependencies=_FOR_STAFF)
def tournaments_page(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    return render(
        request,
        "organiser/tournaments.html",
        tournaments=actions.list_tournaments(home, actor),
        ladder_names=ladders.ladder_names(home, actor),
        default_ladder=ladders.get_ladder(home).name,
        presets=PRESET_CHOICES,
        limit_fields=Limits.model_fields,
    )


@router.post("/tournaments", dependencies=_FOR_STAFF)
def start_tournament(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    limits: FormLimits,
    changes: RuleChanges,
    preset: OptionalText = None,
    mirror: Annotated[bool | None, Form()] = None,
    seed: OptionalText = None,
    name: OptionalText = None,
    format: Text = "round-robin",
    ladder: OptionalText = None,
    bots: Text = "",
    top: OptionalNumber = None,
    all_bots: Checkbox = False,
    deals: OptionalNumber = None,
    matches: OptionalNumber = None,
    rounds: OptionalNumber = None,
    references: Text = "",
    precision: Annotated[float | None, Form()] = None,
    hold: Checkbox = False,
) -> Response:
    asked = {"name": name, "format": format, "ladder": ladder, "top": top, "deals": deals, "matches": matches}
    particular = {"bots": _lines(bots), "rounds": rounds, "references": _lines(references), "precision": precision}
    named = {"preset": preset} if preset else {}
    if "preset" in named | changes:
        rules = Rules.from_dict(named | changes)
    else:
        rules = ladders.get_ladder(home, ladder).rules.replace(**changes)
    terms = {"rules": rules if named or changes else None, "limits": limits, "mirror": mirror, "seed": seed}
    wanted = checked(TournamentRequest, asked | particular | terms | {"hold": hold, "all_bots": all_bots})
    tournament = actions.start_tournament(home, actor, wanted).tournament
    return redirect(request, link("tournaments", tournament.name), "The field is fixed, and its matches go first.")


@router.post("/tournaments/{name}/cancel")
def cancel_tournament(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    return redirect(request, link("tournaments", actions.cancel_tournament(home, actor, name).name))


@router.post("/tournaments/{name}/retry")
def retry_tournament(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    tournament = actions.resume_tournament(home, actor, name)
    notice = "Its entries have played all the matches that they may." if tournament.ended_at else "It plays on."
    return redirect(request, link("tournaments", tournament.name), notice)


@router.post("/tournaments/{name}/publish")
def publish(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, undo: Checkbox = False, names: Checkbox = False
) -> Response:
    tournament = actions.publish_tournament(home, actor, name, not undo, names=names)
    notice = "It is private again." if undo else "It is published."
    return redirect(request, link("organiser", "tournaments", tournament.name), notice)


@router.post("/tournaments/{name}/release")
def release(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    tournament = actions.release_deals(home, actor, name)
    return redirect(request, link("organiser", "tournaments", tournament.name), "Its deals are released.")


@router.post("/tournaments/{name}/delete")
def delete(request: Request, name: str) -> Response:
    return start_task(request, delete_tournament, name=name)


@ends(delete_tournament)
def _deleted(request: Request, task: Task) -> Response:
    name, left = task.values["name"], task.result
    return redirect(request, "/organiser/tournaments", f"{name} is deleted.{left_in_words(left)}")


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
