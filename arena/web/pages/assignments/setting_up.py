"""The organiser's pages for setting assignments, and for the end of a year."""

from typing import Annotated, Any
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Depends, Form, Request, Response

from arena.records.limits import Limits
from arena.records.text import counted
from arena.service.assignments import reports, setting_up
from arena.service.assignments.setting_up import Terms
from arena.service.ladders.time_zones import zone_choices, zone_label
from arena.service.operations.leavers import erase_leavers, list_leavers
from arena.service.operations.removal import left_in_words
from arena.service.operations.tasks import Task
from arena.service.settings import checked
from arena.web.dependencies import CurrentActor, CurrentHome, may
from arena.web.filters import link
from arena.web.pages.assignments.scheme_form import scheme_fields, scheme_from
from arena.web.pages.fields import Checkbox, OptionalNumber, OptionalText, Text
from arena.web.pages.staff.file_forms import FileForm, file_form
from arena.web.pages.staff.rule_fields import PRESET_CHOICES, FormLimits, FormRules
from arena.web.rendering import redirect, render
from arena.web.tasks import ends, start_task

router = APIRouter(prefix="/organiser")

_TermsForm = Annotated[FileForm, file_form(setting_up.change_assignment)]


async def _all_fields(request: Request) -> dict[str, str]:
    return {key: value for key, value in (await request.form()).items() if isinstance(value, str)}


@router.get("/assignments", dependencies=[may(reports.show_student)])
def list_page(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    return render(
        request,
        "assignments/staff_list.html",
        assignments=reports.list_assignments(home, actor),
        leavers=list_leavers(home, actor) if actor.organiser else [],
        presets=PRESET_CHOICES,
        zones=zone_choices(),
    )


@router.post("/assignments")
def create(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    rules: FormRules,
    name: Text = "",
    text: Text = "",
    deadline: OptionalText = None,
    time_zone: OptionalText = None,
    late_days: OptionalNumber = None,
) -> Response:
    terms = {"text": text, "deadline": deadline, "time_zone": time_zone, "late_days": late_days, "rules": rules}
    name = setting_up.create_assignment(home, actor, name, checked(Terms, terms)).name
    return _back(request, name, f"{name} is set, and its students can hand in. Now give it a marking scheme.")


@router.get("/assignments/{name}/settings", dependencies=[may(setting_up.change_assignment)])
def settings_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    assignment = reports.terms_of(home, actor, name)
    zone = assignment.time_zone or ("UTC" if assignment.deadline else None)
    local = assignment.deadline.astimezone(ZoneInfo(zone or "UTC")) if assignment.deadline else None
    return render(
        request,
        "assignments/settings.html",
        assignment=assignment,
        scheme=scheme_fields(assignment.scheme),
        local_deadline=f"{local:%Y-%m-%dT%H:%M}" if local else "",
        zone=zone and zone_label(zone),
        zones=zone_choices(),
        presets=PRESET_CHOICES,
        limit_fields=Limits.model_fields,
    )


@router.post("/assignments/{name}/settings")
def change(request: Request, home: CurrentHome, actor: CurrentActor, name: str, form: _TermsForm) -> Response:
    fields = form.fields
    terms: dict[str, Any] = {key: fields.get(key) for key in ("time_zone", "late_days", "practice_a_day")}
    terms |= {key: key in fields for key in ("teams", "grade_at_deadline", "practice_ladder", "no_handout")}
    terms["text"] = fields.get("text", "")
    # The field has no seconds, so sending it back unchanged would move a deadline that has some.
    if any(fields.get(key) != fields.get(f"{key}_was") for key in ("deadline", "time_zone")):
        terms["deadline"] = fields.get("deadline", "")
    setting_up.change_assignment(home, actor, name, checked(Terms, terms), form.sent)
    return _back(request, name, "The assignment is saved.")


@router.post("/assignments/{name}/scheme", dependencies=[may(setting_up.change_assignment)])
def set_scheme(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    fields: Annotated[dict[str, str], Depends(_all_fields)],
) -> Response:
    saved = setting_up.change_assignment(home, actor, name, Terms(scheme=scheme_from(fields)))
    seen = (
        "Students are told of each mark that it changed." if saved.released_at else "Marks are drafts until released."
    )
    return redirect(request, link("organiser", "assignments", saved.name), f"The marking scheme is saved. {seen}")


@router.post("/assignments/{name}/references")
def set_references(request: Request, home: CurrentHome, actor: CurrentActor, name: str, form: _TermsForm) -> Response:
    terms = Terms(references=_lines(form.fields.get("references", "")))
    setting_up.change_assignment(home, actor, name, terms, None, [form.sent] if form.sent else None)
    return _back(request, name, "The reference bots are saved.")


@router.post("/assignments/{name}/rules")
def set_rules(request: Request, home: CurrentHome, actor: CurrentActor, name: str, rules: FormRules) -> Response:
    setting_up.change_assignment(home, actor, name, Terms(rules=rules))
    return _back(request, name, "The rules are saved.")


@router.post("/assignments/{name}/play")
def set_play(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    limits: FormLimits,
    deals: OptionalNumber = None,
    matches: OptionalNumber = None,
    mirror: Checkbox = False,
) -> Response:
    terms = checked(Terms, {"limits": limits, "deals": deals, "matches": matches, "mirror": mirror})
    setting_up.change_assignment(home, actor, name, terms)
    return _back(request, name, "The matches and limits are saved.")


@router.post("/assignments/{name}/students")
def set_students(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, add: Text = "", remove: Text = ""
) -> Response:
    setting_up.set_students(home, actor, name, _lines(add), _lines(remove))
    return redirect(request, link("organiser", "assignments", name), "The list of students is changed.")


@router.post("/assignments/{name}/copy")
def copy(request: Request, home: CurrentHome, actor: CurrentActor, name: str, new_name: Text = "") -> Response:
    copied = setting_up.copy_assignment(home, actor, name, new_name)
    return _back(request, copied.name, f"This is a copy of {name}, on new deals. Now give it a deadline.")


@router.post("/assignments/{name}/put-away")
def put_away(request: Request, home: CurrentHome, actor: CurrentActor, name: str, undo: Checkbox = False) -> Response:
    setting_up.put_away(home, actor, name, undo)
    return redirect(request, "/organiser/assignments", f"{name} is {'in use again' if undo else 'put away'}.")


@router.post("/leavers/erase", dependencies=[may(erase_leavers)])
def erase(request: Request, people: Annotated[list[str] | None, Form()] = None) -> Response:
    return start_task(request, erase_leavers, people=people or [])


@ends(erase_leavers)
def _erased(request: Request, task: Task) -> Response:
    notice = f"Erased {counted(task.result.erased, 'leaver')}.{left_in_words(task.result.pending)}"
    return redirect(request, "/organiser/assignments", notice)


def _back(request: Request, name: str, notice: str) -> Response:
    return redirect(request, link("organiser", "assignments", name, "settings"), notice)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
