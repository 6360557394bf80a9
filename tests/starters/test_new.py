import io
import shutil
import subprocess
import sys
import zipfile

import pytest

from arena.records.errors import ArenaError
from arena.service.authoring.starters import Language, starter_files, starter_zip, write_starter
from arena.shipped import example_bots, shipped
from tests.support.cli import arena, arena_json


@pytest.mark.slow
def test_a_python_bot_passes_its_test_and_the_check_with_no_docker_make_or_git(tmp_path, plain_pytest):
    bare = {"PATH": str(tmp_path), "DOCKER_HOST": f"unix://{tmp_path}/no-engine"}
    assert "arena check 'Zoë bot'" in arena("new", "Zoë bot", cwd=tmp_path, env=bare).stdout
    folder = tmp_path / "Zoë bot"
    assert (folder / "README.md").read_text("utf-8").startswith("# Zoë bot\n")
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, check=True)
    report = arena_json("check", ".", "--sandbox", "none", cwd=folder, env=bare)
    assert report["passed"]
    assert report["unverified"]


@pytest.mark.slow
def test_a_bot_made_from_an_example_has_its_code_and_passes_its_test(tmp_path, plain_pytest):
    made = arena_json("new", tmp_path / "mine", "--from", "montecarlo")
    for file in example_bots()["montecarlo"].glob("*.py"):
        assert (tmp_path / "mine" / file.name).read_bytes() == file.read_bytes() and file.name in made["files"]
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path / "mine", check=True)


@pytest.mark.parametrize(
    ("language", "example", "reason"),
    [(Language.PYTHON, "../starters", "Choose from random, lowest"), (Language.JAVA, "thrifty", "is in Python")],
)
def test_an_example_that_cannot_be_copied_makes_nothing(tmp_path, language, example, reason):
    with pytest.raises(ArenaError, match=reason):
        write_starter(tmp_path / "mine", language, example)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_with_no_compiler_the_bot_is_written_and_the_next_step_is_named(tmp_path):
    made = arena("new", "greedy", "--lang", "Rust", cwd=tmp_path, env={"PATH": str(tmp_path)})
    assert "cargo is not on the PATH" in made.stderr
    assert "Build it now, and again after each change. In its folder: cargo bot" in made.stdout
    assert "check ./greedy" in made.stdout
    assert "cargo bot" in arena("check", tmp_path / "greedy", "--sandbox", "none", status=1).stderr


def test_a_compilers_output_stays_out_of_the_json(tmp_path):
    (tmp_path / "cc").write_text("#!/bin/sh\necho no static library; exit 3\n")
    (tmp_path / "cc").chmod(0o755)
    report = arena_json("new", tmp_path / "c", "--lang", "stdio", env={"PATH": str(tmp_path)})
    assert (report["ready"], report["language"], report["folder"]) == (False, "stdio", str(tmp_path / "c"))
    assert {"Dockerfile", "README.md", "test.c"} <= set(report["files"])


@pytest.mark.parametrize("taken", ["bot.c", "notes.txt", ".gitignore"])
def test_nothing_is_overwritten(tmp_path, taken):
    (tmp_path / taken).write_text("mine")
    with pytest.raises(ArenaError, match=f"already holds {taken}"):
        write_starter(tmp_path, Language.STDIO)
    with pytest.raises(ArenaError, match="is a file"):
        write_starter(tmp_path / taken, Language.STDIO)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {taken: "mine"}


def test_a_fresh_repository_is_empty_enough(tmp_path):
    (tmp_path / ".git").mkdir()
    assert write_starter(tmp_path, Language.PYTHON) == ["README.md", "bot.py", "test_bot.py"]


@pytest.mark.parametrize("name", ["house:me", "x" * 65, "a\x1bb"])
def test_a_name_that_the_ladder_would_refuse_makes_nothing(tmp_path, name):
    with pytest.raises(ArenaError, match="name"):
        write_starter(tmp_path / name, Language.PYTHON)
    assert list(tmp_path.iterdir()) == []


def test_on_macos_the_c_bot_is_not_linked_statically_except_in_docker(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(shutil, "which", lambda name: name == "clang")
    write_starter(tmp_path, Language.STDIO)
    assert 'build = "clang -O2 -o bot ' in (tmp_path / "bot.toml").read_text()
    assert "cc -O2 -static" in (tmp_path / "Dockerfile").read_text()


def test_a_rust_bot_carries_the_crate_and_the_one_proto_file():
    files = starter_files("mybot", Language.RUST)
    assert files["vendor/proto/president_v1.proto"] == (shipped("proto") / "president_v1.proto").read_bytes()
    assert {"vendor/sdk/rust/build.rs", ".cargo/config.toml", "Dockerfile"} <= files.keys()


@pytest.mark.parametrize("language", Language)
def test_the_zip_holds_the_same_files_in_one_folder(language):
    with zipfile.ZipFile(io.BytesIO(starter_zip("mybot", language))) as archive:
        unpacked = {name: archive.read(name) for name in archive.namelist()}
    assert unpacked == {f"mybot/{path}": content for path, content in starter_files("mybot", language).items()}
    with pytest.raises(ArenaError):
        starter_zip("../mybot", language)


@pytest.mark.parametrize("example", ["learner", "sb3"])
def test_a_learning_example_says_that_it_must_be_trained(tmp_path, example):
    assert "Train it first" in arena("new", tmp_path / "mine", "--from", example).stdout
    assert {"bot.py", "train.py", "requirements.txt"} < {file.name for file in (tmp_path / "mine").iterdir()}
    assert (tmp_path / "mine" / "README.md").read_text().startswith("# mine\n")
