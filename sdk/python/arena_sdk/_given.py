"""What an author's tool tells a bot's script: through its environment, or directly if the tool hosts it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

VARIABLE = "ARENA_PARAMETERS"
LIST_THEM = {"?": 0}
"""Given these values, a bot does not play. It prints `LISTING`, and then its parameters as JSON on the same line."""
LISTING = "arena-parameters: "
UNRENEWED_RANDOM = "ARENA_UNRENEWED_RANDOM"
"""Set while a bot is debugged on a replay in which `Observer.renew_random` was not called."""

_waiting: dict[str, float] = {}
if os.environ.get(VARIABLE):
    import json

    _waiting = json.loads(os.environ[VARIABLE])


def waiting() -> Mapping[str, float]:
    """The values for the bot that the script is about to `run`."""
    return _waiting


@contextmanager
def giving(values: Mapping[str, float]) -> Iterator[None]:
    """For a tool that runs an author's script in its own process."""
    _waiting.update(values)
    try:
        yield
    finally:
        _waiting.clear()


def take() -> dict[str, float]:
    """The waiting values, which are for one bot alone."""
    values = dict(_waiting)
    _waiting.clear()
    return values
