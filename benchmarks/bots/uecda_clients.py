"""How do the example bots fare against four copies of a UECda client? Run it with the client's folder and command:

    python -m benchmarks.bots.uecda_clients FOLDER -- ./client -p {port}

The example bot plays in this process under the default clock, and each client in its own, behind the UECda bridge.
"""

import argparse
import gc
import os
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from arena_sdk import Bot, Card, Move, Rules, View, parse_cards, wire
from arena_sdk.examples import bot_class
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.matches import play_matches
from arena_sdk.uecda.connection import Connection
from arena_sdk.uecda.server import CompetitionServer

RULES = Rules.preset("uecda")


class Bridged(Bot):
    def __init__(self, connection: Connection) -> None:
        self._server = CompetitionServer(connection)
        self._server.answer(pb.RefereeMessage(start=pb.Start(rules=wire.write_rules(RULES))))
        self._told = 0

    def play(self, view: View) -> Move:
        return Move.parse(self._ask(view, turn=pb.Choice()).move)

    def give_back(self, view: View, count: int) -> Sequence[Card]:
        return parse_cards(self._ask(view, exchange=pb.Exchange(count=count)).give)

    def _ask(self, view: View, **question: Any) -> pb.BotMessage:
        events = list(chain(*view.past_deals, view.history))
        news, self._told = events[self._told :], len(events)
        return self._server.answer(pb.RefereeMessage(events=map(wire.write_event, news), **question))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", action="append", help="an example bot; by default thrifty and montecarlo")
    parser.add_argument("--matches", type=int, default=20)
    parser.add_argument("--deals", type=int, default=10)
    parser.add_argument("--seed", default="uecda")
    parser.add_argument("folder", type=Path)
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    bots = {name: bot_class(name) for name in options.only or ("thrifty", "montecarlo")}
    os.chdir(options.folder)
    gc.disable()  # As montecarlo does in a process of its own.
    running: deque[ExitStack] = deque()

    def client() -> Bot:
        # Bots are made afresh for each leg, and the last leg's four are then done with.
        if len(running) == RULES.players - 1:
            running.popleft().close()
        running.append(ExitStack())
        return Bridged(running[-1].enter_context(Connection(options.command)))

    try:
        for name, bot in bots.items():
            table = [bot, *[client] * (RULES.players - 1)]
            score = play_matches(table, RULES, matches=options.matches, deals=options.deals, seed=options.seed)[0]
            print(f"{name} against four of {options.command[0]}: {score} points a deal (par 2.0)", flush=True)
    finally:
        for each in running:
            each.close()


if __name__ == "__main__":
    main()
