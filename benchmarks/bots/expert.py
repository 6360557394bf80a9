"""How strong is the example bot `expert`, under the default clock? Build it with `cargo bot` in examples/expert, then:

    python -m benchmarks.bots.expert                                  # against three montecarlo, under classic
    python -m benchmarks.bots.expert --client FOLDER -- ./client -p {port}   # against four UECda clients, under uecda

It also prints the CPU time that each side took, so that `--guesses` can make the two equal.
"""

import argparse
import gc
import json
import os
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from arena_sdk import Card, LegSetup, ListeningBot, Move, Rules, View, format_cards, parse_cards, wire
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.matches import play_matches
from arena_sdk.president import Event
from benchmarks.bots.uecda_clients import Bridged

PROGRAM = Path(__file__).parents[2] / "examples/expert/target/release/bot"
TARGET = 1.65
CLOCK = pb.Clock(move_ms=200, bank_ms=2000, cpu=True)

spent: Counter[str] = Counter()


class Expert(ListeningBot):
    """The program, for one leg, on the connection that `compare --fast` uses."""

    def __init__(self, values: dict[str, int]) -> None:
        ours, theirs = socket.socketpair()
        environment = {"ARENA_DIRECT_CONNECTION": "1", "ARENA_PARAMETERS": json.dumps(values)}
        with ours, theirs:
            self._process, self._line = subprocess.Popen(PROGRAM, stdin=theirs, env=environment), ours.makefile("rwb")
        self._news: list[pb.Event] = []

    def on_start(self, setup: LegSetup) -> None:
        seed = setup.random.getrandbits(53)
        self._ask(start=pb.Start(rules=wire.write_rules(setup.rules), deals=setup.deals, seed=seed, clock=CLOCK))

    def on_event(self, event: Event) -> None:
        self._news.append(wire.write_event(event))

    def on_close(self) -> None:
        spent["expert"] += self._cpu_seconds()
        self._line.close()
        self._process.wait()

    def play(self, view: View) -> Move:
        return Move.parse(self._ask(turn=pb.Choice(hand=format_cards(view.hand))).move)

    def give_back(self, view: View, count: int) -> Sequence[Card]:
        return parse_cards(self._ask(exchange=pb.Exchange(count=count, hand=format_cards(view.hand))).give)

    def _cpu_seconds(self) -> float:
        return int(Path(f"/proc/{self._process.pid}/schedstat").read_text().split()[0]) / 1e9

    def _ask(self, **question: Any) -> pb.BotMessage:
        message, before = pb.RefereeMessage(events=self._news, **question).SerializeToString(), self._cpu_seconds()
        self._news = []
        self._line.write(len(message).to_bytes(4, "little") + message)
        self._line.flush()
        reply = pb.BotMessage.FromString(self._line.read(int.from_bytes(self._line.read(4), "little")))
        spent["longest"] = max(spent["longest"], self._cpu_seconds() - before)
        return reply


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--matches", type=int, default=10)
    parser.add_argument("--deals", type=int, default=10)
    parser.add_argument("--guesses", type=int, help="its parameter most_guesses")
    parser.add_argument("--seed", default="expert")
    parser.add_argument("--client", type=Path, metavar="FOLDER")
    parser.add_argument("command", nargs="*")
    options = parser.parse_args()
    rules, opponent = ("uecda", partial(Bridged, options.command)) if options.client else ("classic", "montecarlo")
    others = Rules.preset(rules).players - 1
    os.chdir(options.client or ".")
    gc.disable()  # As montecarlo does in a process of its own.
    expert = partial(Expert, {} if options.guesses is None else {"most_guesses": options.guesses})
    bots = [expert, *[opponent] * others]
    score = play_matches(bots, rules, matches=options.matches, deals=options.deals, seed=options.seed)[0]
    deals, times = options.matches * options.deals * (others + 1), os.times()
    theirs = times.children_user + times.children_system - spent["expert"] if options.client else time.process_time()
    print(
        f"expert under {rules}: {score} points a deal in {deals} deals (par {others / 2}). CPU seconds a deal: "
        f"{spent['expert'] / deals:.3f} for it, {theirs / deals / others:.3f} for each opponent. "
        f"Its longest decision took {1000 * spent['longest']:.0f} ms."
    )
    sys.exit(score.mean - score.margin <= others / 2 if options.client else score.mean < TARGET)


if __name__ == "__main__":
    main()
