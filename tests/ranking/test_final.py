import math
from random import Random
from statistics import NormalDist, fmean, stdev

import pytest

from arena.ranking.final import Result, chances_of_being_best, fit_ratings, most_matches, place_in_doubt, too_close
from arena.ranking.luck import USUAL_SCALE, MatchScale
from arena.ranking.rating import Rating


def results(skills, count, rng, luck=1.0):
    noise = luck * USUAL_SCALE.beta / USUAL_SCALE.mu_per_point
    tables = [rng.sample(range(len(skills)), 4) for _ in range(count)]
    return [
        Result(tuple(table), tuple(rng.gauss(skills[bot], noise) for bot in table), USUAL_SCALE) for table in tables
    ]


def test_the_order_of_the_matches_does_not_matter():
    played = results([0, 0.1, 0.2, 0.3, 0.4, 0.5], 40, Random(1))
    forwards, backwards = fit_ratings(played), fit_ratings(played[::-1])
    assert [forwards[bot].mu for bot in range(6)] == pytest.approx([backwards[bot].mu for bot in range(6)], abs=1e-3)


def test_skill_is_found_whoever_the_opponents_were_and_however_few_the_matches():
    skills = [0.5, 0.4, 0.4, 0.4, 0.0, 0.0, 0.0, 0.45]
    tables = [(0, 1, 2, 3)] * 60 + [(3, 4, 5, 6)] * 20 + [(7, 4, 5, 6)] * 10
    ratings = fit_ratings(Result(table, tuple(skills[bot] for bot in table), USUAL_SCALE) for table in tables)
    found = [(ratings[bot].mu - ratings[4].mu) / USUAL_SCALE.mu_per_point for bot in range(8)]
    assert found == pytest.approx(skills, abs=0.02)


@pytest.mark.parametrize("luck", [1.0, 1.6])
def test_sigma_is_the_real_error(luck):
    rng, errors, sigmas = Random(2), [], []
    for _ in range(150):
        ratings = fit_ratings(results([0] * 6, 30, rng, luck))
        errors += [ratings[bot].mu - ratings[bot + 1].mu for bot in (0, 2, 4)]
        sigmas.append(2**0.5 * ratings[0].sigma)
    assert stdev(errors) == pytest.approx(fmean(sigmas), rel=0.1)


def test_a_fault_is_worse_than_a_bad_match_and_moves_nobody_else():
    played = results([0] * 5, 30, Random(3))
    before = fit_ratings(played)
    lost = fit_ratings([*played, Result((0, 1, 2, 3), (0.9, 1.7, 1.7, 1.7), USUAL_SCALE)])
    crashed = fit_ratings([*played, Result((0, 1, 2, 3), (3, 1, 1, 1), USUAL_SCALE, faulted=0)])
    assert crashed[0].mu < lost[0].mu < before[0].mu
    assert [crashed[bot] for bot in range(1, 5)] == [before[bot] for bot in range(1, 5)]


def test_a_thrown_match_gives_no_more_than_a_sound_win():
    def after(points):
        return fit_ratings([Result((0, 1, 2, 3), points, USUAL_SCALE)])

    assert after((2, 2, 2, 0)) == after((1.8, 1.8, 1.8, 0.6))


def test_chances_of_being_best():
    assert chances_of_being_best([Rating(25, 8)] * 200) == pytest.approx([1 / 200] * 200)
    assert chances_of_being_best([Rating(25, 1)]) == [1]
    ahead = NormalDist().cdf(1 / 0.5)
    assert chances_of_being_best([Rating(26, 0.3), Rating(25, 0.4), Rating(9, 1)]) == pytest.approx(
        [ahead, 1 - ahead, 0], abs=0.002
    )


def test_the_highest_place_in_doubt_plays_its_likeliest_rivals():
    clear, close, unknown = Rating(40, 0.3), Rating(29.9, 0.3), Rating(28, 3)
    assert place_in_doubt([clear, Rating(30, 0.3), close, Rating(29, 0.3), unknown]) == [1, 2, 4, 3, 0]
    assert place_in_doubt([clear, close, Rating(20, 1)]) == []


@pytest.mark.parametrize(
    ("finalists", "minimum", "bound"), [(12, 40, 240), (12, 1, 6), (2, 10, 40), (1, 10, 10), (0, 40, 0), (5, 3, 13)]
)
def test_the_bound_follows_from_the_minimum(finalists, minimum, bound):
    assert most_matches(finalists, 4, minimum) == bound


def test_one_match_gives_the_skills_that_the_algebra_does():
    # Each is linked to the other by 1/8, and is 3 from the table's mean. The prior's deviation is 25/3.
    scale, prior = MatchScale(mu_per_point=6, beta=2), (3 / 25) ** 2
    skill = (3 / 4) / (2 / 8 + prior)
    luck = (2 * 9 / 4 - 2 * skill * 3 / 4 + 6) / 6
    played = [Result((0, 1), (1, 0), scale)]
    ratings = fit_ratings(played)
    assert [ratings[bot].mu for bot in (0, 1)] == pytest.approx([25 + skill, 25 - skill], abs=1e-3)
    assert ratings[0].sigma == pytest.approx((2 / 8 / luck + prior) ** -0.5, rel=0.03)


def test_faults_cost_three_deviations_each_over_all_of_a_bots_matches():
    scale = MatchScale(mu_per_point=6, beta=2)
    level, fault = Result((0, 1), (1, 1), scale), Result((0, 1), (1, 1), scale, faulted=0)
    assert fit_ratings([fault]) == {0: Rating(25 - 6, pytest.approx(25 / 3))}
    assert fit_ratings([fault, level, fault, level, level])[0].mu == 25 - 2 * 6 / 5


@pytest.mark.parametrize(("lead", "close", "in_doubt"), [(1.6, True, True), (1.7, False, True), (2.4, False, False)])
def test_a_lead_is_measured_in_both_bots_deviations(lead, close, in_doubt):
    pair = [Rating(25 + 5 * lead, 3), Rating(25, 4)]
    assert (too_close(*pair), bool(place_in_doubt(pair))) == (close, in_doubt)


def test_a_little_known_bot_far_behind_keeps_its_chance():
    behind = NormalDist().cdf(-8 / math.hypot(2, 8))
    assert chances_of_being_best([Rating(30, 2), Rating(22, 8)]) == pytest.approx([1 - behind, behind], abs=0.002)
