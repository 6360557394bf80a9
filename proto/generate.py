"""Regenerates the protocol's Python code and type stubs: `python proto/generate.py [OUTPUT_FOLDER]`.

The generator needs an older protobuf than the arena runs on, so its first use installs it in an environment of its own.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

PROTO = Path(__file__).resolve().parent
PACKAGE = "arena_sdk/generated"
REQUIREMENTS = PROTO / "requirements.txt"


def generator() -> Path:
    """The folder of the generator's programs."""
    key = hashlib.sha256(REQUIREMENTS.read_bytes() + sys.version.encode()).hexdigest()[:8]
    folder = PROTO.parent / "build" / f"generator-{key}"
    programs = folder / ("Scripts" if sys.platform == "win32" else "bin")
    if not (folder / "complete").exists():
        venv.create(folder, clear=True)
        pip = [sys.executable, "-m", "pip", "--python", str(folder), "install", "--quiet", "--no-compile"]
        subprocess.run([*pip, "--requirement", str(REQUIREMENTS)], check=True)
        (folder / "complete").touch()
    return programs


def generate(output: Path) -> int:
    programs = generator()
    command = [
        *(str(programs / "python"), "-m", "grpc_tools.protoc"),
        f"--proto_path={PACKAGE}={PROTO}",
        f"--python_out={output}",
        f"--grpc_python_out={output}",
        f"--mypy_out=quiet:{output}",
        f"--mypy_grpc_out=quiet:{output}",
        *(f"{PACKAGE}/{file.name}" for file in sorted(PROTO.glob("*.proto"))),
    ]
    # protoc finds the two stub plug-ins on the PATH.
    return subprocess.call(command, env={**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"})


if __name__ == "__main__":
    sys.exit(generate(Path(sys.argv[1]) if len(sys.argv) > 1 else PROTO.parent / "sdk" / "python"))
