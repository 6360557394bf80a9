"""The arena's side of a match whose referee is in a container."""

from collections.abc import Mapping

from arena.records.match import MatchRecord, MatchSpec
from arena.referee.in_container.seats import HostedSeats
from arena.referee.public import PublicEvent, Sink
from arena.referee.seat import SeatFactory
from arena.sandbox import Sandbox


async def play_in_container(
    spec: MatchSpec, sandbox: Sandbox, seats: Mapping[int, SeatFactory], sink: Sink | None
) -> MatchRecord:
    """Only the spec, what spectators see, the questions for `seats` and the record cross to or from the container."""
    hosted = HostedSeats(seats)
    handlers = hosted.handlers | ({"show": lambda **event: sink(PublicEvent(**event))} if sink else {})
    arguments = {"spec": spec.model_dump(mode="json"), "linked": hosted.habits(), "watched": sink is not None}
    try:
        record = await sandbox.call_referee("play", arguments, len(spec.entrants), handlers)
    finally:
        await hosted.close()
    return MatchRecord.model_validate(record)
