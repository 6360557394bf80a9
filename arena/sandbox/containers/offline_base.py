"""Packs a base image from the running interpreter, for a host that cannot pull one."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena.records.errors import DockerUnavailableError
from arena.sandbox.containers import system_libraries
from arena.sandbox.containers.layers import Layer

ENVIRONMENT = ("PATH=/usr/local/bin:/usr/bin:/bin", "LD_LIBRARY_PATH=/usr/local/lib", "LANG=C.UTF-8")

_LEFT_OUT = re.compile(
    r"(site|dist)-packages|__pycache__|test|idlelib|tkinter|turtledemo|ensurepip|lib2to3|pydoc_data|config-.*"
    r"|sitecustomize\.py|EXTERNALLY-MANAGED|(_test|_tkinter|_xxtest|_ctypes_test|xx).*\.so"
)
# What manylinux wheels and ordinary executables expect of any Linux.
_COMMON_LIBRARIES = (
    *system_libraries.PACKAGES,
    *("libm.so.6", "libmvec.so.1", "libdl.so.2", "librt.so.1", "libpthread.so.0", "libutil.so.1", "libresolv.so.2"),
)
# Enough for a start-up script, and for simple steps in a Dockerfile.
_TOOLS = ("sh", "env", "cat", "chmod", "cp", "dirname", "ls", "mkdir", "mv", "rm", "sleep")
_PASSWD = b"root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/tmp:/bin/sh\n"


def identity() -> str:
    """Changes when the base would."""
    interpreter = _interpreter()
    folders = [Path("/usr/lib64"), Path("/usr/lib"), *Path("/usr/lib").glob("*-linux-*")]
    present = [name for name in _COMMON_LIBRARIES if any((folder / name).exists() for folder in folders)]
    return f"{sys.version} {interpreter} {interpreter.stat().st_mtime_ns} {present} {Path(__file__).read_text('utf-8')}"


def pack_base(layer: Layer) -> None:
    if sys.platform != "linux" or not shutil.which("ldd"):
        raise DockerUnavailableError("A base image can be packed only on Linux with ldd. Elsewhere, it must be pulled.")
    python = f"python{sysconfig.get_python_version()}{getattr(sys, 'abiflags', '')}"
    programs = {f"/usr/local/bin/{python}": _interpreter()}
    programs |= {f"/bin/{tool}": Path(found) for tool in _TOOLS if (found := shutil.which(tool, path=os.defpath))}
    for path, program in programs.items():
        layer.add_file(path, program)
    for alias in ("python", "python3"):
        layer.add_link(f"/usr/local/bin/{alias}", python)
    layer.add_link("/usr/bin", "../bin")
    layer.add_link("/bin/python3", f"/usr/local/bin/{python}")

    standard_library = Path(os.__file__).parent
    extensions = []
    for file in _standard_files(standard_library):
        layer.add_module(
            f"/usr/local/{sys.platlibdir}/{standard_library.name}/{file.relative_to(standard_library)}", file
        )
        if file.suffix == ".so":
            extensions.append(file)
    layer.add_folder(f"/usr/local/{sys.platlibdir}/{standard_library.name}/lib-dynload")

    libraries = _libraries([*programs.values(), *extensions])
    folders = dict.fromkeys(library.parent for library in libraries.values())
    common = [folder / name for name in _COMMON_LIBRARIES for folder in folders if (folder / name).exists()]
    for path, library in [*libraries.items(), *((f"/usr/local/lib/{library.name}", library) for library in common)]:
        layer.add_file(path, library)

    layer.add_bytes("/etc/passwd", _PASSWD)
    layer.add_bytes("/etc/group", b"root:x:0:\nnogroup:x:65534:\n")
    layer.add_folder("/tmp", 0o1777)


def _interpreter() -> Path:
    """The real interpreter, not a virtual environment's link or copy."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def _standard_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _LEFT_OUT.fullmatch(path.name):
            continue
        if path.is_dir():
            yield from _standard_files(path)
        elif path.is_file():
            yield path


def _libraries(programs: Iterable[Path]) -> dict[str, Path]:
    """The shared libraries that `programs` load, by their path in the image."""
    listing = subprocess.run(["ldd", *programs], capture_output=True, text=True, check=False).stdout
    libraries = {}
    for name, found in re.findall(r"^\t(?:(\S+) => )?(/.*) \(0x", listing, re.MULTILINE):
        wanted = Path(name or found)
        # Programs name their loader by its full path. All else is found through LD_LIBRARY_PATH.
        is_loader = wanted.is_absolute() and wanted.name.startswith("ld")
        libraries[str(wanted) if is_loader else f"/usr/local/lib/{wanted.name}"] = Path(found)
    return libraries
