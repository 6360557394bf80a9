"""What a server says of its long work."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from arena.service.views import ApiModel

TaskState = Literal["queued", "running", "done", "failed"]


class TaskView(ApiModel):
    id: str
    action: str
    title: str
    asked_at: datetime
    state: TaskState
    progress: str | None
    result: Any = Field(description="What the action gives, once it is done. It is null if a restart lost it")
    error: str | None
    file: bool = Field(description="Whether there is a file to fetch from /tasks/{id}/file")
