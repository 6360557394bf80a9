"""The way that most hosts get their base image: from a registry, and with no bytecode in it."""

import io
import shutil
import subprocess

import pytest

from arena.records.errors import PlatformError
from arena.sandbox import SandboxSettings, open_sandbox
from tests.sandbox.running import build, engine, match, printed
from tests.sandbox.uploads import BOT, folder_of
from tests.support.engines.slim_base import slim_base
from tests.support.servers.registry import registry
from tests.support.services import missing

pytestmark = [pytest.mark.docker, pytest.mark.slow]

# The modules that Python imports before a hook can be set must have their bytecode too.
WATCHFUL = """\
import encodings, os, sys
compiled = [] if os.path.exists(encodings.__cached__) else [encodings.__file__]
sys.addaudithook(lambda event, arguments: event == "compile" and compiled.append(arguments[1]))
import arena_sdk.client, arena_sdk.responder, statistics
print([name for name in compiled if str(name).endswith(".py")])
"""


def test_a_base_is_pulled_and_its_bots_compile_nothing(tmp_path, monkeypatch):
    monkeypatch.delenv("ARENA_OFFLINE")
    with registry(tmp_path) as address, slim_base(f"{address}/python:slim") as name, engine() as api:
        assert "errorDetail" not in api.push(name)
        api.remove_image(name)
        with open_sandbox("docker", SandboxSettings(base_image=name), tmp_path / "state") as sandbox:
            record = match(sandbox, [build(sandbox, {"bot.py": WATCHFUL + BOT}).program])
            assert (record.replay.faults, record.logs[0].output) == ((), ("[]\n",))
            assert sandbox.engine.find_image(name)["RepoDigests"]
            with pytest.raises(PlatformError, match=r"could not pull .*/python:absent: .*manifest unknown"):
                sandbox.engine.pull(f"{address}/python:absent")


def test_a_library_that_the_base_lacks_is_added_for_the_bot_that_needs_it(tmp_path, monkeypatch):
    shutil.which("cc") or missing("a C compiler")
    folder = folder_of(tmp_path / "bot", {"bot.py": "import ctypes; print(ctypes.CDLL('./fast.so').threads())"})
    source = b"int omp_get_num_threads(); int threads() { return omp_get_num_threads(); }"
    subprocess.run(["cc", "-shared", "-fopenmp", "-o", folder / "fast.so", "-xc", "-"], input=source, check=True)
    apt = b'#!/bin/sh\ncase "$*" in install*libgomp1) cp /var/cache/libgomp.so.1 /usr/local/lib;; esac\n'

    def add_apt(layer):
        layer.add_stream("/bin/apt-get", io.BytesIO(apt), len(apt), executable=True)

    with (
        slim_base(f"arena-test/no-gomp:{tmp_path.parent.name}", add_apt) as name,
        open_sandbox("docker", SandboxSettings(base_image=name), tmp_path / "state") as sandbox,
    ):
        with pytest.raises(PlatformError, match=r"lacks libgomp\.so\.1, .* Install libgomp1"):
            build(sandbox, folder)
        monkeypatch.delenv("ARENA_OFFLINE")
        assert printed(sandbox, folder) == "1\n"
