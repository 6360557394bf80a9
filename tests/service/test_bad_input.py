"""Settings, backups and replays that are damaged in ways which a parser does not expect."""

import gzip
import os
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from arena.records import replay_file
from arena.records.errors import ArenaError
from arena.service import whole_file
from arena.service.home import Home
from arena.service.operations.backup import back_up
from arena.service.operations.restore import restore
from arena.web.viewer.export import export_html
from arena_sdk.president import RulesError
from arena_sdk.president.rules_text import parse_rules

COSTLY_TOML = ["x = " + "[" * 5000, "x = " + "9" * 5000, "x = 0x" + "f" * 5000, "a." * 8000 + "a = 1"]


@pytest.mark.parametrize("text", COSTLY_TOML, ids=range(4))
def test_costly_settings_and_rules(tmp_path, text):
    (tmp_path / "arena.toml").write_text(f"# Mine\n{text}")
    with pytest.raises(ArenaError, match=r"arena.toml: .* too (deeply|long) \(at line 2\)"):
        _ = Home(tmp_path).settings
    with pytest.raises(RulesError, match=r"too (deeply|long)"):
        parse_rules(text)


@pytest.mark.parametrize("url", ["sqlite://", "sqlite:///:memory:", "sqlite://host/a.db", "sqlite:///a.db?timeout=x"])
def test_a_sqlite_url_that_names_no_file(tmp_path, url):
    (tmp_path / "arena.toml").write_text(f'database_url = "{url}"')
    with pytest.raises(ArenaError, match="must name a file"):
        _ = Home(tmp_path).db


@pytest.fixture
def home(tmp_path):
    with closing(Home(tmp_path / "home")) as home:
        assert home.db
        yield home


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("manifest.json", "[" * 999, "is damaged"),
        ("manifest.json", " " * 17 * 2**20, "manifest.json is too long"),
        ("tables/ladders.jsonl", "[" * 100_000, "is damaged"),
        ("tables/ladders.jsonl", f'["id"]\n[{"9" * 30}]\n', "is damaged"),
        ("password", "", "has a password"),
    ],
    ids=range(5),
)
def test_a_damaged_backup(home, tmp_path, name, content, message):
    back_up(home, tmp_path / "sound.zip")
    with zipfile.ZipFile(tmp_path / "sound.zip") as old, zipfile.ZipFile(tmp_path / "bad.zip", "w") as new:
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
        new.getinfo("manifest.json").flag_bits |= name == "password"
    with closing(Home(tmp_path / "new")) as empty, pytest.raises(ArenaError, match=message):
        restore(empty, tmp_path / "bad.zip")


KILLED_BACKUP = """
import os, pathlib, sys
from arena.service.home import Home
from arena.service import whole_file
from arena.service.operations import backup
if sys.argv[3] == "named":
    whole_file._open_nameless = lambda folder: None
backup.BackupManifest = lambda **fields: os.kill(os.getpid(), 9)
backup.back_up(Home(pathlib.Path(sys.argv[1])), pathlib.Path(sys.argv[2]))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
@pytest.mark.parametrize(("draft", "left"), [("nameless", 0), ("named", 1)])
def test_a_killed_backup_leaves_nothing_for_long(home, tmp_path, draft, left):
    (folder := tmp_path / "backups").mkdir()
    killed = subprocess.run([sys.executable, "-c", KILLED_BACKUP, home.path, folder / "monday.zip", draft], check=False)
    assert (killed.returncode, len(list(folder.iterdir()))) == (-9, left)
    back_up(home, folder / "tuesday.zip")
    assert [path.name for path in folder.iterdir()] == ["tuesday.zip"]


def test_a_draft_that_is_being_written_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(whole_file, "_open_nameless", lambda folder: None)
    with whole_file.whole_file(tmp_path / "slow", ".draft-") as slow:
        os.write(slow.fileno(), b"first")
        with whole_file.whole_file(tmp_path / "quick", ".draft-") as quick:
            quick.write(b"second")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"slow": b"first", "quick": b"second"}


def test_half_a_surrogate_pair_in_a_replay():
    text = gzip.decompress((Path(__file__).parents[1] / "records/samples/format-1.replay").read_bytes())
    replay = replay_file.decode(gzip.compress(text.replace(b'"bots":["', b'"bots":["\\ud800')))
    assert replay.bots[0].startswith("?")
    assert b"<html" in export_html(replay).encode()
