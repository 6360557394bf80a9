import pytest
from sqlalchemy import update

from arena.service.access import ORGANISER
from arena.service.ladders import ladders
from arena.service.ladders.pace import SHORT_AT_FIRST
from arena.service.reports.status import status
from arena.service.scheduling.agendas import LadderPlay
from arena.service.scheduling.ratings import annul, rebuild_ratings
from arena.service.settings import LadderSettings
from arena.store.bots import Ladder
from tests.support.cli import arena
from tests.support.contest import InProcessPool

pytestmark = pytest.mark.slow


@pytest.fixture
def settle_soon(monkeypatch):
    monkeypatch.setattr("arena.service.ladders.pace.SETTLED_AFTER", 3)


def play_until_it_rests(contest):
    before = len(contest.matches())
    contest.run(LadderPlay(contest.home.settings), pool=InProcessPool(contest.home, capacity=1))
    return contest.matches()[before:]


def test_a_settled_ladder_rests_until_something_changes(contest, settle_soon):
    home = contest.home
    assert not ladders.get_ladder(home).resting
    contest.fill(6)
    assert play_until_it_rests(contest)
    assert min(row.matches for row in contest.board().values()) == 3
    assert (ladders.get_ladder(home).resting, status(home).resting) == (True, ["main"])
    assert play_until_it_rests(contest) == []

    contest.submit("newcomer")
    assert not ladders.get_ladder(home).resting
    assert ["newcomer" in match.bots for match in play_until_it_rests(contest)] == [True] * 3

    annul(home, match_ids=[contest.matches()[-1].id])
    assert play_until_it_rests(contest)


def test_a_new_version_keeps_a_ladder_awake_until_it_has_its_bots_place(local_contest, settle_soon):
    local_contest.fill()
    local_contest.play(6)
    local_contest.submit("bot0")
    assert len(play_until_it_rests(local_contest)) > 3
    assert local_contest.board()["bot0"].version == 2


def test_a_settled_ladder_plays_when_asked_to_when_closing_and_with_the_setting_off(local_contest, settle_soon):
    home = local_contest.home
    local_contest.fill()
    play_until_it_rests(local_contest)
    assert local_contest.play(2) == 2
    usual, home.settings = (
        home.settings,
        home.settings.model_copy(update={"ladder": LadderSettings(rest_when_settled=False)}),
    )
    with home.db.write() as session:
        assert LadderPlay(home.settings).next_job(session)
        session.rollback()
    home.settings = usual
    ladders.close_ladder(home, ORGANISER, "main", min_matches=1)
    assert 1 <= len(play_until_it_rests(local_contest)) <= 4
    assert ladders.get_ladder(home).state == "closed"


def test_a_ladder_of_quick_bots_lengthens_its_rated_matches_and_their_bank(local_contest):
    home = local_contest.home
    local_contest.fill()
    local_contest.play(SHORT_AT_FIRST - 1)
    assert ladders.change_ladder(home, ORGANISER, "main", deals="auto").rated_deals == 10

    def next_length():
        ((_, task),) = local_contest.run(LadderPlay(home.settings, matches=1)).started
        return task.spec.deals, task.spec.limits.bank_ms

    assert [next_length(), next_length()] == [(10, 2_000), (20, 4_000)]
    assert rebuild_ratings(home, check=True)[0].changed == []
    assert "1 leg of 20 deals, which the ladder may change" in arena("ladder", "show").stdout
    with home.db.write() as session:
        session.execute(update(Ladder).values(deal_ms=60_000))
    assert ladders.get_ladder(home).rated_deals == 10
    ladders.change_ladder(home, ORGANISER, "main", deals=3)
    assert next_length() == (3, 2_000)
