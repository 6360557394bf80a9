import json
import os
import subprocess
import sys

import pytest

from arena_sdk import wire
from arena_sdk.bridge import child as child_module
from arena_sdk.bridge import failures
from arena_sdk.bridge.child import Child
from arena_sdk.bridge.failures import BridgeError
from arena_sdk.bridge.lines import read_answer, read_parameters, request_line
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import Rules

START = pb.RefereeMessage(id=1, start=pb.Start(rules=wire.write_rules(Rules()), deals=10, seed=2**53 - 1))
TURN = pb.RefereeMessage(
    id=2,
    events=[pb.Event(played=pb.Played(seat=0, move="3S")), pb.Event()],
    turn=pb.Choice(legal_moves=["4H", "pass"], hand="4H", table="3S", counts=[2, 1, 3], seat=1),
)
OFFER = pb.RefereeMessage(id=3, offer=pb.Choice(legal_moves=["2S"]))
EXCHANGE = pb.RefereeMessage(id=4, exchange=pb.Exchange(count=1, hand="3S 2S"))


def program(source):
    return [sys.executable, "-S", "-c", "import os, sys; input()\n" + source]


def test_a_message_is_flat_json_with_its_zeros_written_out():
    assert json.loads(request_line(TURN)) == {
        "type": "turn",
        "id": 2,
        "bank_ms": 0,
        "legal_moves": ["4H", "pass"],
        "hand": "4H",
        "table": "3S",
        "counts": [2, 1, 3],
        "seat": 1,
        "events": [{"type": "played", "seat": 0, "move": "3S", "out_of_turn": False}, {"type": "unknown"}],
    }


def test_a_turn_or_an_offer_has_every_field_of_the_protocol_in_its_order():
    """Their lines are written by hand, so a new field would otherwise be missed."""
    outer = [field.name for field in pb.RefereeMessage.DESCRIPTOR.fields if not field.containing_oneof]
    for message in (TURN, OFFER):
        assert list(json.loads(request_line(message))) == ["type", *pb.Choice.DESCRIPTOR.fields_by_name, *outer]


def test_the_start_has_every_option_and_the_seed_as_a_number():
    start = json.loads(request_line(START))
    assert (Rules(**start["rules"]), start["seed"], start["clock"]) == (Rules(), 2**53 - 1, None)


@pytest.mark.parametrize(
    ("message", "line", "answer"),
    [
        (START, '{"ready": true}', pb.BotMessage(ready=pb.Ready())),
        (TURN, '{"id": 2, "move": "4H", "note": "why"}', pb.BotMessage(move="4H", note="why")),
        (TURN, '{"move": "pass", "give": null, "decline": false, "note": null}', pb.BotMessage(move="pass")),
        (TURN, '{"move": "4H", "note": "\\ud800' + "x" * 5000 + '"}', pb.BotMessage(move="4H", note="?" + "x" * 999)),
        (OFFER, '{"move": "2S"}', pb.BotMessage(move="2S")),
        (OFFER, '{"decline": true}', pb.BotMessage(decline=pb.Decline())),
        (EXCHANGE, '{"give": "3S"}', pb.BotMessage(give="3S")),
    ],
    ids=range(7),
)
def test_answers(message, line, answer):
    assert read_answer(line, message) == answer


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("{'move': '4H'}", "not JSON on one line"),
        ("{", "not JSON on one line"),
        ('{"move": "4H"}{"move": "4H"}', "Extra data, at character 15"),
        ("{}", "no answer in it"),
        ('{"Move": "4H"}', 'it has "Move"'),
        ('{"decline": true}', 'it has "decline"'),
        ('{"move": "4H", "give": "4H"}', 'it has "move", "give"'),
        ('{"move": ["4H"]}', '"move" must be a string'),
        ('{"move": 0}', '"move" must be a string'),
        ('{"move": "4H", "note": 3}', '"note" must be a string'),
        ('{"id": 1, "move": "4H"}', "its id is 1, not 2"),
        pytest.param('{"move": ' + "[" * 50_000, "nested too deeply|not JSON", id="deep"),
    ],
)
def test_a_bad_answer_is_explained(line, reason):
    with pytest.raises(ValueError, match=reason):
        read_answer(line, TURN)


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        (
            "sys.exit('out of cheese')",
            1,
            ["out of cheese", 'exited with status 1 before it answered message 2 ("turn")'],
        ),
        ("sys.exit(7)", 7, ["exited with status 7"]),
        ("os.kill(os.getpid(), 9)", 137, ["killed by signal 9 (Killed"]),
        ("pass", 1, ["must go on reading lines"]),
        ("print('{move: 4H}', flush=True); input()", 1, ["wrote: {move: 4H}", 'like: {"move": "3S 3H"}']),
        ("print('{' + ' x' * 100_000, flush=True); input()", 1, ["longer than 60,000 bytes"]),
        ("os.write(1, b'\\xff\\xfe\\x00\\n')", 1, ["not an answer: \ufffd\ufffd", "ended before it answered"]),
    ],
)
def test_a_failing_program_is_explained(capfd, source, status, words):
    with pytest.raises(BridgeError) as failure, Child(program(source)) as child:
        child.answer(TURN)
    log = capfd.readouterr().err
    assert failure.value.status == status
    assert [phrase for phrase in words if phrase not in log] == []


def test_a_program_that_closes_its_output_is_explained_and_ended(capfd, monkeypatch):
    monkeypatch.setattr(failures, "_EXIT_SECONDS", 0.05)
    with pytest.raises(BridgeError), Child(program("os.close(1); import time; time.sleep(600)")) as child:
        child.answer(TURN)
    assert "closed its standard output" in capfd.readouterr().err


def test_stray_prints_are_logged_and_the_answer_still_counts(capfd):
    source = r"""os.write(1, b'thinking\n\n' + b'x' * 60_000 + b'{"move": "3S"}\n\xef\xbb\xbf {"move": "4H"}\r\n')"""
    with Child(program(source)) as child:
        assert child.answer(TURN).move == "4H"
    log = capfd.readouterr().err
    assert "not an answer: thinking" in log
    assert log.count("Print anything else to standard error") == 1


def test_silence_at_the_start_suggests_a_flush(monkeypatch, tmp_path):
    told, gate = [], tmp_path / "gate"
    monkeypatch.setattr(child_module, "_SILENCE_SECONDS", 0.01)
    monkeypatch.setattr(child_module, "tell", lambda text: (told.append(text), gate.touch()))
    source = f"import time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.01)\nprint('{{\"ready\": true}}')"
    with Child(program(source)) as child:
        assert child.answer(START).HasField("ready")
    assert "flush" in told[0]


@pytest.mark.parametrize(
    ("command", "reason"),
    [("./absent", "No such file"), ("mine", "write ./mine"), ("./mine", "interpreter"), ("./data", "denied")],
)
def test_a_program_that_cannot_start_is_explained(capfd, tmp_path, monkeypatch, command, reason):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").touch()
    (tmp_path / "mine").write_text("#!/no/such/interpreter\n")
    (tmp_path / "mine").chmod(0o755)
    with pytest.raises(BridgeError):
        Child([command])
    assert reason in capfd.readouterr().err


def test_run_by_hand_it_says_how_to_play():
    environment = {name: value for name, value in os.environ.items() if name != "ARENA_ADDRESS"}
    command = [sys.executable, "-m", "arena_sdk.bridge", "./bot"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "arena play FOLDER" in done.stderr


@pytest.mark.parametrize(
    ("declared", "reason"),
    [
        ("[1]", "are declared as in"),
        ('{"a": [1, 0, 2]}', "are declared as in"),
        ('{"a b": {"default": 1, "low": 0, "high": 2}}', "letters, digits and _"),
        ('{"a": {"default": 3, "low": 0, "high": 2}}', "a needs three numbers"),
        ('{"a": {"default": "1", "low": 0, "high": 2}}', "a needs three numbers"),
        ('{"a": {"default": 0.5, "low": 0, "high": 2, "whole": true}}', "three whole numbers"),
    ],
)
def test_badly_declared_parameters_are_explained(declared, reason):
    with pytest.raises(ValueError, match=reason):
        read_parameters(f'{{"ready": true, "parameters": {declared}}}')
