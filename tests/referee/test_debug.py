"""`arena debug`: a bot gets exactly what its seat was sent."""

import re
import subprocess
import sys

import pytest

from arena.cli.replay_source import save_replay
from arena.records import replay_file
from arena.referee import messages
from arena.referee.debug.rehearsal import Rehearsal
from arena.referee.in_process import InProcessSeat
from arena_sdk.examples import Thrifty
from tests.support.cli import arena, arena_json
from tests.support.sandboxed_matches import TEST_BOTS, Whimsical, play_here, spec_for

# Its fault hangs on its memory, a module's state, its random numbers and the order of a set of strings.
FRAGILE = """\
from arena_sdk import Bot, run
from tally import asked


class Fragile(Bot):
    def play(self, view):
        print("thinking")
        asked.append(view.random.random())
        if view.deals > {fails_past} and len(asked) == 15:
            raise LookupError(f"lost at {{sum(asked)}}")
        return view.random.choice([move for text in {{*map(str, view.legal_moves)}} for move in view.legal_moves
                                   if str(move) == text])


if __name__ == "__main__":
    run(Fragile())
"""


def fragile(folder, fails_past=0):
    folder.mkdir(exist_ok=True)
    (folder / "bot.py").write_text(FRAGILE.format(fails_past=fails_past))
    (folder / "tally.py").write_text("asked = []\n")
    return folder


def run_pytest(file):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", file.name]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=file.parent, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("rules", ["party", "office", "uecda"])
def test_the_messages_are_the_very_bytes_of_the_match(rules):
    sent = []

    class Slow(InProcessSeat):
        async def start(self, leg):
            sent.append([messages.start_message(leg)])
            await super().start(leg)

        async def ask(self, request):
            sent[-1].append(messages.request_message(0, request))
            return (await super().ask(request))._replace(think_ms=201 + len(sent[-1]) % 3)

    played = play_here(spec_for(rules, deals=4), Whimsical, seats={1: lambda: Slow(Whimsical())}).replay
    for leg, expected in enumerate(sent):
        rehearsal = Rehearsal(replay_file.decode(replay_file.encode(played)), 1, leg)
        again = [messages.request_message(0, request) for request in rehearsal.requests]
        assert [messages.start_message(rehearsal.start), *again] == expected
        assert rehearsal.requests[-1].bank_ms < 2_000


@pytest.mark.slow
def test_one_command_reproduces_a_fault_from_a_ladder_match(tmp_path):
    bot = fragile(tmp_path / "fragile", fails_past=9)
    arena("submit", bot, "--sandbox", "none")
    arena("ladder", "run", "--matches", 1, "--sandbox", "none")
    (match,) = [match for match in arena_json("matches") if match["faults"]]
    lost_at = re.search(r"lost at [\d.]+", arena("logs", "fragile").stdout)[0]

    report = arena_json("debug", match["id"], bot, "--write-test", tmp_path / "tests" / "test_lost.py")
    assert report["reproduced"] and report["differences"] == [] and report["name"] == "fragile"
    assert report["output"].endswith(f"LookupError: {lost_at}\n") and str(bot / "bot.py") in report["output"]
    assert f"LookupError: {lost_at}" in run_pytest(tmp_path / "tests" / "test_lost.py").stdout

    fragile(bot, fails_past=99)
    assert run_pytest(tmp_path / "tests" / "test_lost.py").returncode == 0
    assert "The bot does not fail here" in arena("debug", match["id"], bot).stdout


@pytest.mark.slow
def test_each_leg_starts_the_bot_afresh(tmp_path):
    bot = fragile(tmp_path / "fragile", fails_past=99)
    arena("play", bot, "lowest", "greedy", "--deals", 1, "--sandbox", "none", "--replay", tmp_path / "m.replay")
    (bot / "tally.py").write_text("asked = []\nprint('loaded')\n")
    done = arena("debug", tmp_path / "m.replay", bot)
    assert done.stdout.count("loaded") == 3 and "in 3 legs: no answer has changed" in done.stdout


@pytest.fixture
def replay(tmp_path):
    save_replay(tmp_path / "m.replay", play_here(spec_for(mirror=False)))
    return tmp_path / "m.replay"


@pytest.mark.slow
@pytest.mark.parametrize("how", [[], ["--own-process"]])
def test_it_shows_where_the_bot_now_plays_differently(replay, how):
    report = arena_json("debug", replay, "greedy", "--as", "bot2", *how)
    leads = [at for at in report["differences"] if at["kind"] == "turn"]
    assert leads and all(at["table"] is None and at["answer"].startswith(at["recorded"] + " ") for at in leads)
    assert report["fault"] is None and report["questions"] > len(leads)


@pytest.mark.slow
def test_it_names_the_kind_of_each_five_card_play(tmp_path):
    save_replay(tmp_path / "m.replay", play_here(spec_for("big-two", mirror=False, deals=1), Thrifty))
    command = ["debug", tmp_path / "m.replay", "lowest", "--as", 1, "--deal", 1, "--move", 1]
    shown, five = " ".join(arena(*command).stdout.split()), "3D 3C 3H 5D 5S"
    assert f"3D, not {five} (full house) (leading;" in shown
    assert (
        f"3D 3C 3H, {five} (full house), 3D 3C 3H 2C 2S (full house) In the match {five} (full house) Now 3D," in shown
    )
    assert arena_json(*command)["last"]["recorded"] == five


@pytest.mark.slow
def test_it_stops_at_a_chosen_move_and_steps_in(replay):
    error = arena("debug", replay, "lowest", "--as", 1, "--deal", 2, "--move", 999, status=1).stderr
    move = re.search(r"It chose at moves \d+, (\d+)", error)[1]
    where = ["--deal", 2, "--move", move]
    done = arena("debug", replay, "lowest", "--as", 1, *where, "--pdb", stdin="p view.deal_number + 41\ncontinue\n")
    assert "(Pdb) 42" in done.stdout and f"The last question, at leg 1, deal 2, move {move}:" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("way", "verdict", "says"),
    [
        ("plays_a_card_it_lacks", "illegal_move", ""),
        ("thinks_30_ms", "timeout", "in burn"),
        ("fails_to_load", None, ""),
    ],
)
def test_other_faults_are_reproduced(processes, tmp_path, way, verdict, says):
    limits = {"move_ms": 1, "bank_ms": 0} if verdict == "timeout" else {}
    save_replay(tmp_path / "m.replay", processes.play(processes.entrant("unruly", way), **limits))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "bot.py").write_text((TEST_BOTS / "unruly" / "bot.py").read_text().replace("0.030", "0.5"))
    (tmp_path / "mine" / "bot.toml").write_text(f'command = ["python", "bot.py", "{way}"]')
    done = arena("debug", tmp_path / "m.replay", tmp_path / "mine")
    assert f"The fault is reproduced. {(verdict or 'failed_start').replace('_', ' ').capitalize()}" in done.stdout
    assert says in done.stderr


@pytest.mark.slow
def test_it_asks_whose_place_to_take_and_overwrites_no_file(replay):
    assert "Add --as with one of: bot0, bot1" in arena("debug", replay, "lowest", status=1).stderr
    assert "already exists" in arena("debug", replay, "lowest", "--write-test", replay, status=1).stderr


# It draws one number for its move, and then as many more as the file `pace` says, as if it had had time for them.
HURRIED = """\
from pathlib import Path
from arena_sdk import Bot, run

class Hurried(Bot):
    def play(self, view):
        move = view.random.choice(view.legal_moves)
        [view.random.random() for _ in Path("pace").read_text() if view.time_left >= 0]
        return move

run(Hurried())
"""


@pytest.mark.slow
@pytest.mark.parametrize("how", [[], ["--own-process"]])
def test_how_long_a_bot_thought_changes_no_later_decision_except_in_a_replay_from_before(tmp_path, how):
    (bot := tmp_path / "hurried").mkdir()
    (bot / "bot.py").write_text(HURRIED)
    (bot / "pace").write_text("...")

    class Unrenewed(InProcessSeat):
        async def start(self, leg):
            await super().start(leg._replace(renews_random=False))

    class Hurried(Thrifty):
        def play(self, view):
            move = view.random.choice(view.legal_moves)
            [view.random.random() for _ in "..." if view.time_left >= 0]
            return move

    spec = spec_for(mirror=False, deals=1)
    old = play_here(spec, seats={0: lambda: Unrenewed(Hurried())})
    old = old.model_copy(update={"replay": old.replay.model_copy(update={"renews_random": False})})
    save_replay(tmp_path / "old.replay", old)
    assert arena_json("debug", tmp_path / "old.replay", bot, "--as", 1, *how)["differences"] == []

    save_replay(tmp_path / "new.replay", play_here(spec, seats={0: lambda: InProcessSeat(Hurried())}))
    (bot / "pace").write_text(".......")
    report = arena_json("debug", tmp_path / "new.replay", bot, "--as", 1, *how)
    assert report["differences"] == [] and report["questions"] > 4
