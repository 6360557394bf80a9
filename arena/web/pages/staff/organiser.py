"""The organiser's pages for ladders and bots."""

from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Form, Request, Response

from arena.ranking.rating import DEFAULT_SYSTEM, SYSTEM_TITLES, RatingSystemName
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.text import counted
from arena.service import competing
from arena.service.accounts.actions import list_extensions, set_extension
from arena.service.ladders import ladders
from arena.service.ladders.time_zones import zone_choices, zone_label
from arena.service.operations.tasks import Task
from arena.service.reports.status import status
from arena.service.scheduling.actions import annul, rebuild_ratings, switch_rating_system
from arena.web.dependencies import CurrentActor, CurrentHome, may
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, Number, OptionalNumber, OptionalText, Text
from arena.web.pages.staff.rule_fields import PRESET_CHOICES, FormLimits, FormRules
from arena.web.rendering import redirect, render
from arena.web.tasks import ends, start_task

router = APIRouter(prefix="/organiser")


@router.get("", dependencies=[may(set_extension)])
def ladders_page(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    return render(
        request,
        "organiser/ladders.html",
        ladders=ladders.list_ladders(home, actor),
        status=status(home, actor),
        presets=PRESET_CHOICES,
        systems=SYSTEM_TITLES,
        usual_system=home.settings.ladder.rating_system or DEFAULT_SYSTEM,
        limits=home.settings.limits,
        limit_fields=Limits.model_fields,
        zones=zone_choices(),
    )


@router.post("/ladders")
def create_ladder(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    limits: FormLimits,
    rules: FormRules,
    name: Text = "",
    deals: OptionalNumber = None,
    rating_system: Annotated[RatingSystemName | None, Form()] = None,
    mirror: Checkbox = False,
    deadline: OptionalText = None,
    time_zone: OptionalText = None,
) -> Response:
    ladder = ladders.create_ladder(home, actor, name, rules, limits, deals, mirror, deadline, time_zone, rating_system)
    return redirect(request, link("organiser", "ladders", ladder.name), f"The ladder {ladder.name} is open.")


@router.get("/ladders/{name}")
def ladder_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    ladder = ladders.get_ladder(home, name)
    local = ladder.deadline.astimezone(ZoneInfo(ladder.time_zone or "UTC")) if ladder.deadline else None
    return render(
        request,
        "organiser/ladder.html",
        ladder=ladder,
        presets=PRESET_CHOICES,
        systems=SYSTEM_TITLES,
        local_deadline=f"{local:%Y-%m-%dT%H:%M}" if local else "",
        extensions=list_extensions(home, actor, ladder.name),
        min_matches=ladder.min_matches if ladder.state == "closing" else ladders.DEFAULT_MIN_MATCHES,
        limit_fields=Limits.model_fields,
        zones=zone_choices(),
        zone=zone_label(ladder.time_zone or "UTC") if ladder.deadline else None,
    )


@router.post("/ladders/{name}/change")
def change_ladder(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    limits: FormLimits,
    deals: OptionalNumber = None,
    mirror: Checkbox = False,
) -> Response:
    ladder = ladders.change_ladder(home, actor, name, None, limits, "auto" if deals is None else deals, mirror)
    return redirect(request, link("organiser", "ladders", ladder.name), "The changes hold from the next match.")


@router.post("/ladders/{name}/ratings")
def change_ratings(request: Request, name: str, rating_system: Annotated[RatingSystemName, Form()]) -> Response:
    return start_task(request, switch_rating_system, name=name, rating_system=rating_system)


@router.post("/ladders/{name}/rebuild")
def rebuild(request: Request, name: str, check: Checkbox = False) -> Response:
    return start_task(request, rebuild_ratings, ladder=name, check=check)


@router.post("/ladders/{name}/annul")
def annul_matches(
    request: Request, name: str, bot: OptionalText = None, matches: Text = "", undo: Checkbox = False
) -> Response:
    return start_task(request, annul, bot=bot, matches=matches.replace(",", " ").split(), ladder=name, undo=undo)


@ends(switch_rating_system, rebuild_ratings, annul)
def _rated_again(request: Request, task: Task) -> Response:
    ladder = task.values.get("name") or task.values.get("ladder")
    notice = "Every match has been rated again."
    if task.values.get("check"):
        differing = counted(sum(len(each.changed) for each in task.result), "rating")
        notice = f"The check found {differing} that the results do not give. Nothing was changed."
    return redirect(request, link("ladders", ladder) if ladder else "/", notice)


@router.post("/ladders/{name}/rules")
def change_rules(request: Request, home: CurrentHome, actor: CurrentActor, name: str, rules: FormRules) -> Response:
    return redirect(request, link("ladders", ladders.change_ladder(home, actor, name, rules).name, "rules"))


@router.post("/ladders/{name}/deadline")
def set_deadline(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    deadline: OptionalText = None,
    time_zone: OptionalText = None,
    clear: Checkbox = False,
) -> Response:
    if not (deadline or clear):
        raise ArenaError("Choose a date and a time.")
    ladder = ladders.set_deadline(home, actor, name, None if clear else deadline, time_zone)
    notice = "The deadline is set." if ladder.deadline else "The ladder has no deadline."
    return redirect(request, link("organiser", "ladders", ladder.name), notice)


@router.post("/ladders/{name}/extension")
def extend(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    who: Text = "",
    until: OptionalText = None,
    clear: Checkbox = False,
) -> Response:
    if not (until or clear):
        raise ArenaError("Choose a date and a time.")
    set_extension(home, actor, name, who, None if clear else until)
    return redirect(request, link("organiser", "ladders", name), f"{who} has {'no' if clear else 'an'} extension.")


@router.post("/ladders/{name}/close")
def close_ladder(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    min_matches: Number = ladders.DEFAULT_MIN_MATCHES,
) -> Response:
    ladder = ladders.close_ladder(home, actor, name, min_matches)
    return redirect(request, link("ladders", ladder.name), "The entries are locked.")


@router.post("/bots/{name}/disable")
def disable_bot(request: Request, home: CurrentHome, actor: CurrentActor, name: str, reason: Text = "") -> Response:
    competing.disable(home, actor, name, reason)
    return redirect(request, link("bots", name))


@router.post("/bots/{name}/enable")
def enable_bot(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    competing.enable(home, actor, name)
    return redirect(request, link("bots", name), f"{name} may play again.")
