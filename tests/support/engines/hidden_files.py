"""Keeps the arena's sockets from the engine, as Docker Desktop's virtual machine or another host does."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from unittest import mock

import docker

from arena.sandbox import SandboxSettings, open_sandbox
from arena.sandbox.containers.engine import OWNER_LABEL
from arena.sandbox.containers.placement import RefereePlace
from tests.support.services import missing


def unshared(folder):
    """The start of a command line. What follows runs with a private tmpfs on `folder`, as its TMPDIR."""
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else [])]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], capture_output=True, check=False).returncode:
        missing("the right to run `unshare --mount`")
    script = 'export TMPDIR="$1" && mount -t tmpfs none "$1" && shift && exec "$@"'
    return [*unshare, "sh", "-c", script, "sh", str(folder)]


@contextmanager
def short_folder():
    """A longer TMPDIR would not be used for sockets."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        yield name


@contextmanager
def hidden_sandbox(state_dir, **settings):
    """A Docker sandbox in this process, whose sockets have a path that leads nowhere for any other."""
    with short_folder() as name:
        folder = os.open(name, os.O_RDONLY)
        try:
            with open_sandbox("docker", SandboxSettings(**settings), state_dir) as sandbox:
                hidden = mock.patch("tempfile.tempdir", f"/proc/self/fd/{folder}")
                # First, as making an image would claim a folder that the engine can see.
                with hidden:
                    sandbox.socket_folder()
                sandbox.runtimes.ensure(None)
                with hidden:
                    assert sandbox.placement.place() != RefereePlace.ARENA
                yield sandbox
        finally:
            os.close(folder)


def owned_by(owner):
    """The containers and the volumes of a sandbox."""
    with docker.from_env().api as api:
        mine = {"label": f"{OWNER_LABEL}={owner}"}
        return api.containers(all=True, filters=mine), api.volumes(filters=mine)["Volumes"] or []


def is_referee(container):
    return "arena.referee.in_container" in container["Command"]
