"""What each release left for later ones to be tested against, and how to run a release's own code."""

import io
import json
import os
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/public.txt"))
"""One folder for each release, named by its commit."""

# Their answers on a release's home must never change.
READING = """\
ladder list
ladder show party
leaderboard
leaderboard --ladder party
ratings rebuild --check
bots list
bots show keeper
logs keeper
logs cheat
matches --purpose ladder
logs grades:one --match 25
tournament list
tournament show cup
tournament export grades
users list
users invitations
cluster list
replay export 9
replay show 9
replay verify 9
""".splitlines()

# These depend on the day or on luck, so only their keys must stay.
OTHERS = """\
rules list
rules show party
rules trace position.json
ladder status
cluster status
matches
new mine
check mine --sandbox none
play mine lowest random --deals 1 --no-mirror --sandbox none --replay mine.replay
debug mine.replay mine
compare mine lowest --max-pairs 1 --deals 1 --set players=3 --sandbox none
submit mine --sandbox none
ladder run --matches 1 --ladder main --sandbox none
bots leave mine
bots enter mine --no-wait
bots rollback keeper 1 --no-wait
bots retire mine 1
bots disable lowest --reason test
bots enable lowest
ratings annul keeper
ladder create spare
ladder change spare --deals 3
ladder deadline spare 2099-01-01T12:00Z
ladder close party --no-wait
tournament run --ladder main --name next --no-wait
tournament cancel next
users add helper
users reset-password helper
users promote helper
users disable author
users enable author
users invite
cluster issue west
cluster revoke west
prune --dry-run
backup again.zip
logout
""".splitlines()

_POSITION = {"hands": ["3C 4D", "5H 6S", "7C 8D", "9H TS"], "leader": 0, "moves": ["0: 3C"]}


def check_out(commit, folder):
    """Raises `CalledProcessError` where the history does not hold the commit."""
    packed = subprocess.run(["git", "archive", commit], cwd=HERE.parents[1], capture_output=True, check=True).stdout
    unpack(io.BytesIO(packed), folder)
    return folder


def unpack(file, folder):
    with tarfile.open(fileobj=file) as archive:
        archive.extractall(folder, filter="data")


def run_script(name, *arguments, home, code=None):
    """What a script of this folder prints, run beside `home` on the release in `code`, or else on today's."""
    # With another hash seed, `arena debug` would start the whole script again.
    environment = os.environ | {"ARENA_HOME": str(home), "PYTHONHASHSEED": "0"}
    if code:
        environment["PYTHONPATH"] = os.pathsep.join(map(str, (code, code / "sdk" / "python")))
    command = [sys.executable, "-P", HERE / name, *arguments]
    done = subprocess.run(command, env=environment, cwd=home.parent, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def answers(lines, home, code=None):
    (home.parent / "position.json").write_text(json.dumps(_POSITION))
    return json.loads(run_script("run_commands.py", *lines, home=home, code=code))


def filled(sheet, home, code=None):
    """The sheet, with the marks of the tournament that it is named after.

    A release that had no marks has a scheme beside the sheet, and the first release that had them filled it in.
    """
    scheme, copy = sheet.with_suffix(".scheme"), home.parent / f"{sheet.stem}.marked.csv"
    lines = [f"tournament marks {sheet.stem} {scheme.read_text().strip()}"] if scheme.exists() else []
    lines.append(shlex.join(["tournament", "export", sheet.stem, "--sheet", str(sheet), "--csv", str(copy)]))
    answers(lines, home, code)
    return copy.read_bytes()


def public_names(home, code=None):
    return set(run_script("public_names.py", home=home, code=code).splitlines())


def json_keys(home, code=None):
    """It changes the home."""
    return {key for line, answer in answers(OTHERS, home, code).items() for key in _keys(answer, f"json {line}: ")}


def _keys(value, path):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield f"{path}.{name}"
            yield from _keys(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, f"{path}[]")
