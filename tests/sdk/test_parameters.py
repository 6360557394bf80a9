import math
import pickle

import pytest

from arena_sdk import Bot, Parameter, _given, run
from arena_sdk.examples import Thrifty
from arena_sdk.matches import play_matches
from arena_sdk.parameters import parameters_of, with_parameters
from arena_sdk.president import PresidentError
from arena_sdk.running import hosted_by


class Planner(Bot):
    depth = Parameter(2, 1, 5)
    caution = Parameter(1, 0, 2.5)

    def __init__(self):
        self.levels = [None] * self.depth

    def play(self, view):
        return view.legal_moves[0]


def test_a_parameter_reads_as_its_default_and_is_whole_only_if_all_three_numbers_are():
    bot = Planner()
    assert (repr(bot.depth), repr(bot.caution), len(bot.levels)) == ("2", "1.0", 2)
    assert (Planner.depth.is_whole, Planner.caution.is_whole) == (True, False)


def test_values_reach_the_constructor_and_no_other_bot():
    bot = pickle.loads(pickle.dumps(with_parameters(Planner, depth=4.0, caution=2)))()
    assert (repr(bot.depth), repr(bot.caution), len(bot.levels)) == ("4", "2.0", 4)
    assert Planner().depth == 2


def test_a_subclass_inherits_parameters_and_may_fix_or_add_one():
    class Deeper(Planner):
        depth = 9
        greed = Parameter(0.5, 0, 1)

    assert list(parameters_of(Deeper)) == ["caution", "greed"]
    assert Deeper().depth == 9


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"dept": 2}, "Planner has no parameter called 'dept'. It has: depth, caution."),
        ({"depth": 2.5}, "depth of Planner must be a whole number from 1 to 5, not 2.5"),
        ({"depth": 6}, "from 1 to 5, not 6"),
        ({"depth": True}, "not True"),
        ({"caution": math.nan}, "a number from 0.0 to 2.5, not nan"),
        ({"caution": "1"}, "not '1'"),
    ],
)
def test_a_bad_value_is_refused(values, message):
    with pytest.raises(PresidentError, match=message):
        with_parameters(Planner, **values)


@pytest.mark.parametrize("numbers", [(0, 1, 2), (1, 2, 0), (1, 1, 1), (1, 0, math.inf), ("1", 0, 2)])
def test_a_bad_declaration_is_refused(numbers):
    with pytest.raises((TypeError, ValueError), match="default, low, high"):
        Parameter(*numbers)


def test_values_for_a_script_go_to_the_bot_that_it_runs_and_not_to_its_models_of_others():
    class Modeller(Planner):
        def __init__(self):
            super().__init__()
            self.opponent = Planner()

    ran = []
    with _given.giving({"depth": 4}), hosted_by(ran.append):
        run(Modeller())
        assert (ran[0].depth, len(ran[0].levels), ran[0].opponent.depth) == (4, 4, 2)


def test_thrifty_plays_by_its_parameters():
    same = with_parameters("thrifty", **{name: each.default for name, each in parameters_of(Thrifty).items()})
    assert play_matches([same, "thrifty", "thrifty"], matches=1, deals=2)[0].mean == 1
    assert play_matches([with_parameters("thrifty", passing=-1), "thrifty", "thrifty"], matches=1, deals=4)[0].mean < 1
