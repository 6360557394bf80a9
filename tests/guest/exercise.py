"""Runs where the arena does, with its settings: a tiny match, and a bot for each verdict that depends on the host.

It prints what came of each as JSON. A container takes many seconds under emulation, so most seats have none.
"""

import io
import json
import sys
import tarfile
import tempfile
from pathlib import Path

from arena.records.errors import SubmissionError
from arena.service.home import Home
from tests.sandbox.running import build, match
from tests.sandbox.uploads import tar_of

UNRULY = Path(__file__).parents[1] / "referee/bots/unruly"
PATIENT = {"move_ms": 600_000, "start_ms": 600_000}
LIMITS = {"spins": {"move_ms": 1_000, "bank_ms": 0}, "eats_memory": {"memory_mb": 192}}
VERDICTS = {
    "behaves": [],
    "spins": ["timeout"],
    "segfaults": ["crash"],
    "eats_memory": ["out_of_memory"],
    "fails_to_load": ["failed_start"],
}
EXPECTED = {**VERDICTS, "clock": "cpu", "is listed": True, "broken image": "refused", "images left": 0}


def broken_image(path):
    """An archive that we accept and no engine can unpack: it has a hard link to nothing."""
    layer, link = io.BytesIO(), tarfile.TarInfo("bot")
    link.type, link.linkname = tarfile.LNKTYPE, "absent"
    with tarfile.open(fileobj=layer, mode="w") as archive:
        archive.addfile(link)
    described = {"architecture": "amd64", "os": "linux", "config": {"Cmd": ["/bot"]}}
    listing = [{"Config": "c.json", "Layers": ["layer.tar"]}]
    files = {"manifest.json": json.dumps(listing), "c.json": json.dumps(described), "layer.tar": layer.getvalue()}
    return tar_of(path, files)


def images(sandbox):
    with sandbox.engine.calling("list images") as api:
        return set(api.images(quiet=True))


def exercise(sandbox, found):
    program = build(sandbox, UNRULY).program
    found["is listed"] = program.artifact in sandbox.installed()
    for way in VERDICTS:
        bot = program.model_copy(update={"command": (*program.command, way)})
        record = match(sandbox, [bot], **PATIENT | LIMITS.get(way, {}))
        found[way] = [fault.verdict for fault in record.replay.faults]
        found.setdefault("clock", record.replay.clock)
        if found[way] != VERDICTS[way]:
            print(way, record.replay.faults, record.logs[0].output, file=sys.stderr, flush=True)
    before = images(sandbox)
    with tempfile.TemporaryDirectory() as folder:
        try:
            build(sandbox, broken_image(Path(folder, "image")))
        except SubmissionError as error:
            found["broken image"] = "refused" if "cannot unpack" in str(error) else str(error)
    found["images left"] = len(images(sandbox) - before)


if __name__ == "__main__":
    results = {}
    try:
        with Home.default().open_sandbox("docker") as opened:
            exercise(opened, results)
    finally:
        print(json.dumps(results))
