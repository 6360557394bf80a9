"""Runs an action where the user is: on the server of `arena login`, or else on this machine, as the organiser."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from arena.cli.display.output import command
from arena.cli.remote.saved_login import current_login
from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.actions import MOST_ON_A_PAGE, Action
from arena.service.home import Home
from arena.service.views import Page

if TYPE_CHECKING:
    from arena.cli.remote.client import Client

_Request = ParamSpec("_Request")
_Result = TypeVar("_Result")
_Item = TypeVar("_Item")


def call(action: Action[_Request, _Result], /, *args: _Request.args, **kwargs: _Request.kwargs) -> _Result:
    if client := server():
        from arena.cli.remote.sending import send

        return send(client, action, action.named(*args, **kwargs))
    return action(local_home(), ORGANISER, *args, **kwargs)


def every(action: Action[_Request, Page[_Item]], /, *args: _Request.args, **kwargs: _Request.kwargs) -> Iterator[_Item]:
    """The items of all of an action's pages."""
    paged: Action[..., Page[_Item]] = action
    values = {"limit": MOST_ON_A_PAGE} | action.named(*args, **kwargs)
    page = call(paged, **values)
    yield from page.items
    while page.next is not None:
        page = call(paged, **values | {"cursor": page.next})
        yield from page.items


def page_url(*segments: object) -> str | None:
    """The address of a page on the site, if the arena is a server."""
    if (client := server()) is None:
        return None
    from arena.cli.remote.client import path

    return client.url + (path(*segments) if segments else "")


def only_here(*words: str, instead: str = "") -> Home:
    """The home for a command that cannot act on a server. After `arena login`, it has to be asked for."""
    if login := current_login(Home.default()):
        raise ArenaError(
            f"You are logged in to {login.url}, and `arena {' '.join(words)}` works only on the machine that holds the "
            f"arena. {instead}{instead and ' '}To run it on this machine's own arena: {command('--local', *words)} ..."
        )
    return local_home()


def server() -> "Client | None":
    """None unless the user has logged in to one."""
    if (login := current_login(Home.default())) is None:
        return None
    from arena.cli.remote.client import client_for

    return client_for(login)


def local_home() -> Home:
    return _home_at(Home.default().path)


@cache
def _home_at(path: Path) -> Home:
    return Home(path)
