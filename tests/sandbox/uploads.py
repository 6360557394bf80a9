"""Makes uploads as people do, and reads what became of them."""

import io
import stat
import struct
import tarfile
import zipfile
from dataclasses import dataclass

from arena.sandbox import SandboxSettings
from arena.sandbox.bundles import pack
from arena.sandbox.bundles.plan import read_plan

BOT = """\
from arena_sdk import Bot, run


class Lowest(Bot):
    def play(self, view):
        return view.legal_moves[0]


run(Lowest())
"""


@dataclass(frozen=True)
class Link:
    target: str


def elf(machine=62):
    """The start of a Linux executable. 62 is amd64, and 183 arm64."""
    return b"\x7fELF\x02\x01\x01" + bytes(9) + struct.pack("<HH", 2, machine) + bytes(44)


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def folder_of(path, files):
    path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            (path / name).symlink_to(content.target)
        else:
            (path / name).write_bytes(_bytes(content))
    return path


def zip_of(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (2024, 5, 6, 7, 8, 10))
            if isinstance(content, Link):
                member.external_attr, content = (stat.S_IFLNK | 0o777) << 16, content.target
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return path


def tar_bytes(files, mode="w"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, Link):
                member.type, member.linkname, content = tarfile.SYMTYPE, content.target, b""
            member.size, member.mode = len(_bytes(content)), 0o755
            archive.addfile(member, io.BytesIO(_bytes(content)))
    return packed.getvalue()


def tar_of(path, files):
    path.write_bytes(tar_bytes(files, "w:gz"))
    return path


FORMS = [folder_of, zip_of, tar_of]
ARCHIVES = [zip_of, tar_of]


class Packer:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder_of(folder / "out", {})
        self.bundle = self.out / "bundle"
        self._count = 0

    def pack(self, files, form=folder_of, **settings):
        self._count += 1
        return self.pack_path(form(self.folder / f"upload{self._count}", files), **settings)

    def pack_path(self, source, **settings):
        return pack(source, self.bundle, SandboxSettings(**settings))

    def files(self):
        with zipfile.ZipFile(self.bundle) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def command(self):
        return list(read_plan(self.bundle).direct.command)
