"""Work that was stored under names, some of which have since come to mean other people."""

from contextlib import closing

import pytest
from sqlalchemy import select

from arena.service.access import ORGANISER
from arena.service.home import Home
from arena.service.settings import Settings
from arena.service.tournaments.entering.doubts import list_doubts
from arena.store.bots import Version
from arena.store.people import Person
from tests.store.earlier_tables import tables_of


def store_under_names(connection):
    add = tables_of(connection, "0011")
    # Dan has left Red since it was marked, and Eve has joined it. Another student now has the account ada.
    for number, (name, team) in enumerate([("ada", None), ("dan", "Green"), ("eve", "Red")], 1):
        add("users", id=number, name=name, key=name, team=team, person={"student_id": str(number)})
    add("tournaments", id=1, name="hw", key="hw", plan={"format": "gauntlet"}, state="finished")
    marked = {"ada": {"account": "ada", "student_id": "9"}, "Red": {"account": "dan", "student_id": "2"}}
    for number, (owner, recorded) in enumerate(marked.items(), 1):
        add("bots", id=number, name=f"bot{number}", key=f"bot{number}", owner=owner)
        add("versions", id=number, bot_id=number, number=1)
        whose = {"account": owner, "owner": owner, "people": [recorded]}
        add("tournament_entries", tournament_id=1, position=number - 1, name=f"bot{number}", version_id=number, **whose)
    add("versions", id=3, bot_id=2, number=2)


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
def test_work_goes_to_its_recorded_people_or_else_to_its_owners_and_a_conflict_to_nobody(
    kind, request, arena_home, capsys
):
    server = request.getfixturevalue("postgres") if kind == "postgresql" else None
    with closing(Home(arena_home, Settings(database_url=server and server.url(server.create_database())))) as home:
        with closing(home.connect()) as db, db.write() as session:
            store_under_names(session.connection())
        doubts = list_doubts(home, ORGANISER)
        with home.db.read() as session:
            versions = session.scalars(select(Version).order_by(Version.id))
            readers = [[session.get_one(Person, each).label for each in version.person_ids] for version in versions]
    assert readers == [[], ["dan"], ["eve"]]
    assert [(each.tournament, each.work) for each in doubts] == [("hw", "entry:1"), (None, "bot1@1")]
    assert "could not tell whose 2 of" in capsys.readouterr().err
