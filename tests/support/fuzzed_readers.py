"""The readers that are fuzzed, each with a sound input to start from.

Given a scratch folder, each gives a function `read(damage, rng)`. `damage(data, longest)` changes an input.
"""

import gzip
import io
import json
import lzma
import shutil
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

from arena.records import replay_file
from arena.records.limits import Limits
from arena.records.match import Entrant
from arena.records.replay_export import export
from arena.referee.verify import verify
from arena.sandbox import SandboxSettings
from arena.sandbox.bundles import pack
from arena.sandbox.containers.own_images import dockerfile
from arena.sandbox.text_files import LONGEST_TEXT, decode_text
from arena.service.authoring.compare import ComparisonOptions
from arena.service.authoring.search import Round
from arena.service.authoring.tuning import Tuning, read_progress
from arena.service.course.downloads import read_download
from arena.service.course.filling import fill
from arena.service.course.sheets import read_sheet
from arena.service.course.sites.site import Mark
from arena.service.home import Home
from arena.service.ladders.deadlines import deadline_text, read_deadline
from arena.service.operations.backup import back_up
from arena.service.operations.restore import restore
from arena.service.settings import read_settings
from arena.web.viewer.export import export_html
from arena_sdk import Parameter, Rules
from arena_sdk.president.rules_text import parse_rules
from arena_sdk.replays import decisions, read_dataset
from arena_sdk.replays.dataset import row_of
from tests.support.classes.course import CANVAS_GRADEBOOK, CLASSROOM_ROSTER, MOODLE_WORKSHEET
from tests.support.classes.sheets import BLACKBOARD_GRADEBOOK, BRIGHTSPACE_GRADES, workbook_of

SCRIPT = b'''# /// script
# dependencies = []
# ///
"""A bot."""
import arena_sdk as sdk
from .cards import (rank, suit as s)
from . import *
@sdk.x
class Mine(sdk.Bot):
    def play(self, view): return rank(f"{view}", 1)
if __name__ == "__main__":
    sdk.run(Mine())
'''
FILES = {"bot.py": SCRIPT, "cards.py": b"def rank(): import os.path", "__init__.py": b"", "data/é.txt": b"1"}
TEXTS = {
    "bot.toml": b'name = "fox"\ncommand = "python bot.py 1"\nexclude = ["*.log", "[a-c]*"]\ndockerfile = false\n',
    "bot.py": SCRIPT,
    "requirements.txt": (
        b'a[x]>=1.0 ; (python_version < "3.12") \\\n --hash=sha256:00 # b\nc @ file:///c-1-py3-none-any.whl\n'
        b"d=1.2=py311_0\n-r requirements.txt\n-i https://pypi.org/simple\n"
    ),
    "pyproject.toml": b'[project]\ndependencies = ["a>=1", "b"]\n[tool.uv.sources]\nb = {path = "b"}\n',
    "Pipfile": b'[packages]\na = "^1.2"\nb = [{version = "~2", python = ">=3.9", extras = ["x"], markers = ""}]\n',
    "environment.yml": b'name: &n "x"\ndependencies:\n  - a=1\n  - *n\n  - pip: [b==2]\n',
}
DOCKERFILE = b"""ARG a=scratch
FROM ${a:-x} AS one
RUN --mount=type=cache,target=/c make \\
  all
FROM $a
COPY --from=0 --chown=1 /a /b
CMD ["/b"]
"""
SETTINGS = b"""database_url = "sqlite:///arena.db"
[limits]
move_ms = 200
cpus = 1.5
[site]
url = "https://arena.test"
trusted_proxies = ["127.0.0.1"]
[scheduler]
workers = 2
[sandbox.runtimes.big]
packages = ["a"]
"""
RULES = b'[rules]\npreset = "party"\nplayers = 5\nexchange = [2, 1]\nfirst_lead = "3S"\nsequences = false\n'


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()[: archive.offset]


def uploads(make):
    def reader(scratch):
        def read(damage, rng):
            (scratch / "upload").write_bytes(make(damage, rng))
            pack(scratch / "upload", scratch / "bundle", SandboxSettings())

        return read

    return reader


def text_in_upload(name):
    longest = {"requirements.txt": 4 * LONGEST_TEXT, "environment.yml": LONGEST_TEXT // 4}.get(name, LONGEST_TEXT)
    return uploads(lambda damage, rng: zipped(FILES | {name: damage(TEXTS[name], longest)}))


def a_tar(damage, rng):
    tar = tarred(FILES)
    if rng.random() < 0.5:
        return damage(rng.choice([gzip.compress(tar, mtime=0), lzma.compress(tar, preset=0)]), 4096)
    # Most changes to a header only break its checksum, so the records of an extended one are changed too.
    header, records = tarfile.TarInfo("header"), damage(b"15 path=bot.py\n13 mtime=1.5\n", 64 * 1024)
    header.type, header.size = tarfile.XHDTYPE, len(records)
    extended = header.tobuf() + records + bytes(-len(records) % 512)
    return gzip.compress(extended + tar if rng.random() < 0.5 else damage(tar, LONGEST_TEXT), 1)


def an_image(damage, rng):
    config = {"architecture": "amd64", "os": "linux", "config": {"Cmd": ["/bot"], "Env": ["A=1"]}}
    files = {"manifest.json": b'[{"Config": "c", "Layers": ["l"]}]', "c": json.dumps(config).encode()}
    files["l"] = tarred(FILES)
    name = rng.choice(sorted(files))
    return tarred(files | {name: damage(files[name], 4 * LONGEST_TEXT)})


def dockerfiles(scratch):
    return lambda damage, rng: dockerfile.rewrite(decode_text(damage(DOCKERFILE, LONGEST_TEXT), "it"), str, {})


def rules(scratch):
    return lambda damage, rng: parse_rules(decode_text(damage(RULES, LONGEST_TEXT), "it"))


def sheets(scratch):
    samples = [BLACKBOARD_GRADEBOOK, BRIGHTSPACE_GRADES, CANVAS_GRADEBOOK, MOODLE_WORKSHEET, CLASSROOM_ROSTER]

    def read(damage, rng):
        sheet = read_sheet(damage(rng.choice(samples).encode(), LONGEST_TEXT))
        fill(sheet, {each.row: Mark("4.5", sent_as="owls") for each in sheet.students}, "President")

    return read


def workbooks(scratch):
    with zipfile.ZipFile(io.BytesIO(workbook_of({"A1": "Name", "B1": "ID", "A2": "Ada", "B2": 7}))) as book:
        parts = {name: book.read(name) for name in book.namelist()}

    def read(damage, rng):
        name = rng.choice(sorted(parts))
        read_sheet(zipped(parts | {name: damage(parts[name], LONGEST_TEXT)}))

    return read


def downloads(scratch):
    names = [
        b"abaraada_LATE_101_9001_bot-1.py",
        b"Ada Abara_7001_assignsubmission_file/bot.py",
        b"HW_aabara_attempt_2027-03-01-16-20-11_bot.py",
        b"41-93 - Ada Abara - Mar 1, 2027 915 PM/bot.py",
    ]

    def read(damage, rng):
        name = rng.choice(names)
        files = {name.decode(): b"", damage(name, 4096).decode(errors="replace") or "a": b""}
        (scratch / "sent.zip").write_bytes(zipped(files))
        shutil.rmtree(scratch / "download", ignore_errors=True)
        read_download(scratch / "sent.zip", scratch, SandboxSettings())

    return read


def deadlines(scratch):
    def read(damage, rng):
        texts = [b"2027-03-01 17:00", rng.choice([b"Europe/Paris", b"UTC+05:30"])]
        place = rng.randrange(2)
        texts[place] = damage(texts[place], LONGEST_TEXT)
        deadline, zone = read_deadline(*(text.decode(errors="replace") for text in texts))
        return deadline and deadline_text(deadline, zone)

    return read


def settings(scratch):
    def read(damage, rng):
        (scratch / "arena.toml").write_bytes(damage(SETTINGS, LONGEST_TEXT))
        read_settings(scratch / "arena.toml")

    return read


def replays(scratch):
    lines = gzip.decompress((Path(__file__).parents[1] / "records/samples/format-1.replay").read_bytes()).split(b"\n")

    def read(damage, rng):
        at = rng.choice([1, rng.randrange(len(lines))])
        text = b"\n".join([*lines[:at], damage(lines[at], 64 * 1024), *lines[at + 1 :]])
        replay = replay_file.decode(gzip.compress(text, 1))
        json.dumps(export(replay), ensure_ascii=False).encode()
        verify(replay)
        export_html(replay).encode()

    return read


def replay_streams(scratch):
    whole = (Path(__file__).parents[1] / "records/samples/format-1.replay").read_bytes()
    lines, exported = gzip.decompress(whole).split(b"\n"), json.dumps(export(replay_file.decode(whole))).encode()

    def read(damage, rng):
        at = rng.choice([1, rng.randrange(len(lines))])
        text = b"\n".join([*lines[:at], damage(lines[at], 64 * 1024), *lines[at + 1 :]])
        for _ in decisions(gzip.compress(text, 1) if rng.random() < 0.5 else damage(exported, LONGEST_TEXT), 0, leg=0):
            pass

    return read


def datasets(scratch):
    sample = Path(__file__).parents[1] / "records/samples/format-1.replay"
    lines = [json.dumps(row_of(decision, "1")).encode() for decision in decisions(sample, 0, leg=0)]

    def read(damage, rng):
        line = rng.choice(lines)
        data = damage(line, LONGEST_TEXT) if rng.random() < 0.9 else damage(gzip.compress(line, 1), 4096)
        (scratch / "dataset").write_bytes(data)
        for _ in read_dataset(scratch / "dataset"):
            pass

    return read


def backups(scratch):
    with closing(Home(scratch / "old")) as home:
        (home.created() / "arena.toml").write_text("[limits]\nmove_ms = 200\n")
        assert home.db
        back_up(home, scratch / "backup")
    with zipfile.ZipFile(scratch / "backup") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}

    def read(damage, rng):
        name = rng.choice(["manifest.json", "tables/ladders.jsonl", None])
        data = zipped(files | {name: damage(files[name], 4 * LONGEST_TEXT)}) if name else damage(zipped(files), 4096)
        (scratch / "backup").write_bytes(data)
        shutil.rmtree(scratch / "new", ignore_errors=True)
        with closing(Home(scratch / "new")) as home:
            restore(home, scratch / "backup")

    return read


def searches(scratch):
    options = ComparisonOptions(Rules(), Limits(), deals=1, mirror=True, seed="s", margin=0, max_pairs=1)
    tuning = Tuning(Entrant(name="a"), {"x": Parameter(1, 0, 2)}, [Entrant(name="b")], options, scratch / "search")
    tuning.rounds.append(Round(points=[[number / 8] for number in range(8)], scores=range(8)))
    tuning.save(finished=False)
    saved = (scratch / "search").read_bytes()

    def read(damage, rng):
        (scratch / "search").write_bytes(damage(saved, LONGEST_TEXT))
        tuning.go_on_from(read_progress(scratch / "search"), any_seed=True)
        tuning.confirmation()

    return read


READERS = {
    **{name: text_in_upload(name) for name in TEXTS},
    "zip": uploads(lambda damage, rng: damage(zipped(FILES), 4096)),
    "tar": uploads(a_tar),
    "image": uploads(an_image),
    **{reader.__name__: reader for reader in (sheets, workbooks, downloads)},
    **{
        reader.__name__: reader
        for reader in (dockerfiles, rules, deadlines, settings, replays, replay_streams, datasets, searches, backups)
    },
}
