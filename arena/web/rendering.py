"""Turns templates into pages, and answers forms."""

import hashlib
from pathlib import Path
from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from pydantic_core import to_json

from arena.service.assignments.reports import has_assignments
from arena.service.posts import News, news
from arena.store.memo import Memo
from arena.web import cookies, filters
from arena.web.dependencies import actor_of, home_of
from arena.web.guards.csrf import csrf_token

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(filters.FILTERS)
_parts = Memo(256)


def _shared_part(template: str, **context: Any) -> Markup:
    """A costly part of a page, drawn once for all who show the same values. It sees no others, not even `actor`."""
    # A revision would not do: the values differ by viewer, and a ladder has no revision.
    key = template, hashlib.sha256(to_json(context)).digest()
    return _parts.get(key, lambda: Markup(_templates.get_template(template).render(context)))


_templates.globals.update(link=filters.link, shared_part=_shared_part)


def render(request: Request, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    """Every template also gets `request`, `actor`, `site` (the settings), `csrf` and `news`."""
    # A page that refreshes itself must not swallow the notice that is meant for the next one.
    notice = "" if "x-refresh" in request.headers else cookies.notice(request)
    page = _templates.get_template(template).render(
        request=request,
        actor=actor_of(request),
        site=home_of(request).site,
        csrf=csrf_token(request),
        notice=notice,
        in_a_class=status < 400 and has_assignments(home_of(request), actor_of(request)),
        news=_news(request, status),
        read_until=cookies.read_until(request),
        **context,
    )
    response = HTMLResponse(page.encode(errors="replace"), status)
    if notice:
        cookies.set_notice(request, response, None)
    return response


def render_secret(request: Request, template: str, /, **context: Any) -> HTMLResponse:
    """A page that is shown once, and that no cache may keep."""
    response = render(request, template, **context)
    response.headers["Cache-Control"] = "no-store"
    return response


def _news(request: Request, status: int) -> News:
    """The page for signing in must tell a stranger nothing, and an error's page cannot count on the database."""
    home = home_of(request)
    shut_out = home.site.members_only and actor_of(request).name is None
    return News() if shut_out or status >= 400 else home.shared(news)


def wants_json(request: Request) -> bool:
    """As the site's script does when it sends a form."""
    return "application/json" in request.headers.get("accept", "")


def redirect(request: Request, path: str, notice: str | None = None) -> Response:
    """The answer to a form that worked. The site's script sends forms itself, and is told where to go."""
    response = JSONResponse({"location": path}) if wants_json(request) else RedirectResponse(path, 303)
    if notice:
        cookies.set_notice(request, response, notice)
    return response


def public_url(request: Request) -> str:
    """The site's address, with no slash at its end."""
    return home_of(request).site.url or str(request.base_url).rstrip("/")
