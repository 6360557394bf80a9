"""The house bots as this release ships them. That code alone may play inside the referee's process."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from arena.records.match import Entrant, HouseBot
from arena.sandbox import SandboxSettings
from arena.sandbox.bundles import pack
from arena.shipped import example_bots


@cache
def house_entrants() -> Mapping[str, Entrant]:
    """By the example's name."""
    entrants = {}
    with TemporaryDirectory() as scratch:
        for name in get_args(HouseBot):
            bundle = pack(example_bots()[name], Path(scratch, name), SandboxSettings())
            entrants[name] = Entrant(name=name, digest=bundle.digest, house=name)
    return entrants
