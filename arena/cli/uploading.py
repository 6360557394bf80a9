"""Uploads a bot. Its bytes are the whole body of a request, whose last byte counts for a deadline."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from arena.cli.calling import call, local_home, server
from arena.cli.display.output import activity
from arena.sandbox.bundles import Bundle, pack
from arena.sandbox.settings import SandboxSettings
from arena.service.access import ORGANISER
from arena.service.names import usable_name
from arena.service.reports.actions import show_about, show_submission
from arena.service.views import SubmissionView

if TYPE_CHECKING:
    import httpx

    from arena.cli.remote.client import Client

_CHUNK_BYTES = 256 * 1024


def upload(source: Path, name: str | None, ladders: Sequence[str], owner: str | None, late: bool) -> SubmissionView:
    if client := server():
        query = {"ladder": ladders, "owner": owner, "late": late or None}
        response, bundle = send_bot(
            client,
            source,
            "/submissions",
            lambda packed: {**query, "name": usable_name(packed.name) if name is None else name},
        )
        return client.read(SubmissionView, response).also_warning(bundle.warnings)
    from arena.service.bots import submissions

    with activity("Storing the bot"):
        receipt = submissions.submit(local_home(), source, name, ladders, actor=ORGANISER, owner=owner, late=late)
    return call(show_submission, receipt.bot, receipt.version).also_warning(receipt.warnings)


def send_bot(
    client: "Client", source: Path, route: str, query: Callable[[Bundle], Mapping[str, object]]
) -> tuple["httpx.Response", Bundle]:
    with tempfile.TemporaryDirectory() as scratch, activity("Packing the bot") as show:
        file = Path(scratch) / "bundle"
        bundle = pack(source, file, SandboxSettings(**dict(call(show_about).uploads)))
        headers = {"Content-Length": str(bundle.size), "Content-Type": "application/octet-stream"}
        content = _chunks(file, bundle.size, show)
        return client.send("POST", route, dict(query(bundle)), content=content, headers=headers), bundle


def _chunks(file: Path, size: int, show: Callable[[str], None]) -> Iterator[bytes]:
    with file.open("rb") as opened:
        while chunk := opened.read(_CHUNK_BYTES):
            show(f"Uploading: {opened.tell() / size:.0%}")
            yield chunk
