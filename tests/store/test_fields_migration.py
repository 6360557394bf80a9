"""Facts that were stored inside text."""

from contextlib import closing

import pytest
from sqlalchemy import select

from arena.store.bots import Version
from arena.store.database import Database
from arena.store.jobs import Job
from arena.store.matches import Match
from tests.store.earlier_tables import tables_of


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
def test_warnings_validation_jobs_and_reserved_ids_are_kept(kind, request, tmp_path):
    server = request.getfixturevalue("postgres") if kind == "postgresql" else None
    with closing(Database(server.url(server.create_database()) if server else f"sqlite:///{tmp_path}/arena.db")) as db:
        with db.write() as session:
            add = tables_of(session.connection(), "0021")
            add("bots", id=1)
            add("versions", id=1, bot_id=1, number=1, build_log="Arena warning: Slow.\nSaid Arena warning: no\n")
            add("versions", id=2, bot_id=1, number=2)
            add("tournaments", id=1, state="running", last_reserved_match=40)
            for number, slot in enumerate(["0.1.1", "10.1.1"], 1):
                add("jobs", id=number, purpose="tournament", state="queued", slot=slot)
        db.migrate()
        with db.write() as session:
            logs = session.execute(select(Version.warnings, Version.build_log).order_by(Version.id)).all()
            assert logs == [(["Slow."], "Said Arena warning: no\n"), ([], "")]
            listed = [job.listed_as for job in session.scalars(select(Job).order_by(Job.id))]
            assert listed == ["validation", "tournament"]
            session.add(match := Match(job_id=9, purpose="ladder", deals=1, faulted=False))
        assert match.id == 41
