"""A bot's packages may need another protobuf than the arena's, as ortools does."""

import subprocess
import sys
from importlib import metadata

import pytest

from arena.records.errors import SubmissionError
from arena.sandbox.packages.wheels import PROTOBUF_FLOOR
from tests.sandbox.running import build, match
from tests.sandbox.uploads import BOT
from tests.support.wheels import make_wheel

TELLS_ITS_VERSION = f"import google.protobuf; print(google.protobuf.__version__)\n{BOT}"


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """The real protobuf at the floor, from the package index, and packages that need it or an older one."""
    folder = tmp_path_factory.mktemp("wheels")
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
    subprocess.run([*download, f"protobuf=={PROTOBUF_FLOOR}"], check=True)
    make_wheel(folder, "protobuf", "3.20.3")
    make_wheel(folder, "solver", "1.0", requires=[f"protobuf<={PROTOBUF_FLOOR}"])
    make_wheel(folder, "relic", "1.0", requires=["protobuf<4"])
    return str(folder)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "line"),
    [("none", f"protobuf=={PROTOBUF_FLOOR}"), pytest.param("docker", "solver", marks=pytest.mark.docker)],
)
def test_the_bots_own_version_wins_and_plays(new_sandbox, wheels, kind, line):
    sandbox = new_sandbox(kind, package_folder=wheels)
    record = match(sandbox, [build(sandbox, {"bot.py": TELLS_ITS_VERSION, "requirements.txt": line}).program])
    assert (record.replay.faults, record.logs[0].output) == ((), (f"{PROTOBUF_FLOOR}\n",))


@pytest.mark.slow
def test_one_that_is_too_old_for_the_sdk(new_sandbox, wheels):
    sandbox = new_sandbox("none", package_folder=wheels)
    built = build(sandbox, {"bot.py": BOT, "requirements.txt": "protobuf==3.20.3"})
    assert built.program.pins == () and "skipped `protobuf==3.20.3`" in built.warnings[0]
    with pytest.raises(SubmissionError, match=f"conflict .* protobuf>={PROTOBUF_FLOOR}"):
        build(sandbox, {"bot.py": BOT, "requirements.txt": "relic"})


def test_the_arenas_own_version_needs_no_index(new_sandbox, tmp_path):
    sandbox = new_sandbox("none", package_folder=str(tmp_path / "absent"))
    line = f"protobuf=={metadata.version('protobuf')}"
    assert build(sandbox, {"bot.py": BOT, "requirements.txt": line}).program.pins == ()
