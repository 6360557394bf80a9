"""Regenerates the protocol's Python code and type stubs: `python proto/generate.py [OUTPUT_FOLDER]`."""

import os
import sys
import sysconfig
from pathlib import Path

from grpc_tools import protoc

PROTO = Path(__file__).resolve().parent
PACKAGE = "arena_sdk/generated"


def generate(output: Path) -> int:
    # protoc finds the two stub plug-ins on the PATH.
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    status: int = protoc.main(
        [
            "protoc",
            f"--proto_path={PACKAGE}={PROTO}",
            f"--python_out={output}",
            f"--grpc_python_out={output}",
            f"--mypy_out=quiet:{output}",
            f"--mypy_grpc_out=quiet:{output}",
            *(f"{PACKAGE}/{file.name}" for file in sorted(PROTO.glob("*.proto"))),
        ]
    )
    return status


if __name__ == "__main__":
    sys.exit(generate(Path(sys.argv[1]) if len(sys.argv) > 1 else PROTO.parent / "sdk" / "python"))
