"""Getting started, with its downloads, and the API's reference."""

from fastapi import APIRouter, Request, Response

from arena.records.errors import NotFoundError
from arena.service.authoring.starters import Language, starter_files, starter_zip
from arena.service.authoring.wheel import wheel_bytes, wheel_name
from arena.service.ladders.ladders import get_ladder
from arena.web.dependencies import CurrentHome
from arena.web.downloads import download
from arena.web.pages.reference import read_reference
from arena.web.rendering import public_url, render

router = APIRouter()

_STARTER = "mybot"


@router.get("/start")
def start_page(request: Request, home: CurrentHome) -> Response:
    return render(
        request,
        "site/start.html",
        url=public_url(request),
        wheel=wheel_name(),
        source=starter_files(_STARTER, Language.PYTHON)["bot.py"].decode(),
        ladder=get_ladder(home),
    )


@router.get("/start/{language}.zip")
def starter(language: Language) -> Response:
    return download(starter_zip(_STARTER, language), f"{_STARTER}.zip", "application/zip")


@router.get("/start/{name}.whl")
def wheel(name: str) -> Response:
    if f"{name}.whl" != wheel_name():
        raise NotFoundError(f"This server's wheel is now /start/{wheel_name()}")
    return download(wheel_bytes(), wheel_name())


@router.get("/api")
def api_page(request: Request) -> Response:
    return render(request, "site/api.html", reference=read_reference(request.app.openapi()))
