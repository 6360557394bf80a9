"""Asks the site for its pages with no account, inside this process."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx
from fastapi import FastAPI

from arena.records.errors import PlatformError

Fetch = Callable[[str], httpx.Response | None]
"""Gives None for what a stranger is refused."""


@contextmanager
def stranger_at(app: FastAPI) -> Iterator[Fetch]:
    transport = httpx.ASGITransport(app)
    client = httpx.AsyncClient(transport=transport, base_url="http://localhost", follow_redirects=True, trust_env=False)
    with asyncio.Runner() as runner:

        def fetch(url: str) -> httpx.Response | None:
            answer = runner.run(client.get(url))
            if answer.is_server_error:
                raise PlatformError(f"The page {url} could not be made, so the archive was not written.")
            return answer if answer.is_success else None

        yield fetch
