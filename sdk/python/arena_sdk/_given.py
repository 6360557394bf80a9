"""How the values of parameters reach a bot's script: as JSON in its environment, or from a tool that hosts it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

VARIABLE = "ARENA_PARAMETERS"
LIST_THEM = {"?": 0}
"""Given these values, a bot does not play. It prints `LISTING`, and then its parameters as JSON on the same line."""
LISTING = "arena-parameters: "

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


def hand_to(bot: object) -> None:
    """Set the waiting values on this bot alone. Bots that it uses, such as models of opponents, keep their defaults."""
    if not _waiting:
        return
    import json

    from arena_sdk.parameters import checked, parameters_of
    from arena_sdk.president import PresidentError

    declared, values = parameters_of(type(bot)), dict(_waiting)
    _waiting.clear()
    if values == LIST_THEM:
        listing = {name: (each.default, each.low, each.high) for name, each in declared.items()}
        raise SystemExit(LISTING + json.dumps(listing))
    try:
        vars(bot).update(checked(declared, values, type(bot).__name__))
    except PresidentError as error:
        raise SystemExit(str(error)) from None
