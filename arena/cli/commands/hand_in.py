"""`arena submit --assignment`."""

from pathlib import Path

from arena.cli.calling import call, local_home, server
from arena.cli.display.assignments import print_receipt
from arena.cli.display.output import activity, print_json
from arena.cli.remote.client import path
from arena.cli.uploading import send_bot
from arena.cli.waiting import local_pool, watched
from arena.records.errors import ArenaError
from arena.records.program import SandboxKind
from arena.service.access import ORGANISER
from arena.service.assignments import hand_ins
from arena.service.assignments.agenda import HandInPlay
from arena.service.assignments.views import HandInReceipt
from arena.service.scheduling.scheduler import Scheduler
from arena.store.base import now


def hand_in(
    source: Path, name: str, owner: str | None, late: bool, sandbox: SandboxKind, wait: bool, as_json: bool
) -> None:
    # The pool comes first, so that nothing is stored if nothing could check it.
    pool = local_pool(sandbox) if wait else None
    if client := server():
        query = {"shown_as": source.resolve().name, "owner": owner, "late": late or None}
        response, bundle = send_bot(client, source, path("assignments", name, "hand-ins"), lambda _: query)
        receipt, warnings = client.read(HandInReceipt, response), bundle.warnings
    else:
        stored = hand_ins.hand_in(local_home(), ORGANISER, source, now(), name=name, owner=owner, late=late)
        receipt, warnings = call(hand_ins.show_hand_in, name, stored.version_id), stored.warnings
    name, number = receipt.assignment, receipt.id
    if pool:
        with activity("Checking it"):
            Scheduler(local_home(), pool, [HandInPlay(name)]).run()
    if wait:
        safe = f"Hand-in {number} is stored, and will be checked even if you stop waiting."
        receipt = watched(lambda: call(hand_ins.show_hand_in, name, number), _stage, safe)
    receipt = receipt.model_copy(update={"warnings": list(dict.fromkeys([*warnings, *receipt.warnings]))})
    (print_json if as_json else print_receipt)(receipt)
    if receipt.check == "failed":
        other = (
            f"Hand-in {receipt.instead} counts in its place." if receipt.instead else "Mend it, and hand it in again."
        )
        raise ArenaError(f"It failed its check. {receipt.problem}\n{other}")


def _stage(receipt: HandInReceipt) -> str | None:
    """Its practice matches may be a long time coming, and `arena assignment show` has their score."""
    return f"Hand-in {receipt.id} is stored, and is being checked" if receipt.check == "waiting" else None
