"""Builds the wheel, and installs it as a user would, with dependencies from the package index."""

import os
import subprocess
import sys
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

PROJECT = Path(__file__).parents[2]


def build_wheel(folder):
    (wheel,) = WheelBuilder(str(PROJECT)).build(directory=str(folder), versions=["standard"])
    return Path(wheel)


def install(folder, python, *arguments):
    """Make a virtual environment with the wheel and what `arguments` ask of uv, and give its folder of programs.

    Nothing is compiled, so whatever Python has to say about a module's source is said when it is first imported.
    """
    environment = folder / "venv"
    uv = [sys.executable, "-m", "uv", "--quiet", "--no-python-downloads"]
    subprocess.run([*uv, "venv", "--no-project", "--python", python, environment], check=True)
    subprocess.run([*uv, "pip", "install", "--python", environment, build_wheel(folder), *arguments], check=True)
    return environment / "bin"


def apart_from_the_checkout():
    """The environment variables for an installed command."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
