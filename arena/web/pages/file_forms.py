"""The staff's forms that carry a file. The body is read only once the sender is known, as it may be large."""

import base64
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from arena.records.errors import ArenaError
from arena.service.course.tables import MOST_BYTES
from arena.web.dependencies import Staff
from arena.web.middleware import allow_body

_MOST_DOWNLOAD_BYTES = 4 * 2**30


@dataclass(frozen=True)
class FileForm:
    fields: dict[str, str]
    """Without those that were left empty."""
    sent: UploadFile | None

    @property
    def file(self) -> UploadFile:
        if self.sent is None:
            raise ArenaError("Choose a file first.")
        return self.sent


def _file_form(most_bytes: int) -> Callable[[Request, Staff], AsyncIterator[FileForm]]:
    async def read(request: Request, _: Staff) -> AsyncIterator[FileForm]:
        allow_body(request, most_bytes)
        async with request.form(max_files=1) as form:
            fields = {key: value.strip() for key, value in form.items() if isinstance(value, str) and value.strip()}
            file = form.get("file")
            yield FileForm(fields, file if isinstance(file, UploadFile) and file.filename else None)

    return read


SheetForm = Annotated[FileForm, Depends(_file_form(MOST_BYTES))]
DownloadForm = Annotated[FileForm, Depends(_file_form(_MOST_DOWNLOAD_BYTES))]


def data_link(csv: bytes) -> str:
    """A file that lives in the page, so that the server need not keep it."""
    return f"data:text/csv;base64,{base64.b64encode(csv).decode()}"
