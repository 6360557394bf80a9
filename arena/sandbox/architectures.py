"""The names that Docker and compilers have for kinds of processor."""

_DOCKER_NAMES = {"x86_64": "amd64", "aarch64": "arm64", "i386": "386", "i686": "386", "armv7l": "arm"}
_GNU_NAMES = {"amd64": "x86_64", "arm64": "aarch64", "386": "i686", "arm": "armv7l"}


def docker_architecture(machine: str) -> str:
    return _DOCKER_NAMES.get(machine.lower(), machine.lower())


def gnu_architecture(architecture: str) -> str:
    return _GNU_NAMES.get(architecture, architecture)
