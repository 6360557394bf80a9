"""Uploads a bot. Its bytes are the whole body of a request, whose last byte counts for a deadline."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from arena.cli.calling import call, local_home, server
from arena.cli.display.output import activity
from arena.sandbox.bundles import pack
from arena.sandbox.settings import SandboxSettings
from arena.service.access import ORGANISER
from arena.service.names import usable_name
from arena.service.reports.actions import show_about, show_submission
from arena.service.views import SubmissionView

if TYPE_CHECKING:
    from arena.cli.remote.client import Client

_CHUNK_BYTES = 256 * 1024


def upload(source: Path, name: str | None, ladders: Sequence[str], owner: str | None, late: bool) -> SubmissionView:
    if client := server():
        return _sent(client, source, name, {"ladder": ladders, "owner": owner, "late": late or None})
    from arena.service.bots import submissions

    with activity("Storing the bot"):
        receipt = submissions.submit(local_home(), source, name, ladders, actor=ORGANISER, owner=owner, late=late)
    return call(show_submission, receipt.bot, receipt.version).also_warning(receipt.warnings)


def _sent(client: "Client", source: Path, name: str | None, query: dict[str, object]) -> SubmissionView:
    with tempfile.TemporaryDirectory() as scratch, activity("Packing the bot") as show:
        file = Path(scratch) / "bundle"
        bundle = pack(source, file, SandboxSettings(**dict(call(show_about).uploads)))
        query["name"] = usable_name(bundle.name) if name is None else name
        headers = {"Content-Length": str(bundle.size), "Content-Type": "application/octet-stream"}
        response = client.send("POST", "/submissions", query, content=_chunks(file, bundle.size, show), headers=headers)
    return client.read(SubmissionView, response).also_warning(bundle.warnings)


def _chunks(file: Path, size: int, show: Callable[[str], None]) -> Iterator[bytes]:
    with file.open("rb") as opened:
        while chunk := opened.read(_CHUNK_BYTES):
            show(f"Uploading: {opened.tell() / size:.0%}")
            yield chunk
