"""How do the example bots fare against four copies of a UECda client? Run it with the client's folder and command:

    python -m benchmarks.bots.uecda_clients FOLDER -- ./client -p {port}

The example bot plays in this process under the default clock, and each client in its own, behind the UECda bridge.
"""

import argparse
import gc
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from arena_sdk import Card, LegSetup, ListeningBot, Move, View, parse_cards, wire
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.matches import play_matches
from arena_sdk.president import Event
from arena_sdk.uecda.connection import Connection
from arena_sdk.uecda.server import CompetitionServer


class Bridged(ListeningBot):
    """One client, for one leg."""

    def __init__(self, command: list[str]) -> None:
        self._connection = Connection(command)
        self._server = CompetitionServer(self._connection)
        self._news: list[pb.Event] = []

    def on_start(self, setup: LegSetup) -> None:
        self._server.answer(pb.RefereeMessage(start=pb.Start(rules=wire.write_rules(setup.rules))))

    def on_event(self, event: Event) -> None:
        self._news.append(wire.write_event(event))

    def on_close(self) -> None:
        self._connection.close()

    def play(self, view: View) -> Move:
        return Move.parse(self._ask(turn=pb.Choice()).move)

    def give_back(self, view: View, count: int) -> Sequence[Card]:
        return parse_cards(self._ask(exchange=pb.Exchange(count=count)).give)

    def _ask(self, **question: Any) -> pb.BotMessage:
        news, self._news = self._news, []
        return self._server.answer(pb.RefereeMessage(events=news, **question))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", action="append", help="an example bot; by default thrifty and montecarlo")
    parser.add_argument("--matches", type=int, default=20)
    parser.add_argument("--deals", type=int, default=10)
    parser.add_argument("--seed", default="uecda")
    parser.add_argument("folder", type=Path)
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    os.chdir(options.folder)
    gc.disable()  # As montecarlo does in a process of its own.
    clients = [partial(Bridged, options.command)] * 4
    for name in options.only or ("thrifty", "montecarlo"):
        score = play_matches(
            [name, *clients], "uecda", matches=options.matches, deals=options.deals, seed=options.seed
        )[0]
        print(
            f"{name} against four of {options.command[0]}: {score} points a deal (par 2.0); "
            f"longest decision {1000 * score.slowest:.0f} ms",
            flush=True,
        )


if __name__ == "__main__":
    main()
