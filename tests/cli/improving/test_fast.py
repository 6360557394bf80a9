import json
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from arena.cli.replay_source import load_replay
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.match import MatchSpec
from arena.referee.verify import verify
from arena.service.authoring.fast import FastWorkbench
from arena.service.bots.house_code import house_entrants
from arena.service.home import Home
from arena_sdk import Rules
from tests.support.cli import ARENA

pytestmark = pytest.mark.slow

LOWEST = "def play(self, view): return view.legal_moves[0]"


@pytest.fixture
def play():
    with FastWorkbench(Home.default()) as workbench:

        def play(*bots, mirror=False):
            entrants = [workbench.prepare(bot).entrant for bot in bots] + [house_entrants()["lowest"]] * (4 - len(bots))
            limits = Limits(move_ms=100, bank_ms=100)
            return workbench.play(MatchSpec(rules=Rules(), entrants=entrants, deals=1, mirror=mirror, limits=limits))

        yield play


def test_it_gives_the_same_result_and_replays_as_a_process_for_each_leg(timid, run_here):
    words = [
        "compare",
        "timid:shyness=0.2",
        "timid",
        "--rules",
        "party",
        "--set",
        "players=3",
        "--deals",
        2,
        "--max-pairs",
        1,
        "--seed",
        "s",
    ]
    fast = run_here(*words, "--fast", "--keep", "fast", "--json")
    assert json.loads(fast.stdout) == json.loads(
        run_here(*words, "--sandbox", "none", "--keep", "slow", "--json").stdout
    )
    assert "There is no sandbox" in fast.stderr
    assert sorted(file.name for file in Path("fast").iterdir()) == ["new-001.replay", "old-001.replay"]
    for name in ("new-001.replay", "old-001.replay"):
        quick, slow = (load_replay(f"{folder}/{name}").replay for folder in ("fast", "slow"))
        verify(quick)
        assert [deal.moves for leg in quick.legs for deal in leg.deals] == [
            deal.moves for leg in slow.legs for deal in leg.deals
        ]
        assert (quick.parameters, quick.digests) == (slow.parameters, slow.digests)
    with pytest.raises(ArenaError, match="replays of another comparison"):
        run_here(*words, "--fast", "--keep", "fast")


def test_versions_with_the_same_module_names_do_not_mix_and_each_leg_starts_afresh(make_bot, play):
    body = """
        import early, statistics, sys
        sys.path.insert(0, "lib")
        early.LEGS += 1

        def play(self, view):
            import early, late, statistics, deep
            print(early.NAME, late.NAME, statistics.NAME, deep.NAME, open("name.txt").read(), early.LEGS)
            view.note(early.NAME)
            return view.legal_moves[0]
    """
    for name in "ab":
        text = f"NAME, LEGS = {name!r}, 0"
        make_bot(name, body, early=text, late=text, statistics=text)
        Path(name, "name.txt").write_text(name)
        Path(name, "lib").mkdir()
        Path(name, "lib", "deep.py").write_text(text)
    record = play("a", "b", "a", mirror=True)
    assert record.replay.faults == ()
    for name, log in zip("aba", record.logs, strict=False):
        assert set("".join(log.output).splitlines()) == {f"{name} " * 5 + "1"}
        assert {note.text for note in log.notes} == {name}


def test_a_package_plays_and_a_listening_bot_hears_the_whole_leg(tmp_path, play):
    (package := tmp_path / "mine").mkdir()
    (package / "__init__.py").write_text("")
    (package / "words.py").write_text("LAST = 'closed'")
    (package / "__main__.py").write_text(
        "from arena_sdk import ListeningBot, run\nfrom . import words\n"
        f"class Mine(ListeningBot):\n    {LOWEST}\n"
        "    def on_deal_end(self, result): print('deal', result.number)\n"
        "    def on_close(self): print(words.LAST)\n"
        "run(Mine())\n"
    )
    assert play(str(package)).logs[0].output == ("deal 0\nclosed\n",)


def test_each_failure_is_a_fault_and_the_next_match_is_played(make_bot, play):
    failures = [
        ("def play(self, view): 1 / 0", "crash", "ZeroDivisionError"),
        ("def play(self, view): raise SystemExit(3)", "crash", "SystemExit: 3"),
        ("def play(self, view): input()", "crash", "EOFError"),
        ("def play(self, view): return 7", "crash", "must return a Move"),
        ("def play(self, view): return '3C 4D'", "illegal_move", ""),
        ("def play(self, view):\n  while True: pass", "timeout", "while True: pass"),
        ("def play(self, view): __import__('time').sleep(60)", "timeout", "sleep(60)"),
        (f"raise ValueError('no weights')\n{LOWEST}", "failed_start", "no weights"),
    ]
    for number, (body, verdict, said) in enumerate(failures):
        record = play(make_bot(f"bot{number}", body))
        assert [(fault.bot, fault.verdict) for fault in record.replay.faults] == [(0, verdict)], body
        assert said in record.logs[0].output[0]
        assert "hosted" not in record.logs[0].output[0]
    noisy = "def play(self, view):\n  __import__('os').write(1, b'noise')\n  return view.legal_moves[0]"
    assert play(make_bot("noisy", noisy)).replay.faults == ()
    with pytest.raises(ArenaError, match=r"(?s)A bot \(fatal\) ended the process.*last words"):
        play(make_bot("fatal", "def play(self, view):\n  import os\n  os.write(2, b'last words')\n  os._exit(1)"))


def bridged(folder, on_turn):
    folder.mkdir()
    (folder / "bot.toml").write_text('command = ["python", "-m", "arena_sdk.bridge", "sh", "bot.sh"]')
    (folder / "bot.sh").write_text(f"read start; echo '{{\"ready\": true}}'; read turn; echo thinking >&2\n{on_turn}")
    return str(folder)


def test_each_failure_of_a_bridged_program_is_a_fault(tmp_path, play):
    failures = [
        ("exit 3", "crash", "exited with status 3"),
        ("echo '{move}'; read never", "crash", "The program wrote: {move}"),
        ("""echo '{"move": "3C 4D"}'; read never""", "illegal_move", ""),
        ("while :; do :; done", "timeout", ""),
        ("sleep 61.5", "timeout", ""),
    ]
    for number, (on_turn, verdict, said) in enumerate(failures):
        record = play(bridged(tmp_path / f"bot{number}", on_turn))
        assert [(fault.bot, fault.verdict) for fault in record.replay.faults] == [(0, verdict)], on_turn
        assert "thinking" in record.logs[0].output[0] and said in record.logs[0].output[0]
    [worker] = [child for child in psutil.Process().children() if "arena.workers.fast" in child.cmdline()]
    assert worker.children() == []


def test_a_program_with_its_own_grpc_client_plays_as_a_process(tmp_path, play):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "bot.toml").write_text('command = ["sh", "-c", "exec python -m arena_sdk.launch . it"]')
    (tmp_path / "own" / "it.py").write_text("from arena_sdk import examples, run\nrun(examples.Lowest())")
    assert play(str(tmp_path / "own"), "lowest").replay.faults == ()


def test_bots_that_need_two_versions_of_a_package_are_refused(make_bot):
    with FastWorkbench(Home.default()) as workbench, pytest.raises(ArenaError, match=r"a needs x==1 and b needs X==2"):
        entrants = [house_entrants()["lowest"]] * 2
        for name, pin in (("a", "x==1"), ("b", "X==2")):
            built = workbench.prepare(make_bot(name, f"{LOWEST} # {name}")).entrant
            entrants.append(built.model_copy(update={"program": built.program.model_copy(update={"pins": (pin,)})}))
        workbench.play(MatchSpec(rules=Rules(), entrants=entrants))


def test_ctrl_c_reports_what_was_played_and_leaves_no_process(timid):
    words = ["compare", "timid", "timid", "--against", "lowest", "--margin", "0", "--max-pairs", "9999"]
    with subprocess.Popen([*ARENA, *words, "--fast", "--keep", "kept", "--json"], stdout=subprocess.PIPE) as process:
        while not Path("kept/new-002.replay").exists() and process.poll() is None:
            time.sleep(0.02)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate()[0])
    assert (process.returncode, result["verdict"], result["pairs"] >= 1) == (130, None, True)
    assert children and not psutil.wait_procs(children, timeout=10)[1]
