import os
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from arena.records.errors import ArenaError, NotFoundError
from arena.records.program import Program
from arena.service.access import ORGANISER
from arena.service.bots import participation, submissions
from arena.service.bots.versions import find_bot, find_version
from arena.service.ladders.ladders import create_ladder
from arena.service.operations.retention import Pruned, prune
from arena.service.operations.settings import RetentionSettings
from arena.service.reports.matches import replay_data
from arena.service.scheduling.agendas import LadderPlay, Requests
from arena.service.scheduling.ratings import rebuild_ratings
from arena.service.settings import Settings, checked
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.store.base import now
from arena.store.bots import Ladder, LadderState
from arena.store.jobs import Job, JobState
from arena.store.matches import Match, StoredLog, StoredReplay
from tests.support.cli import arena, arena_json
from tests.support.contest import write_bot

NOTHING = Pruned(replays=0, logs=0, versions=0, files=0, images=0, jobs=0, reviews=0)
KEEP_NOTHING = dict.fromkeys(RetentionSettings.model_fields, 0) | {"image_days": "unlimited"}


def pruned(home, **limits):
    """A dry run must foretell the real one."""
    home.settings = checked(Settings, {"retention": limits})
    foretold = prune(home, dry_run=True)
    assert prune(home) == foretold
    return foretold


def files(home, bot, number=None):
    with home.db.read() as session:
        version = find_version(session, find_bot(session, bot, ORGANISER), number)
        return [home.blobs.path(version.digest), home.blobs.path(version.program["artifact"])]


def close_ladders(home):
    with home.db.write() as session:
        session.execute(update(Ladder).values(state=LadderState.CLOSED, locked_at=now()))


def stored(home, table):
    with home.db.read() as session:
        return sorted(set(session.scalars(select(table.match_id))))


@pytest.mark.slow
def test_results_and_tournaments_outlast_the_tightest_limits(contest):
    home = contest.home
    contest.fill(4, "noting")
    create_tournament(home, TournamentRequest(matches=1, deals=1, mirror=False))
    contest.run(Requests(), TournamentPlay())
    contest.submit("latecomer")
    contest.play(3)
    for name in ("bot0", "latecomer"):
        participation.retire(home, ORGANISER, name)
    close_ladders(home)
    matches, board = contest.matches(), contest.board()
    assert pruned(home) == NOTHING

    result = pruned(home, **KEEP_NOTHING)

    assert (result.versions, result.files) == (1, len(set(files(home, "latecomer"))))
    assert (contest.matches(), contest.board()) == (matches, board)
    assert [each.changed for each in rebuild_ratings(home, check=True)] == [[]]
    with home.db.read() as session:
        of_tournament = session.scalars(select(Match.id).where(Match.tournament_id > 0).order_by(Match.id)).all()
    assert stored(home, StoredReplay) == of_tournament != []
    assert stored(home, StoredLog) == []
    assert all(path.exists() for name in ("bot0", "bot1") for path in files(home, name))
    assert not any(path.exists() for path in files(home, "latecomer"))
    with pytest.raises(NotFoundError, match="no longer stored"):
        replay_data(home, 1, ORGANISER)
    create_ladder(home, ORGANISER, "next")
    with pytest.raises(ArenaError, match="no longer stored"):
        participation.enter(home, ORGANISER, "latecomer", "next", 1)
    assert pruned(home, **KEEP_NOTHING) == NOTHING


@pytest.mark.slow
def test_the_oldest_go_first_by_age_and_by_size(contest):
    home = contest.home
    contest.fill(1, "noting")
    contest.play(4)
    with home.db.write() as session:
        session.execute(update(Match).where(Match.id <= 2).values(finished_at=now() - timedelta(days=31)))
        last_two = session.scalar(select(func.sum(func.length(StoredReplay.data))).where(StoredReplay.match_id > 3))
    assert pruned(home).logs == 2
    assert (stored(home, StoredLog), stored(home, StoredReplay)) == ([3, 4, 5], [1, 2, 3, 4, 5])
    assert pruned(home, replay_days=30).replays == 2
    assert pruned(home, replay_mb=(last_two + 1) / 2**20).replays == 1
    assert stored(home, StoredReplay) == [4, 5]


@pytest.mark.slow
def test_a_file_stays_while_any_version_or_job_needs_it(contest, tmp_path):
    home, source = contest.home, write_bot(tmp_path, "same")
    for name in ("twin", "other twin"):
        contest.validated(submissions.submit(home, source, name, actor=ORGANISER))
    with home.db.write() as session:
        assert LadderPlay(home.settings).next_job(session)
    participation.retire(home, ORGANISER, "twin")
    assert pruned(home, retired_days=0, audit_days=0).versions == 0
    contest.play(1)
    close_ladders(home)
    result = pruned(home, retired_days=0, audit_days=0)
    assert (result.versions, result.files) == (1, 0)
    assert all(path.exists() for path in files(home, "other twin"))


def test_a_build_in_progress_keeps_the_artifact_that_a_removed_version_also_names(local_contest, tmp_path):
    home, source = local_contest.home, write_bot(tmp_path, "again")
    local_contest.validated(submissions.submit(home, source, actor=ORGANISER))
    bundle, artifact = files(home, "again")
    content = artifact.read_bytes()
    participation.retire(home, ORGANISER, "again")
    assert pruned(home, retired_days=0, audit_days=0) == NOTHING, "an open ladder can be audited"
    close_ladders(home)
    assert pruned(home, retired_days=0) == NOTHING
    assert pruned(home, retired_days=0, audit_days=0).files == 2

    with home.db.write() as session:
        session.execute(update(Ladder).values(state=LadderState.OPEN, locked_at=None))
    submissions.submit(home, source, actor=ORGANISER)
    with home.blobs.scratch() as scratch:
        (scratch / "artifact").write_bytes(content)
        (scratch / "half an upload").touch()
        home.blobs.keep(scratch / "artifact", artifact.name)
        assert pruned(home, retired_days=0).files == 0
        assert (scratch / "half an upload").exists()
    assert bundle.exists() and artifact.exists()


def test_files_that_the_database_does_not_know_are_left_alone(local_contest):
    """As when the settings name a new database, and the restore is yet to be run."""
    path = local_contest.home.blobs.path("a" * 64)
    path.parent.mkdir(parents=True)
    path.touch()
    os.utime(path, (0, 0))
    assert pruned(local_contest.home, **KEEP_NOTHING) == NOTHING
    assert path.exists()


def test_only_old_abandoned_jobs_outside_tournaments_go(contest):
    old = now() - timedelta(days=31)
    kept = [{"started_at": now()}, {"tournament_id": 1}, {"state": JobState.QUEUED}]
    with contest.home.db.write() as session:
        for change in [*kept, {}]:
            session.add(Job(**{"purpose": "ladder", "task": {}, "state": "abandoned", "started_at": old, **change}))
    assert pruned(contest.home).jobs == 1
    with contest.home.db.read() as session:
        assert session.scalars(select(Job.id).order_by(Job.id)).all() == [1, 2, 3]


@pytest.mark.parametrize("kind", ["none", pytest.param("docker", marks=pytest.mark.docker)])
def test_a_version_that_no_longer_plays_is_uninstalled(local_contest, kind):
    home = local_contest.home
    local_contest.submit("bot")
    local_contest.submit("bot", "random")
    with home.db.read() as session:
        old, new = (Program(**version.program) for version in find_bot(session, "bot", ORGANISER).versions)
    with home.open_sandbox(kind) as sandbox:
        try:
            for program in (old, new):
                sandbox.install(program, lambda program=program: home.blobs.fetch(program.artifact))
            assert pruned(home).images == 0
            assert pruned(home, image_days=0).images == 1
            assert sandbox.installed() == {new.artifact}
        finally:
            for artifact in sandbox.installed():
                sandbox.uninstall(artifact)
    assert home.blobs.path(old.artifact).exists()


@pytest.mark.slow
def test_the_command_reads_its_limits_from_the_settings(local_contest, arena_home):
    local_contest.fill(1)
    (arena_home / "arena.toml").write_text("[retention]\nreplay_days = 0\nlog_mb = 'unlimited'\n")
    assert "0 days" in arena("prune", "--dry-run").stdout
    assert arena_json("prune")["replays"] == 1


@pytest.mark.parametrize("value", [-1, True, "never", float("nan"), 1e300, [3]])
def test_a_wrong_limit_is_explained(value):
    with pytest.raises(ArenaError, match=r'^retention.log_days: it must be a number .*, or "unlimited"$'):
        checked(Settings, {"retention": {"log_days": value}})
