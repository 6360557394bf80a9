import json
import subprocess
import sys

import pytest

from arena.cli.replay_source import load_replay
from arena.records.errors import ArenaError
from arena.service.authoring.parameters import split_reference, written
from tests.support.cli import arena, arena_json


@pytest.mark.parametrize(
    ("text", "bot", "values"),
    [
        ("ace@3:a=1, b=-2.5e-1", "ace@3", {"a": 1, "b": -0.25}),
        ("ace:", "ace", {}),
        ("ace", "ace", None),
        (r"C:\bots\ace", r"C:\bots\ace", None),
        (r"C:\bots\ace:a=1", r"C:\bots\ace", {"a": 1}),
    ],
)
def test_values_follow_the_last_colon(text, bot, values):
    assert split_reference(text) == (bot, values)
    assert split_reference(f"x:{written(values or {})}")[1] == (values or {})


def test_a_file_with_such_a_name_is_a_file(tmp_path):
    (tmp_path / "a:b=1").mkdir()
    assert split_reference(str(tmp_path / "a:b=1"))[1] is None


@pytest.mark.parametrize(
    ("text", "message"),
    [("x:a", "BOT:NAME=VALUE"), ("x:a=1,a=2", "sets a twice"), ("x:a=big", "needs a number"), ("x:a=inf", "a number")],
)
def test_badly_written_values_are_refused(text, message):
    with pytest.raises(ArenaError, match=message):
        split_reference(text)


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", [pytest.param("docker", marks=pytest.mark.docker), "none"])
def test_one_bot_plays_under_two_settings_and_debug_repeats_it(timid, run_here, sandbox):
    table = ["timid:shyness=0", "timid:shyness=1,idle=3", "timid"]
    terms = ["--deals", 3, "--no-mirror", "--seed", 1, "--sandbox", sandbox]
    played = json.loads(run_here("play", *table, *terms, "--json").stdout)
    assert (played["bots"], played["faults"]) == (table, [])
    assert played["points"][0] > played["points"][1]
    how = ["--own-process"] if sandbox == "docker" else []
    assert arena_json("debug", played["replay"], "timid", "--as", 1, *how)["differences"] == []
    if sandbox == "none":
        assert load_replay(played["replay"]).replay.parameters[1] == {"shyness": 1, "idle": 3}
        assert arena_json("debug", played["replay"], "timid:", "--as", 1)["differences"]
        arena("debug", played["replay"], "timid:shyness=0", "--write-test", "test_it.py")
        check = "import test_it; [test() for name, test in vars(test_it).items() if name.startswith('test_')]"
        subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.slow
def test_an_unknown_name_is_refused_before_any_match(timid, run_here):
    with pytest.raises(ValueError, match="timid has no parameter called 'shy'"):
        run_here("play", "timid:shy=1", "lowest", "lowest", "--sandbox", "none")
