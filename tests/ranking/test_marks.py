from fractions import Fraction
from random import Random

import pytest

from arena.ranking.formats.base import PlannedMatch, Result, Showing
from arena.ranking.formats.gauntlet import Gauntlet
from arena.ranking.marks import Grade, read_scheme, split_scheme
from arena.records.errors import ArenaError

REFERENCE = 9


def scheme(text):
    return read_scheme(split_scheme([text]), {"house:greedy": [REFERENCE]}, 3)


def results(scores, reference="1.5"):
    showings = [Showing(faulted=True) if score is None else Showing(Fraction(score)) for score in scores]
    return [
        Result(PlannedMatch(1, 1, 1, (0, REFERENCE, None, None)), (own, *[Showing(Fraction(reference))] * 3))
        for own in showings
    ]


@pytest.mark.parametrize(
    ("text", "scores", "grade"),
    [
        ("2=90, 0=40, 1.1=60", ["1.1"] * 3, Grade("60", False)),
        ("2=90, 0=40, 1.1=60", [None] * 3, Grade("40", False)),
        ("1.1=60", ["1", "1.01", "1.02"], Grade("0", False)),
        ("1.1=60", ["1", "1.05", "1.1"], Grade("0", True)),
        ("1.1=60", ["1.1", "1.15", "1.2"], Grade("60", True)),
        ("1.1=60", ["2"], Grade("60", True)),
        ("1=C\ngreedy=B  # beats it\n2=A", ["1.6", "1.61", "1.62"], Grade("B", False)),
        ("1=C; GREEDY=B; 2=A", ["1.4", "1.41", "1.42"], Grade("C", False)),
        ("greedy=80", ["1.6", "1.6", None], Grade("0", True)),
    ],
)
def test_a_score_earns_the_best_threshold_that_it_reaches(text, scores, grade):
    assert scheme(text).grades([0], results(scores)) == {0: grade}


@pytest.mark.parametrize(
    ("text", "mark", "late"),
    [
        *(("1=75", "75", "75"), ("1=75, late=-10%", "75", "67.5"), ("1=100, late=-0%", "100", "100")),
        *(("1=5, late=-10", "5", "0"), ("1=75, late=40", "75", "40"), ("1=35, late=40", "35", "35")),
        *(("1=C, 2=A, late=C", "A", "C"), ("1=C, 2=A, late=A", "C", "C"), ("1=C, late=0", "C", "0")),
    ],
)
def test_the_late_rule(text, mark, late):
    assert scheme(text).when_late(mark) == late


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2=60", "write decimals with a point"),
        *(("60", "KEY=MARK"), ("late=0", "needs a threshold"), ("50=1", "No entry can score 50")),
        *(("1=60, 1=70", "two rules"), ("1=70, 2=60", "higher score"), ("1=@cmd", "A mark is a number")),
        *(("gredy=60", "house:greedy"), ("1=60, late=10%", "late=-10%"), ("1=A, late=-10", "one of A")),
    ],
)
def test_a_wrong_scheme_is_explained(text, message):
    with pytest.raises(ArenaError, match=message):
        scheme(text)


def test_only_an_entry_near_a_threshold_plays_more_and_not_for_ever():
    gauntlet, played = Gauntlet([0, 1], 4, [REFERENCE], precision=1, scheme=scheme("1.5=60")), []
    while planned := gauntlet.next_round(played, Random()):
        for match in planned:
            scores = {0: Fraction(5, 2), 1: Fraction(1 + match.number % 2), REFERENCE: Fraction(1)}
            played.append(Result(match, tuple(Showing(scores[seat]) for seat in match.lineup)))
    assert [sum(player in result.planned.lineup for result in played) for player in (0, 1)] == [12, 48]
    assert gauntlet.scheme.grades([0, 1], played) == {0: Grade("60", False), 1: Grade("60", True)}


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("", None),
        ("late=40", "Late work gets at most 40."),
        ("late=-1", "Late work loses 1 mark."),
        ("late=-5/day", "Late work loses 5 marks for each day that has begun."),
        ("late=-10%", "Late work loses 10% of its mark."),
    ],
)
def test_students_are_told_the_highest_mark_and_the_rule_for_late_work(rule, words):
    told = scheme(f"2=90\n0=40\n1=60\n{rule}")
    assert (told.highest, told.late_rule_in_words) == ("90", words)


def test_a_fault_scores_nothing_against_a_reference_that_scores_par():
    (against_greedy,) = scheme("greedy=60").thresholds
    assert against_greedy.lead(0, results([None], reference="3")).mean == -1.5


def test_a_reference_is_told_apart_from_the_others_at_the_table():
    (against_greedy,) = scheme("greedy=60").thresholds
    showings = tuple(Showing(Fraction(score)) for score in (2, 1, 3, 0))
    assert against_greedy.lead(0, [Result(PlannedMatch(1, 1, 1, (0, REFERENCE, 1, None)), showings)]).mean == 1


@pytest.mark.parametrize(
    ("rule", "days", "mark", "words"),
    [
        ("-10%/day", 3, "56", "less 30% for 3 days late"),
        ("-10%/day", 11, "0", "less 100% for 11 days late"),
        ("-10%", 3, "72", "less 10% for 3 days late"),
        ("-5/day", None, "75", "less 5 for being late"),
    ],
)
def test_a_penalty_and_its_words_agree(rule, days, mark, words):
    late = scheme(f"0=80, late={rule}")
    assert (late.when_late("80", days or 1), late.penalty_in_words(days)) == (mark, words)


def test_a_cap_on_late_work_goes_by_the_order_of_the_words_and_a_reference_by_its_own_name():
    capped = read_scheme(split_scheme(["0 = Poor, ace = Good, late = Poor"]), {"ace": [REFERENCE]}, 3)
    assert (capped.when_late("Good"), capped.thresholds[-1].reference) == ("Poor", [REFERENCE])
