"""What both sandboxes promise."""

import asyncio
import json
import shutil
import subprocess

import psutil
import pytest

from arena.records.errors import PlatformError, SubmissionError
from arena.records.limits import Limits
from arena.sandbox import Exit
from arena.sandbox.packages.target import TargetPlatform
from tests.sandbox.running import build, containers_of, owner_of, printed, run_alone, seat_socket
from tests.sandbox.uploads import elf, folder_of
from tests.support.services import missing
from tests.support.waiting import wait_for

RUNS_ITS_ARGUMENT = {"bot.py": "import os, sys, time; exec(sys.argv[1])", "données/a b.txt": "é"}


def python(sandbox, code):
    program = build(sandbox, RUNS_ITS_ARGUMENT).program
    return program.model_copy(update={"command": (*program.command, code)})


def test_how_a_bot_ends(either):
    assert run_alone(either, python(either, "sys.exit('bye')")) == (Exit(1), "bye\n")
    assert run_alone(either, python(either, "os.kill(os.getpid(), 9)")) == (Exit(137, out_of_memory=False), "")


def test_what_a_bot_is_given(either, monkeypatch):
    for name in ("ARENA_TOKEN", "ARENA_DATABASE_URL", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "secret")
    code = "import json; print(json.dumps([open('données/a b.txt').read(), hash('a'), dict(os.environ)]))"
    text, hashed, environment = json.loads(run_alone(either, python(either, code))[1])
    assert (text, hashed) == ("é", 4644417185603328019)
    assert "secret" not in environment.values()
    assert environment["OMP_NUM_THREADS"] == environment["PYTHONUNBUFFERED"] == "1"
    assert environment["ARENA_ADDRESS"].startswith("unix:/")


def test_the_meter_tells_work_from_sleep_and_outlives_the_bot(either):
    work = "while time.process_time() < 0.3: pass"
    program = python(either, f"if not os.fork():\n {work}\n print('rested')\ntime.sleep(600)")

    async def watch(address):
        bot = await either.start(program, Limits(), address, {})
        seen = []
        wait_for(lambda: seen.append(bot.meter.runnable()) or "rested" in bot.output())
        wait_for(lambda: not bot.meter.runnable())
        used = bot.meter.cpu_ns()
        await bot.stop()
        await bot.stop()
        assert any(seen) and 0.3e9 <= used < 2e9
        assert bot.meter.cpu_ns() >= used and not bot.meter.runnable()

    with seat_socket(either) as address:
        asyncio.run(watch(address))


def test_stopping_finishes_even_if_cancelled(either):
    program = python(either, "print('up'); os.fork(); time.sleep(600)  # marked-" + owner_of(either))

    def family():
        return [
            each for each in psutil.process_iter(["cmdline"]) if program.command[-1] in (each.info["cmdline"] or ())
        ]

    async def cancel(address):
        bot = await either.start(program, Limits(), address, {})
        wait_for(lambda: bot.output() and len(family()) >= 2)
        for call in (bot.exited, bot.stop):
            task = asyncio.create_task(call())
            await asyncio.sleep(0)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
        assert await bot.exited() == Exit(137)

    with seat_socket(either) as address:
        asyncio.run(cancel(address))
    wait_for(lambda: not family())


@pytest.mark.docker
def test_a_start_that_is_cancelled_leaves_no_container(in_docker):
    program = python(in_docker, "time.sleep(600)")

    async def cancel(address):
        task = asyncio.create_task(in_docker.start(program, Limits(), address, {}))
        await asyncio.sleep(0)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    with seat_socket(in_docker) as address:
        asyncio.run(cancel(address))
    assert containers_of(owner_of(in_docker)) == []


def test_a_program_that_is_not_installed_is_our_fault(either):
    program = python(either, "")
    assert either.installed() == {program.artifact}
    either.install(program, fetch=lambda: pytest.fail("it is installed already"))
    for _ in range(2):
        either.uninstall(program.artifact)
    assert either.installed() == set()
    with pytest.raises(PlatformError):
        run_alone(either, program)


def test_a_compiled_program_behind_a_script_from_windows(either, tmp_path):
    if not shutil.which("cc"):
        missing("a C compiler")
    folder = folder_of(tmp_path / "c", {"a.c": '#include <stdio.h>\nint main() { puts("from C"); }'})
    subprocess.run(["cc", "-o", "my bot", "a.c"], cwd=folder, check=True)
    (folder / "my bot").chmod(0o644)
    folder_of(folder, {"run": '#!/usr/bin/env sh\r\n"./my bot"\r\n', "bot.toml": "command = './run'"})
    assert printed(either, folder) == "from C\n"


def test_a_program_that_cannot_be_executed_is_a_bot_that_exits(either):
    program = build(either, {"run": "#!/no/such/shell\n", "bot.toml": "command = './run'"}).program
    ended, output = run_alone(either, program)
    assert ended.status in (126, 127) and "./run" in output and "No such file" in output


OTHER = elf(183 if TargetPlatform.host().platform.architecture == "amd64" else 62)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"bot": OTHER}, r"(?s)bot was built for Linux on a.*cargo build --release --target \w+-unknown-linux-musl"),
        ({"bot": b"\xcf\xfa\xed\xfe" + bytes(60)}, "built for macOS"),
        ({"bot.exe": b"MZ" + bytes(58) + b"\x40\0\0\0PE\0\0"}, "built for Windows"),
        (
            {"out/bot": OTHER, "Dockerfile": "", "bot.toml": "command = 'python -m arena_sdk.bridge ./out/bot'"},
            r"docker build --platform linux/a\w+64 --output out \.",
        ),
    ],
)
def test_a_program_for_another_machine_is_refused_with_the_cure(either, files, message):
    with pytest.raises(SubmissionError, match=message):
        build(either, files)


@pytest.mark.docker
def test_both_sandboxes_build_the_same_program(new_sandbox):
    assert build(new_sandbox("none"), RUNS_ITS_ARGUMENT) == build(new_sandbox("docker"), RUNS_ITS_ARGUMENT)


def test_without_docker_a_dockerfile_is_passed_over_aloud(new_sandbox):
    plain = new_sandbox("none")
    assert "Dockerfile was not used" in build(plain, {"bot.py": "", "Dockerfile": "FROM scratch"}).log
    with pytest.raises(SubmissionError, match="Dockerfile cannot be used with --sandbox none"):
        build(plain, {"bot.js": "", "Dockerfile": "FROM scratch"})
