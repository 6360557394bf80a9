"""Erasing and deleting finish, through a kill, a running match or a busy reader."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import select

from arena.service.bots.stored_files import files_of, removal_lock
from arena.service.operations import removal
from arena.service.operations.erasure import erase
from arena.service.operations.removal import delete_tournament, finish_removals
from arena.service.scheduling.pools import local_pool
from arena.service.scheduling.runners import registered
from arena.service.scheduling.scheduler import Scheduler
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.store.bots import Bot, Version
from arena.store.matches import Match
from arena.store.operations.removals import Removal
from tests.service.operations.test_erasure import MARK, everything_stored, run
from tests.support.classes.course import BOT, save
from tests.support.cli import arena
from tests.support.contest import InProcessPool

SENT = {"qxanthe.py": BOT["noting"] + MARK, "bob.py": BOT["random"]}
# The command, which is killed when it reaches the function that its first argument names.
KILLED_AT = """
import os, pkgutil, signal, sys
from arena.cli.main import main
owner, _, name = sys.argv.pop(1).rpartition(".")
setattr(pkgutil.resolve_name(owner), name, lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL))
main()
"""


def killed_at(function, *words):
    done = subprocess.run([sys.executable, "-c", KILLED_AT, function, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stderr


def rows(home, table):
    with home.db.read() as session:
        return session.scalars(select(table)).all()


def orphans(home):
    with home.db.read() as session:
        return set(home.blobs.digests()) - files_of(session, Version.removed_at.is_(None))


@pytest.mark.slow
@pytest.mark.parametrize(
    "step", ["arena.service.operations.removal.rename_in_replays", "arena.store.blobs.Blobs.remove"]
)
def test_a_killed_erasure_is_finished_by_prune(local_contest, tmp_path, step):
    home = local_contest.home
    run(local_contest, save(tmp_path / "sent", SENT))
    killed_at(step, "users", "erase", "qxanthe", "--yes")
    assert len(orphans(home)) == 2 and b"xanthe" in everything_stored(home)
    arena("prune")
    assert (orphans(home), rows(home, Removal), b"xanthe" in everything_stored(home)) == (set(), [], False)


@pytest.mark.slow
@pytest.mark.parametrize(
    "step", ["arena.service.operations.removal._delete_some_matches", "arena.store.blobs.Blobs.remove"]
)
def test_a_killed_deletion_is_finished_later_and_spares_the_next_tournament(contest, tmp_path, step):
    home = contest.home
    run(contest, save(tmp_path / "sent", SENT))
    killed_at(step, "tournament", "delete", "hw", "--yes")
    assert b"xanthe" in everything_stored(home)
    run(contest, save(tmp_path / "next", {"cai.py": BOT["lowest"], "dan.py": BOT["passer"]}))
    played = [match.id for match in rows(home, Match) if match.tournament_id > 0]
    assert finish_removals(home) == []
    assert [match.id for match in rows(home, Match)] == played != []
    assert sorted(bot.name for bot in rows(home, Bot) if not bot.house) == ["hw:cai", "hw:dan"]
    assert (orphans(home), rows(home, Removal), b"xanthe" in everything_stored(home)) == (set(), [], False)


@pytest.mark.slow
@pytest.mark.parametrize(
    "step",
    [
        pytest.param("arena.service.tournaments.creation.tie_to_senders", id="with its uploads unpacked"),
        pytest.param("arena.service.scheduling.scheduler.settle", id="with an artifact stored"),
    ],
)
def test_a_killed_run_leaves_no_file_behind(local_contest, tmp_path, step):
    home, sent = local_contest.home, save(tmp_path / "sent", SENT)
    killed_at(step, "tournament", "run", sent, "--name", "hw", "--sandbox", "none", "--workers", 1)
    if rows(home, Version)[-1].program is None:
        assert len(orphans(home)) == 1
        delete_tournament(home, "hw")
    else:
        assert len(orphans(home)) == len(SENT)
        arena("prune")
    assert (orphans(home), list(home.blobs.root.glob("incoming/*")), rows(home, Removal)) == (set(), [], [])


def test_a_bundle_whose_row_never_came_is_removed(local_contest):
    home = local_contest.home
    with pytest.raises(KeyboardInterrupt), home.blobs.scratch() as scratch:
        (scratch / "bundle").touch()
        home.blobs.keep(scratch / "bundle", "a" * 64)
        assert (finish_removals(home), orphans(home)) == ([], {"a" * 64})
        raise KeyboardInterrupt
    assert (finish_removals(home), orphans(home)) == ([], set())


@pytest.mark.slow
def test_a_build_that_ends_after_the_erasure_leaves_no_artifact(local_contest, tmp_path):
    home = local_contest.home
    create_tournament(home, TournamentRequest(name="hw", matches=1, deals=1), download=save(tmp_path / "sent", SENT))

    class ErasedMeanwhile(InProcessPool):
        def outcome(self, task):
            if any(bot.name == "hw:qxanthe" for bot in rows(home, Bot)) and task.kind == "build":
                bundle = home.blobs.path(task.bundle).read_bytes()
                erase(home, "qxanthe")
                # The worker had opened the file by then.
                home.blobs.path(task.bundle).write_bytes(bundle)
            return super().outcome(task)

    local_contest.run(TournamentPlay(), pool=ErasedMeanwhile(home))
    assert (orphans(home), b"xanthe" in everything_stored(home)) == (set(), False)


@pytest.mark.slow
def test_with_a_busy_reader_it_says_what_is_left_and_finishes_later(local_contest, tmp_path):
    home = local_contest.home
    run(local_contest, save(tmp_path / "sent", SENT))
    with closing(sqlite3.connect(home.path / "arena.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM bots").fetchall()
        said = " ".join(arena("users", "erase", "qxanthe", "--yes").stdout.split())
        assert "Still to be removed: the deleted rows in the database's files" in said
        assert b"xanthe" in subprocess.check_output(["cat", *home.path.glob("arena.db*")])
    assert (finish_removals(home), rows(home, Removal), b"xanthe" in everything_stored(home)) == ([], [], False)


@pytest.mark.slow
def test_a_large_database_is_rewritten_only_while_nothing_plays(local_contest, tmp_path, monkeypatch):
    home = local_contest.home
    run(local_contest, save(tmp_path / "sent", SENT))
    monkeypatch.setattr(removal, "_SMALL_DATABASE_BYTES", 0)
    with registered(home, 1):
        assert "next start" in erase(home, "qxanthe").left_to_do
        assert b"xanthe" not in everything_stored(home)
    assert (finish_removals(home), rows(home, Removal)) == ([], [])


@pytest.mark.slow
def test_files_outlast_a_backup_that_is_under_way(local_contest, tmp_path):
    home = local_contest.home
    run(local_contest, save(tmp_path / "sent", SENT))
    with removal_lock(home):
        assert "until the backup" in erase(home, "qxanthe").left_to_do
        assert len(orphans(home)) == 2
    assert (finish_removals(home), orphans(home)) == ([], set())


@pytest.mark.docker
def test_the_image_of_a_bot_that_is_playing_goes_when_its_match_ends(local_contest, tmp_path):
    home = local_contest.home
    slow = BOT["lowest"].replace("return view", "__import__('time').sleep(0.3); return view") + f"# {tmp_path}\n"
    sent = save(tmp_path / "sent", {"qxanthe.py": slow, "bob.py": BOT["random"]})
    create_tournament(home, TournamentRequest(name="hw", matches=1, deals=1, mirror=False), download=sent)
    erased = []
    with home.open_sandbox("docker") as sandbox:

        def erase_in_mid_match():
            with home.db.read() as session:
                program = session.scalar(select(Version.program).join(Bot).where(Bot.name == "hw:qxanthe"))
            if program and not erased:
                with sandbox.engine.calling("list containers") as api:
                    playing = any(program["artifact"] in each["Image"] for each in api.containers())
                if playing:
                    erased.extend([program["artifact"], erase(home, "qxanthe").left_to_do])

        try:
            Scheduler(home, local_pool(home, "docker", 1), [TournamentPlay()]).run(on_step=erase_in_mid_match)
            artifact, said = erased
            assert "the Docker image that a match is using, until it ends" in said
            assert artifact not in sandbox.installed()
        finally:
            for artifact in sandbox.installed():
                sandbox.uninstall(artifact)
