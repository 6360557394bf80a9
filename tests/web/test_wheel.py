"""The getting-started page's install command."""

import html
import os
import re
import shlex
import subprocess
import sys
from importlib.metadata import requires

import pytest

_OWN_WHEEL = (
    "import sys, arena, arena_sdk; from arena.service.authoring.wheel import wheel_bytes;"
    "assert all(module.__file__.startswith(sys.argv[1]) for module in (arena, arena_sdk));"
    "sys.stdout.buffer.write(wheel_bytes())"
)


@pytest.mark.slow
def test_the_pages_command_installs_an_arena_that_serves_the_same_wheel(world, tmp_path):
    client, target = world.site.client(), tmp_path / "installed"
    command = shlex.split(html.unescape(re.search("<code>(pip install [^<]+)", client.get("/start").text)[1]))
    env = os.environ | {"PYTHONPATH": str(target), "NO_PROXY": "*"}

    def run(*words):
        done = subprocess.run([sys.executable, *words], capture_output=True, env=env, cwd=tmp_path)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    run("-m", *command, "--no-deps", "--no-index", "--no-compile", "--no-cache-dir", "--target", target)
    assert run("-c", _OWN_WHEEL, target) == client.get(command[-1]).content
    (metadata,) = target.glob("*.dist-info/METADATA")
    assert re.findall("Requires-Dist: (.*)", metadata.read_text()) == requires("president-arena")
    run(target / "bin" / "arena", "new", "mybot")
    assert (tmp_path / "mybot" / "bot.py").is_file()
    assert str(target) in run("-c", "import arena_sdk.examples.thrifty as bot; print(bot.__file__)").decode()
    for shipped in ("starters/rust/.cargo/config.toml", "proto/president_v1.proto"):
        assert (target / "arena" / "_shipped" / shipped).is_file()
    assert b'href="/manual/writing-a-bot"' in run(
        "-c", "from arena.web.pages.manual import _read; print(_read('README.md'))"
    )
    assert (target / "arena" / "_shipped" / "docs" / "images" / "viewer.png").is_file()
    assert not [*target.rglob("Cargo.lock"), *target.rglob("CACHEDIR.TAG")]
