"""`arena worker`."""

import logging
import math
import os
import signal
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.display.log_format import LogFormatOption, configure_logs
from arena.cli.options import SandboxOption
from arena.records.errors import ArenaError, PlatformError
from arena.records.program import DEFAULT_SANDBOX, SandboxKind
from arena.records.saved_text import saved_text
from arena.records.text import counted
from arena.sandbox import sandbox_class
from arena.sandbox.settings import MB
from arena.service.home import Home
from arena.workers.local import fitting_capacity
from arena.workers.remote.cache import Cache
from arena.workers.remote.host import Host
from arena.workers.remote.messages import MOST_SLOTS
from arena.workers.remote.server import Server

_TOKEN = "ARENA_WORKER_TOKEN"

_log = logging.getLogger(__name__)


def worker(
    server: Annotated[str, typer.Argument(metavar="URL", help="The address of `arena serve`.")],
    token_file: Annotated[
        Path | None, typer.Option(help=f"A file with a token from `arena cluster issue`. By default, `${_TOKEN}`.")
    ] = None,
    slots: Annotated[
        int | None, typer.Option(min=1, max=MOST_SLOTS, help="Jobs at once. By default, as many as fit.")
    ] = None,
    cache_mb: Annotated[
        int, typer.Option(min=0, max=10**9, help="Disk space for the bots that it has fetched.")
    ] = 20_000,
    sandbox: SandboxOption = DEFAULT_SANDBOX,
    log_format: LogFormatOption = "text",
) -> None:
    """Run builds and matches for a server on another host. `$ARENA_BROKER_URL` names the broker.

    Ctrl-C or SIGTERM lets the running jobs finish. A second one hands them back at once.
    """
    home = Home.default()
    token, broker_url = _token(token_file), home.broker_url
    if broker_url is None:
        raise ArenaError("Name the broker in ARENA_BROKER_URL, such as amqps://worker:PASSWORD@arena.example.org/arena")
    # No process that this one starts has a use for them.
    for secret in (_TOKEN, "ARENA_BROKER_URL"):
        os.environ.pop(secret, None)
    from arena.workers.remote.broker import Broker
    from arena.workers.remote.worker import Worker

    configure_logs(log_format, logging.INFO)
    slots = slots or home.settings.scheduler.workers or _fitting_slots(home, sandbox)
    with closing(Server(server, token)) as client:
        running = Worker(client, Broker(broker_url), _host(home, sandbox, cache_mb), slots)
        name = running.join()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: running.stop())
        if not sandbox_class(sandbox).isolates:
            _log.warning("With --sandbox none, every bot runs with all your rights, and can read this worker's token.")
        if client.in_the_clear:
            _log.warning("Without TLS, the token, the bots and the cards cross the network in the clear.")
        _log.info("Working for %s as %s, with %s.", client.url, name, counted(slots, "slot"))
        running.run()
    _log.info("Stopped.")


def _fitting_slots(home: Home, kind: SandboxKind) -> int:
    machine = None
    # A worker may start before its engine does.
    with suppress(PlatformError), home.open_sandbox(kind) as sandbox:
        machine = sandbox.other_machine()
    return fitting_capacity(4 * home.settings.limits.memory_mb, machine)


def _token(file: Path | None) -> str:
    if file is not None:
        try:
            return saved_text(file.expanduser().read_bytes()).strip()
        except ValueError as error:
            raise ArenaError(f"{file} {error}") from None
    if not (token := os.environ.get(_TOKEN, "").strip()):
        raise ArenaError(f"Give a token with --token-file or {_TOKEN}. On the server, `arena cluster issue` makes one.")
    return token


def _host(home: Home, kind: SandboxKind, cache_mb: int) -> Host:
    folder, days = home.created() / "worker", home.settings.retention.image_days
    cache = Cache(folder / "files", cache_mb * MB, math.inf if days == "unlimited" else days * 24 * 3_600)
    return Host(kind, home.settings.sandbox, folder / "sandbox", cache, home.settings.scheduler.min_free_mb)
