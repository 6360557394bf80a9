from itertools import combinations
from random import Random
from statistics import fmean

import pytest

from arena.ranking.calibration import MarginCalibration
from arena.ranking.luck import USUAL_SCALE, MatchScale, match_scale
from arena.ranking.match_length import best_deals
from arena.ranking.matchmaking import Contender, count_meetings, pick_table
from arena.ranking.rating import Rating, rating_system
from arena_sdk import Rules
from tests.support.simulated.ladder import SimulatedLadder, normal_field

MARGINS = rating_system("margins")


def test_a_margin_between_two_bots_is_the_textbook_update_of_two_normals():
    # The gap was expected to be 2 with a variance of 9 + 16 + 2 * 12.5, and it was 7.
    scale = MatchScale(mu_per_point=10, beta=12.5**0.5)
    winner, loser = MARGINS.update([Rating(27, 3), Rating(25, 4)], [1.2, 0.5], scale=scale)
    assert (winner.mu, loser.mu) == pytest.approx((27 + 5 * 9 / 50, 25 - 5 * 16 / 50), abs=1e-4)
    assert (winner.sigma**2, loser.sigma**2) == pytest.approx((9 - 81 / 50, 16 - 256 / 50), abs=1e-4)


def test_a_wider_win_earns_more_and_a_narrow_one_by_a_favourite_costs_it():
    table = [Rating(30, 2), *[Rating(25, 2)] * 3]
    narrow, wide = (MARGINS.update(table, [1.5 + 3 * lead, *[1.5 - lead] * 3])[0] for lead in (0.02, 0.2))
    assert narrow.mu < 30 < wide.mu


def test_crushing_a_bot_earns_no_more_than_beating_it_soundly():
    table = [Rating(25, 2)] * 4
    sound, crushing = (MARGINS.update(table, [2.1, 2.0, 1.9, last]) for last in (0.8, 0.0))
    assert sound == crushing
    against_the_weak = MARGINS.update([Rating(40, 1), *[Rating(15, 1)] * 3], [3, 1, 1, 1])[0]
    assert 0 <= against_the_weak.mu - 40 < 0.001


def test_a_favourite_that_throws_a_match_moves_nobody_far():
    after = MARGINS.update([Rating(10, 0.5), Rating(25, 0.5), Rating(25, 0.5), Rating(60, 0.5)], [3, 1.5, 1.5, 0])
    assert 10 < after[0].mu < 10.3
    assert 59.7 < after[3].mu < 60


def test_a_match_says_more_if_it_is_longer_or_mirrored():
    betas = [match_scale(Rules(), *length).beta for length in [(1, False), (10, False), (10, True), (40, True)]]
    assert betas == sorted(set(betas), reverse=True)


def test_a_point_is_worth_less_at_a_large_table_and_where_titles_multiply_it():
    def worth(rules):
        return match_scale(rules, 10, True).mu_per_point

    assert worth(Rules(players=8)) < worth(Rules()) < worth(Rules(players=3))
    assert worth(Rules(exchange=(2, 1))) < worth(Rules()) < worth(Rules(exchange=())) < worth(Rules.preset("communism"))


@pytest.mark.parametrize(("deal_ms", "deals"), [(80, 20), (450, 15), (7_000, 10)])
def test_quick_bots_get_long_legs_and_slow_ones_short(deal_ms, deals):
    assert best_deals(Rules(), True, deal_ms) == deals


def test_doubt_follows_the_luck_that_shows():
    def doubt(times):
        rng, calibration = Random(1), MarginCalibration()
        for _ in range(200):
            points = [rng.gauss(0, times * USUAL_SCALE.beta / USUAL_SCALE.mu_per_point) for _ in range(4)]
            calibration = calibration.after([Rating(25, 0.1)] * 4, points)
        return calibration.doubt

    assert doubt(2) / doubt(1) == pytest.approx(2, rel=0.1)


def test_ranks_are_less_sure_among_bots_that_are_much_alike():
    alike, unlike = ([Rating(25 + step * bot, 1) for bot in range(10)] for step in (0.4, 4))
    assert MarginCalibration().doubt_among(alike) > 1.5 * MarginCalibration().doubt_among(unlike)
    assert MarginCalibration().doubt_among([Rating(25, 8)]) > 0


def test_bots_meet_everyone_before_they_meet_again():
    field, tables = [Contender(bot, None, Rating(25 + bot / 4, 1), matches=20) for bot in range(16)], []
    for seed in range(8):
        tables.append([seated.key for seated in pick_table(field, 4, Random(seed), meetings=count_meetings(tables))])
    pairs = [pair for table in tables for pair in combinations(sorted(table), 2)]
    assert len(pairs) - len(set(pairs)) <= 2


def test_margins_find_the_order_sooner_than_the_order_alone():
    def tau(system, seed):
        rng = Random(seed)
        skills, play = normal_field(32, 0.25, rng)
        ladder = SimulatedLadder(32, play, rng, system=rating_system(system))
        for _ in range(32):
            ladder.play_match()
        return ladder.kendall_tau(skills)

    assert fmean(tau("margins", seed) for seed in range(5)) > fmean(tau("trueskill", seed) for seed in range(5)) + 0.02
