"""Records a release for the tests beside this file: `python -m tests.releases.record COMMIT`.

The release's own code makes a small contest, with something of everything in it.
"""

import gzip
import json
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.releases.release import HERE, READING, answers, check_out, json_keys, public_names
from tests.support.contest import write_bot

_SETTINGS = """\
[limits]
move_ms = 2000
start_ms = 120000

[ladder]
validation_deals = 3

[site]
name = "Recorded release"
"""
_CONTEST = """\
users add author
users add organiser --organiser
users invite class
cluster issue east
ladder change main --deals 1 --no-mirror
ladder create party --rules party --deals 2 --limit bank_ms=9000
submit keeper.py --owner author --ladder main --ladder party --sandbox none
submit lowest --sandbox none
submit greedy --sandbox none
submit thrifty --sandbox none
submit cheat.py --sandbox none
ladder run --ladder main --matches 6 --sandbox none
ladder run --ladder party --matches 1 --sandbox none
submit random --name keeper --sandbox none
ladder run --ladder main --matches 2 --sandbox none
tournament run --name cup --format knockout --ladder main --matches 1 --sandbox none
tournament run class --name grades --format gauntlet --matches 2 --deals 1 --no-mirror --sandbox none
play thrifty greedy lowest random random --rules uecda --deals 2 --no-mirror --replay match.replay --sandbox none
backup backup.zip
""".splitlines()


def record(commit, scratch):
    code, home, kept = check_out(commit, scratch / "code"), scratch / "home", HERE / commit
    for folder in (home, kept, scratch / "class"):
        folder.mkdir()
    (home / "arena.toml").write_text(_SETTINGS)
    for name, style in (("keeper", "noting"), ("cheat", "illegal"), ("class/one", "lowest"), ("class/two", "passer")):
        write_bot(scratch, name, style)
    answers(_CONTEST, home, code)
    for name in ("backup.zip", "match.replay"):
        shutil.copy(scratch / name, kept)
    with closing(sqlite3.connect(home / "arena.db")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with tarfile.open(kept / "home.tar.gz", "w:gz") as archive:
        for name in ("arena.toml", "arena.db", "files"):
            archive.add(home / name, name)
    said = answers([*READING, "replay export match.replay"], home, code)
    (kept / "answers.json.gz").write_bytes(gzip.compress(json.dumps(said).encode()))
    names = public_names(home, code) | json_keys(home, code)
    (kept / "public.txt").write_text("".join(f"{name}\n" for name in sorted(names)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record(sys.argv[1], Path(folder))
