import math
from random import Random

import pytest
import trueskill

from arena.ranking.calibration import Calibration
from arena.ranking.luck import match_scale
from arena.ranking.rank_ranges import rank_ranges
from arena.ranking.rating import BETA, INITIAL_MU, INITIAL_SIGMA, Rating, is_placed, rating_system
from arena_sdk import Rules
from tests.support.simulated.ladder import SimulatedLadder, normal_field


@pytest.fixture(params=["trueskill", "openskill"])
def system(request):
    return rating_system(request.param)


@pytest.fixture(params=["margins", "trueskill", "openskill"])
def any_system(request):
    return rating_system(request.param)


def test_trueskill_is_the_packages_own_update():
    before = [Rating(30, 4), Rating(22, 8), Rating(25, 1), Rating(27, 2)]
    model = trueskill.TrueSkill(beta=BETA, tau=0, draw_probability=0.02)
    expected = model.rate([(model.create_rating(r.mu, r.sigma),) for r in before], ranks=[2, 0, 3, 1])
    after = rating_system("trueskill").update(before, [50, 80, 40, 70])
    assert [r.mu for r in after] == pytest.approx([r.mu for (r,) in expected], abs=1e-4)
    assert [r.sigma for r in after] == pytest.approx([r.sigma for (r,) in expected], abs=1e-4)


@pytest.mark.parametrize("size", [3, 4, 10])
def test_a_first_match_orders_the_table_and_leaves_room_for_doubt(system, size):
    after = system.update([system.initial()] * size, range(size))
    assert after[0].mu < INITIAL_MU < after[-1].mu
    assert [r.mu for r in after] == sorted({r.mu for r in after})
    assert all(BETA / 2 < r.sigma < INITIAL_SIGMA for r in after)
    assert all(abs(r.mu - INITIAL_MU) < 2.5 * INITIAL_SIGMA for r in after)


@pytest.mark.parametrize("size", [4, 10])
def test_one_win_over_well_known_bots_does_not_settle_a_newcomer(system, size):
    newcomer, *_ = system.update([system.initial()] + [Rating(25, 0.3)] * (size - 1), range(size, 0, -1))
    assert 29 < newcomer.mu < 36
    assert newcomer.sigma > 4


def test_equal_points_are_a_draw(system):
    first, second, third = system.update([system.initial()] * 3, [60, 60, 30])
    assert first.mu == pytest.approx(second.mu, abs=0.3)
    assert second.mu > INITIAL_MU > third.mu


def test_a_fault_costs_its_bot_alone_whatever_the_points(any_system):
    before = [Rating(20, 3), Rating(30, 3), Rating(25, 3)]
    after = any_system.update(before, [0, 99, 5], faulted=1)
    assert (after[0], after[2]) == (before[0], before[2])
    assert after[1].mu < 27


@pytest.mark.slow
def test_a_fault_never_rates_better_than_last_place(any_system):
    rng = Random(4)
    for case in range(30):
        size, scale = rng.choice([3, 4, 4, 5, 6, 10]), match_scale(Rules(), rng.choice([1, 10, 40]), True)
        table = [Rating(rng.gauss(25, 7), rng.choice([0.2, 1, 3, INITIAL_SIGMA])) for _ in range(size)]
        table = table if case else [any_system.initial()] * 4
        crashed = any_system.update(table, [9] * len(table), 0, scale)[0]
        for _ in range(6):
            last = any_system.update(table, [0, *(rng.uniform(0.01, 3) for _ in table[1:])], scale=scale)[0]
            assert crashed.mu <= last.mu + 1e-3
            assert crashed.score <= last.score + 1e-3


def test_a_new_version_keeps_mu_and_gets_a_fresh_sigma(system):
    assert system.initial(0.0) == Rating(0.0, INITIAL_SIGMA)


def test_no_upset_draw_or_table_size_breaks_the_arithmetic(any_system):
    rng = Random(1)
    for _ in range(300):
        spread = rng.choice([1, 30, 60, 500])
        before = [Rating(rng.uniform(0, spread), rng.choice([0.01, 1, 8])) for _ in range(rng.randint(2, 10))]
        points = rng.choice([[-r.mu for r in before], [rng.randrange(3) for _ in before], [0] * len(before)])
        for old, new in zip(before, any_system.update(before, points), strict=True):
            assert math.isfinite(new.mu)
            assert 0 < new.sigma <= old.sigma * (1 + 1e-9)


@pytest.mark.parametrize(
    ("sigma", "matches", "incumbent", "placed"),
    [
        (1.1, 12, None, False),
        (1.0, 12, None, True),
        (3.0, 40, None, True),
        (1.0, 40, Rating(25, 0.2), False),
        (0.34, 80, Rating(25, 0.2), True),
        (1.0, 12, Rating(25, 4), True),
        (2.0, 5, Rating(25, 4), False),
        (3.0, 100, Rating(25, 0.2), True),
    ],
)
def test_a_version_is_placed_when_it_is_known_about_as_well_as_the_last(sigma, matches, incumbent, placed):
    assert is_placed(Rating(25, sigma), matches, incumbent) is placed


def test_ranges_are_single_ranks_when_sure_and_wide_when_not():
    assert rank_ranges([]) == []
    assert rank_ranges([Rating(25, 8)]) == [(1, 1)]
    assert rank_ranges([Rating(30, 0.1), Rating(20, 0.1), Rating(10, 0.1)]) == [(1, 1), (2, 2), (3, 3)]
    assert rank_ranges([Rating(25, 8)] * 4) == [(1, 4)] * 4


@pytest.mark.parametrize("bots", [40, 300])
def test_ranges_hold_nine_ranks_in_ten_when_the_ratings_are_right(bots):
    rng, held = Random(2), []
    ratings = sorted((Rating(rng.gauss(25, 6), rng.uniform(0.8, 2)) for _ in range(bots)), key=lambda r: -r.mu)
    ranges = rank_ranges(ratings)
    assert rank_ranges(ratings, range(10, 20)) == ranges[10:20]
    for _ in range(60):
        order = sorted(range(bots), key=lambda row: -rng.gauss(ratings[row].mu, ratings[row].sigma))
        held += [ranges[row][0] <= rank <= ranges[row][1] for rank, row in enumerate(order, 1)]
    assert 0.87 < sum(held) / len(held) < 0.95


def test_upsets_raise_doubt_and_foregone_conclusions_do_not_hide_them():
    close, lopsided = [Rating(27, 1), Rating(25, 1)], [Rating(60, 1), Rating(0, 1)]
    calibration = Calibration()
    assert calibration.doubt == 1
    for match in range(100):
        calibration = calibration.after(close, [match % 2, 0.5]).after(lopsided, [1, 0])
    assert calibration.doubt > 3


def test_ranges_widen_in_a_field_where_luck_outweighs_skill():
    rng = Random(3)
    skills, play = normal_field(48, 1.0, rng)
    ladder = SimulatedLadder(48, play, rng)
    for _ in range(300):
        ladder.play_match()

    def share_held():
        return sum(held for held, _ in ladder.ranges_hold(skills)) / 48

    assert share_held() > 0.8
    ladder.calibration = Calibration()
    assert share_held() < 0.7


def test_openskill_moves_an_unsure_rating_further_than_a_sure_one():
    before = [Rating(25, 1), Rating(25, 6), Rating(25, 3), Rating(25, 3)]
    sure, unsure, *_ = rating_system("openskill").update(before, [80, 80, 40, 30])
    assert unsure.mu - 25 > 5 * (sure.mu - 25) > 0


@pytest.mark.parametrize("name", ["trueskill", "openskill"])
def test_an_upset_across_a_huge_gap_moves_each_rating_a_little_towards_the_other(name):
    winner, loser = rating_system(name).update([Rating(-500, 2), Rating(500, 2)], [80, 40])
    assert -500 < winner.mu < -400 and 400 < loser.mu < 500
