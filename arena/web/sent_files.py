"""Reads the request of an action that takes files. The body may be large, so the sender's role is checked first."""

import json
import shutil
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import Any, get_args, get_origin

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from arena.records.errors import ArenaError
from arena.service.actions import Action
from arena.service.names import usable_name
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.guards.middleware import allow_body

MOST_BYTES = 4 * 2**30
_MOST_FILES = 2_000
# So many characters fit in a file's name, even at four bytes each.
_LONGEST_FILE_NAME = 60


def sent_with_files(action: Action[..., Any]) -> Callable[..., AsyncIterator[dict[str, Any]]]:
    """A dependency that gives the request's values, with a path for each file. The files last as long as the request.

    The body is a form with a field for each parameter. A field named `json` may hold any of those that are not files.
    With no file to send, the body may be that JSON alone.
    """

    async def read(request: Request, home: CurrentHome, actor: CurrentActor) -> AsyncIterator[dict[str, Any]]:
        action.require(actor)
        if request.headers.get("content-type", "").startswith("application/json"):
            yield _values(action, FormData(json=(await request.body()).decode(errors="replace")), Path())
            return
        allow_body(request, MOST_BYTES)
        with home.blobs.scratch() as scratch:
            async with request.form(max_files=_MOST_FILES) as form:
                values = await run_in_threadpool(_values, action, form, scratch)
            yield values

    return read


def _values(action: Action[..., Any], form: FormData, scratch: Path) -> dict[str, Any]:
    return _text_values(action, form) | _saved_files(action, form, scratch)


def _text_values(action: Action[..., Any], form: FormData) -> dict[str, Any]:
    """Without the fields that were left empty."""
    values: dict[str, Any] = {}
    for name, field in action.request.model_fields.items():
        if texts := [text.strip() for text in form.getlist(name) if isinstance(text, str) and text.strip()]:
            lines = [line.strip() for text in texts for line in text.splitlines() if line.strip()]
            values[name] = lines if _is_list(field.annotation) else texts[-1]
    try:
        values |= dict(json.loads(str(form.get("json", "{}"))))
    except (ValueError, TypeError, RecursionError):
        raise ArenaError("The request's JSON must be an object.") from None
    if unknown := (values.keys() | form.keys() - {"json", "csrf", *action.files}) - action.request.model_fields.keys():
        raise ArenaError(f"There is no field named {str(min(unknown, key=str))[:100]!r}.")
    return values


def _saved_files(action: Action[..., Any], form: FormData, scratch: Path) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name in action.files:
        if any(isinstance(each, str) and each for each in form.getlist(name)):
            raise ArenaError(f"The field {name} takes a file, not text. With curl: -F {name}=@FILE")
        sent = [each for each in form.getlist(name) if isinstance(each, UploadFile) and each.filename]
        paths = [saved_upload(each, scratch / f"{name}-{number}") for number, each in enumerate(sent)]
        if paths:
            values[name] = paths if _is_list(action.parameters[name].annotation) else paths[-1]
        elif action.parameters[name].default is action.parameters[name].empty:
            raise ArenaError("Choose a file first.")
    return values


def saved_upload(sent: UploadFile, folder: Path) -> Path:
    # A lone bot.py is named after its folder, so the sender may give that too.
    *parents, name = (sent.filename or "").split("/")
    path = folder / usable_name((parents or ["bot"])[-1][:_LONGEST_FILE_NAME]) / usable_name(name[-_LONGEST_FILE_NAME:])
    path.parent.mkdir(parents=True)
    with path.open("wb") as file:
        shutil.copyfileobj(sent.file, file)
    return path


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) in (list, tuple, Sequence) or any(map(_is_list, get_args(annotation)))
