"""The starters that bring their own runtime: JavaScript and Java."""

import os
import shutil
import subprocess
from contextlib import closing

import pytest

from arena.sandbox import SandboxSettings, open_sandbox
from arena.sandbox.bundles import pack
from arena.service.authoring.starters import Language, build_command, build_starter, write_starter
from arena_sdk import Rules
from tests.support.engines.stand_in_images import use_stand_in
from tests.support.sandboxed_matches import SandboxedMatches
from tests.support.services import missing

pytestmark = pytest.mark.slow

# Offers, exchanges of several cards, and wild sequences.
RULES = Rules.preset("party", players=3, sequences=True, jokers=2, joker="wild", exchange=(3,))
# The strategy's file, a line in it, and what makes it print the time that it has.
PRINTING = {
    "javascript": ("bot.js", "export function play(turn, _timeLeft) {", "console.log(_timeLeft());"),
    "java": ("Bot.java", "public String play(Json turn, Countdown time) {", "System.out.println(time.millisLeft());"),
}


@pytest.fixture(params=PRINTING)
def bot(request, tmp_path):
    if not all(map(shutil.which, ("node", "javac"))):
        missing("Node.js and a JDK")
    write_starter(tmp_path / request.param, Language(request.param))
    return tmp_path / request.param


def plays_as_the_python_starter(bot, sandbox, scratch):
    file, line, printing = PRINTING[bot.name]
    (bot / file).write_text((bot / file).read_text().replace(line, line + printing))
    write_starter(scratch / "python", Language.PYTHON)
    with closing(SandboxedMatches(sandbox, scratch)) as matches:
        ours, python = (
            matches.play(matches.entrant(str(each)), rules=RULES, deals=8) for each in (bot, scratch / "python")
        )
    assert ours.replay.faults == (), ours.logs[0].output
    played = [[(deal.exchange, deal.moves) for deal in each.replay.legs[0].deals] for each in (ours, python)]
    assert played[0] == played[1]
    return ours.logs[0].output[0]


@pytest.mark.docker
def test_it_is_built_from_its_dockerfile_and_plays_in_a_container(bot, tmp_path):
    settings = SandboxSettings(private_build_images=["docker.io/arena-test/*"])
    with open_sandbox("docker", settings, tmp_path / "state") as sandbox:
        use_stand_in(bot, sandbox)
        times = list(map(float, plays_as_the_python_starter(bot, sandbox, tmp_path).split()))
    assert times and 0 < max(times) <= 200


def test_it_passes_its_test_and_plays_with_no_docker(bot, tmp_path):
    if command := build_command(bot):
        assert build_starter(bot, Language.JAVA, command) is None
    test = ["java", "-cp", "classes", "BotTest.java"] if bot.name == "java" else ["node", "--test"]
    assert "ok" in subprocess.check_output(test, cwd=bot, text=True).replace("✔", "ok")
    assert pack(bot, tmp_path / "bundle", SandboxSettings()).warnings == ()
    with open_sandbox("none", SandboxSettings(), tmp_path / "state") as sandbox:
        assert "no `" not in sandbox.build(tmp_path / "bundle", tmp_path / "artifact").log
        matches = SandboxedMatches(sandbox, tmp_path)
        assert matches.play(matches.entrant(str(bot)), deals=1).replay.faults == ()
    if bot.name == "java":
        later = (bot / "classes/Bot.class").stat().st_mtime + 60
        os.utime(bot / "Bot.java", (later, later))
        (warning,) = pack(bot, tmp_path / "bundle", SandboxSettings()).warnings
        assert warning.startswith("For --sandbox none: Bot.java changed after the last build. Run: javac")
