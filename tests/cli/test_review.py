"""`arena review`, as a user runs it."""

import re
import signal
import subprocess
import urllib.request
from pathlib import Path

import psutil
import pytest

from arena.cli.commands.review import _subjects
from arena.cli.display.review_report import ReviewedMatch, print_review
from arena.cli.replay_source import LoadedReplay
from arena.records import replay_file
from arena.records.errors import ArenaError
from arena.records.match import Entrant
from arena.review.engine import review_match
from tests.support.cli import ARENA, arena, arena_json
from tests.support.sandboxed_matches import Whimsical, play_here, spec_for
from tests.support.waiting import wait_for

SAMPLE = Path(__file__).parents[1] / "records" / "samples" / "format-1.replay"
QUICK = ("--effort", "0.2")

pytestmark = pytest.mark.slow


def match_of(*names, rules="classic", deals=1):
    entrants = [Entrant(name=name) for name in names]
    return play_here(spec_for(rules, entrants, deals=deals, mirror=False), Whimsical).replay


def test_a_report_has_the_worst_moves_the_totals_the_fault_and_the_caveat():
    said = arena("review", SAMPLE, "--bot", "Zoë", "--worst", 1, *QUICK).stdout
    assert re.search(r" 1\. Lost [\d.]+ ± [\d.]+ in leg \d, deal \d.*\n +Holding .* Better: .*\n +file:", said)
    assert " 2. Lost" not in said
    for words in ("Title", "Stage", "Kind of decision", "cut short by a fault of Zoë", "model of the opponents"):
        assert words in said


def test_a_folder_is_reviewed_alike_on_one_core_and_on_two(tmp_path):
    (tmp_path / "older").mkdir()
    for file, names in {"a": ["ace@1"], "older/b": ["bee", "ace@2", "ace@2"], "c": ["bee"]}.items():
        (tmp_path / f"{file}.replay").write_bytes(replay_file.encode(match_of(*names)))
    found = arena_json("review", tmp_path, "--bot", "ace", "--workers", 2, *QUICK)
    assert found == arena_json("review", tmp_path, "--bot", "ace", "--workers", 1, *QUICK)
    seats = {(Path(each["replay"]).stem, each["bot"]) for each in found["decisions"]}
    assert seats == {("a", 0), ("b", 1), ("b", 2)} and found["deals"] == 3
    losses = [each["loss"] for each in found["decisions"]]
    assert losses == sorted(losses, reverse=True) and set(found["totals"]) == {"title", "stage", "kind"}
    assert {"leg", "deal", "move", "played", "best", "loss", "link"} <= set(found["decisions"][0])


def test_a_worker_that_is_killed_ends_the_command_and_the_other_worker(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.replay").write_bytes(replay_file.encode(match_of("ace")))
    line = [*ARENA, "review", tmp_path, "--bot", "ace", "--workers", "2", "--effort", "100"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as command:

        def workers():
            return [each for each in psutil.Process(command.pid).children() if "spawn_main" in str(each.cmdline())]

        try:
            wait_for(lambda: len(workers()) == 2)
            killed, other = workers()
            killed.kill()
            assert "A reviewing process was killed" in command.communicate(timeout=60)[1]
        finally:
            command.kill()
    assert (command.returncode, other.is_running()) == (1, False)


def test_five_cards_are_named(capsys):
    replay = match_of(rules="big-two")
    review = review_match(replay, 0, effort=0.1)
    mistake = review.decisions[0].model_copy(update={"best": "4C 4H 4S 9C 9S", "confirmed": True})
    print_review([ReviewedMatch("m", replay, [review.model_copy(update={"decisions": (mistake,)})], "")], 1)
    assert "Better: 4C 4H 4S 9C 9S (full house)" in capsys.readouterr().out


def test_what_cannot_be_reviewed_is_explained(tmp_path):
    forged = match_of().model_dump(mode="json")
    forged["legs"][0]["deals"][0]["moves"][0] = "0: pass"
    (tmp_path / "forged").write_bytes(replay_file.encode(type(match_of())(**forged)))
    for words, error in {
        (SAMPLE,): "Give --bot with one of: ada,",
        (SAMPLE, "--bot", "eve"): "No bot named 'eve' played",
        (SAMPLE, "--bot", "ada", "--effort", "nan"): "--effort must be from",
        (tmp_path, "--bot", "ada"): "holds no .replay file",
        (tmp_path / "forged", "--bot", "1"): "cannot be reviewed. In leg 1, deal 1, move 1",
    }.items():
        assert error in arena("review", *words, status=1).stderr


def test_watch_serves_the_marks_until_ctrl_c(monkeypatch):
    monkeypatch.setenv("BROWSER", "true")
    line = [*ARENA, "review", SAMPLE, "--bot", "Zoë", "--watch", *QUICK]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as watch:
        try:
            url = next(re.search(r"http://\S+", said)[0] for said in watch.stdout if said.startswith("Watch it"))
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}match") as response:
                assert '"loss"' in response.read().decode()
        finally:
            watch.send_signal(signal.SIGINT)
    assert watch.returncode == 0


@pytest.mark.parametrize(
    ("recorded", "typed"), [("saver", "mybot/saver.py"), ("mybot", "mybot/"), ("mybot/saver.py", "saver")]
)
def test_a_bot_is_found_by_its_path_or_its_name(recorded, typed):
    loaded = {"m": LoadedReplay(match_of("other", recorded), {})}
    assert [subject.bot for subject in _subjects(loaded, typed)] == [1]


@pytest.mark.parametrize(("recorded", "typed"), [(["a/bot.py", "b/bot.py"], "bot"), (["a/bot.py"], "b/bot.py")])
def test_no_bot_is_guessed_at(recorded, typed):
    with pytest.raises(ArenaError, match="No bot named"):
        _subjects({"m": LoadedReplay(match_of(*recorded), {})}, typed)


def test_a_kind_is_not_called_better_than_itself(capsys):
    replay = match_of()
    review = review_match(replay, 0, effort=0.1)
    mistake = review.decisions[0].model_copy(update={"kind": "gift", "better": "gift", "confirmed": True})
    print_review([ReviewedMatch("m", replay, [review.model_copy(update={"decisions": (mistake,)})], "")], 1)
    assert "another gift" in capsys.readouterr().out


MODEL = """
from arena_sdk import ListeningBot, Parameter, run


class Model(ListeningBot):
    fails = Parameter(0, 0, 1)

    def on_start(self, setup):
        self.moves = 1 - self.fails

    def play(self, view):
        return view.legal_moves[0 // self.moves]


run(Model())
"""


def test_a_bot_can_be_the_second_model(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "notes.txt").write_text("No bot.")
    (tmp_path / "a.replay").write_bytes(replay_file.encode(match_of("ace", deals=2)))
    line = ("review", "a.replay", "--bot", "ace", "--effort", 0.5, "--model")
    assert any(each["confirmed"] for each in arena_json(*line, "model.py", cwd=tmp_path)["decisions"])
    for model, words in {
        "model.py:fails=1": "failed: ZeroDivisionError",
        "thrifty:pasing=2": "pasing",
        "notes.txt": "nothing to run among notes.txt",
        "nobody": "is not a file",
    }.items():
        assert words in " ".join(arena(*line, model, cwd=tmp_path, status=1).stderr.split())


FIRST_MOVE = r"""
read start; echo '{"ready": true}'
while read line; do rest=${line#*legal_moves*\"*\"}; echo "{\"move\": \"${rest%%\"*}\"}"; done
"""


def test_a_program_in_another_language_can_be_the_second_model(tmp_path):
    (tmp_path / "a.replay").write_bytes(replay_file.encode(match_of("ace", "ace", deals=1)))
    (tmp_path / "model").mkdir()
    (tmp_path / "model/bot.toml").write_text('command = ["python", "-m", "arena_sdk.bridge", "sh", "bot.sh"]')
    line = ("review", "a.replay", "--bot", "ace", "--effort", 0.5, "--workers", 2, "--model")
    (tmp_path / "model/bot.sh").write_text(FIRST_MOVE)
    assert any(each["confirmed"] and each["margin"] for each in arena_json(*line, "model", cwd=tmp_path)["decisions"])
    ready = """read start; echo '{"ready": true}'; read turn; echo thinking >&2; """
    for script, words in {
        "exit 3": "failed: it exited with status 3",
        ready + """echo '{"move": "3C 4D"}'; read never""": "3C 4D",
        ready + "exit 4": "status 4. thinking",
    }.items():
        (tmp_path / "model/bot.sh").write_text(script)
        assert words in " ".join(arena(*line, "model", cwd=tmp_path, status=1).stderr.split())
