"""The manual: the pages of docs/, with the README's guide to them as its contents."""

import posixpath
from functools import cache, partial
from pathlib import Path
from urllib.parse import unquote

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from arena.records.errors import NotFoundError
from arena.service.markdown import Rendered, render_markdown
from arena.service.names import no_such
from arena.shipped import shipped
from arena.web.filters import link
from arena.web.rendering import render

router = APIRouter(prefix="/manual")

_README = "README.md"
# Anyone can read these in the wheel. The rest of a checkout, such as deploy/, may hold an operator's secrets.
_PUBLIC_FOLDERS = ("docs/", "proto/", "examples/", "example_bots/", "starters/", "sdk/rust/")


@router.get("")
def manual_contents(request: Request) -> Response:
    return render(request, "site/manual.html", page=_read(_README)[0], contents=True)


@router.get("/{page}")
def manual_page(request: Request, page: str) -> Response:
    if page not in _pages():
        raise no_such("page of the manual", page, _pages())
    return render(request, "site/manual.html", page=_read(_pages()[page])[0], contents=False)


@router.get("/files/{folder}/{name}")
def manual_file(folder: str, name: str) -> Response:
    """Only a file that the manual links to."""
    for page in (_README, *_pages().values()):
        if file := _read(page)[1].get(link("manual", "files", folder, name)):
            return FileResponse(file, media_type=None if file.parent.name == "images" else "text/plain")
    raise NotFoundError("The manual has no such file.")


@cache
def _pages() -> dict[str, str]:
    return {file.stem: f"docs/{file.name}" for file in shipped("docs").glob("*.md")}


@cache
def _read(page: str) -> tuple[Rendered, dict[str, Path]]:
    """A page, and the files that it links to by their addresses."""
    text = shipped(page).read_text("utf-8")
    if page == _README:
        text = "# Manual\n" + text.partition("\n## Manual\n")[2].partition("\n## ")[0]
    files: dict[str, Path] = {}
    return render_markdown(text, partial(_address, page, files), images=True), files


def _address(page: str, files: dict[str, Path], target: str) -> str | None:
    relative, mark, anchor = target.partition("#")
    if not relative:
        return target
    path = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(relative)))
    folder, name = posixpath.split(path)
    if path in _pages().values():
        return link("manual", name.removesuffix(".md")) + mark + anchor
    if not (path.startswith(_PUBLIC_FOLDERS) and shipped(path).is_file()):
        return None
    address = link("manual", "files", folder.replace("/", "-"), name)
    files[address] = shipped(path)
    return address
