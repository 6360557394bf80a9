from random import Random

import pytest

from arena.ranking.comparison import conclusion, difference
from arena.records.limits import Limits
from arena.records.match import Entrant
from arena.referee.in_process import InProcessSeat
from arena.service.authoring.compare import Comparison, ComparisonOptions
from arena_sdk import Bot, Rules
from tests.support.sandboxed_matches import Lowest, Whimsical, play_here
from tests.support.simulated.comparison import run


class Passer(Bot):
    def play(self, view):
        return view.legal_moves[-1]


class Broken(Bot):
    def play(self, view):
        raise RuntimeError("a bug")


BOTS = {"lowest": Lowest, "random": Whimsical, "passer": Passer, "broken": Broken}


def comparison(new, old, opponents=("lowest",), **terms):
    usual = {"deals": 2, "mirror": True, "seed": "s", "margin": 0.1, "max_pairs": 40}
    new, old, *opponents = (Entrant(name=name) for name in (new, old, *opponents))
    return Comparison(new, old, opponents, ComparisonOptions(Rules.preset("classic"), Limits(), **usual | terms))


def play(spec):
    return play_here(spec, seats={i: lambda e=e: InProcessSeat(BOTS[e.name]()) for i, e in enumerate(spec.entrants)})


def outcome(*bots, **terms):
    trial = comparison(*bots, **terms)
    return list(trial.follow(map(play, trial.specs())))[-1]


@pytest.mark.slow
def test_equal_bots_are_told_apart_in_under_one_run_in_twenty_however_long_it_looks():
    rng = Random(0)
    calls = [run(lambda: rng.gauss(0, 0.25), margin=0, limit=100)[0] for _ in range(600)]
    assert 0 < sum(call != "too_close" for call in calls) <= 30


def test_a_difference_as_large_as_the_margin_is_nearly_always_found():
    rng = Random(0)
    assert sum(run(lambda: rng.gauss(-0.1, 0.2))[0] == "worse" for _ in range(200)) >= 190


def test_a_few_equal_pairs_prove_nothing():
    assert difference([0.3]).radius is None
    assert conclusion(difference([0.0] * 5), 0.1) is None
    assert conclusion(difference([0.025] * 8), 0) is None
    assert conclusion(difference([0.0] * 12), 0.1) == "too_close"


def test_a_pair_differs_in_one_bot_alone_and_pairs_differ_in_cards_and_neighbours():
    specs = list(comparison("new", "old", "abc", max_pairs=6).specs())
    for new, old in zip(specs[::2], specs[1::2], strict=True):
        assert new.model_dump_json().replace('"new"', '"old"') == old.model_dump_json()
    assert len({spec.seed for spec in specs}) == len({spec.entrants for spec in specs[::2]}) == 6


@pytest.mark.parametrize(
    ("new", "old", "call", "sign"), [("lowest", "passer", "better", 1), ("passer", "lowest", "worse", -1)]
)
def test_it_stops_as_soon_as_it_is_sure(new, old, call, sign):
    view = outcome(new, old)
    assert (view.verdict, view.deals) == (call, view.pairs * 16)
    assert view.pairs < 12
    assert min(sign * view.low, sign * view.high) > 0
    assert view.difference == pytest.approx(view.new_score - view.old_score)


def test_a_bot_and_its_copy_share_their_luck():
    view = outcome("random", "random", deals=1)
    assert (view.verdict, view.difference) == ("too_close", 0)
    assert view.pairs < 12


def test_running_out_of_pairs_is_too_close_to_call():
    view = outcome("lowest", "passer", max_pairs=2)
    assert (view.verdict, view.pairs, view.low) == ("too_close", 2, None)


def test_a_bots_own_fault_scores_nothing_and_three_in_a_row_end_it():
    view = outcome("broken", "lowest")
    assert (view.verdict, view.new_score, view.pairs) == (None, 0, 3)
    assert [(fault.role, fault.pair) for fault in view.faults] == [("new", 1), ("new", 2), ("new", 3)]


def test_an_opponents_fault_counts_for_neither_bot():
    view = outcome("lowest", "passer", ["broken"])
    assert (view.verdict, view.difference, view.pairs) == (None, None, 0)
    assert {fault.role for fault in view.faults} == {"opponent"}
