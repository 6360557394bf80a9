"""The page that follows a long action."""

from fastapi import APIRouter, Request, Response

from arena.web.dependencies import SignedIn
from arena.web.filters import link
from arena.web.guards.throttled_actions import prove
from arena.web.pages.fields import Text
from arena.web.rendering import redirect, render
from arena.web.tasks import ending_of, tasks_of

router = APIRouter(prefix="/organiser/tasks")

_REFRESH_SECONDS = "2"


@router.get("/{task_id}")
def task_page(request: Request, member: SignedIn, task_id: str) -> Response:
    task = tasks_of(request).find(member, task_id)
    view = task.view()
    if ending := ending_of(task):
        tasks_of(request).delivered(task)
        return ending(request, task)
    page = render(request, "organiser/task.html", task=view, may_fetch=member.proved or not task.action.proof)
    if view.state in ("queued", "running"):
        page.headers["Refresh"] = _REFRESH_SECONDS
    return page


@router.post("/{task_id}/proof")
def prove_again(request: Request, member: SignedIn, task_id: str, password: Text = "") -> Response:
    task = tasks_of(request).find(member, task_id)
    prove(request, member, password)
    return redirect(request, link("organiser", "tasks", task.id))
