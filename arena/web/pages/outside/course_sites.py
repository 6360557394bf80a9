"""The staff's pages for course sites, their links, and the marks that go to them."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response

from arena.service.assignments.reports import list_assignments
from arena.service.lti import links, sites
from arena.service.lti.keys import rotate_key
from arena.service.lti.rosters import import_members
from arena.service.operations.tasks import Task
from arena.service.settings import checked
from arena.web.dependencies import CurrentActor, CurrentHome, may
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, OptionalText
from arena.web.rendering import public_url, redirect, render
from arena.web.tasks import ends, start_task

router = APIRouter(prefix="/organiser")

_HERE = "/organiser/sites"


async def _fields(request: Request) -> dict[str, str]:
    return {key: str(value).strip() for key, value in (await request.form()).items() if key != "csrf"}


Fields = Annotated[dict[str, str], Depends(_fields)]


@router.get("/sites")
def sites_page(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    found = sites.list_sites(home, actor, public_url(request))
    assignments = [each.name for each in list_assignments(home, actor)]
    return render(
        request, "sign_in/sites.html", found=found, links=links.list_links(home, actor), assignments=assignments
    )


@router.post("/sites", dependencies=[may(sites.register)])
def register(request: Request, home: CurrentHome, actor: CurrentActor, fields: Fields) -> Response:
    values: dict[str, Any] = {**fields, "deployments": fields.get("deployments", "").split()}
    sites.register(home, actor, checked(sites.Registration, values))
    return redirect(request, _HERE, "The site is registered. Now add a link to a course there, and follow it.")


@router.post("/sites/{site_id}/remove")
def remove(request: Request, home: CurrentHome, actor: CurrentActor, site_id: int) -> Response:
    sites.remove_site(home, actor, site_id)
    return redirect(request, _HERE, "The site is removed.")


@router.post("/sites/new-key")
def new_key(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    rotate_key(home, actor)
    return redirect(request, _HERE, "The arena has a new key.")


@router.post("/courses/{course_id}/admit")
def admit(
    request: Request, home: CurrentHome, actor: CurrentActor, course_id: int, admitted: Checkbox = False
) -> Response:
    course = sites.admit_course(home, actor, course_id, admitted)
    return redirect(request, _HERE, f"{course.title} is {'admitted' if admitted else 'shut out'}.")


@router.post("/courses/{course_id}/roster")
def roster(request: Request, home: CurrentHome, actor: CurrentActor, course_id: int, fields: Fields) -> Response:
    chosen = tuple(value for key, value in fields.items() if key.startswith("link-"))
    if "apply" in fields:
        return start_task(request, import_members, course_id=course_id, link=chosen)
    result = import_members(home, actor, course_id, chosen, dry_run=True)
    return render(request, "organiser/roster.html", result=result, answers={})


@ends(import_members)
def _imported(request: Request, task: Task) -> Response:
    return render(request, "organiser/roster.html", result=task.result, answers={})


@router.get("/links/{link_id}")
def link_page(request: Request, home: CurrentHome, actor: CurrentActor, link_id: int) -> Response:
    return render(request, "sign_in/link.html", report=links.show_link(home, actor, link_id))


@router.post("/links/{link_id}/tie")
def tie(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    link_id: int,
    assignment: OptionalText = None,
    out_of: Annotated[float | None, Form()] = None,
) -> Response:
    tied = links.tie_link(home, actor, link_id, assignment, out_of)
    return redirect(request, _HERE, f"{tied.title} leads to {tied.assignment or 'no assignment'}.")


@router.post("/links/{link_id}/retry")
def retry(request: Request, home: CurrentHome, actor: CurrentActor, link_id: int) -> Response:
    links.retry_link(home, actor, link_id)
    return redirect(request, link("organiser", "links", link_id), "They will be sent again in a few seconds.")
