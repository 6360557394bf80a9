"""`arena serve`."""

import gc
import socket
import sys
from contextlib import closing, suppress
from ipaddress import ip_address
from typing import Annotated

import typer

from arena.cli.calling import only_here
from arena.cli.display.log_format import LogFormatOption, configure_logs
from arena.cli.display.output import say, tell
from arena.cli.options import WorkersOption
from arena.service.accounts.invitations import founding_invitation, invitation_path
from arena.service.accounts.links import remember_address
from arena.service.home import Home
from arena.service.operations.background import scheduling
from arena.service.operations.upkeep import upkeep
from arena.web.app import create_app
from arena.web.server import http_server, listen


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. `0.0.0.0` lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="The port to listen on. 0 takes any free one.")] = 8_000,
    workers: WorkersOption = None,
    log_format: LogFormatOption = "text",
) -> None:
    """Run the site, its API and the scheduler, until Ctrl-C."""
    # Someone who logs in on the server's own machine must not keep it from starting again.
    if not Home.default().has_arena:
        only_here("serve")
    with closing(Home.default()) as home, upkeep(home):
        server = http_server(create_app(home))
        with listen(host, port) as listener:
            _announce(home, listener)
            configure_logs(log_format)
            # What is loaded by now stays for good, and looking through it would stall a request now and then.
            gc.collect()
            gc.freeze()
            # While a thread computes a page, each read of an upload waits this long for its turn. The default is 5 ms.
            sys.setswitchinterval(0.001)
            with suppress(KeyboardInterrupt), scheduling(home, workers):
                server.run(sockets=[listener])


def _announce(home: Home, listener: socket.socket) -> None:
    site, (host, port) = home.site, listener.getsockname()[:2]
    address = ip_address(host)
    shown = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    local = f"http://{shown}:{port}"
    founding = founding_invitation(home)
    remember_address(home, local)
    say(f"{site.name} is at {local}" + (f", and for others at {site.url}" if site.url else ""), "bold")
    if address.is_unspecified and not site.url:
        say(f"Other machines reach it by this one's name or address, such as http://{socket.gethostname()}:{port}")
    if not address.is_loopback and not (site.url or "").startswith("https:"):
        tell("Without TLS, passwords cross the network in the clear. See docs/operating.md.", "yellow")
    if (site.url or "").startswith("https:") and not site.trusted_proxies:
        tell("site.trusted_proxies is not set, so all who come through the proxy share one set of limits.", "yellow")
    if founding:
        say("To become its organiser, open this link, which works once:")
        say(f"  {site.url or local}{invitation_path(founding)}")
    say("Press Ctrl-C to stop.", "dim")
