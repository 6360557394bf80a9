"""Runs a server's long actions in the background. One that a restart cuts short is started again.

A result may name people, so it is kept only in memory, and not for long.
"""

import logging
import shutil
import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import exists, func, select

from arena.records.errors import ArenaError, NotFoundError
from arena.service.access import Actor
from arena.service.actions import Action, all_actions
from arena.service.home import Home
from arena.service.kept_requests import KeptRequest, keep_request, left_over
from arena.service.operations.actions import erase
from arena.service.operations.removal import finish_removals
from arena.service.operations.views import TaskState, TaskView
from arena.service.scheduling.rebuilding import finish_rebuilds
from arena.service.settings import checked
from arena.store.base import now
from arena.store.operations.history import Event
from arena_sdk.president import PresidentError

_KEPT_SECONDS = 2 * 3_600
# The task itself may be what stops the server.
_MOST_STARTS = 3
_OUTPUT = "output"
_TITLES = {
    "cheating.audit": "Audit",
    "leavers.erase": "Erasing those who have left",
    "people.erase": "Erasing a person",
    "ratings.annul": "Annulling matches",
    "ratings.rebuild": "Rating every match again",
    "ratings.switch": "Changing the rating system",
    "server.archive": "Archive",
    "server.backup": "Backup",
    "server.prune": "Removing old data",
    "sites.roster": "Importing a course's roster",
    "tournaments.add": "Taking in work to grade",
    "tournaments.delete": "Deleting a tournament",
    "tournaments.start": "Starting a tournament",
    "users.import": "Importing a roster",
}

_log = logging.getLogger(__name__)


@dataclass
class Task:
    action: Action[..., Any]
    kept: KeptRequest
    state: TaskState = "queued"
    progress: str | None = None
    result: Any = None
    result_lost: bool = False
    error: Exception | None = None
    file: Path | None = None
    ended: threading.Event = field(default_factory=threading.Event)
    expiry: threading.Event = field(default_factory=threading.Event)

    @property
    def id(self) -> str:
        return self.kept.folder.name

    @property
    def values(self) -> dict[str, Any]:
        return self.kept.saved.values

    @property
    def file_name(self) -> str:
        return f"{self.action.name.rpartition('.')[2]}-{self.kept.saved.asked_at:%Y-%m-%d}.zip"

    def view(self) -> TaskView:
        state = self.state
        has_result = state == "done" and not self.result_lost
        return TaskView(
            id=self.id,
            action=self.action.name,
            title=_TITLES.get(self.action.name, self.action.name),
            asked_at=self.kept.saved.asked_at,
            state=state,
            progress=self.progress,
            result=TypeAdapter(self.action.result).dump_python(self.result, mode="json") if has_result else None,
            error=self.error and str(self.error),
            file=self.file is not None,
        )


class Tasks:
    """Tasks of one action run one at a time."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._place, self._outputs = home.path / "tasks", home.path / "downloads"
        self._tasks: dict[str, Task] = {}
        self._turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._stopped = False

    def start(self, actor: Actor, action: Action[..., Any], values: Mapping[str, Any]) -> Task:
        action.require(actor)
        request = checked(action.request, {key: values[key] for key in action.request.model_fields if key in values})
        fields = request.model_dump(mode="json", exclude_unset=True)
        if "site_url" in values:
            fields["site_url"] = values["site_url"]
        files = {name: values[name] for name in action.files if values.get(name)}
        return self._launch(action, keep_request(self._place, action.name, actor, now(), fields, files))

    def resume(self) -> None:
        shutil.rmtree(self._outputs, ignore_errors=True)
        actions = all_actions()
        for kept in left_over(self._place):
            if action := actions.get(kept.saved.what):
                self._launch(action, kept)
            else:
                kept.end()

    def stop(self) -> None:
        """What fails from now on is left for the next start."""
        self._stopped = True
        for task in list(self._tasks.values()):
            task.expiry.set()

    def of(self, actor: Actor) -> list[Task]:
        """Only whoever started a task sees it, and only while they may still do its action. Newest first."""
        own = [task for task in list(self._tasks.values()) if task.kept.saved.actor.person_id == actor.person_id]
        return [task for task in reversed(own) if task.action.allows(actor)]

    def find(self, actor: Actor, task_id: str) -> Task:
        if (task := next((each for each in self.of(actor) if each.id == task_id), None)) is None:
            raise NotFoundError("There is no such task, or it ended a while ago. The history shows what was done.")
        return task

    def delivered(self, task: Task) -> None:
        """An erasure's result names the person, so it is given only once."""
        if task.action is erase:
            self.forget(task)

    def forget(self, task: Task) -> None:
        self._tasks.pop(task.id, None)
        task.expiry.set()
        if task.file:
            with suppress(OSError):
                task.file.unlink()

    def _launch(self, action: Action[..., Any], kept: KeptRequest) -> Task:
        self._tasks[kept.folder.name] = task = Task(action, kept)
        threading.Thread(target=self._work, args=(task, self._turns[action.name]), name="task", daemon=True).start()
        return task

    def _work(self, task: Task, turn: threading.Lock) -> None:
        with turn:
            task.state = "running"
            try:
                self._run(task)
            except (ArenaError, PresidentError) as error:
                task.error = error
            except Exception:
                _log.exception("A task failed.")
                task.error = ArenaError("Something went wrong in the arena. Its log has the details.")
            if task.error and self._stopped:
                task.kept.lock.release()
                return
            task.kept.end()
            # Earlier results and files may tell of the person.
            for other in list(self._tasks.values()) if task.action is erase and not task.error else ():
                if other.ended.is_set() and other.action is not erase:
                    self.forget(other)
            task.progress, task.state = None, "failed" if task.error else "done"
            task.ended.set()
        task.expiry.wait(_KEPT_SECONDS)
        self.forget(task)

    def _run(self, task: Task) -> None:
        action, saved = task.action, task.kept.saved
        if saved.starts and not action.output and action.recorded and self._was_committed(task):
            # Running it again could hit another person or tournament that has the name by now.
            finish_removals(self._home)
            finish_rebuilds(self._home)
            task.result_lost = True
            return
        if saved.starts >= _MOST_STARTS:
            raise ArenaError(f"The server stopped {_MOST_STARTS} times while it was doing this, so it has given up.")
        with self._home.db.read() as session:
            saved.last_event = session.scalar(select(func.max(Event.id))) or 0
        saved.starts += 1
        task.kept.save()
        given: dict[str | None, Any] = {"asked_at": saved.asked_at, action.output: task.kept.folder / _OUTPUT}
        given["progress"] = lambda text: setattr(task, "progress", text)
        values = saved.values | task.kept.files | {name: given[name] for name in action.parameters if name in given}
        task.result = action.run(self._home, saved.actor, values)
        if action.output:
            self._outputs.mkdir(mode=0o700, exist_ok=True)
            task.file = Path(shutil.move(task.kept.folder / _OUTPUT, self._outputs / task.id))

    def _was_committed(self, task: Task) -> bool:
        """An action writes its row of the history in the transaction that makes its change."""
        saved = task.kept.saved
        since = (Event.id > saved.last_event, Event.action == saved.what, Event.actor_id == saved.actor.person_id)
        with self._home.db.read() as session:
            return bool(session.scalar(select(exists().where(*since))))
