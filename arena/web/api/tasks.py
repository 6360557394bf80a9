"""Follows the long actions that were answered with 202."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from arena.records.errors import NotFoundError
from arena.service.operations.views import TaskView
from arena.web.api.conventions import NEEDS_TOKEN
from arena.web.dependencies import SignedIn
from arena.web.tasks import tasks_of

router = APIRouter(prefix="/tasks", tags=["Tasks"], dependencies=NEEDS_TOKEN)


@router.get("/{task_id}")
def get_task(request: Request, member: SignedIn, task_id: str) -> TaskView:
    """A long action that you started. It is kept for two hours after it has ended."""
    task = tasks_of(request).find(member, task_id)
    view = task.view()
    if view.state == "done":
        tasks_of(request).delivered(task)
    return view


@router.get("/{task_id}/file", response_class=Response, responses={200: {"content": {"application/zip": {}}}})
def get_task_file(request: Request, member: SignedIn, task_id: str) -> Response:
    """The file that it made."""
    task = tasks_of(request).find(member, task_id)
    task.action.require(member)
    if task.file is None:
        raise NotFoundError("This task has made no file.")
    return FileResponse(task.file, filename=task.file_name, headers={"Cache-Control": "no-store"})
