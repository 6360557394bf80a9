"""/health and /metrics."""

from contextlib import suppress
from ipaddress import ip_address

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, generate_latest

from arena.records.errors import NotAllowedError
from arena.service.operations.health import health
from arena.service.operations.metrics import ArenaMetrics
from arena.web.dependencies import CurrentHome, actor_of

router = APIRouter()

_PROXY_HEADERS = ("x-forwarded-for", "forwarded", "x-real-ip")


@router.api_route("/health", methods=["GET", "HEAD"])
def get_health(home: CurrentHome) -> Response:
    """Only `down` is a 503: a balancer that dropped a server with no workers would keep them from joining it."""
    found = health(home)
    return JSONResponse(found.model_dump(), 503 if found.status == "down" else 200)


@router.get("/metrics")
def get_metrics(request: Request, home: CurrentHome) -> Response:
    """A scraper on the server itself needs no token, and so still works while the database is down."""
    if not _from_this_machine(request):
        if (actor := actor_of(request)).name is None:
            raise HTTPException(401, "From another machine, the metrics need an organiser's token.")
        if not actor.organiser:
            raise NotAllowedError("Only the organiser may read the metrics.")
    return Response(
        generate_latest(ArenaMetrics(home)) + generate_latest(REGISTRY), media_type=CONTENT_TYPE_PLAIN_0_0_4
    )


def _from_this_machine(request: Request) -> bool:
    with suppress(ValueError):
        if request.client and not any(name in request.headers for name in _PROXY_HEADERS):
            return ip_address(request.client.host).is_loopback
    return False
