"""Small uploads that would cost the server much."""

import gzip
import lzma
import struct
import tarfile
import tracemalloc
import zlib

import pytest

from arena.records.errors import SubmissionError
from arena.sandbox.bundles import python_code
from arena.sandbox.containers.own_images import dockerfile
from arena.sandbox.settings import MB
from arena_sdk._shared.toml import read_toml
from tests.sandbox.uploads import BOT, tar_bytes, zip_of

LONG_KEY = "a." * 8000 + "a = 1"


@pytest.mark.parametrize(
    "text",
    [
        LONG_KEY,
        '"a" . ' * 4000 + "a = 1",
        f'x = """"""""\n{LONG_KEY}',
        f"x = ['#\"', {{{LONG_KEY}}}]",
        f'x = """\\"""" # """\n{LONG_KEY}',
        "".join(f"[t{number}.a.a.a]\n" for number in range(15_000)),
        "x = " + "9" * 5000,
    ],
    ids=range(7),
)
def test_toml_is_refused_before_it_is_parsed(packer, text):
    tracemalloc.start()
    try:
        with pytest.raises(SubmissionError, match=r"bot.toml is not valid TOML: .*too (deeply|long|many)"):
            packer.pack({"bot.py": BOT, "bot.toml": text}, zip_of)
        assert tracemalloc.get_traced_memory()[1] < 10 * MB
    finally:
        tracemalloc.stop()


def test_strings_and_comments_may_hold_anything():
    wild = "[{." * 9000 + "9" * 300
    assert read_toml(f'a = \'{wild}\' # {wild}\nb.c = """\\"\n{wild}"""') == {"a": wild, "b": {"c": f'"\n{wild}'}}


def test_only_so_much_python_is_read(packer, monkeypatch):
    read = []
    monkeypatch.setattr(python_code, "confined", lambda module, function, sources: read.extend(sources))
    packer.pack({"bot.py": BOT} | {f"m{number}.py": "a\n" * 100_000 for number in range(20)})
    assert packer.command() == ["python", "bot.py"]
    assert 0 < sum(map(len, read)) < 2 * MB


@pytest.mark.parametrize(
    "code", ["a" + ".a" * 100_000, "(" * 100_000, "-" * 200_000 + "1", "a+" * 100_000 + "a"], ids=range(4)
)
def test_python_that_is_too_deep_to_parse_is_left_to_play_or_fail(packer, code):
    packer.pack({"bot.py": f"{code}\n{BOT}"})
    assert packer.command() == ["python", "bot.py"]


def test_an_xz_stream_may_not_ask_for_much_memory(packer, tmp_path):
    packed = bytearray(lzma.compress(tar_bytes({"bot.py": BOT}), preset=0))
    packed[16] = 38  # The first block's dictionary is now 2 GB.
    packed[20:24] = struct.pack("<I", zlib.crc32(packed[12:20]))
    (tmp_path / "bot.tar.xz").write_bytes(packed)
    with pytest.raises(SubmissionError, match="Memory usage limit"):
        packer.pack_path(tmp_path / "bot.tar.xz")


def test_xz_in_several_streams(packer, tmp_path):
    tar = tar_bytes({"z.txt": "z" * 20_000, "bot.toml": "name = 'fox'", "bot.py": BOT})
    (tmp_path / "bot.txz").write_bytes(
        lzma.compress(tar[:700], preset=0) + bytes(4) + lzma.compress(tar[700:], preset=0)
    )
    assert packer.pack_path(tmp_path / "bot.txz").name == "fox"
    assert packer.files()["z.txt"] == b"z" * 20_000


@pytest.mark.parametrize(
    "records", [b"60000 a=" + b"1" * 59_991 + b"\n", b"2 " * 30_000 + b"="], ids=["digits", "overlap"]
)
def test_a_tar_header_that_is_slow_to_read(packer, tmp_path, records):
    header = tarfile.TarInfo("header")
    header.type, header.size = tarfile.XHDTYPE, len(records)
    tar = header.tobuf() + records + bytes(-len(records) % 512) + tar_bytes({"bot.py": BOT})
    (tmp_path / "bot.tgz").write_bytes(gzip.compress(tar))
    with pytest.raises(SubmissionError, match="a header is not laid out"):
        packer.pack_path(tmp_path / "bot.tgz")


def test_a_dockerfile_variable_cannot_multiply():
    with pytest.raises(SubmissionError, match=r"line 2: .* is too long"):
        dockerfile.rewrite(f"ARG a={'x' * 1000}\nFROM {'$a' * 500}", str, {})
