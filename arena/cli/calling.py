"""Runs an action where the user is: on the server of `arena login`, or else on this machine, as the organiser."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from arena.cli.backends.remote.saved_login import current_login
from arena.service.access import ORGANISER
from arena.service.home import Home

if TYPE_CHECKING:
    from arena.cli.backends.remote.client import Client
    from arena.service.actions import Action

_Request = ParamSpec("_Request")
_Result = TypeVar("_Result")


def call(action: "Action[_Request, _Result]", /, *args: _Request.args, **kwargs: _Request.kwargs) -> _Result:
    if client := server():
        from arena.cli.backends.remote.sending import send

        return send(client, action, action.named(*args, **kwargs))
    return action(local_home(), ORGANISER, *args, **kwargs)


def server() -> "Client | None":
    """None unless the user has logged in to one."""
    if (login := current_login(Home.default())) is None:
        return None
    from arena.cli.backends.remote.client import client_for

    return client_for(login)


def local_home() -> Home:
    return _home_at(Home.default().path)


@cache
def _home_at(path: Path) -> Home:
    return Home(path)
