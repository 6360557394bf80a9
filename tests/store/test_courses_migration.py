"""Tournaments that the first release stored, when all of them were public."""

import pytest
from sqlalchemy import select

from arena.store.bots import Bot
from arena.store.database import Database
from arena.store.matches import Match
from arena.store.tournaments import Tournament, TournamentEntry
from tests.store.earlier_tables import tables_of


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
def test_stored_gauntlets_and_tournaments_from_files_become_private(kind, request, tmp_path):
    server = request.getfixturevalue("postgres") if kind == "postgresql" else None
    db = Database(server.url(server.create_database()) if server else f"sqlite:///{tmp_path}/arena.db")
    with db.write() as session:
        add = tables_of(session.connection(), "0004")
        add("ladders", id=1, state="open")
        for number, (name, owner) in enumerate([("ace", "ada"), ("class:bob", None), ("house:greedy", None)], 1):
            add("bots", id=number, name=name, key=name, owner=owner, house=number == 3)
            add("versions", id=number, bot_id=number)
        add("entries", id=1, ladder_id=1, bot_id=1, version_id=1, state="active")
        fields = {
            "final": [("ace", 1), ("house:greedy", 3)],
            "with a disabled bot": [("ace", None)],
            "class": [("ace", 1), ("bob", 2)],
            "unreadable": [("ace", 1), ("cat", None)],
            "gauntlet": [("ace", 1)],
        }
        for number, (name, entries) in enumerate(fields.items(), 1):
            plan = {"format": "gauntlet" if name == "gauntlet" else "swiss"}
            add("tournaments", id=number, name=name, key=name, plan=plan, ladder_id=1, state="finished")
            for position, (entry, version) in enumerate(entries):
                add("tournament_entries", tournament_id=number, position=position, name=entry, version_id=version)
        for number, (tournament, slot) in enumerate([(1, "0.1.1"), (1, "10.1.1"), (5, "0.1.1"), (5, "1.1.1")], 1):
            add("matches", id=number, job_id=number, purpose="tournament", tournament_id=tournament, slot=slot)
    db.migrate()
    with db.read() as session:
        assert set(session.scalars(select(Tournament.name).where(Tournament.published))) == {
            "final",
            "with a disabled bot",
        }
        assert session.scalars(select(Bot.tournament_id).order_by(Bot.id)).all() == [None, 3, None]
        assert session.get_one(TournamentEntry, (5, 0)).owner == "ada"
        assert session.execute(select(Match.purpose, Match.secret).order_by(Match.id)).all() == [
            *(("validation", False), ("tournament", False)),
            *(("validation", False), ("tournament", True)),
        ]
    db.close()
