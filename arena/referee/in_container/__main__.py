"""The program of the referee's container. It answers the arena on its standard streams, and ends when they close."""

import asyncio
import os
import sys
import threading
import traceback
from functools import partial
from typing import Any

from arena.records.errors import PlatformError
from arena.records.match import MatchSpec
from arena.referee.in_container.seats import LinkedSeat, SeatHabits
from arena.referee.match import referee_match
from arena.referee.public import PublicEvent
from arena.sandbox.link import Link
from arena.sandbox.linked import LinkedLauncher


async def _serve() -> BaseException:
    def send(data: bytes) -> None:
        answers.write(data)
        answers.flush()

    def read() -> None:
        for line in sys.stdin.buffer:
            link.receive([line])
        os._exit(0)

    def show(event: PublicEvent) -> None:
        link.tell("show", kind=event.kind, leg=event.leg, deal=event.deal, data=event.data)

    async def play(seats: int, spec: Any, linked: dict[str, Any], watched: bool) -> Any:
        factories = {int(bot): partial(LinkedSeat, link, int(bot), SeatHabits(*each)) for bot, each in linked.items()}
        launcher = LinkedLauncher(link, seats)
        record = await referee_match(MatchSpec.model_validate(spec), launcher, factories, show if watched else None)
        return record.model_dump(mode="json")

    # A stray print must not reach the link.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    link = Link(send, {"play": play, "trial": lambda seats: LinkedLauncher(link, seats).trial()})
    threading.Thread(target=read, daemon=True).start()
    return await link.broken


if __name__ == "__main__":
    error = asyncio.new_event_loop().run_until_complete(_serve())
    words = str(error) if isinstance(error, PlatformError) else "".join(traceback.format_exception(error))
    print(words, file=sys.stderr, flush=True)
    os._exit(1)
