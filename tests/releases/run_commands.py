"""Runs the command lines in its arguments, in one process for speed, and prints what each gave with --json.

It runs as a script, on whichever release is on Python's path.
"""

import json
import shlex
import sys

from typer.testing import CliRunner

from arena.cli.main import app

if __name__ == "__main__":
    answers = {}
    for line in sys.argv[1:]:
        done = CliRunner().invoke(app, [*shlex.split(line), "--json"], catch_exceptions=False)
        assert done.stdout, f"{line}: {done.stderr}"
        answers[line] = json.loads(done.stdout)
    print(json.dumps(answers))
