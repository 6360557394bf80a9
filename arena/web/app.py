"""Puts the site and its API together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from arena.service.home import Home
from arena.service.operations.tasks import Tasks
from arena.web import api, pages
from arena.web.caching import Answers
from arena.web.errors import handle_errors
from arena.web.guards.class_ladders import hide_class_ladders
from arena.web.guards.csrf import check_csrf
from arena.web.guards.members_only import require_membership
from arena.web.guards.middleware import SecurityMiddleware
from arena.web.guards.throttle import Throttles
from arena.web.operations import cluster, monitoring
from arena.web.operations.requests import RequestLog
from arena.web.pages.outside.arriving import SignIns
from arena.web.play import routes as play_routes
from arena.web.receiving import store_left_over
from arena.web.viewer import presenter
from arena.web.viewer import routes as viewer_routes

# These are left out of the OpenAPI document, which describes /api/v1 alone.
_ROUTERS: list[APIRouter] = [pages.router, viewer_routes.router, presenter.router, play_routes.router]
# These check who is asking in their own ways, on a site for members too.
_OPERATIONS: list[APIRouter] = [cluster.router, monitoring.router]


@asynccontextmanager
async def _taking_up_work(app: FastAPI) -> AsyncIterator[None]:
    """What the last server had been asked to do when it stopped."""
    store_left_over(app.state.home)
    app.state.tasks.resume()
    yield
    app.state.tasks.stop()


def create_app(home: Home) -> FastAPI:
    """The scheduler is not part of it: see `arena.web.server`."""
    app = FastAPI(
        title="President Arena",
        version=version("president-arena"),
        openapi_url="/api/v1/openapi.json",
        generate_unique_id_function=lambda route: route.name,
        docs_url=None,
        redoc_url=None,
        lifespan=_taking_up_work,
        dependencies=[Depends(check_csrf)],
    )
    app.state.home = home
    app.state.throttles = Throttles(home.site)
    app.state.sign_ins = SignIns()
    app.state.answers = Answers(home)
    app.state.tasks = Tasks(home)
    handle_errors(app)
    members = [Depends(require_membership), Depends(hide_class_ladders)]
    # Routes are tried in turn, and workers ask most often.
    for router in _OPERATIONS:
        app.include_router(router, include_in_schema=False)
    app.include_router(api.router, dependencies=members)
    for router in _ROUTERS:
        app.include_router(router, dependencies=members, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.add_middleware(SecurityMiddleware, home=home)
    app.add_middleware(RequestLog)
    app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=list(home.settings.site.trusted_proxies))
    return app
