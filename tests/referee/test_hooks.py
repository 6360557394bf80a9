"""A bot's hooks are called alike wherever it sits."""

import pytest

from arena.records import replay_file
from arena.records.replay import Verdict
from arena.referee.in_process import InProcessSeat
from arena_sdk.matches import play_matches
from arena_sdk.replays import decisions
from arena_sdk.testing import ask, view_of
from tests.referee.bots.listener.bot import Listener
from tests.support.cli import arena
from tests.support.sandboxed_matches import TEST_BOTS, Lowest, play_here, spec_for


def calls_here(flaw="", **options):
    said = []
    record = play_here(spec_for(**options), seats={0: lambda: InProcessSeat(Listener(said.append, flaw))})
    return said, record


def test_every_deal_ends_and_the_bot_is_closed():
    said, record = calls_here(mirror=False)
    assert [line.split()[0] for line in said] == ["start", "deal", "deal", "close"]
    assert sum(int(line.split()[4]) for line in said[1:3]) == record.replay.points[0]


def test_play_matches_makes_the_same_calls():
    said = []
    play_matches([lambda: Listener(said.append), Lowest, Lowest, Lowest], matches=1, deals=2, seed="s")
    assert said == calls_here(seed="s/0")[0]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["processes", pytest.param("containers", marks=pytest.mark.docker)])
def test_a_sandbox_makes_the_same_calls(where, request):
    sandboxed = request.getfixturevalue(where)
    record = sandboxed.play(sandboxed.entrant("listener"))
    assert record.logs[0].output[0].splitlines() == calls_here(mirror=False)[0]


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--own-process",), ("--deal", "1")])
def test_debug_makes_the_same_calls(options, tmp_path):
    said, record = calls_here(mirror=False)
    (tmp_path / "match.replay").write_bytes(replay_file.encode(record.replay))
    output = arena("debug", tmp_path / "match.replay", TEST_BOTS / "listener", "--as", "1", *options).stdout
    heard = [line.strip() for line in output.splitlines() if line.strip() in said]
    assert heard == ([*said[:2], "close"] if "--deal" in options else said)


def test_a_test_makes_the_same_calls_up_to_its_view():
    (said, record), again = calls_here(mirror=False), []
    last = list(decisions(replay_file.encode(record.replay), 0))[-1]
    assert ask(Listener(again.append), last.view) == last.answer
    assert again == [*said[:2], "close"]


@pytest.mark.parametrize(("flaw", "verdict"), [("start", Verdict.FAILED_START), ("event", Verdict.CRASH)])
def test_a_hook_that_raises_is_a_fault_and_the_bot_is_still_closed(flaw, verdict):
    said, record = calls_here(flaw)
    assert [fault.verdict for fault in record.replay.faults] == [verdict] and said[1:] == ["close"]
    closed = []
    with pytest.raises(AssertionError):
        play_matches([lambda: Listener(closed.append), lambda: Listener(closed.append, flaw), Lowest])
    assert closed.count("close") == sum(line.startswith("start") for line in closed) > 0


@pytest.mark.slow
@pytest.mark.parametrize(("flaw", "remark"), [("close", "exited with status 1"), ("linger", "used more than")])
def test_nothing_after_the_leg_is_a_fault(processes, flaw, remark):
    record = processes.play(processes.entrant("listener", flaw), deals=1, move_ms=100, bank_ms=100)
    assert not record.replay.faults
    assert f"After the leg was over, the bot {remark}" in record.logs[0].output[0]


def test_a_plain_bot_keeps_its_own_methods():
    class Older(Lowest):
        start = 0

        def close(self, *arguments):
            raise AssertionError

        on_start = on_event = on_deal_end = on_close = close

    assert not play_here(spec_for(deals=1, mirror=False), Older).replay.faults
    assert play_matches([Older] * 4, matches=1, deals=1)[0].mean == 1.5
    assert ask(Older(), view_of("3S 4S")).text == "3S"


def test_an_author_who_forgot_the_base_class_is_told_once(capsys):
    class Forgetful(Lowest):
        def on_deal_end(self, result):
            raise AssertionError

    play_matches([Forgetful, Lowest, Lowest], matches=1, deals=1)
    said = capsys.readouterr().err
    assert said == "The arena will not call on_deal_end unless Forgetful extends arena_sdk.ListeningBot.\n"


def test_ask_explains_that_it_needs_an_instance():
    with pytest.raises(TypeError, match=r"as in ask\(Lowest\(\), view\)"):
        ask(Lowest, view_of("3S 4S"))
