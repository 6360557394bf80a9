"""How much faster is the engine in Rust? It needs cargo, and `make native`.

playouts:     random turns a second, each listing the legal moves and making one, beside Python's `Deal`.
outside:      the same under `uecda`, beside another simulator: `outside -- COMMAND`. The command is given a number of
              deals, plays them at random, and prints the number of turns.
environment:  steps a second of the batched environment against `lowest`, in classic legs of 10 deals, with the engine
              and without. Only `step` is timed, since the choice of actions is the author's.

The two sides take turns in short rounds, and are timed by CPU time. Each ratio is the median of the rounds'.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from arena_sdk import native, rl
from benchmarks.bots.environments import any_action
from benchmarks.bots.playouts import president, turns_per_second

TARGETS = {"classic": 40, "uecda": 20, "big-two": 20}
ENVIRONMENT_TARGET = 50
CRATE = Path(__file__).parents[2] / "sdk/rust/rules"
DEALS_A_SECOND = 100_000


def built_program() -> str:
    line = ["cargo", "build", "--release", "--example", "playouts", "--message-format", "json-render-diagnostics"]
    return next(
        filter(
            None, (json.loads(said).get("executable") for said in subprocess.check_output(line, cwd=CRATE).splitlines())
        )
    )


def program_turns(command: list[str], preset: list[str], seconds: float) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    turns = int(subprocess.check_output([*command, str(int(seconds * DEALS_A_SECOND)), *preset]))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return turns / (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def environment(in_rust: bool, tables: int) -> Callable[[float], float]:
    os.environ["ARENA_NATIVE"] = str(int(in_rust))
    env = rl.vector_env(num_envs=tables, opponents="lowest", deals=10)
    observations = env.reset(seed=1)[0]

    def steps_per_second(seconds: float) -> float:
        nonlocal observations
        made, spent = 0, 0.0
        while spent < seconds:
            actions, started = any_action(observations), time.process_time()
            observations = env.step(actions)[0]
            made, spent = made + tables, spent + time.process_time() - started
        return made / spent

    return steps_per_second


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=["playouts", "outside", "environment"])
    parser.add_argument("command", nargs="*")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=0.4, help="for each side in each round, roughly")
    options = parser.parse_intermixed_args()
    if (options.trial == "outside") != bool(options.command):
        parser.error("a command goes with `outside`, and only with that")
    if options.trial == "playouts":
        program, random = built_program(), Random(1)
        rows = {
            preset: (
                partial(turns_per_second, president(preset, random)),
                partial(program_turns, [program], [preset]),
                target,
            )
            for preset, target in TARGETS.items()
        }
    elif options.command:
        ours = partial(program_turns, [built_program()], ["uecda"])
        rows = {"uecda": (partial(program_turns, options.command, []), ours, 1)}
    else:
        native.required_engine()
        rows = {"classic": (environment(False, 256), environment(True, 256), ENVIRONMENT_TARGET)}
    print(f"{'A second':10}{'Outside' if options.command else 'Python':>12}{'Rust':>14}{'ratio':>8}{'target':>8}")
    met = True
    for name, (other, rust, target) in rows.items():
        other(options.seconds)  # Python works out each position the first time that it meets it.
        rounds = [(other(options.seconds), rust(options.seconds)) for _ in range(options.rounds)]
        slow, fast = map(median, zip(*rounds, strict=True))
        ratio = median(fast / slow for slow, fast in rounds)
        print(f"{name:10}{slow:12,.0f}{fast:14,.0f}{ratio:8.1f}{target:8}", flush=True)
        met &= ratio >= target
    sys.exit(not met)


if __name__ == "__main__":
    main()
