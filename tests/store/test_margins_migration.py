"""A ladder that the first release rated, by the order alone and with its own rule for faults."""

from contextlib import closing
from datetime import datetime

import pytest
from sqlalchemy import select

from arena.service.home import Home
from arena.service.ladders.ladders import get_ladder
from arena.service.reports.leaderboard import leaderboard
from arena.service.scheduling.ratings import adopt_rating_system, rebuild_ratings, switch_rating_system
from arena.service.settings import Settings
from arena.store import dump, schema
from arena.store.matches import Match
from arena_sdk import Rules

BLANK = {bool: False, int: 0, float: 0.0, str: "", dict: {}, datetime: datetime(2026, 1, 1)}
# Finished deals, points, and the seat that crashed.
RESULTS = [(40, [70, 50, 65, 55], None), (3, [3, 9, 0, 6], 1), (80, [122, 160, 78, 120], None)]
# What the first release made of them.
RELEASED = [
    (26.96686265, 3.859552372),
    (24.827573688, 3.736958323),
    (20.462187866, 4.017503518),
    (22.343254702, 3.731951325),
]


def store_as_released(connection):
    schema.upgrade(connection, "0004")
    tables = {table.name: table for table in dump.stored_tables(connection)}

    def add(table, **values):
        blank = {each.name: BLANK.get(each.type.python_type, {}) for each in tables[table].c if not each.nullable}
        connection.execute(tables[table].insert().values(blank | values))

    terms = {"rules": Rules().to_dict(), "deals": 20, "mirror": True, "rating_system": "trueskill"}
    add("ladders", id=1, name="main", key="main", state="open", **terms)
    for bot in range(1, 5):
        add("bots", id=bot, name=f"bot{bot}", key=f"bot{bot}")
        add("versions", id=bot, bot_id=bot)
        add("entries", id=bot, ladder_id=1, bot_id=bot, version_id=bot, state="active", listed=True, joined_after=0)
    for match, (deals, points, crashed) in enumerate(RESULTS, 1):
        add("matches", id=match, job_id=match, purpose="ladder", ladder_id=1, deals=deals, faulted=bool(crashed))
        for seat, own in enumerate(points):
            ids = dict.fromkeys(("bot_id", "version_id", "entry_id"), seat + 1)
            add("seats", match_id=match, position=seat, points=own, verdict="crash" if seat == crashed else None, **ids)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_stored_ladder_keeps_its_method_and_numbers_until_it_is_switched(kind, request, tmp_path):
    server = request.getfixturevalue("postgres") if kind == "postgresql" else None
    settings = Settings(database_url=server and server.url(server.create_database()))

    def ratings():
        rows = sorted(leaderboard(home).items, key=lambda row: row.bot)
        return [pytest.approx((row.mu, row.sigma), abs=1e-8) for row in rows]

    with closing(Home(tmp_path, settings)) as home:
        with closing(home.connect()) as db, db.write() as session:
            store_as_released(session.connection())
        adopt_rating_system(home)
        rebuild_ratings(home)
        assert ratings() == RELEASED
        assert (get_ladder(home).rating_system, get_ladder(home).auto_deals) == ("trueskill", False)
        with home.db.read() as session:
            assert session.scalars(select(Match.leg_deals).order_by(Match.id)).all() == [10, 20, 20]
        switch_rating_system(home, "main", "margins")
        assert ratings() != RELEASED
        switch_rating_system(home, "main", "trueskill")
        assert ratings() == RELEASED
