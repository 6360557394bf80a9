import asyncio
import math
import os
import subprocess
import sys

import pytest

from arena.records import replay_file
from arena.records.match import Entrant, MatchSpec
from arena.referee.in_process import InProcessSeat
from arena.referee.match import play_match
from arena.referee.verify import verify
from arena_sdk import PASS, Bot, IllegalMoveError, Rules
from arena_sdk._shared import cores
from arena_sdk._shared.student import radius
from arena_sdk.examples import bot_class
from arena_sdk.matches import play_matches
from arena_sdk.president import PresidentError
from arena_sdk.replays import Replay, decisions

BOTS = [bot_class(name) for name in ("random", "lowest", "greedy", "thrifty")]


def test_a_match_scores_as_it_does_with_the_referee():
    rules = Rules.preset("party")
    spec = MatchSpec(rules=rules, entrants=[Entrant(name=bot.__name__) for bot in BOTS], seed="s/1", deals=3)
    seats = {index: lambda bot=bot: InProcessSeat(bot()) for index, bot in enumerate(BOTS)}
    points = asyncio.run(play_match(spec, None, seats=seats)).replay.points
    scores = play_matches(BOTS, rules, matches=2, deals=3, seed="s")
    assert [score.by_match[1] for score in scores] == [each / 12 for each in points]


def test_mirroring_leaves_equal_bots_exactly_level():
    for score in play_matches([bot_class("greedy")] * 5, matches=2, deals=2):
        assert (score.mean, score.margin, str(score)) == (2, 0, "2.00 ± 0.00")


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (5, 2.776), (6, 2.571), (10, 2.262), (25, 2.064), (121, 1.980)])
def test_the_interval_is_students(count, t):
    # One 1 among 0s has a standard error of exactly 1 / count.
    assert radius([1] + [0] * (count - 1)) * count == pytest.approx(t, abs=0.004)
    assert radius([1]) == math.inf


def test_an_illegal_move_is_raised_with_the_position():
    class Shy(Bot):
        def play(self, view):
            return PASS

    with pytest.raises(IllegalMoveError, match="may not pass") as error:
        play_matches([Shy] * 3)
    assert "Shy was deciding on <View of seat 0" in error.value.__notes__[0]


def test_a_bot_is_made_afresh_for_each_leg():
    with pytest.raises(TypeError, match="pass its class"):
        play_matches([bot() for bot in BOTS])


def by_match(bots, **options):
    return [score.by_match for score in play_matches(bots, matches=3, deals=1, **options)]


@pytest.mark.parametrize("method", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def test_examples_by_name_score_the_same_on_any_number_of_cores(method, monkeypatch):
    monkeypatch.setattr(cores, "START_METHOD", method)
    assert by_match(["random", "lowest", "greedy", "thrifty"], workers=2) == by_match(BOTS)


def test_a_function_runs_in_this_process_unless_workers_are_asked_for():
    made = []
    table = [lambda: made.append(os.getpid()) or BOTS[0](), "lowest", "lowest"]
    assert by_match(table, workers=2) == by_match(table)
    assert made == [os.getpid()] * 9


def test_a_lambda_that_cannot_be_sent_plays_here_with_a_warning(monkeypatch):
    monkeypatch.setattr(cores, "START_METHOD", "spawn")
    with pytest.warns(UserWarning, match="on one core, as a lambda"):
        assert by_match([lambda: BOTS[0](), *BOTS[1:]], workers=2) == by_match(BOTS)


def test_an_exception_in_another_process_is_raised_here():
    class Shy(Bot):
        def play(self, view):
            return PASS

    with pytest.raises(IllegalMoveError, match="Shy was deciding"):
        by_match([Shy] * 3, workers=2)


@pytest.mark.slow
def test_a_script_with_no_guard_is_told_so_where_it_needs_one(tmp_path):
    (tmp_path / "unguarded.py").write_text(
        "from arena_sdk import matches\nfrom arena_sdk._shared import cores\ncores.START_METHOD = 'spawn'\n"
        "matches.play_matches(['lowest'] * 3, matches=2, deals=1, workers=2)"
    )
    done = subprocess.run([sys.executable, tmp_path / "unguarded.py"], capture_output=True, text=True)
    assert 'Is the call of play_matches under `if __name__ == "__main__":`?' in done.stderr


@pytest.mark.parametrize("workers", [0, 1.5, "some", None])
def test_a_bad_number_of_workers_is_refused(workers):
    with pytest.raises(ValueError, match="workers must be"):
        by_match(BOTS, workers=workers)


def test_kept_replays_follow_the_rules_and_hold_the_scores(tmp_path):
    scores = play_matches(["random", "greedy", "thrifty"], "party", matches=2, deals=3, keep=tmp_path / "kept")
    assert [Replay.load(path) for path in sorted((tmp_path / "kept").iterdir())] == scores.replays
    for match, kept in enumerate(scores.replays):
        verify(replay := replay_file.decode(kept.data))
        assert replay.bots == ("random", "greedy", "thrifty")
        assert [points / 9 for points in replay.points] == [score.by_match[match] for score in scores]
        assert {decision.name for decision in decisions(kept)} == set(replay.bots)
    with pytest.raises(PresidentError, match="holds the replays of other matches"):
        play_matches(["lowest"] * 3, keep=tmp_path / "kept")
    assert play_matches(["lowest"] * 3, matches=1, deals=1).replays == []
