"""Answers an error with a page for a browser, and with `{"detail": ...}` for everything else."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from arena.records.errors import (
    ArenaError,
    NotAllowedError,
    NotFoundError,
    NotSignedInError,
    PlatformError,
    ProofNeededError,
)
from arena.service.access import STRANGER
from arena.web.dependencies import actor_of
from arena.web.filters import link
from arena.web.guards.middleware import SECURITY_HEADERS
from arena.web.rendering import render
from arena_sdk.president import PresidentError

_log = logging.getLogger(__name__)


def handle_errors(app: FastAPI) -> None:
    for kind in (ArenaError, PresidentError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _expected)
    app.add_exception_handler(Exception, _bug)


def _expected(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            message = "There is nothing at this address." if error.detail == "Not Found" else error.detail
            return _answer(request, error.status_code, message, error.headers or {})
        case RequestValidationError():
            problems = (
                f"{'.'.join(map(str, each['loc'][1:] or each['loc']))}: {each['msg']}" for each in error.errors()
            )
            return _answer(request, 422, "; ".join(problems), {})
        case NotSignedInError():
            return _answer(request, 401, str(error), {})
        case ProofNeededError():
            return _answer(request, 403, str(error), {"X-Arena-Needs": "proof"})
        case PlatformError():
            # Its message can name the server's files.
            _log.warning("A request failed: %s", error)
            organiser = getattr(request.state, "actor", STRANGER).organiser
            message = "The arena has a problem of its own. Try again later, or tell the organiser."
            return _answer(request, 503, str(error) if organiser else message, {})
    status = 404 if isinstance(error, NotFoundError) else 403 if isinstance(error, NotAllowedError) else 400
    return _answer(request, status, str(error), {})


def _bug(request: Request, _: Exception) -> Response:
    """The server logs the traceback. This runs outside the middleware, so it sets the headers itself."""
    return _answer(request, 500, "Something went wrong in the arena. Its log has the details.", SECURITY_HEADERS)


def _answer(request: Request, status: int, message: str, headers: Mapping[str, str]) -> Response:
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if path.startswith("/api/v1/") or "text/html" not in request.headers.get("accept", ""):
        challenge = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else {}
        return JSONResponse({"detail": message.encode(errors="replace").decode()}, status, {**headers, **challenge})
    if status == HTTPStatus.UNAUTHORIZED:
        here = link(*path.split("/")[1:]) + (f"?{query}" if query else "")
        return RedirectResponse(link("login", next=here if request.method == "GET" else None), 303)
    try:
        actor_of(request)
    except (HTTPException, PlatformError):
        request.state.actor = STRANGER
    page = render(request, "error.html", status, status=HTTPStatus(status), message=message)
    page.headers.update(headers)
    return page
