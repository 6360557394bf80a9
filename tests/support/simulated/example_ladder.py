"""A new arena with the example bots on its ladder, for the benchmarks that run one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.service.access import ORGANISER
from arena.service.bots import submissions
from arena.service.bots.house import HOUSE_BOTS
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.shipped import example_bots


@contextmanager
def example_ladder(deals: int, mirror: bool) -> Iterator[Home]:
    """The bots still wait for their validation."""
    with TemporaryDirectory() as folder, closing(Home(Path(folder))) as home:
        ladders.change_ladder(home, ORGANISER, "main", deals=deals, mirror=mirror)
        for name in HOUSE_BOTS:
            submissions.submit(home, example_bots()[name], actor=ORGANISER)
        yield home
