"""Uploads as people really make them."""

import codecs
import os
import tarfile
import unicodedata
import zipfile

import pytest

from arena.records.errors import SubmissionError
from arena.sandbox.bundles import file_digest
from arena.sandbox.bundles.plan import read_plan
from tests.sandbox.uploads import ARCHIVES, BOT, FORMS, Link, elf, folder_of, tar_bytes, zip_of

PLAIN = {"bot.py": BOT, "data/weights.txt": "1 2 3"}


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


CLUTTER = {
    ".git/HEAD": "ref",
    ".env": "ARENA_TOKEN=secret",
    ".DS_Store": "x",
    "._bot.py": "x",
    "__pycache__/bot.cpython-311.pyc": "x",
    "env/pyvenv.cfg": "home = /usr/bin",
    "env/bin/python": Link("/usr/bin/python3"),
    "env/lib/site-packages/pip/main.py": "x",
    ".venv/Lib/x.py": "x",
    "conda/conda-meta/history": "x",
    "conda/bin/tool.py": "x",
}
SAME_BOT = {
    "enclosed": inside("my bot", PLAIN),
    "enclosed twice": inside("Desktop/café bot", PLAIN),
    "from a Mac": inside("bot", PLAIN) | {"__MACOSX/bot/._bot.py": "x", "._bot": "x"},
    "cluttered": PLAIN | CLUTTER,
    "enclosed and cluttered": inside("bot", PLAIN | CLUTTER),
    "beside a read-me": inside("src", PLAIN) | {"README.md": "hello", ".gitignore": "x"},
    "beside an environment": inside("src", PLAIN) | {"venv/pyvenv.cfg": "x", "venv/bin/a.py": "x"},
    "in another order": dict(reversed(PLAIN.items())),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", SAME_BOT)
def test_one_bot_in_any_wrapping_is_one_bundle(packer, form, layout):
    plain = packer.pack(PLAIN)
    assert packer.pack(SAME_BOT[layout], form).digest == plain.digest == file_digest(packer.bundle)
    assert plain.size == packer.bundle.stat().st_size


@pytest.mark.parametrize("form", ARCHIVES)
@pytest.mark.parametrize("prefix", ["bot\\", ".\\", "./", "a//b/"])
def test_backslashes_and_dots_in_archives(packer, form, prefix):
    packer.pack({f"{prefix}bot.py": BOT, f"{prefix}data\\weights.txt": "1"}, form)
    assert list(packer.files()) == ["bot.py", "data/weights.txt"]


@pytest.mark.parametrize("mode", ["w", "w:bz2", "w:xz"])
def test_an_archive_is_known_by_its_content(packer, tmp_path, mode):
    (tmp_path / "misnamed.zip").write_bytes(tar_bytes(PLAIN, mode))
    assert packer.pack_path(tmp_path / "misnamed.zip").digest == packer.pack(PLAIN).digest


def test_packing_a_bundle_changes_nothing(packer, tmp_path):
    first = packer.pack({"Cargo.toml": "", "target/release/bot": elf(), "run.txt": "#!/bin/sh\r\n", "BOT.toml": ""})
    assert packer.pack_path(packer.bundle.rename(tmp_path / "again")).digest == first.digest


def test_a_folder_that_is_its_own_virtual_environment(packer):
    files = {"bot.py": BOT, "pyvenv.cfg": "", "bin/python": Link("/usr/bin/python3"), "lib/site-packages/a.py": ""}
    for form in FORMS:
        packer.pack(files if form is folder_of else inside("bot", files), form)
        assert list(packer.files()) == ["bot.py", "pyvenv.cfg"]


def test_accents_from_a_mac_match_those_in_the_code(packer, tmp_path):
    decomposed = unicodedata.normalize("NFD", "données é.txt").encode()
    upload = zip_of(tmp_path / "mac.zip", {"bot.py": BOT, "x" * len(decomposed): "1"})
    upload.write_bytes(upload.read_bytes().replace(b"x" * len(decomposed), decomposed))  # With no UTF-8 flag.
    packer.pack_path(upload)
    assert list(packer.files()) == ["bot.py", "données é.txt"]


def test_a_name_that_is_not_utf8(packer, tmp_path):
    with tarfile.open(tmp_path / "old.tar", "w", format=tarfile.GNU_FORMAT, encoding="latin-1") as archive:
        archive.addfile(tarfile.TarInfo("café.py"))
    packer.pack_path(tmp_path / "old.tar")
    assert packer.command() == ["python", "café.py"]


def test_scripts_from_windows_are_repaired_and_data_is_not(packer):
    packer.pack(
        {
            "bot.py": "print('é')\r\n".encode("utf-16"),
            "run": codecs.BOM_UTF8 + b"#!/bin/sh\r\necho\r\n",
            "table.csv": codecs.BOM_UTF8 + b"a\r\n",
        }
    )
    assert packer.files() == {
        "bot.py": "print('é')\r\n".encode(),
        "run": b"#!/bin/sh\necho\n",
        "table.csv": codecs.BOM_UTF8 + b"a\r\n",
    }


def test_run_bits_come_from_content(packer):
    packer.pack({"bot": elf(), "run": "#!/bin/sh\n", "notes.txt": "x"}, zip_of)
    with zipfile.ZipFile(packer.bundle) as bundle:
        modes = {member.filename: member.external_attr >> 16 & 0o777 for member in bundle.infolist()}
    assert modes == {"bot": 0o755, "run": 0o755, "notes.txt": 0o644}


@pytest.mark.parametrize("form", FORMS)
def test_links_that_stay_inside_become_copies(packer, form):
    links = {"lib/a.so": Link("a.so.1"), "alias": Link("lib"), "lib/up": Link("../bot.py"), "lost": Link("nothing")}
    packer.pack({"bot.py": "B", "lib/a.so.1": "A", **links}, form)
    library = {"a.so": b"A", "a.so.1": b"A", "up": b"B"}
    assert packer.files() == {"bot.py": b"B", **inside("lib", library), **inside("alias", library)}


def test_hard_links_in_a_tar(packer, tmp_path):
    folder = folder_of(tmp_path / "bot", {"bot.py": BOT, "data/a": "same"})
    os.link(folder / "data/a", folder / "data/b")
    with tarfile.open(tmp_path / "bot.tgz", "w:gz") as archive:
        archive.add(folder, "bot")
    packer.pack_path(tmp_path / "bot.tgz")
    assert packer.files()["data/b"] == b"same"


RUST = {"Cargo.toml": "", "src/main.rs": "", "target/debug/bot": elf(), "target/release/deps/x": elf()}
ENTRY_POINTS = [
    ({"bot.py": "", "main.py": "", "other.py": ""}, ["python", "bot.py"]),
    ({"main.py": "", "other.py": "", "old/bot.py": ""}, ["python", "main.py"]),
    ({"Bot.PY": "", "other.py": ""}, ["python", "Bot.PY"]),
    ({"mon joueur é.py": "", "test_it.py": "", "setup.py": "", "tests/a.py": ""}, ["python", "mon joueur é.py"]),
    ({"-v.py": ""}, ["python", "./-v.py"]),
    ({"model.bin": "", "src/bot.py": "", "src/cards.py": ""}, ["python", "src/bot.py"]),
    ({"player": elf(), "libx.so.1": elf(), "player.exe": b"MZ" + bytes(58) + b"\x40\0\0\0PE\0\0"}, ["./player"]),
    (RUST | {"target/release/bot": elf()}, ["./target/release/bot"]),
    (
        {"a.py": "", "b.py": "", "bot.toml": "command = \"python3 b.py --deep 'x y'\""},
        ["python", "b.py", "--deep", "x y"],
    ),
    ({"a.py": "", "s/b.py": "", "bot.toml": "command = 'py s\\b.py'"}, ["python", "s/b.py"]),
    ({"a.py": "", "b.py": "", "bot.toml": 'command = ["b.py"]'.encode("utf-16")}, ["python", "b.py"]),
    ({"go.sh": "echo", "Bot.toml": '\ufeffcommand\u00a0= "go.sh"\r\n'}, ["sh", "./go.sh"]),
    (
        {"bot.exe": elf(), "bot.toml": 'command = "python -m arena_sdk.bridge ./bot"'},
        ["python", "-m", "arena_sdk.bridge", "./bot.exe"],
    ),
]


@pytest.mark.parametrize(("files", "command"), ENTRY_POINTS)
def test_entry_points(packer, files, command):
    packer.pack(files)
    assert packer.command() == command


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.py": "", "b.py": ""}, "not clear which file starts the bot: a.py, b.py"),
        ({"x/bot.py": "", "y/bot.py": ""}, "x/bot.py, y/bot.py"),
        ({"train.py": "", "player": elf()}, "train.py, player"),
        ({"bot.txt": ""}, "nothing to run among bot.txt"),
        ({".git/HEAD": ""}, "no files"),
        ({"bot.toml": "command = 'node bot.js'", "bot.js": ""}, "starts with node"),
        ({"bot.toml": "command = 'python bot.py'", "BOT.py": ""}, "Linux tells it from BOT.py"),
        ({"bot.toml": "command = './bot'\nbuild = 'make bot'"}, "bot is not built yet.*run: make bot"),
        ({"bot.toml": "command = 'notes.txt'", "notes.txt": ""}, "notes.txt cannot be run"),
        ({"bot.toml": "comand = 'x'"}, "unknown key, comand. Did you mean command"),
        ({"bot.toml": "command = 3"}, "command must look like this"),
        ({"bot.toml": "command = []"}, "command is empty"),
        ({"bot.toml": "command = '\"x'"}, "never closed"),
        ({"bot.toml": "command = "}, "not valid TOML"),
        ({"bot.toml": "x = " + "[" * 5000}, "not valid TOML"),
        ({"bot.toml": "dockerfile = true", "bot.py": ""}, "no Dockerfile"),
    ],
)
def test_what_cannot_be_run_is_explained(packer, files, message):
    with pytest.raises(SubmissionError, match=message):
        packer.pack(files)


@pytest.mark.parametrize(
    ("files", "used"),
    [
        ({"bot.js": ""}, True),
        ({"bot.py": ""}, True),
        ({"bot.py": "", "bot.toml": "dockerfile = false"}, False),
        ({"bot": elf(), "bot.toml": "command = './bot'"}, False),
        ({"bot.c": "", "bot.toml": "command = './bot'"}, True),
        ({"bot": elf(), "bot.toml": "command = './bot'\ndockerfile = true"}, True),
    ],
)
def test_when_the_dockerfile_is_used(packer, files, used):
    packer.pack({"dockerfile": "FROM scratch", **files})
    assert read_plan(packer.bundle).use_dockerfile is used


@pytest.mark.parametrize("form", FORMS)
def test_build_folders_and_excluded_files_do_not_count(packer, form):
    manifest = "command = './target/release/bot'\nexclude = ['games/', '*.log']"
    bulk = {f"{folder}/{n}": "x" for folder in ("target/release/build", "games") for n in range(20)}
    packer.pack(RUST | bulk | {"target/release/bot": elf(), "a/b.log": "", "bot.toml": manifest}, form, max_files=4)
    assert list(packer.files()) == ["Cargo.toml", "bot.toml", "src/main.rs", "target/release/bot"]


def test_a_source_that_is_newer_than_its_build_is_a_warning(packer, tmp_path):
    files = {"bot.c": "", "test.c": "", "bot": elf(), "bot.toml": "command = './bot'\nbuild = 'make'"}
    folder = folder_of(tmp_path / "c", files)
    for age, name in enumerate(["bot.c", "bot", "test.c"], start=1):
        os.utime(folder / name, (age, age))
    assert packer.pack_path(folder).warnings == ()
    (folder / "bot.c").touch()
    assert packer.pack_path(folder).warnings == ("bot.c changed after the last build. Run: make",)


def test_a_single_file_that_needs_its_neighbours_is_a_warning(packer, tmp_path):
    folder = folder_of(tmp_path / "bot", {"bot.py": "import os\nfrom cards import rank", "cards.py": "", "old.py": BOT})
    [warning] = packer.pack_path(folder / "bot.py").warnings
    assert warning.startswith("Only bot.py is sent, not cards.py beside it.")
    assert packer.pack_path(folder).warnings == packer.pack_path(folder / "old.py").warnings == ()


def test_default_names(packer, tmp_path):
    folder = folder_of(tmp_path / "大富豪 v1.2", {"bot.py": BOT, "Sly Fox.py": BOT})
    assert packer.pack_path(folder).name == packer.pack_path(folder / "bot.py").name == "大富豪 v1.2"
    assert packer.pack_path(folder / "Sly Fox.py").name == "Sly Fox"
    assert packer.pack_path(zip_of(tmp_path / "fox.tar.GZ", PLAIN)).name == "fox"
    assert packer.pack(PLAIN | {"bot.toml": "name = 'Named'"}).name == "Named"
