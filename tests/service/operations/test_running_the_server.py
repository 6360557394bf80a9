"""Mistakes that an operator can easily make."""

import shlex
import shutil
import stat
import subprocess
import zipfile
from contextlib import closing

import pytest

from arena.records.errors import ArenaError
from arena.service.home import Home
from arena.service.operations.upkeep import upkeep
from arena.service.scheduling.runners import registered, serving
from tests.support.cli import ARENA, arena


@pytest.mark.slow
def test_a_second_home_on_the_same_database_is_refused_while_the_first_serves(any_home, tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_DATABASE_URL", any_home.db.engine.url.render_as_string(hide_password=False))
    with upkeep(any_home):
        # Even a copy of the first.
        shutil.copytree(any_home.path, tmp_path / "other", ignore=shutil.ignore_patterns("arena.db*"))
        refused = arena("serve", "--port", 0, status=1, env={"ARENA_HOME": str(tmp_path / "other")})
        assert "another home folder" in " ".join(refused.stderr.split())
        with closing(Home(tmp_path / "other")) as other, pytest.raises(ArenaError, match="another home"):
            registered(other, 1).__enter__()
        with closing(Home(any_home.path)) as same, serving(same), registered(same, 1):
            pass
    with closing(Home(tmp_path / "other")) as other, serving(other):
        pass


@pytest.mark.slow
def test_overwriting_replaces_a_backup_but_not_a_class(local_contest, tmp_path):
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as archive:
        archive.writestr("ada.py", "print()")
        archive.writestr("manifest.json", "{}")
    before = (tmp_path / "submissions.zip").read_bytes()
    refused = arena("backup", "--overwrite", tmp_path / "submissions.zip", status=1)
    assert "not an earlier backup" in " ".join(refused.stderr.split())
    assert (tmp_path / "submissions.zip").read_bytes() == before
    for _ in range(2):
        arena("backup", "--overwrite", tmp_path / "arena.zip")


@pytest.mark.slow
def test_a_workers_token_that_is_saved_as_the_manual_says_is_private(local_contest, tmp_path):
    subprocess.run(
        f"umask 022; {shlex.join(ARENA)} cluster issue east > east.token", shell=True, cwd=tmp_path, check=True
    )
    assert (tmp_path / "east.token").read_text().startswith("arena_worker_")
    assert stat.S_IMODE((tmp_path / "east.token").stat().st_mode) == 0o600
