"""Each starter in another language hears every event, takes parameters, and plays the same with --fast."""

import os
import shlex
import shutil
import subprocess

import pytest

from arena.records.limits import Limits
from arena.records.match import MatchSpec
from arena.referee.playback import Playback
from arena.service.authoring.fast import FastWorkbench
from arena.service.authoring.parameters import declared_by
from arena.service.authoring.starters import Language, build_command, write_starter
from arena.service.authoring.workbench import Workbench
from arena.service.bots.house_code import house_entrants
from arena.service.home import Home
from arena_sdk import Rules
from tests.support.services import missing

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

# The program that is needed, the strategy's file, and what makes the two hooks print a line each.
HOOKS = {
    "stdio": (
        "cc",
        "bot.c",
        {
            "(void)setup;": 'double a = parameter("a", 1, 0, 2); int n = whole_parameter("n", 2, 1, 6);'
            'fprintf(stderr, "%g %d\\n", a, n);',
            "(void)event;": 'fputs("event\\n", stderr);',
        },
    ),
    "javascript": (
        "node",
        "bot.js",
        {
            "_parameters) {": 'p) { console.log(`${p.number("a", 1, 0, 2)} ${p.whole("n", 2, 1, 6)}`);',
            "(_event) {": '(_event) { console.log("event");',
        },
    ),
    "java": (
        "javac",
        "Bot.java",
        {
            "Parameters parameters) {": "Parameters p) { "
            'System.out.println(p.number("a", 1, 0, 2) + " " + p.whole("n", 2, 1, 6));',
            "(Json event) {": '(Json event) { System.out.println("event");',
        },
    ),
    "rust": (
        "cargo",
        "src/main.rs",
        {
            "_view: &View) {": "_view: &View) { use arena_sdk::parameter; "
            'println!("{} {}", parameter("a", 1.0, 0.0, 2.0), parameter("n", 2usize, 1, 6));',
            "_event: &Event) {": '_event: &Event) { println!("event");',
        },
    ),
}


@pytest.fixture(params=HOOKS)
def bot(request, tmp_path):
    program, file, changes = HOOKS[request.param]
    if not shutil.which(program):
        missing(program)
    write_starter(folder := tmp_path / request.param, Language(request.param))
    text = (folder / file).read_text()
    for old, new in changes.items():
        text = text.replace(old, new)

    def build(environment):
        (folder / file).write_text(text)
        if command := build_command(folder):
            subprocess.run(shlex.split(command), cwd=folder, env=os.environ | environment, check=True)

    if request.param == "rust":
        with request.getfixturevalue("cargo_cache")() as environment:
            build(environment)
    else:
        build({})
    return folder


def test_hooks_and_parameters_work_alike_with_and_without_fast(bot):
    limits, records = Limits(move_ms=2000), []
    for opened in (FastWorkbench, lambda home: Workbench(home, "none")):
        with opened(Home.default()) as workbench:
            declared = declared_by(workbench, workbench.prepare(str(bot)).entrant, limits)
            assert repr(declared) == "{'a': Parameter(1.0, 0.0, 2.0), 'n': Parameter(2, 1, 6)}"
            ours = workbench.prepare(str(bot)).entrant.model_copy(update={"parameters": {"a": 0.25, "n": 5}})
            entrants = (ours, *[house_entrants()["greedy"]] * 3)
            rules = Rules.preset("party", players=4)
            records.append(
                workbench.play(
                    MatchSpec(rules=rules, entrants=entrants, seed="s", deals=6, mirror=False, limits=limits)
                )
            )
    fast, plain = (record.replay.legs[0].deals for record in records)
    assert [deal.moves for deal in fast] == [deal.moves for deal in plain]
    playback = Playback(records[0].replay, 0)
    assert any(step.bot == 0 and step.decision.kind == "exchange" for step in list(playback))
    events = len(playback.game.take_events(fast[0].players.index(0)))
    for record in records:
        assert record.replay.faults == ()
        assert record.logs[0].output[0].splitlines() == ["0.25 5", *["event"] * events]
