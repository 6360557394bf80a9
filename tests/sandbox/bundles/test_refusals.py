"""Uploads that are too large, damaged, or reach outside themselves."""

import gzip
import random
import tarfile
import zipfile

import pytest

from arena.records.errors import PlatformError, SubmissionError
from arena.sandbox import SandboxSettings
from arena.sandbox.bundles import pack
from arena.sandbox.settings import MB
from tests.sandbox.uploads import ARCHIVES, BOT, FORMS, Link, folder_of, tar_bytes, zip_of


@pytest.fixture(autouse=True)
def nothing_is_left(packer):
    yield
    assert list(packer.out.iterdir()) == []


@pytest.mark.parametrize("form", ARCHIVES)
@pytest.mark.parametrize("path", ["../x.py", "a/../../x", "/tmp/x", "..\\x", "C:\\x", "C:x", "./C:x", "\\\\host\\x"])
def test_paths_that_leave(packer, form, path):
    with pytest.raises(SubmissionError, match="leaves the bundle"):
        packer.pack({"bot.py": BOT, path: "x"}, form)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("links", "message"),
    [
        ({"secret": "../beside"}, "secret points outside the bundle"),
        ({"secret": "/no/such/file"}, "secret points outside the bundle"),
        ({"a/up": "..", "a/out": "up/../beside"}, "outside the bundle|circle"),
        ({"bot.toml": "../beside"}, "bot.toml points outside"),
        ({"a": "b", "b": "a"}, "circle"),
        ({"a/again": "."}, "circle"),
        ({"a/to_b": "../b", "b/to_a": "../a"}, "circle"),
    ],
)
def test_links_that_leave_or_loop(packer, tmp_path, form, links, message):
    (tmp_path / "beside").write_text("private")
    with pytest.raises(SubmissionError, match=message):
        packer.pack({"bot.py": BOT} | {name: Link(target) for name, target in links.items()}, form)


@pytest.mark.parametrize("form", ARCHIVES)
def test_a_file_behind_a_link(packer, form):
    with pytest.raises(SubmissionError, match="outside the bundle"):
        packer.pack({"bot.py": BOT, "door": Link(".."), "door/x": "x"}, form)


@pytest.mark.parametrize("form", ARCHIVES)
def test_links_cannot_multiply_files_past_the_limit(packer, form):
    links = {f"{level}/{side}": Link(f"../{level + 1}") for level in range(30) for side in "ab"}
    with pytest.raises(SubmissionError, match="too many files"):
        packer.pack({"bot.py": BOT, **links}, form, max_files=100)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("files", "limit", "message"),
    [
        ({f"{n}.txt": "" for n in range(10)}, {"max_files": 10}, "too many files: the limit is 10"),
        ({"zeros": bytes(2 * MB)}, {"max_unpacked_mb": 1}, "limit is 1 MB unpacked. The largest is zeros"),
        ({"noise": random.Random(1).randbytes(MB + 9000)}, {"max_packed_mb": 1}, "1 MB packed"),
    ],
)
def test_limits(packer, form, files, limit, message):
    with pytest.raises(SubmissionError, match=message):
        packer.pack({"bot.py": BOT, **files}, form, **limit)


@pytest.mark.parametrize(
    ("kind", "message"),
    [(tarfile.REGTYPE, "unpacks to too much"), (tarfile.GNUTYPE_LONGNAME, "impossible"), (b"S", "sparse")],
)
def test_a_tar_bomb_is_refused_from_its_header(packer, tmp_path, kind, message):
    header = tarfile.TarInfo("bomb")
    header.type, header.size = kind, 7_000 * MB
    (tmp_path / "bomb").write_bytes(gzip.compress(header.tobuf(tarfile.GNU_FORMAT) + bytes(10_000)))
    with pytest.raises(SubmissionError, match=message):
        packer.pack_path(tmp_path / "bomb")


def test_a_zip_that_understates_a_size(packer, tmp_path):
    with zipfile.ZipFile(tmp_path / "liar.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bot.py", bytes(5 * MB))
        archive.getinfo("bot.py").file_size = 10
    with pytest.raises(SubmissionError, match="damaged"):
        packer.pack_path(tmp_path / "liar.zip", max_unpacked_mb=1)


def test_a_zip_with_a_password(packer, tmp_path):
    with zipfile.ZipFile(tmp_path / "locked.zip", "w") as archive:
        archive.writestr("bot.py", BOT)
        archive.getinfo("bot.py").flag_bits |= 1
    with pytest.raises(SubmissionError, match="password"):
        packer.pack_path(tmp_path / "locked.zip")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("bot.py", b"", "empty"),
        ("bot.rar", b"Rar!\x1a\x07", "RAR archive. Send a zip"),
        ("bot.zip", b"<html>Sign in</html>", "named like an archive"),
        ("bot.py.gz", gzip.compress(b"print()"), "holds no tar"),
        ("bot.tgz", tar_bytes({"bot.py": random.Random(1).randbytes(50_000)}, "w:gz")[:20_000], "cut short"),
        ("clash.tar", tar_bytes({"bot.py": "", "a": "", "a/b": ""}), "a is both a file and a folder"),
        ("long.tar", tar_bytes({"x" * 300: ""}), "too long"),
        ("deep.tar", tar_bytes({"x/" * 50 + "bot.py": ""}), "too long"),
        ("padded.tar", tar_bytes({"./" * 5000 + "bot.py": ""}), "impossible length"),
        ("maze.tar", tar_bytes({f"l{n}": Link("a/../" * 200 + "x") for n in range(1300)}), "too many or too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_no_bot(packer, tmp_path, name, content, message):
    with pytest.raises(SubmissionError, match=message):
        packer.pack_path(folder_of(tmp_path / "in", {name: content}) / name)


def test_a_missing_source(packer, tmp_path):
    with pytest.raises(SubmissionError, match=r"Cannot read .*gone\.zip: No such file"):
        packer.pack_path(tmp_path / "gone.zip")


def test_a_place_that_we_cannot_write_is_our_fault(tmp_path):
    with pytest.raises(PlatformError, match="Could not pack the bot"):
        pack(folder_of(tmp_path / "bot", {"bot.py": BOT}), tmp_path / "nowhere/bundle", SandboxSettings())


@pytest.mark.slow
@pytest.mark.parametrize("form", ["zip", "w", "w:gz"])
def test_damage_anywhere_is_a_clear_refusal_or_harmless(packer, tmp_path, form):
    files = {"bot.py": BOT, "bot.toml": "name = 'x'", "é/link": Link("../bot.py")}
    whole = zip_of(tmp_path / "whole", files).read_bytes() if form == "zip" else tar_bytes(files, form)[:3600]
    chance, refused = random.Random(4), 0
    for _ in range(300):
        damaged = bytearray(whole)
        for _ in range(chance.randint(1, 4)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        (tmp_path / "damaged").write_bytes(damaged)
        try:
            packer.pack_path(tmp_path / "damaged")
            packer.bundle.unlink()
        except SubmissionError:
            refused += 1
    assert refused > 30
