import json
import os
import stat
import threading
import zipfile
from contextlib import closing

import pytest
from sqlalchemy import func, select, text

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.accounts import users
from arena.service.cluster.tokens import issue_token
from arena.service.home import Home
from arena.service.operations.backup import back_up
from arena.service.operations.restore import restore
from arena.service.scheduling.agendas import Requests
from arena.service.scheduling.ratings import rebuild_ratings
from arena.service.settings import Settings
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.store import schema
from arena.store.bots import Version
from arena.store.matches import Match
from tests.support.cli import arena, arena_json
from tests.support.contest import Contest


@pytest.fixture(params=["to-sqlite", "to-postgresql"])
def new_home(request, tmp_path):
    url = None
    if request.param == "to-postgresql":
        postgres = request.getfixturevalue("postgres")
        url = postgres.url(postgres.create_database())
    with closing(Home(tmp_path / "new", Settings(database_url=url))) as home:
        yield home


@pytest.fixture
def saved(local_contest, tmp_path):
    local_contest.fill(1)
    local_contest.play(1)
    back_up(local_contest.home, tmp_path / "arena.zip")
    return tmp_path / "arena.zip"


def every_row(home):
    with home.db.read() as session:
        tables = schema.all_tables().sorted_tables
        return {table.name: session.execute(select(table).order_by(*table.primary_key)).all() for table in tables}


def rewritten(backup, change):
    with zipfile.ZipFile(backup) as old:
        members = {name: old.read(name) for name in old.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(members, manifest)
    members["manifest.json"] = json.dumps(manifest)
    with zipfile.ZipFile(path := backup.with_name("changed.zip"), "w") as new:
        for name, data in members.items():
            new.writestr(name, data)
    return path


@pytest.mark.slow
def test_a_restored_arena_is_the_same_and_plays_on(contest, new_home, tmp_path, monkeypatch):
    contest.fill(3, "noting")
    contest.submit("Žofie 🂡 'x'", "crash")
    contest.submit("bot0", "random")
    contest.play(3)
    create_tournament(contest.home, TournamentRequest(matches=1, deals=1, mirror=False))
    contest.run(Requests(), TournamentPlay())
    users.add_user(contest.home, "ada", True)
    issue_token(contest.home, ORGANISER, "east")
    before = every_row(contest.home)
    assert not before["jobs"], "the next job's id must come from the counter, and not from a row"

    back_up(contest.home, tmp_path / "arena.zip")
    monkeypatch.delenv("ARENA_DATABASE_URL", raising=False)
    restore(new_home, tmp_path / "arena.zip")

    assert every_row(new_home) == before
    assert sorted(new_home.blobs.digests()) == sorted(contest.home.blobs.digests())
    restored = Contest(new_home, tmp_path)
    assert restored.submit("newcomer").accepted
    assert restored.play(2) == 2
    assert [each.changed for each in rebuild_ratings(new_home, check=True)] == [[]]


@pytest.mark.slow
def test_a_version_that_waits_for_its_build_stays_null(local_contest, new_home, tmp_path):
    local_contest.queue("waiting")
    back_up(local_contest.home, tmp_path / "arena.zip")
    restore(new_home, tmp_path / "arena.zip")
    with new_home.db.read() as session:
        assert session.scalar(select(func.count()).where(Version.program.is_(None))) == 1
    restored = Contest(new_home, tmp_path)
    restored.run(Requests())
    assert "waiting" in restored.board()


@pytest.mark.slow
def test_a_backup_during_play_shows_one_moment(contest, tmp_path, monkeypatch):
    contest.fill(2)
    player = threading.Thread(target=contest.play, args=(12,))
    player.start()
    backups = []
    while player.is_alive() or len(backups) < 2:
        back_up(contest.home, path := tmp_path / f"{len(backups)}.zip")
        backups.append(path)
    monkeypatch.delenv("ARENA_DATABASE_URL", raising=False)
    for path in {backups[len(backups) // 3], backups[len(backups) // 2]}:
        with closing(Home(tmp_path / path.stem)) as home:
            restore(home, path)
            assert [each.changed for each in rebuild_ratings(home, check=True)] == [[]]


@pytest.mark.slow
def test_a_backup_of_an_older_schema_is_brought_up_to_date(saved, new_home, tmp_path):
    first = schema.revisions()[0]
    with closing(Home(tmp_path / "old").connect()) as db, db.write() as session:
        schema.upgrade(session.connection(), first)
        then = set(session.scalars(text("SELECT name FROM sqlite_master WHERE type = 'table'")))
        columns = {name: list(session.execute(text(f"SELECT * FROM {name}")).keys()) for name in then}

    def as_of_then(members, manifest):
        manifest.update(
            revision=first, tables={name: each for name, each in manifest["tables"].items() if name in then}
        )
        for name in manifest["tables"]:
            header, *rows = map(json.loads, members[f"tables/{name}.jsonl"].splitlines())
            lines = [
                list(columns[name]),
                *(list(map(dict(zip(header, row, strict=True)).get, columns[name])) for row in rows),
            ]
            members[f"tables/{name}.jsonl"] = "\n".join(map(json.dumps, lines))

    restore(new_home, rewritten(saved, as_of_then))
    with closing(new_home.connect()) as db, db.read() as session:
        assert schema.is_current(session.connection())
        assert session.scalar(select(func.count()).select_from(Match)) == 2


@pytest.mark.slow
def test_damage_is_named_and_leaves_the_arena_empty(saved, tmp_path):
    def drop_row(members, _):
        members["tables/replays.jsonl"] = members["tables/replays.jsonl"].splitlines()[0]

    cases = [
        (lambda _, manifest: manifest.update(format=2, release="9.0"), r"newer President Arena \(9.0\)"),
        (lambda _, manifest: manifest.update(revision="9999"), "newer President Arena"),
        (lambda members, manifest: members.update({f"files/{manifest['files'][0]}": b"x"}), "has changed"),
        (lambda members, manifest: members.pop(f"files/{manifest['files'][0]}"), "damaged"),
        (lambda _, manifest: manifest["files"].append("../../outside"), "damaged"),
        (lambda members, _: members.update({"tables/bots.jsonl": b'["id"]\n[1]\n'}), "damaged"),
        (drop_row, "rows of replays are missing"),
    ]
    with closing(Home(tmp_path / "new")) as home:
        for change, message in cases:
            with pytest.raises(ArenaError, match=message):
                restore(home, rewritten(saved, change))
        for junk in (b"", b"text", saved.read_bytes()[:-100]):
            (tmp_path / "junk").write_bytes(junk)
            with pytest.raises(ArenaError, match="is not a backup of an arena, or is damaged"):
                restore(home, tmp_path / "junk")
        assert restore(home, saved).manifest.rows("matches") == 2


@pytest.mark.slow
def test_a_restore_never_overwrites(saved, local_contest, tmp_path):
    local_contest.play(1)
    before = every_row(local_contest.home)
    with pytest.raises(ArenaError, match="in use"):
        restore(local_contest.home, saved)
    assert every_row(local_contest.home) == before


@pytest.mark.slow
def test_the_settings_come_along_without_the_addresses(saved, arena_home, tmp_path):
    (arena_home / "arena.toml").write_text(
        "# Ours\nlimits.move_ms = 77\n[cluster]\n'broker_url' = '''amqp://me:hunter2@host/'''\n", encoding="utf-16"
    )
    with closing(Home(arena_home)) as home:
        back_up(home, saved)
    with closing(Home(tmp_path / "new")) as home:
        assert restore(home, saved).settings == home.path / "arena.toml"
    restored = Home(tmp_path / "new")
    assert (restored.settings.limits.move_ms, restored.broker_url) == (77, None)
    assert "hunter2" not in (restored.path / "arena.toml").read_text()


def test_the_commands_move_an_arena_to_postgresql_in_place(saved, arena_home, postgres_url):
    (arena_home / "arena.toml").write_text("limits.move_ms = 77\n")
    board = arena_json("leaderboard")
    assert "add --overwrite" in arena("backup", saved, status=1).stderr
    assert arena_json("backup", saved, "--overwrite")["matches"] == 2
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600

    (arena_home / "arena.toml").write_text(settings := f"database_url = {json.dumps(postgres_url)}\n")
    assert arena_json("leaderboard") == []
    assert "arena.restored.toml" in arena("restore", saved).stdout
    assert (arena_home / "arena.toml").read_text() == settings
    assert arena_json("leaderboard") == board


@pytest.mark.slow
def test_a_lost_file_is_reported_and_the_rest_is_saved(saved, local_contest, tmp_path):
    damaged = local_contest.home.blobs.digests()[0]
    local_contest.home.blobs.path(damaged).write_bytes(b"rot")
    assert damaged in arena("backup", saved, "--overwrite", status=1).stderr
    with closing(Home(tmp_path / "new")) as home:
        assert restore(home, saved).manifest.lost_files == [damaged]
        assert len(home.blobs.digests()) == len(local_contest.home.blobs.digests()) - 1


def test_a_backup_of_nothing_is_an_error(arena_home, tmp_path):
    with pytest.raises(ArenaError, match="There is no arena in"):
        back_up(Home(arena_home), tmp_path / "arena.zip")
    assert list(tmp_path.iterdir()) == list(arena_home.iterdir()) == []


def test_a_backup_replaces_nothing_but_a_backup(local_contest, tmp_path):
    home = local_contest.home
    os.mkfifo(tmp_path / "pipe")
    for path in (home.path / "arena.db", tmp_path / "pipe"):
        with pytest.raises(ArenaError, match="not an earlier backup"):
            back_up(home, path)
