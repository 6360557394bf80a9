"""The organiser's pages for saying who is who."""

from fastapi import APIRouter, Request, Response

from arena.service.accounts import teams, users
from arena.service.course import merging
from arena.service.names import name_key
from arena.service.operations.actions import erase, plan_erasure
from arena.service.operations.tasks import Task
from arena.service.tournaments.entering import doubts
from arena.web.dependencies import CurrentActor, CurrentHome, may
from arena.web.filters import link
from arena.web.pages.fields import OptionalText, Text
from arena.web.rendering import redirect, render
from arena.web.tasks import ends, start_task

router = APIRouter(prefix="/organiser", dependencies=[may(merging.merge)])

_HERE = "/organiser/people"
_MOST_SHOWN = 50


@router.get("/people")
def people_page(request: Request, home: CurrentHome, actor: CurrentActor, search: str = "") -> Response:
    others = [each for each in merging.list_people(home, actor) if each.account is None]
    others = [each for each in others if any(name_key(search) in name_key(fact) for fact in (each.name, *each.ids))]
    return render(
        request,
        "organiser/people.html",
        doubts=doubts.list_doubts(home, actor),
        teams=teams.list_teams(home, actor),
        others=others[:_MOST_SHOWN],
        more=len(others[_MOST_SHOWN:]),
        search=search,
    )


@router.post("/people/credit")
def credit(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    work: Text = "",
    people: Text = "",
    tournament: OptionalText = None,
) -> Response:
    found = doubts.credit(home, actor, work, [each for each in map(str.strip, people.splitlines()) if each], tournament)
    return redirect(request, _HERE, f"It is the work of {' and '.join(each.name for each in found)}.")


@router.post("/people/merge")
def merge(request: Request, home: CurrentHome, actor: CurrentActor, kept: Text = "", other: Text = "") -> Response:
    return redirect(request, _HERE, f"{merging.merge(home, actor, kept, other).name} now has the work of both.")


@router.get("/users/{name}/erase")
def erasure_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    return render(request, "organiser/erase.html", erasure=plan_erasure(home, actor, name))


@router.post("/users/{name}/erase")
def erase_person(request: Request, name: str) -> Response:
    return start_task(request, erase, name=name)


@ends(erase)
def _erased(request: Request, task: Task) -> Response:
    erased = task.result
    notice = f"They are erased. Earlier backups and archives may still hold their data.{erased.left_to_do}"
    return redirect(request, "/organiser/users" if erased.account else _HERE, notice)


@router.post("/teams/{name}/rename")
def rename_team(request: Request, home: CurrentHome, actor: CurrentActor, name: str, new_name: Text = "") -> Response:
    return redirect(request, _HERE, f"The team is now called {teams.rename_team(home, actor, name, new_name).name}.")


@router.post("/users/{name}/rename")
def rename_user(request: Request, home: CurrentHome, actor: CurrentActor, name: str, new_name: Text = "") -> Response:
    name = users.rename_user(home, actor, name, new_name).name
    return redirect(request, link("organiser", "users", name), f"They now sign in as {name}.")


@router.post("/users/{name}/link")
def link_user(request: Request, home: CurrentHome, actor: CurrentActor, name: str, student: Text = "") -> Response:
    found = merging.link(home, actor, name, student)
    return redirect(request, link("organiser", "users", name), f"This account is now {found.name}'s.")


@router.post("/users/{name}/unlink")
def unlink_user(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    found = merging.unlink(home, actor, name)
    return redirect(request, link("organiser", "users", name), f"This account is no longer {found.name}'s.")
