import os
import shutil
import subprocess
from pathlib import Path

import pytest

from arena.referee import grpc_server
from arena.sandbox import SandboxSettings, open_sandbox
from arena.service.authoring.starters import Language, write_starter
from arena_sdk import Rules
from tests.support.cli import arena, arena_json
from tests.support.pages import code_blocks
from tests.support.sandboxed_matches import SandboxedMatches

# The first build of the Rust SDK's dependencies can be slow on a busy machine.
pytestmark = pytest.mark.timeout(900)
PLAIN = ("--sandbox", "none")
NARRATORS = Path(__file__).with_name("narrators")


@pytest.fixture
def python_bot(tmp_path):
    write_starter(tmp_path / "python", Language.PYTHON)
    return tmp_path / "python"


def moves(replay):
    legs = arena_json("replay", "export", replay)["legs"]
    return [(deal["exchange"], deal["moves"]) for leg in legs for deal in leg["deals"]]


def needs_a_loader(executable):
    return b"/ld-linux" in executable.read_bytes()[:4096]


@pytest.mark.docker
def test_python_rust_and_c_sit_together_in_docker_and_play_alike(python_bot, rust_bot, c_bot, tmp_path):
    # The starters share one strategy. These rules bring offers, exchanges of several cards, and wild sequences.
    rules = ("--rules", "party", "--set", "sequences=true", "--set", "jokers=2", "--set", "joker=wild")
    terms = (*rules, "--set", "exchange=[3]", "--seed", "1", "--no-mirror", "--deals", "20")
    mixed = arena_json("play", python_bot, rust_bot, c_bot, *terms, "--replay", tmp_path / "mixed.replay")
    assert (mixed["bots"], mixed["faults"], sum(mixed["points"])) == (["python", "rust", "stdio"], [], 60)
    arena("play", *[python_bot] * 3, *terms, *PLAIN, "--replay", tmp_path / "python.replay")
    assert moves(tmp_path / "mixed.replay") == moves(tmp_path / "python.replay")


def test_the_rust_bot_is_static_and_passes_the_check(rust_bot):
    assert not needs_a_loader(rust_bot / "target/release/bot")
    assert arena_json("check", rust_bot, *PLAIN)["passed"]


def test_the_rust_bot_and_its_sdk_pass_their_tests(rust_bot, cargo_cache):
    command = ["cargo", "test", "--release", "--workspace"]
    with cargo_cache() as environment:
        (rust_bot / "src/main.rs").touch()  # Another test may have built another main.rs since.
        done = subprocess.run(command, cwd=rust_bot, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "keeps_a_pair_together ... ok" in done.stdout
    assert "the_view_follows_the_events ... ok" in done.stdout


@pytest.mark.parametrize(
    ("address", "words"), [("", "arena play . lowest"), ("unix:{folder}/absent", "Cannot reach the referee at unix:")]
)
def test_the_rust_bot_explains_a_missing_referee(rust_bot, address, words):
    environment = {"ARENA_ADDRESS": address.format(folder=rust_bot)}
    done = subprocess.run([rust_bot / "target/release/bot"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert words in done.stderr


def test_the_c_bot_is_static_and_passes_the_check_and_its_test(c_bot, tmp_path):
    assert not needs_a_loader(c_bot / "bot")
    assert arena_json("check", c_bot, *PLAIN)["passed"]
    strict = ["cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-o", tmp_path / "test"]
    subprocess.run([*strict, "test.c", "bot.c", "json.c"], cwd=c_bot, check=True)
    assert subprocess.check_output([tmp_path / "test"]) == b"ok\n"


def test_an_old_build_is_pointed_out(c_bot, tmp_path):
    folder = shutil.copytree(c_bot, tmp_path / "old")
    later = (folder / "bot").stat().st_mtime + 60
    os.utime(folder / "bot.c", (later, later))
    warning = arena("check", folder, *PLAIN).stderr
    assert "bot.c" in warning
    assert "-o bot main.c" in warning


@pytest.mark.slow
def test_a_bridged_programs_garbage_reaches_its_author(tmp_path):
    (tmp_path / "bot.toml").write_text('command = ["python", "-m", "arena_sdk.bridge", "./bot"]')
    (tmp_path / "bot").write_text("#!/bin/sh\nread start\necho hello\necho '{ready}'\nread never\n")
    report = arena_json("check", tmp_path, *PLAIN, status=1)
    assert "not an answer: hello" in report["output"]
    assert "The program wrote: {ready}" in report["output"]


@pytest.mark.slow
def test_the_docs_shell_script_plays_as_lowest_does(tmp_path):
    folder = tmp_path / "shell"
    folder.mkdir()
    (folder / "bot.toml").write_text(code_blocks("other-languages.md", "toml")[0])
    (folder / "bot").write_text(code_blocks("other-languages.md", "sh")[-1])
    terms = ("random", "greedy", *PLAIN, "--rules", "party", "--set", "exchange=[2]", "--seed", "1", "--no-mirror")
    shell, lowest = (arena_json("play", bot, *terms) for bot in (folder, "lowest"))
    assert (shell["faults"], shell["points"]) == ([], lowest["points"])


def test_rust_sees_what_python_sees_even_over_tcp(tmp_path, cargo_cache, monkeypatch):
    monkeypatch.setattr(grpc_server, "UNIX_SOCKETS", False)
    write_starter(tmp_path / "rust", Language.RUST)
    shutil.copy(NARRATORS / "bot.py", tmp_path)
    with cargo_cache() as environment:
        # Cargo goes by a file's age, so it must be newer than whatever another test built while this one waited.
        shutil.copy(NARRATORS / "main.rs", tmp_path / "rust/src")
        subprocess.run(["cargo", "bot"], cwd=tmp_path / "rust", env=os.environ | environment, check=True)
    rules = Rules.preset("uecda", suit_lock=False, decks=3, bomb_out_of_turn=True)
    with open_sandbox("none", SandboxSettings(), tmp_path / "state") as sandbox:
        sandboxed = SandboxedMatches(sandbox, tmp_path)
        rust, python = (
            sandboxed.play(sandboxed.entrant(str(tmp_path / bot)), rules=rules, deals=12) for bot in ("rust", "bot.py")
        )
    assert (rust.replay.faults, rust.logs[0].notes) == ((), python.logs[0].notes)
    assert any(note.text.endswith("true true") for note in rust.logs[0].notes), "no revolution was seen"


@pytest.fixture(scope="module")
def expert(tmp_path_factory, cargo_cache):
    folder = tmp_path_factory.mktemp("expert") / "expert"
    with cargo_cache() as environment:
        assert arena_json("new", folder, "--from", "expert", env=environment)["ready"]
    return folder


@pytest.mark.parametrize("rules", ["classic", "uecda", "party", "red-three", "big-two"])
def test_the_expert_outplays_lowest_without_a_fault(expert, rules):
    terms = ("--rules", rules, "--set", "players=3", "--deals", "3", "--seed", "1")
    result = arena_json("play", f"{expert}:most_guesses=1", "lowest", "lowest", *PLAIN, *terms)
    assert result["faults"] == [] and result["points"][0] > max(result["points"][1:])
