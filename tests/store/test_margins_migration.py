"""A ladder that the first release rated, by the order alone and with its own rule for faults."""

from contextlib import closing

import pytest
from sqlalchemy import select

from arena.service.home import Home
from arena.service.ladders.ladders import get_ladder
from arena.service.reports.leaderboard import leaderboard
from arena.service.scheduling.ratings import rebuild_ratings
from arena.service.scheduling.rebuilding import finish_rebuilds
from arena.service.settings import Settings
from arena.store.matches import Match
from arena_sdk import Rules
from tests.store.earlier_tables import tables_of

# Finished deals, points, and the seat that crashed.
RESULTS = [(40, [70, 50, 65, 55], None), (3, [3, 9, 0, 6], 1), (80, [122, 160, 78, 120], None)]
# What the first release made of them.
RELEASED = [
    (26.96686265, 3.859552372),
    (24.827573688, 3.736958323),
    (20.462187866, 4.017503518),
    (22.343254702, 3.731951325),
]


def store_as_released(connection, state):
    add = tables_of(connection, "0004")
    terms = {"rules": Rules().to_dict(), "deals": 20, "mirror": True, "rating_system": "trueskill"}
    add("ladders", id=1, name="main", key="main", state=state, **terms)
    for bot in range(1, 5):
        add("bots", id=bot, name=f"bot{bot}", key=f"bot{bot}")
        add("versions", id=bot, bot_id=bot)
        mu, sigma = RELEASED[bot - 1]
        place = {
            "state": "active",
            "listed": True,
            "joined_after": 0,
            "mu": mu,
            "sigma": sigma,
            "score": mu - 3 * sigma,
        }
        add("entries", id=bot, ladder_id=1, bot_id=bot, version_id=bot, matches=len(RESULTS), **place)
    for match, (deals, points, crashed) in enumerate(RESULTS, 1):
        add("matches", id=match, job_id=match, purpose="ladder", ladder_id=1, deals=deals, faulted=bool(crashed))
        for seat, own in enumerate(points):
            ids = dict.fromkeys(("bot_id", "version_id", "entry_id"), seat + 1)
            add("seats", match_id=match, position=seat, points=own, verdict="crash" if seat == crashed else None, **ids)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
@pytest.mark.parametrize("state", ["open", "closed"])
def test_its_faults_are_rated_again_unless_it_is_closed(kind, state, request, tmp_path):
    server = request.getfixturevalue("postgres") if kind == "postgresql" else None
    settings = Settings(database_url=server and server.url(server.create_database()))

    def ratings():
        rows = sorted(leaderboard(home, "main").items, key=lambda row: row.bot)
        return [pytest.approx((row.mu, row.sigma), abs=1e-8) for row in rows]

    with closing(Home(tmp_path, settings)) as home:
        with closing(home.connect()) as db, db.write() as session:
            store_as_released(session.connection(), state)
        finish_rebuilds(home)
        assert [each.changed for each in rebuild_ratings(home)] == ([[]] if state == "open" else [])
        assert (ratings() == RELEASED) == (state == "closed")
        assert (get_ladder(home, "main").rating_system, get_ladder(home, "main").auto_deals) == ("trueskill", False)
        with home.db.read() as session:
            assert session.scalars(select(Match.leg_deals).order_by(Match.id)).all() == [10, 20, 20]
