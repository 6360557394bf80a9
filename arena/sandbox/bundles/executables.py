"""Tells from a file's first bytes which system and processor it was built for."""

import shlex
import struct
from dataclasses import dataclass
from typing import Literal

from arena.records.errors import SubmissionError
from arena.sandbox.architectures import gnu_architecture

HEAD_SIZE = 4096

_ELF_MACHINES = {3: "386", 8: "mips", 21: "ppc64le", 22: "s390x", 40: "arm", 62: "amd64", 183: "arm64", 243: "riscv64"}
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\x02")
_SYSTEM_NAMES = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}


@dataclass(frozen=True)
class Platform:
    """`system` is as in `sys.platform`, and `architecture` as Docker names it. It is None if it does not matter."""

    system: str
    architecture: str | None = None

    def __str__(self) -> str:
        system = _SYSTEM_NAMES.get(self.system, self.system)
        return f"{system} on {self.architecture}" if self.architecture else system


def built_for(head: bytes) -> Platform | None:
    """The platform of a compiled program or library, or None for any other file."""
    if head.startswith(b"\x7fELF") and len(head) >= 20:
        order: Literal["big", "little"] = "big" if head[5] == 2 else "little"
        machine = int.from_bytes(head[18:20], order)
        return Platform("linux", _ELF_MACHINES.get(machine, f"processor {machine}"))
    if head.startswith(_MACH_O):
        return Platform("darwin")
    if head.startswith(b"MZ") and len(head) >= 64:
        (offset,) = struct.unpack_from("<I", head, 60)
        return Platform("win32") if head[offset : offset + 4] == b"PE\0\0" else None
    return None


def is_runnable(head: bytes) -> bool:
    return head.startswith(b"#!") or built_for(head) is not None


def check_platform(name: str, found: Platform, wanted: Platform, *, has_dockerfile: bool) -> None:
    """Refuse a program that was built for another machine, and say how to build it again."""
    if found.system == wanted.system and found.architecture in (None, wanted.architecture):
        return
    problem = f"{name} was built for {found}, but bots here run on {wanted}."
    if wanted.system != "linux" or wanted.architecture is None:
        raise SubmissionError(f"{problem} Build it again on this machine, or run it in Docker.")
    if has_dockerfile:
        folder = shlex.quote(name.rpartition("/")[0] or ".")
        command = f"docker build --platform linux/{wanted.architecture} --output {folder} ."
        raise SubmissionError(f"{problem} Build it again with its Dockerfile:\n  {command}")
    gnu = gnu_architecture(wanted.architecture)
    raise SubmissionError(
        f"{problem} Build it again:\n"
        f"  Rust:    cargo build --release --target {gnu}-unknown-linux-musl\n"
        f"  Go:      CGO_ENABLED=0 GOOS=linux GOARCH={wanted.architecture} go build\n"
        f"  C, C++:  {gnu}-linux-gnu-gcc -static ..."
    )
