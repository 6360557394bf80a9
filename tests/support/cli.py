"""Runs the `arena` command as a user would."""

import json
import os
import subprocess
import sys

ARENA = [sys.executable, "-m", "arena"]
head_start = None  # Tests have one. Benchmarks do not, as they time the whole command.


def arena(*args, status=0, stdin=None, env=None, cwd=None):
    """Run the command, and check its exit status and that it showed no traceback of its own."""
    words, env = list(map(str, args)), {**os.environ, **(env or {})}
    if head_start and head_start.suits(env):
        done = head_start.run(words, stdin, env, cwd)
    else:
        done = subprocess.run([*ARENA, *words], input=stdin, capture_output=True, encoding="utf-8", env=env, cwd=cwd)
    assert done.returncode == status, f"status {done.returncode}\n{done.stdout}\n{done.stderr}"
    assert os.path.join("arena", "cli", "main.py") not in done.stderr, done.stderr  # noqa: PTH118
    return done


def arena_json(*args, **options):
    return json.loads(arena(*args, "--json", **options).stdout)
