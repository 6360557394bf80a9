import pytest

from arena.cli.replay_source import load_replay
from tests.support.cli import arena, arena_json
from tests.support.contest import write_bot

pytestmark = pytest.mark.slow

QUICK = ("--deals", 2, "--no-mirror", "--sandbox", "none")
NO_DOCKER = {"DOCKER_HOST": "unix:///nonexistent/docker.sock"}


def test_a_match_under_chosen_rules_is_saved_with_its_notes_apart(tmp_path):
    bot, replay = write_bot(tmp_path, "my bot", "noting"), tmp_path / "new" / "game.replay"
    result = arena_json("play", bot, "lowest", "lowest", "--rules", "party", "--seed", "x", "--replay", replay, *QUICK)
    assert (result["bots"], sum(result["points"]), result["faults"]) == (["my bot", "lowest", "lowest"], 6, [])
    assert "thinking aloud" in result["output"][0][0]
    loaded = load_replay(str(replay))
    assert (loaded.replay.rules.quick_clear, loaded.notes[0][0].text) == (True, "my secret plan")
    assert "secret plan" not in loaded.replay.model_dump_json()


def test_a_fault_is_a_result_and_the_author_sees_the_output(tmp_path):
    shown = arena("play", write_bot(tmp_path, "[red]buggy", "crash"), "lowest", "lowest", *QUICK).stdout
    assert "[red]buggy lost by a fault: crash in leg 1" in shown
    assert "| RuntimeError: my own bug" in shown
    assert " debug " in shown and " review " not in shown


def test_a_match_leads_to_the_review_of_ones_own_bot(tmp_path):
    shown = arena("play", "lowest", write_bot(tmp_path, "my bot", "noting"), "lowest", *QUICK).stdout
    assert "last.replay --bot 'my bot'\n" in shown


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["lowest", "lowest"], "3 to 10 bots, not 2"),
        (["lowest", "lowest", "nosuch"], "'nosuch' is not a file"),
        (["lowest"] * 3 + ["--limit", "move=5"], "did you mean move_ms"),
        (["lowest"] * 3 + ["--replay", "."], "is a folder"),
    ],
)
def test_a_mistake_is_named(arguments, complaint):
    refused = arena("play", *arguments, *QUICK, "--json", status=1)
    assert (refused.stdout, complaint in refused.stderr) == ("", True)


def test_without_docker_no_bot_falls_back_silently():
    for command in (["play", "lowest", "lowest", "lowest"], ["submit", "lowest"], ["ladder", "run"]):
        refused = arena(*command, env=NO_DOCKER, status=1).stderr
        assert "No Docker engine" in refused
        assert "--sandbox none" in refused
    assert arena_json("bots", "list") == []


def test_check_passes_a_good_bot_and_lists_what_it_could_not_verify(tmp_path):
    shown = arena("check", write_bot(tmp_path, "good"), "--sandbox", "none", env=NO_DOCKER).stdout
    assert "good passed: 6 deals" in shown
    assert "needs no network" in shown


def test_check_fails_a_bad_bot_under_the_ladders_terms(tmp_path):
    arena("ladder", "create", "five", "--rules", "uecda")
    report = arena_json(
        "check", write_bot(tmp_path, "bad", "illegal"), "--ladder", "five", "--sandbox", "none", status=1
    )
    assert (report["passed"], report["ladder"], report["faults"][0]["verdict"]) == (False, "five", "illegal_move")
