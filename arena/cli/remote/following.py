"""Follows a long action on a server until it ends, through a restart if need be."""

import time
from collections.abc import Mapping
from typing import Any

import typer

from arena.cli.display.output import tell
from arena.cli.remote.client import Client, path
from arena.records.errors import ArenaError, PlatformError
from arena.service.actions import Action
from arena.service.operations.views import TaskView
from arena.service.whole_file import whole_file

_POLL_SECONDS = 1.0
_LONGEST_OUTAGE_SECONDS = 300


def follow(client: Client, action: Action[..., Any], task: TaskView, values: Mapping[str, Any]) -> Any:
    """Gives the action's result as JSON values, and saves its file."""
    heard_at, page = time.monotonic(), client.url + path("organiser", "tasks", task.id)
    try:
        while task.state in ("queued", "running"):
            if task.progress and "progress" in values:
                values["progress"](task.progress)
            time.sleep(_POLL_SECONDS)
            try:
                task, heard_at = client.get(TaskView, path("tasks", task.id)), time.monotonic()
            except PlatformError:
                if time.monotonic() > heard_at + _LONGEST_OUTAGE_SECONDS:
                    raise
    except (KeyboardInterrupt, PlatformError):
        tell(f"The server goes on with it. Follow it at {page}", "yellow")
        raise
    if task.error:
        raise ArenaError(task.error)
    if task.result is None:
        tell("It is done. The server was restarted meanwhile, so there is no report.")
        raise typer.Exit
    if action.output:
        destination = values[action.output]
        with whole_file(destination, ".arena-download-") as file:
            client.download(path("tasks", task.id, "file"), file)
    return task.result
