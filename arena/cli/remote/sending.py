"""Sends an action's request to a server, with its files, and reads the result."""

import json
import os
import stat
import tempfile
import zipfile
from collections.abc import Mapping
from contextlib import ExitStack
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar, cast, get_args, get_origin

import httpx

from arena.cli.remote.client import Client, path
from arena.cli.remote.following import follow
from arena.sandbox.bundles.sources import SENT_FOLDER
from arena.service.actions import Action, Attachment
from arena.service.operations.views import TaskView
from arena.service.settings import checked
from arena.service.views import Page

_Result = TypeVar("_Result")


def send(client: Client, action: Action[..., _Result], values: Mapping[str, Any]) -> _Result:
    request = checked(action.request, {key: values[key] for key in action.request.model_fields if key in values})
    fields = request.model_dump(mode="json", exclude_unset=True)
    route = path(*(fields.pop(part[1:-1]) if part[0] == "{" else part for part in action.path[1:].split("/")))
    if action.method == "GET" and get_origin(action.result) is list:
        page: Any = Page.__class_getitem__(get_args(action.result)[0])
        return cast(_Result, list(client.pages(page, route, **fields)))
    with ExitStack() as stack:
        if action.files:
            files = [
                (name, _opened(stack, source))
                for name in action.files
                for source in ([values[name]] if isinstance(values.get(name), Path) else values.get(name) or ())
            ]
            response = client.send(action.method, route, data={"json": json.dumps(fields)}, files=files)
        elif action.method in ("GET", "DELETE"):
            response = client.send(action.method, route, fields)
        else:
            response = client.send(action.method, route, json=fields)
    if action.long and response.status_code == HTTPStatus.ACCEPTED:
        result = follow(client, action, client.read(TaskView, response), values)
        return cast(_Result, client.read(action.result, httpx.Response(HTTPStatus.OK, json=result)))
    if action.result is Attachment:
        return cast(_Result, Attachment(response.content))
    return cast(_Result, None if action.result is None else client.read(action.result, response))


def _opened(stack: ExitStack, source: Path) -> tuple[str, Any]:
    """A file with its name. A folder travels as a zip."""
    source = source.resolve()
    if not source.is_dir():
        return f"{source.parent.name}/{source.name}", stack.enter_context(source.open("rb"))
    from arena.sandbox.bundles.clutter import is_clutter_folder

    packed = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.comment = SENT_FOLDER
        for folder, folders, names in os.walk(source):
            folders[:] = [name for name in folders if not is_clutter_folder(Path(folder, name))]
            for file in (Path(folder, name) for name in sorted(names + folders)):
                if file.is_symlink():
                    link = zipfile.ZipInfo(file.relative_to(source).as_posix())
                    link.external_attr = stat.S_IFLNK << 16
                    archive.writestr(link, file.readlink().as_posix())
                elif file.is_file():
                    archive.write(file, file.relative_to(source))
    packed.seek(0)
    return f"{source.name}.zip", packed
