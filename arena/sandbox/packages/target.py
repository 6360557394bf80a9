"""The Python that packages are installed for."""

import platform
import sys
from dataclasses import dataclass
from typing import Self

from arena.sandbox.architectures import docker_architecture, gnu_architecture
from arena.sandbox.bundles.executables import Platform

_OLD_MANYLINUX = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}


@dataclass(frozen=True)
class TargetPlatform:
    """`glibc` is the minor version of the C library, or None where it is another, such as musl."""

    platform: Platform
    python: str
    glibc: int | None

    @classmethod
    def host(cls) -> Self:
        machine = Platform(sys.platform, docker_architecture(platform.machine()))
        return cls(machine, platform.python_version(), cls.glibc_of(*platform.libc_ver()))

    @staticmethod
    def glibc_of(library: str, version: str) -> int | None:
        """From what `platform.libc_ver` gives."""
        return int(version.split(".")[1]) if library == "glibc" else None

    @property
    def series(self) -> str:
        """Such as 3.11. Compiled wheels and bytecode hold within one series."""
        return ".".join(self.python.split(".")[:2])

    def __str__(self) -> str:
        return f"Python {self.series} for {self.platform}"

    def wheel_platforms(self) -> list[str]:
        """The platform tags of the Linux wheels that fit, best first."""
        machine = gnu_architecture(self.platform.architecture or "")
        if self.glibc is None:
            return [f"musllinux_1_{minor}_{machine}" for minor in (2, 1)]
        families = [
            family
            for minor in range(self.glibc, 4, -1)
            for family in (f"manylinux_2_{minor}", _OLD_MANYLINUX.get(minor))
            if family
        ]
        return [f"{family}_{machine}" for family in (*families, "linux")]

    def markers(self) -> dict[str, str]:
        return {
            "os_name": "posix",
            "sys_platform": "linux",
            "platform_system": "Linux",
            "platform_machine": gnu_architecture(self.platform.architecture or ""),
            "python_version": self.series,
            "python_full_version": self.python,
            "implementation_version": self.python,
        }
