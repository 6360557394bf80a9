import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, cycle
from random import Random

import pytest

from arena.ranking.formats.base import PlannedMatch, Result, Showing, by_table, tallies
from arena.ranking.formats.gauntlet import Gauntlet
from arena.ranking.formats.knockout import Knockout
from arena.ranking.formats.round_robin import RoundRobin
from arena.ranking.formats.swiss import Swiss
from arena.ranking.intervals import estimate
from arena.ranking.seating import against

REFERENCES = [900, 901, 902]
FORMATS = {
    "round-robin": lambda players, size: RoundRobin(players, size, 4),
    "swiss": Swiss,
    "knockout": lambda players, size: Knockout(players, size, 2),
    "gauntlet": lambda players, size: Gauntlet(players, size, REFERENCES),
}


def lower_is_better(player):
    return Showing(Fraction(0 if player is None else 1000 - player))


def play_out(layout, showing=lower_is_better):
    rng, results = Random(0), []
    while games := layout.next_round(results, rng):
        results += [Result(planned, tuple(map(showing, planned.lineup))) for planned in games]
    return results


def entries(result):
    return [player for player in result.planned.lineup if player is not None]


def meetings(results):
    return Counter(pair for result in results for pair in combinations(sorted(entries(result)), 2))


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("size", [3, 4, 7, 10])
def test_any_field_is_played_to_an_end_that_the_best_wins(name, size):
    for count in (0, 1, 2, 3, 4, 5, 6, 9, 11, 17):
        layout = FORMATS[name](range(count), size)
        results = play_out(layout)
        assert all(len(result.planned.lineup) == size for result in results)
        assert len({(r.planned.round, r.planned.table, r.planned.number) for r in results}) == len(results)
        for result in results:
            seated = [player for player in entries(result) if player not in REFERENCES]
            assert len(set(seated)) == len(seated) > 0
        assert all(tallies(results)[player].showings for player in range(count))
        assert list(layout.ranks(results))[:1] == list(range(count))[:1]
        if name in ("swiss", "knockout"):
            assert layout.matches_after(0) == len(results)


def test_a_small_round_robin_plays_every_table_in_every_order():
    results = play_out(RoundRobin(range(5), 4, 24))
    assert Counter(frozenset(entries(result)) for result in results) == dict.fromkeys(
        map(frozenset, combinations(range(5), 4)), 6
    )
    follows = Counter((r.planned.lineup[seat - 1], r.planned.lineup[seat]) for r in results for seat in range(4))
    assert len(follows) == 20
    assert max(follows.values()) - min(follows.values()) <= 2


@pytest.mark.parametrize(("count", "size", "asked", "played"), [(16, 4, 20, 20), (31, 4, 21, 24), (25, 6, 17, 18)])
def test_a_large_round_robin_is_balanced(count, size, asked, played):
    results = play_out(RoundRobin(range(count), size, asked))
    assert Counter(player for result in results for player in entries(result)) == dict.fromkeys(range(count), played)
    met, even = meetings(results), played * (size - 1) / (count - 1)
    assert len(met) == math.comb(count, 2)
    assert math.floor(even) - 1 <= min(met.values()) <= max(met.values()) <= math.ceil(even) + 1


def test_ties_go_to_fewer_faults_then_more_presidents_and_then_are_shared():
    two, one = Showing(Fraction(2)), Showing(Fraction(1))
    games = [(two, one, Showing(Fraction(1), presidents=1), one), (Showing(faulted=True), one, one, one)]
    results = [Result(PlannedMatch(1, 1, number, (0, 1, 2, 3)), showings) for number, showings in enumerate(games)]
    assert RoundRobin(range(4), 4).ranks(results) == {2: 1, 1: 2, 3: 2, 0: 4}


def test_swiss_spreads_the_seeds_and_then_seats_the_leaders_together():
    tables = by_table(play_out(Swiss(range(16), 4)))
    assert sorted(entries(tables[1, 1][0])) == [0, 4, 8, 12]
    assert sorted(entries(tables[2, 1][0])) == [0, 1, 2, 3]
    assert sorted(entries(tables[3, 1][0])) != [0, 1, 2, 3]
    assert max(tables) == (6, 4)


def test_swiss_puts_house_bots_at_the_lowest_tables_one_each():
    tables = by_table(play_out(Swiss(range(10), 4, rounds=2)))
    assert [games[0].planned.lineup.count(None) for games in tables.values()] == [0, 1, 1] * 2


def test_swiss_points_count_ties_as_halves_and_ignore_an_unfinished_table():
    layout = Swiss(range(3), 4, matches=1)
    result = Result(PlannedMatch(1, 1, 1, (0, 1, None, 2)), tuple(Showing(Fraction(points)) for points in (2, 2, 1, 0)))
    assert layout.table_points([result]) == {0: 2.5, 1: 2.5, 2: 0}
    assert layout.opponents_points([result]) == {0: 1.25, 1: 1.25, 2: 2.5}
    assert Swiss(range(3), 4, matches=2).table_points([result]) == {0: 0, 1: 0, 2: 0}


def test_a_knockout_keeps_the_best_seeds_apart_and_halves_each_table():
    layout = Knockout(range(16), 4, 1)
    results = play_out(layout)
    assert [sorted(entries(result)) for result in results] == [
        *([0, 7, 8, 15], [1, 6, 9, 14], [2, 5, 10, 13], [3, 4, 11, 12]),
        *([0, 3, 4, 7], [1, 2, 5, 6]),
        [0, 1, 2, 3],
    ]
    assert layout.ranks(results) == {player: player + 1 for player in range(16)}
    assert Counter(layout.rounds_reached(results).values()) == {1: 8, 2: 4, 3: 4}


def test_a_house_bot_never_takes_an_entrys_place_and_the_better_seed_takes_a_tie():
    layout = Knockout([4, 3, 2, 1, 0], 4, 1)
    results = play_out(layout, lambda player: Showing(Fraction(3 if player is None else 1)))
    assert sorted(entries(results[-1])) == [1, 3, 4]
    assert next(iter(layout.ranks(results))) == 4


def scripted(layout, *matches):
    """Each match gives the players' showings, and the last is repeated."""
    rng, results = Random(0), []
    while planned := layout.next_round(results, rng):
        for each in planned:
            showings = matches[min(each.number, len(matches)) - 1]
            results.append(Result(each, tuple(showings[player] for player in each.lineup)))
    return results


def scoring(*points):
    return [Showing(Fraction(each)) for each in points]


def test_only_a_table_that_is_tied_for_a_place_plays_on_and_its_further_match_counts():
    layout = Knockout(range(8), 4, 1)
    # Table 1 has 0, 3, 4 and 7, tied for second. Table 2 is tied for first, and both of those go on.
    results = scripted(layout, scoring(3, 2, 2, 1, 1, 1, 0, 0), scoring(3, 0, 0, 0, 2, 0, 0, 0))
    assert {table: len(played) for table, played in by_table(results).items()} == {(1, 1): 2, (1, 2): 1, (2, 1): 1}
    first = by_table(results)[1, 1]
    assert (layout.advancing(first[:1]), layout.advancing(first), layout.tie_breaks(first)) == ([], [0, 4], {})
    assert layout.tie_breaks(by_table(results)[1, 2]) == {1: "seed"}


@pytest.mark.parametrize(
    ("first", "second", "champion", "named"),
    [
        (Showing(faulted=True), Showing(), 1, "faults"),
        (Showing(Fraction(2), 1), Showing(Fraction(2), 2), 1, "presidents"),
        (Showing(Fraction(2)), Showing(Fraction(2)), 0, "seed"),
    ],
)
@pytest.mark.parametrize("most_extra", [0, 3])
def test_a_tie_that_outlasts_the_further_matches_names_its_tie_break(first, second, champion, named, most_extra):
    layout = Knockout(range(2), 3, 2, most_extra)
    results = scripted(layout, {0: first, 1: second, None: Showing()})
    assert [result.planned.number for result in results] == list(range(1, 3 + most_extra))
    assert (next(iter(layout.ranks(results))), layout.tie_breaks(results)) == (champion, {champion: named})


def noisy(deviation):
    rng = Random(1)
    return lambda player: Showing(Fraction(round(rng.gauss(1.5, deviation) * 40), 40))


def test_a_gauntlet_gives_all_the_same_tables_until_every_score_is_precise():
    results = play_out(Gauntlet(range(5), 4, REFERENCES, 0.08), noisy(0.25))
    tables = {(r.planned.number, tuple(p if p in REFERENCES else "entry" for p in r.planned.lineup)) for r in results}
    assert 30 < len(tables) == len(results) / 5 < 80
    for player in range(5):
        assert estimate([float(s.points_per_deal) for s in tallies(results)[player].showings]).radius <= 0.08


def test_a_gauntlet_stops_at_its_most_matches_and_is_not_prolonged_by_faults():
    assert len(play_out(Gauntlet([0], 4, REFERENCES, 0.001, 25), noisy(0.25))) == 25
    showings = cycle([Showing(faulted=True), *[Showing(Fraction(2))] * 3])
    flaky = play_out(Gauntlet([0], 4, REFERENCES), lambda player: next(showings) if player == 0 else Showing())
    assert len(flaky) == 12
    assert tallies(flaky)[0].faults == 3


def test_fixed_opponents_take_every_order_and_every_turn():
    orders = {"".join(against("x", "abc", 4, match) * 2).partition("x")[2][:3] for match in range(6)}
    assert len(orders) == 6
    assert Counter(bot for match in range(10) for bot in against("x", "abcde", 3, match)) == {"x": 10} | dict.fromkeys(
        "abcde", 4
    )


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (3, 4.303), (4, 3.182), (11, 2.228), (30, 2.045), (5000, 1.961)])
def test_intervals_agree_with_the_tables_of_students_t(count, t):
    # One 1 among zeros has a standard error of 1 / count.
    assert estimate([1] + [0] * (count - 1)).radius * count == pytest.approx(t, abs=0.002)
