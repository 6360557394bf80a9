"""Records a release for the tests beside this file: `python -m tests.releases.record COMMIT`.

The release's own code makes a small contest and a course, with something of everything in them. So the commands here
are those of the newest recorded release, and may need changing for the next.
"""

import gzip
import json
import shutil
import sqlite3
import sys
import tarfile
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.releases.release import HERE, READING, answers, check_out, filled, json_keys, public_names, run_script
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
""".splitlines()

# Dan changes teams after marking, two students share a name, and Hana has no account.
_ROSTER = """\
Name,Student ID,Email,Login,Team
Ada Abara,00417,ada@example.edu,aabara,Blue
Zoë Brandt,00418,zoe@example.edu,zbrandt,Blue
Cai Chen,00419,cai@example.edu,cchen,
Dan Diaz,00420,dan@example.edu,ddiaz,Red
Eve Evans,00421,eve@example.edu,eevans,Red
Finn Fox,00422,finn@example.edu,ffox,Green
Gil Grant,00423,gil@example.edu,ggrant,
Wei Zhang,00424,wei1@example.edu,wzhang1,
Wei Zhang,00425,wei2@example.edu,wzhang2,
"""
_GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,hw1 (7001),hw2 (7002)
    Points Possible,,,,,100.00,100.00
"Abara, Ada",101,00417,aabara,A,,
"Brandt, Zoë",102,00418,zbrandt,A,,
"Chen, Cai",103,00419,cchen,A,,
"Diaz, Dan",104,00420,ddiaz,A,,
"Evans, Eve",105,00421,eevans,A,,
"Fox, Finn",106,00422,ffox,B,,
"Grant, Gil",107,00423,ggrant,B,,
"Zhang, Wei",108,00424,wzhang1,B,,
"Zhang, Wei",109,00425,wzhang2,B,,
"Ito, Hana",110,00426,hito,B,,
"""
_BOTS = {
    "keeper": "noting",
    "cheat": "illegal",
    "class/one": "lowest",
    "class/two": "passer",
    "blue": "lowest",
    "red": "lowest",
    "green": "passer",
    "cai": "random",
    "wei1": "lowest",
    "wei2": "passer",
    "practice": "random",
    "canvas/abaraada_101_9001_bot": "passer",
    "canvas/chencai_LATE_103_9002_bot": "lowest",
    "canvas/diazdan_104_9003_bot": "lowest",
    "canvas/foxfinn_106_9004_bot": "crash",
    "canvas/zhangwei_108_9005_bot": "passer",
    "canvas/zhangwei_109_9006_bot": "lowest",
    "canvas/itohana_110_9007_bot": "lowest",
}
_GAUNTLET = "--format gauntlet --matches 3 --deals 2 --no-mirror --seed recorded --sandbox none"
_SCHEME = "0=40 0.5=60 1=80 2.5=95 late=-10% broken=10 missing=0"
_BEFORE_DEADLINE = """\
submit practice.py --owner ddiaz --sandbox none
users import roster.csv --yes
users add tess --assistant
ladder create hw1 --deals 1 --no-mirror --deadline 2099-01-01T12:00Z
submit blue.py --owner aabara --ladder hw1 --sandbox none
submit blue.py --name blue-spare --owner zbrandt --sandbox none
submit red.py --owner ddiaz --ladder hw1 --sandbox none
submit green.py --owner ffox --ladder hw1 --sandbox none
submit wei1.py --owner wzhang1 --ladder hw1 --sandbox none
ladder deadline hw1 2099-01-04T12:00Z --for Blue
ladder deadline hw1 2099-01-05T12:00Z --for cchen
""".splitlines()
_AFTER_DEADLINE = f"""\
submit cai.py --owner cchen --ladder hw1 --sandbox none
submit wei2.py --owner wzhang2 --ladder hw1 --late --sandbox none
tournament run --name hw1 --ladder hw1 {_GAUNTLET}
tournament marks hw1 {_SCHEME}
tournament release hw1 --yes
tournament run canvas --name hw2 {_GAUNTLET}
tournament marks hw2 {_SCHEME}
users team ddiaz Green
tournament run --name final --format knockout --ladder main --matches 1 --hold --sandbox none
""".splitlines()
_COURSE_READING = """\
ladder show hw1
leaderboard --ladder hw1
bots show red
tournament export hw1
tournament export hw2
tournament show final
""".splitlines()


def record(commit, scratch):
    code, home, kept = check_out(commit, scratch / "code"), scratch / "home", HERE / commit
    for folder in (home, kept / "sheets", scratch / "class", scratch / "canvas"):
        folder.mkdir(parents=True)
    (home / "arena.toml").write_text(_SETTINGS)
    (scratch / "roster.csv").write_text(_ROSTER, encoding="utf-8")
    for name, style in _BOTS.items():
        write_bot(scratch, name, style)
    answers([*_CONTEST, *_BEFORE_DEADLINE], home, code)
    deadline = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=10)
    answers([f"ladder deadline hw1 {deadline.isoformat()}"], home, code)
    time.sleep(10)
    answers(_AFTER_DEADLINE, home, code)
    (kept / "secrets.json").write_text(run_script("use_site.py", home=home, code=code))
    for tournament in ("hw1", "hw2"):
        sheet = kept / "sheets" / f"{tournament}.csv"
        sheet.write_text(_GRADEBOOK, encoding="utf-8")
        sheet.with_suffix(".marked").write_bytes(filled(sheet, home, code))
    answers(["backup backup.zip"], home, code)
    for name in ("backup.zip", "match.replay"):
        shutil.copy(scratch / name, kept)
    with closing(sqlite3.connect(home / "arena.db")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with tarfile.open(kept / "home.tar.gz", "w:gz") as archive:
        for name in ("arena.toml", "arena.db", "files"):
            archive.add(home / name, name)
    said = answers([*READING, *_COURSE_READING, "replay export match.replay"], home, code)
    (kept / "answers.json.gz").write_bytes(gzip.compress(json.dumps(said).encode()))
    names = public_names(home, code) | json_keys(home, code)
    (kept / "public.txt").write_text("".join(f"{name}\n" for name in sorted(names)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record(sys.argv[1], Path(folder))
