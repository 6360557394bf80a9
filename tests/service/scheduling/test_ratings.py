from random import Random

import pytest
from sqlalchemy import update

from arena.records.errors import ArenaError, NotFoundError
from arena.service.access import ORGANISER
from arena.service.bots import participation
from arena.service.ladders.ladders import get_ladder, list_ladders
from arena.service.reports.history import head_to_head, rating_history
from arena.service.reports.leaderboard import leaderboard, standing
from arena.service.scheduling.ratings import annul, rebuild_ratings, switch_rating_system
from arena.service.settings import LadderSettings
from arena.store.bots import Entry, Ladder
from tests.support.cli import arena, arena_json

pytestmark = pytest.mark.slow


def test_the_better_bot_rises_and_the_figures_add_up(contest):
    for name in ("lowest", "random", "passer"):
        contest.queue(name, name)
    assert contest.play(30) == 30
    board = contest.board()
    assert board["lowest"].rank < board["passer"].rank
    for name, row in board.items():
        points = [match.points[match.bots.index(name)] for match in contest.matches()]
        assert (row.matches, row.points_per_deal) == (30, sum(points) / 60)
        assert row.rating == row.mu - 3 * row.sigma
        assert row.best_rank <= row.rank <= row.worst_rank
        assert standing(contest.home, name) == row
    assert board["passer"].scum_rate > board["passer"].president_rate
    assert rating_history(contest.home, "lowest")[-1].mu == board["lowest"].mu
    record = {each.opponent: each for each in head_to_head(contest.home, "lowest")}["passer"]
    assert record.wins + record.draws + record.losses == 30
    assert record.wins > record.losses


def test_the_leaderboard_comes_in_pages(local_contest):
    local_contest.fill(5)
    local_contest.play(5)
    first = leaderboard(local_contest.home, limit=3)
    second = leaderboard(local_contest.home, offset=first.next, limit=3)
    assert (first.items + second.items, second.next) == (leaderboard(local_contest.home).items, None)
    assert leaderboard(local_contest.home, offset=10**30).items == []


@pytest.mark.parametrize("seed", range(2))
def test_a_rebuild_gives_exactly_the_stored_ratings_after_any_history(contest, seed):
    rng = Random(seed)
    changes = (participation.roll_back, participation.leave, participation.enter)
    for _ in range(14):
        name = f"bot{rng.randrange(4)}"
        try:
            rng.choice(changes)(contest.home, ORGANISER, name)
        except ArenaError:
            contest.queue(name, rng.choice(["lowest", "random", "passer", "sly"]))
        contest.play(rng.randint(1, 4))
    stored = contest.board()
    assert len(contest.matches()) > 15
    assert rebuild_ratings(contest.home, check=True)[0].changed == []
    rebuild_ratings(contest.home)
    assert contest.board() == stored


def test_a_rebuild_finds_and_mends_a_wrong_rating(local_contest):
    local_contest.fill()
    local_contest.play(3)
    stored = local_contest.board()
    with local_contest.home.db.write() as session:
        session.execute(update(Entry).where(Entry.id == 1).values(mu=99.0))
    assert rebuild_ratings(local_contest.home, check=True)[0].changed == ["bot0@1"]
    assert local_contest.board() != stored
    rebuild_ratings(local_contest.home)
    assert local_contest.board() == stored


def test_annulling_a_cheat_gives_the_ratings_of_a_ladder_it_never_played_on(contest):
    contest.fill(3)
    contest.play(4)
    clean = contest.board()
    contest.submit("cheat")
    contest.play(5)
    tainted = contest.board()
    assert annul(contest.home, "cheat").matches == 5
    after = contest.board()
    assert {name: (after[name].mu, after[name].sigma, after[name].matches) for name in clean} == {
        name: (row.mu, row.sigma, 4) for name, row in clean.items()
    }
    assert [match.annulled for match in contest.matches()] == [False] * 4 + [True] * 5
    assert rating_history(contest.home, "cheat") == []
    assert annul(contest.home, "cheat", undo=True).matches == 5
    assert contest.board() == tainted


def test_annulling_a_match_that_is_not_there_changes_nothing(local_contest):
    local_contest.fill()
    local_contest.play(1)
    with pytest.raises(NotFoundError, match="no ladder match 999"):
        annul(local_contest.home, match_ids=[local_contest.matches()[0].id, 999])
    assert not local_contest.matches()[0].annulled


def test_another_rating_system_rates_every_match_again(local_contest):
    local_contest.fill(style="random")
    local_contest.play(4)
    home, before = local_contest.home, local_contest.board()
    home.settings = home.settings.model_copy(update={"ladder": LadderSettings(rating_system="openskill")})
    local_contest.run()
    assert all(row.sigma != before[name].sigma and row.matches == 4 for name, row in local_contest.board().items())
    local_contest.play(2)
    assert rebuild_ratings(home, check=True)[0].changed == []


def test_a_ladder_with_an_unknown_rating_system_is_refused_and_keeps_its_ratings(local_contest):
    local_contest.fill(style="random")
    local_contest.play(2)
    before = local_contest.board()
    with local_contest.home.db.write() as session:
        session.execute(update(Ladder).values(rating_system="glicko"))
    with pytest.raises(ArenaError, match="no rating system 'glicko'"):
        annul(local_contest.home, "bot0")
    assert [row.mu for row in local_contest.board().values()] == [row.mu for row in before.values()]


def test_a_ladder_that_chose_its_system_keeps_it_whatever_the_settings_say(local_contest):
    home = local_contest.home
    assert get_ladder(home).rating_system == "margins"
    local_contest.fill(style="random")
    local_contest.play(3)
    by_margins = local_contest.board()
    assert arena_json("ladder", "change", "main", "--rating-system", "trueskill")["rating_system"] == "trueskill"
    assert local_contest.board() != by_margins
    switch_rating_system(home, "main", "margins")
    arena("ladder", "create", "own", "--rating-system", "trueskill")
    arena("ladder", "create", "usual")
    home.settings = home.settings.model_copy(update={"ladder": LadderSettings(rating_system="openskill")})
    local_contest.run()
    assert [ladder.rating_system for ladder in list_ladders(home)] == ["margins", "trueskill", "openskill"]
    assert local_contest.board() == by_margins
