"""A wheel of the code that is running, so that competitors install just what the server has.

It is zipped from the installed files, which needs no network and no build tool, however the server was installed.
"""

import base64
import csv
import functools
import hashlib
import io
import tomllib
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import arena
import arena_sdk
from arena.shipped import shipped

_DISTRIBUTION = "president-arena"
_LEFTOVERS = frozenset({"__pycache__", "target", "Cargo.lock", ".pytest_cache", ".venv", ".git", ".env", ".DS_Store"})
_WHEEL = "Wheel-Version: 1.0\nGenerator: president-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_name() -> str:
    return f"{_stem()}-py3-none-any.whl"


@functools.cache
def wheel_bytes() -> bytes:
    files = {name: file.read_bytes() for target, folder in _folders().items() for name, file in _files(target, folder)}
    info = f"{_stem()}.dist-info"
    for name in ("METADATA", "entry_points.txt"):
        files[f"{info}/{name}"] = (distribution(_DISTRIBUTION).read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    files[f"{info}/RECORD"] = _record(files, f"{info}/RECORD")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files, key=lambda name: (name.startswith(info), name)):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _stem() -> str:
    return f"{_DISTRIBUTION.replace('-', '_')}-{distribution(_DISTRIBUTION).version}"


def _folders() -> dict[str, Path]:
    """Each folder or file, by its path in the wheel."""
    folders = {package.__name__: Path(package.__path__[0]) for package in (arena, arena_sdk)}
    if (project := shipped("pyproject.toml")).exists():
        # In a checkout the shipped folders are not inside the package yet.
        wheel = tomllib.loads(project.read_text("utf-8"))["tool"]["hatch"]["build"]["targets"]["wheel"]
        folders |= {target: shipped(source) for source, target in (wheel["sources"] | wheel["force-include"]).items()}
    return folders


def _files(name: str, path: Path) -> Iterator[tuple[str, Path]]:
    if path.is_file():
        yield name, path
    elif path.is_dir():
        for entry in path.iterdir():
            if entry.name not in _LEFTOVERS:
                yield from _files(f"{name}/{entry.name}", entry)


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for name, data in sorted(files.items()):
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        writer.writerow([name, f"sha256={digest}", len(data)])
    writer.writerow([own_name, "", ""])
    return text.getvalue().encode()
