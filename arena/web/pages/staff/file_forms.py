"""The staff's forms that carry a file. The body may be large, so it is read only for one who may do the action."""

import base64
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from arena.records.errors import ArenaError
from arena.service.actions import Action
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.guards.middleware import allow_body
from arena.web.sent_files import MOST_BYTES, saved_upload


@dataclass(frozen=True)
class FileForm:
    fields: dict[str, str]
    """Without those that were left empty."""
    sent: Path | None
    """It lasts as long as the request."""

    @property
    def file(self) -> Path:
        if self.sent is None:
            raise ArenaError("Choose a file first.")
        return self.sent


def file_form(action: Action[..., Any], most_bytes: int = MOST_BYTES) -> Any:
    """The dependency for a parameter that is a `FileForm`."""

    async def read(request: Request, home: CurrentHome, actor: CurrentActor) -> AsyncIterator[FileForm]:
        action.require(actor)
        allow_body(request, most_bytes)
        with home.blobs.scratch() as scratch:
            async with request.form(max_files=1) as form:
                fields = {key: text.strip() for key, text in form.items() if isinstance(text, str) and text.strip()}
                file, path = form.get("file"), None
                if isinstance(file, UploadFile) and file.filename:
                    path = await run_in_threadpool(saved_upload, file, scratch)
            yield FileForm(fields, path)

    return Depends(read)


def data_link(csv: bytes) -> str:
    """A file that lives in the page, so that the server need not keep it."""
    return f"data:text/csv;base64,{base64.b64encode(csv).decode()}"
