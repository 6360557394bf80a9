"""Rehearses a bot of any language in a process of its own."""

import time

from arena.records.program import Program
from arena.referee.debug.rehearsal import Rehearsal
from arena.referee.remote import RemoteSeat
from arena.referee.seat import SeatFaultError
from arena.sandbox import Sandbox


async def rehearse_process(sandbox: Sandbox, program: Program, rehearsal: Rehearsal) -> None:
    replay = rehearsal.replay
    seat = RemoteSeat(sandbox, program, replay.limits, timed=False, parameters=replay.parameters_of(rehearsal.bot))
    try:
        await seat.start(rehearsal.start)
        for request in rehearsal.requests:
            started = time.perf_counter()
            try:
                answer = await seat.ask(request)
            except SeatFaultError:
                rehearsal.hear_nothing()
                raise
            rehearsal.hear(answer, int((time.perf_counter() - started) * 1000))
    except SeatFaultError as fault:
        rehearsal.fail(fault)
    else:
        try:
            await seat.end(rehearsal.last_events, rehearsal.last_bank_ms)
        except SeatFaultError as fault:
            rehearsal.output += fault.after_the_leg()
    finally:
        rehearsal.output = await seat.close() + rehearsal.output
