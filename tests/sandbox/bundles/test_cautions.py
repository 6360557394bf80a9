"""Uploads that are accepted with a warning."""

import struct
import tarfile
import zipfile
import zlib

import pytest

from arena.records.errors import SubmissionError
from arena.store.bots import Version
from tests.sandbox.running import build, printed
from tests.sandbox.uploads import BOT, elf, zip_of
from tests.support.wheels import make_wheel

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 4096\n"
BRIDGE = "python -m arena_sdk.bridge"


def command(text):
    return {"bot.toml": f"command = '{text}'"}


@pytest.mark.parametrize(
    ("files", "start"),
    [
        ({"random.py": BOT}, "random.py hides Python's own module random, which"),
        ({"bot.py": BOT, "queue.py": ""}, "queue.py hides"),
        ({"x": "", "src/bot.py": BOT, "src/logging/__init__.py": ""}, "src/logging/__init__.py hides"),
        ({"bot.py": BOT, "model.pkl": POINTER}, "model.pkl is a Git LFS pointer and not the file."),
        ({"bot.py": BOT, "a": POINTER, "b/c": POINTER.replace("\n", "\r\n")}, "a, b/c are Git LFS pointers"),
        (command(f"{BRIDGE} node bot.js"), "The sandbox has no `node`"),
        (command(f"{BRIDGE} /usr/bin/java -jar bot.jar"), "The sandbox has no `java`"),
        (command(f"{BRIDGE} ./bot.rb") | {"bot.rb": "#!/usr/bin/env -S ruby -w\n"}, "The sandbox has no `ruby`"),
        (command("go.sh") | {"go.sh": f"cd .\nexec {BRIDGE} node bot.js"}, "The sandbox has no `node`"),
    ],
)
def test_a_likely_mistake_is_named(packer, files, start):
    [warning] = packer.pack(files).warnings
    assert warning.startswith(start)


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": BOT, "test.py": "", "lib/random.py": "", "json/data.txt": "", "notes.txt": f"See {POINTER}"},
        command(f"{BRIDGE} ./bot") | {"bot": elf()},
        command(f"{BRIDGE} python3 player.py") | {"player.py": ""},
        command("./go") | {"go": "#!/bin/sh\nexec python bot.py"},
        {"bot.toml": f"command = '{BRIDGE} node bot.js'\ndockerfile = true", "Dockerfile": "FROM node"},
    ],
)
def test_what_is_in_order_gets_no_warning(packer, files):
    assert packer.pack(files).warnings == ()


def test_a_pointer_in_place_of_the_program(packer):
    with pytest.raises(SubmissionError, match=r"nothing to run.*\nplayer is a Git LFS pointer"):
        packer.pack({"player": POINTER})


def zip_in_code_page(path, name, code_page, *, with_true_name=False):
    written = name.encode(code_page)
    member = zipfile.ZipInfo("x" * len(written))
    if with_true_name:
        member.extra = struct.pack("<2sHBI", b"up", len(name.encode()) + 5, 1, zlib.crc32(written)) + name.encode()
    with zipfile.ZipFile(zip_of(path, {"bot.py": BOT}), "a") as archive:
        archive.writestr(member, "1")
    path.write_bytes(path.read_bytes().replace(b"x" * len(written), written))
    return path


@pytest.mark.parametrize(("name", "code_page"), [("веса.txt", "cp866"), ("权重.txt", "gbk"), ("données", "cp850")])
def test_a_zip_whose_names_are_not_utf8(packer, tmp_path, name, code_page):
    [warning] = packer.pack_path(zip_in_code_page(tmp_path / "a.zip", name, code_page)).warnings
    assert "names are not UTF-8" in warning
    assert packer.pack_path(zip_in_code_page(tmp_path / "b.zip", name, code_page, with_true_name=True)).warnings == ()
    assert name in packer.files()


def test_a_tar_whose_names_are_not_utf8(packer, tmp_path):
    with tarfile.open(tmp_path / "old.tar", "w", format=tarfile.GNU_FORMAT, encoding="koi8-r") as archive:
        archive.addfile(tarfile.TarInfo("бот.py"))
    assert "names are not UTF-8" in packer.pack_path(tmp_path / "old.tar").warnings[0]


def test_an_import_that_only_the_authors_machine_has(new_sandbox):
    optional = "try:\n    import numba\nexcept ImportError:\n    pass\n"
    files = {"bot.py": f"import cards, grpc, json\n{optional}{BOT}", "cards.py": "from numpy.linalg import norm"}
    [warning] = build(new_sandbox("none"), files).warnings
    assert warning.startswith("The bot imports numpy, which is neither")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "line", "warned"),
    [("1.28.0", "", True), ("1.29.0", "", False), ("1.28.0", "options.intra_op_num_threads = 1", False)],
)
def test_an_onnxruntime_that_would_spin(new_sandbox, tmp_path, version, line, warned):
    make_wheel(tmp_path / "wheels", "onnxruntime", version)
    files = {"bot.py": f"import onnxruntime\n{line}\n{BOT}", "requirements.txt": "onnxruntime"}
    warnings = build(new_sandbox("none", package_folder=str(tmp_path / "wheels")), files).warnings
    assert ["options.intra_op_num_threads = 1" in warning for warning in warnings] == [True] * warned


def test_libraries_are_told_not_to_spin(either):
    source = "import os; print(os.environ['ORT_INTRA_OP_NUM_THREADS'], os.environ['OMP_WAIT_POLICY'])"
    assert printed(either, {"bot.py": source}) == "1 PASSIVE\n"


def test_a_version_has_each_warning_once_and_on_one_line():
    version = Version()
    version.add_warnings(["First."])
    version.add_warnings(["Second,\nabout \udcff.py.", "First."])
    assert version.warnings == ["First.", "Second, about ?.py."]
