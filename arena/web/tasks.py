"""Starts a long action for a route or a form."""

from collections.abc import Callable, Mapping
from typing import Any

from fastapi import Request, Response

from arena.service.access import Actor
from arena.service.actions import Action
from arena.service.operations.tasks import Task, Tasks
from arena.web.dependencies import actor_of
from arena.web.filters import link
from arena.web.rendering import redirect

# Most end within this, and are then answered like any other action.
_WAIT_SECONDS = 3.0

Ending = Callable[[Request, Task], Response]
_endings: dict[str, Ending] = {}


def tasks_of(request: Request) -> Tasks:
    tasks: Tasks = request.app.state.tasks
    return tasks


def run_briefly(
    request: Request, actor: Actor, action: Action[..., Any], values: Mapping[str, Any]
) -> tuple[Task, bool]:
    """Start it and wait a moment. Also gives whether that is the end of it, and raises its error if so."""
    task = tasks_of(request).start(actor, action, values)
    if not task.ended.wait(_WAIT_SECONDS) or task.file:
        return task, False
    tasks_of(request).forget(task)
    if task.error:
        raise task.error
    return task, True


def start_task(request: Request, action: Action[..., Any], actor: Actor | None = None, **values: Any) -> Response:
    """The answer to a form: what `ends` gives if the action has ended, and otherwise the page that follows it."""
    task, over = run_briefly(request, actor or actor_of(request), action, values)
    return _endings[action.name](request, task) if over else redirect(request, link("organiser", "tasks", task.id))


def ends(*actions: Action[..., Any]) -> Callable[[Ending], Ending]:
    """Declares the answer that a browser gets once one of these actions is done. One that makes a file needs none."""

    def declare(ending: Ending) -> Ending:
        _endings.update({action.name: ending for action in actions})
        return ending

    return declare


def ending_of(task: Task) -> Ending | None:
    return _endings.get(task.action.name) if task.state == "done" and not task.result_lost else None
