from collections import Counter, deque
from dataclasses import replace
from random import Random

import pytest

from arena.ranking.matchmaking import Contender, neediest, pick_table, recent_window
from arena.ranking.rating import Rating
from tests.support.simulated.ladder import SimulatedLadder, normal_field, random_opponents

HOUSE = [Contender(f"house{number}", None, Rating(25, 1), house=True) for number in range(2)]


def veterans(count, owner=lambda bot: None):
    return [Contender(bot, owner(bot), Rating(bot / 2, 0.3), matches=500) for bot in range(count)]


def season(field, matches):
    """The tables picked in turn, with ratings that never move."""
    rng, recent, tables = Random(0), deque(maxlen=recent_window(len(field))), []
    for _ in range(matches):
        lately = Counter(key for table in recent for key in table)
        field = [replace(contender, recent=lately[contender.key]) for contender in field]
        table = [contender.key for contender in pick_table(field, 4, rng)]
        field = [replace(contender, matches=contender.matches + (contender.key in table)) for contender in field]
        recent.append(table)
        tables.append(table)
    return tables


def shares(tables):
    return {key: count / len(tables) for key, count in Counter(key for table in tables for key in table).items()}


@pytest.mark.slow
def test_it_finds_the_order_in_far_fewer_matches_than_random_opponents():
    def matches(seed, **policy):
        rng = Random(seed)
        skills, play = normal_field(64, 0.25, rng)
        return SimulatedLadder(64, play, rng, **policy).matches_to_reach(0.93, skills, 1_000)

    assert sum(map(matches, range(3))) < 0.7 * sum(matches(seed, policy=random_opponents) for seed in range(3))


@pytest.mark.parametrize("size", [3, 4, 10])
def test_a_full_field_needs_no_house_bot_and_seats_nobody_twice(size):
    table = pick_table(veterans(10) + HOUSE, size, Random(0))
    assert len({contender.key for contender in table if not contender.house}) == len(table) == size


def test_house_bots_fill_a_short_table_evenly():
    table = pick_table(veterans(2) + HOUSE, 6, Random(0))
    assert Counter(contender.key for contender in table) == {0: 1, 1: 1, "house0": 2, "house1": 2}


@pytest.mark.parametrize("field", [HOUSE, veterans(2)])
def test_a_table_that_cannot_be_filled_is_an_error(field):
    with pytest.raises(ValueError, match="house bot"):
        pick_table(field, 4, Random(0))


def test_a_bot_that_must_play_sits_once_among_its_neighbours():
    field = [replace(contender, matches=5) for contender in veterans(60)]
    table = [contender.key for contender in pick_table(field, 4, Random(0), must_play=field[30])]
    assert table[0] == 30
    assert len(set(table)) == 4
    assert all(abs(key - 30) <= 5 for key in table)


def test_a_placed_bot_in_a_small_field_meets_everyone_about_equally():
    field = [Contender(bot, None, Rating(2 * bot, 0.5), matches=20) for bot in range(12)]
    met = shares([table for table in season(field, 600) if 3 in table])
    assert all(0.15 < met[other] < 0.4 for other in range(12) if other != 3)


def test_running_matches_count_as_played():
    field = [replace(contender, matches=3, playing=contender.key != 2) for contender in veterans(6)]
    assert neediest(field, 4, Random(0)).key == 2


def test_a_new_version_plays_at_once_but_in_about_a_third_of_the_matches_at_most():
    tables = season([*veterans(60), Contender("new", None, Rating(15, 8), placed=False)], 244)
    assert all("new" in table for table in tables[:20])
    assert 0.3 < shares(tables)["new"] <= 0.35


def test_a_bot_that_is_far_behind_gets_twice_an_even_share_at_most():
    tables = season([*veterans(39), Contender("late", None, Rating(10, 1), matches=12)], 240)
    assert 0.15 < shares(tables)["late"] <= 0.21


def test_an_owner_gains_little_by_entering_many_bots():
    crowd = [Contender(f"m{bot}", "mallory", Rating(bot, 1), matches=12) for bot in range(20)]
    tables = season(veterans(39, owner=str) + crowd, 236)
    seats = sum(share for key, share in shares(tables).items() if isinstance(key, str))
    assert 0.2 < seats <= 0.32


def test_a_bot_that_stands_alone_keeps_playing():
    field = [replace(contender, matches=20) for contender in [*veterans(20), Contender("top", None, Rating(90, 3))]]
    assert shares(season(field, 300))["top"] > 0.05


def test_one_owners_bots_sit_apart_even_when_they_are_neighbours():
    for table in season(veterans(16, owner=lambda bot: str(bot // 4)), 60):
        assert len({key // 4 for key in table}) == 4


def test_too_few_owners_share_the_seats_evenly():
    for table in season(veterans(8, owner=lambda bot: str(bot // 4)), 20):
        assert sorted(key // 4 for key in table) == [0, 0, 1, 1]
