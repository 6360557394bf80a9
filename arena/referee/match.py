"""The centre of the platform: from a match's spec to its record."""

from collections.abc import Mapping, Sequence

from arena.records.errors import PlatformError
from arena.records.match import MatchRecord, MatchSpec, PrivateLog
from arena.records.replay import LegRecord, Replay, Verdict
from arena.referee.in_container.playing import play_in_container
from arena.referee.in_process import house_seat
from arena.referee.leg import RefereedLeg
from arena.referee.public import PublicEvent, Sink
from arena.referee.remote import RemoteSeat
from arena.referee.seat import SeatFactory
from arena.sandbox import Launcher, Sandbox
from arena_sdk import seeds


async def play_match(
    spec: MatchSpec,
    sandbox: Sandbox | None,
    *,
    seats: Mapping[int, SeatFactory] | None = None,
    sink: Sink | None = None,
) -> MatchRecord:
    """Play every leg, or up to the first fault. Raises `PlatformError` for a void. Cancelling leaves nothing behind.

    Programs must be installed already. `seats` maps an entrant's index to what makes its seat for each leg, for a
    person or a bot in this process; if these and the house's bots cover the table, no sandbox is needed.
    """
    seats = seats or {}
    sandboxed = {bot for bot, entrant in enumerate(spec.entrants) if entrant.program and bot not in seats}
    if not (sandbox and sandboxed):
        return await referee_match(spec, sandbox, seats, sink)
    play = play_in_container if await sandbox.needs_referee_container() else referee_match
    record = await play(spec, sandbox, seats, sink)
    if sandboxed == {fault.bot for fault in record.replay.faults if fault.verdict == Verdict.FAILED_START}:
        await sandbox.confirm_reach()  # Where no bot could start, the platform must show that one can.
    return record


async def referee_match(
    spec: MatchSpec, sandbox: Launcher | None, seats: Mapping[int, SeatFactory], sink: Sink | None
) -> MatchRecord:
    """Play the match with this process as its referee."""
    factories = [seats.get(bot) or _own_seat(spec, bot, sandbox) for bot in range(len(spec.entrants))]
    seatings = seeds.rotations(spec.seating or seeds.seating(spec.seed, spec.rules.players), spec.mirror)
    shuffles = seeds.shuffles(spec.seed, spec.rules, spec.deals)
    if sink:
        bots = [entrant.name for entrant in spec.entrants]
        data = {"rules": spec.rules.to_dict(), "bots": bots, "legs": len(seatings), "deals": spec.deals}
        sink(PublicEvent("match_started", 0, 0, data))
    legs_played: list[RefereedLeg] = []
    timings: set[str | None] = set()
    for number, seating in enumerate(seatings):
        fresh = [factory() for factory in factories]
        legs_played.append(RefereedLeg(spec, number, seating, fresh, sink))
        try:
            await legs_played[-1].play(shuffles)
        except OSError as error:
            raise PlatformError(f"The referee could not go on: {error}") from error
        timings |= {seat.timing for seat in fresh}
        if legs_played[-1].faults:
            break
    record = _record(spec, legs_played, fair=timings - {None} == {"cpu"})
    if sink:
        data = record.replay.model_dump(mode="json", include={"points", "faults"})
        sink(PublicEvent("match_ended", len(legs_played) - 1, max(0, len(legs_played[-1].deals) - 1), data))
    return record


def _own_seat(spec: MatchSpec, bot: int, sandbox: Launcher | None) -> SeatFactory:
    program, house = spec.entrants[bot].program, spec.entrants[bot].house
    if program is None and house is not None:
        return lambda: house_seat(house)
    if program is None or sandbox is None:
        raise ValueError(f"entrant {bot} needs either a seat, or a program and a sandbox")
    return lambda: RemoteSeat(sandbox, program, spec.limits, parameters=spec.entrants[bot].parameters)


def _record(spec: MatchSpec, legs_played: Sequence[RefereedLeg], *, fair: bool) -> MatchRecord:
    bots = range(len(spec.entrants))
    parameters = tuple(entrant.parameters for entrant in spec.entrants)
    replay = Replay(
        rules=spec.rules,
        limits=spec.limits,
        deals=spec.deals,
        mirror=spec.mirror,
        clock="cpu" if fair else "wall",
        bots=tuple(entrant.name for entrant in spec.entrants),
        digests=tuple(entrant.digest for entrant in spec.entrants),
        points=tuple(sum(leg.points[bot] for leg in legs_played) for bot in bots),
        faults=tuple(legs_played[-1].faults),
        legs=tuple(LegRecord(seeds=leg.seeds, deals=leg.deals) for leg in legs_played),
        untimed=tuple(bot for bot in bots if not spec.entrants[bot].clocked),
        parameters=parameters if any(parameters) else (),
        renews_random=True,
    )
    logs = tuple(
        PrivateLog(
            output=tuple(leg.outputs[bot] for leg in legs_played),
            notes=tuple(note for leg in legs_played for note in leg.notes[bot]),
        )
        for bot in bots
    )
    return MatchRecord(replay=replay, logs=logs)
