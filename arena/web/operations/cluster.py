"""The routes for workers. A body is read only after the token has been checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated, TypeVar

from anyio import from_thread
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import FileResponse
from pydantic import ValidationError

from arena.records.base import Digest, Record
from arena.sandbox.settings import MB
from arena.service.cluster import leases, workers
from arena.service.cluster.tokens import token_id_of
from arena.web.dependencies import CurrentHome, bearer_token
from arena.web.guards.middleware import allow_body
from arena.workers.remote.messages import PREFIX, RELEASE_HEADER, Claim, Delivery, Heartbeat, RandomId

_Body = TypeVar("_Body", bound=Record)
_RELEASE = version("president-arena")
_MESSAGE_BYTES = 256 * MB

router = APIRouter(prefix=PREFIX)


def _worker_token(request: Request, home: CurrentHome) -> int:
    if (token_id := token_id_of(home, bearer_token(request) or "")) is None:
        raise HTTPException(401, "The worker's token is wrong or revoked. `arena cluster issue` makes one.")
    if (release := request.headers.get(RELEASE_HEADER)) != _RELEASE:
        raise HTTPException(
            409, f"The server runs President Arena {_RELEASE} and the worker {release}. They must match."
        )
    if not home.broker_url:
        raise HTTPException(409, "It has no broker. Set broker_url in the [cluster] table of its arena.toml.")
    return token_id


TokenId = Annotated[int, Depends(_worker_token)]


@router.put("/workers/{worker_id}")
def heartbeat(request: Request, home: CurrentHome, token: TokenId, worker_id: RandomId) -> Response:
    try:
        return _json(workers.record_heartbeat(home, token, worker_id, _body(request, Heartbeat)))
    except workers.UnfitWorkerError as error:
        raise HTTPException(409, str(error)) from error


@router.put("/leases/{lease_id}")
def claim(request: Request, home: CurrentHome, token: TokenId, lease_id: RandomId) -> Response:
    with _gone_if_over():
        return _json(leases.claim(home, token, lease_id, _body(request, Claim)))


@router.get("/leases/{lease_id}/files/{digest}")
def download(home: CurrentHome, token: TokenId, lease_id: RandomId, digest: Digest) -> Response:
    with _gone_if_over():
        return FileResponse(leases.file_for(home, token, lease_id, digest), media_type="application/octet-stream")


@router.put("/leases/{lease_id}/files/{digest}", status_code=204)
def upload(request: Request, home: CurrentHome, token: TokenId, lease_id: RandomId, digest: Digest) -> None:
    limits = home.settings.sandbox
    # An archive's headers come on top of its files.
    allow_body(request, 2 * MB * max(limits.max_image_mb, limits.max_unpacked_mb + limits.max_requirements_mb))
    with _gone_if_over():
        leases.receive_artifact(home, token, lease_id, digest, _chunks(request))


@router.post("/leases/{lease_id}/events")
def show(request: Request, home: CurrentHome, token: TokenId, lease_id: RandomId) -> Response:
    allow_body(request, _MESSAGE_BYTES)
    with _gone_if_over():
        return _json(leases.show_events(home, token, lease_id, b"".join(_chunks(request))))


@router.put("/leases/{lease_id}/outcome")
def deliver(request: Request, home: CurrentHome, token: TokenId, lease_id: RandomId) -> Response:
    with _gone_if_over():
        return _json(leases.deliver(home, token, lease_id, _body(request, Delivery)))


@contextmanager
def _gone_if_over() -> Iterator[None]:
    try:
        yield
    except leases.LeaseOverError as error:
        raise HTTPException(410, str(error)) from error


def _chunks(request: Request) -> Iterator[bytes]:
    """The body, for a route that runs on a thread."""
    stream = request.stream()

    async def next_chunk() -> bytes:
        return await anext(stream, b"")

    return iter(lambda: from_thread.run(next_chunk), b"")


def _body(request: Request, kind: type[_Body]) -> _Body:
    allow_body(request, _MESSAGE_BYTES)
    try:
        return kind.model_validate_json(b"".join(_chunks(request)))
    except ValidationError as error:
        problem = error.errors()[0]
        raise HTTPException(422, f"{'.'.join(map(str, problem['loc'])) or 'body'}: {problem['msg']}") from error


def _json(record: Record) -> Response:
    return Response(record.model_dump_json(), media_type="application/json")
