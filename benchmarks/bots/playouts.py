"""How fast are random playouts through the SDK's simulator, beside RLCard's and OpenSpiel's Dou Dizhu?

Needs `pip install rlcard==1.2.0 open_spiel==2.0.2`. A turn is listing the legal moves, and making one at random.
Dealing is not timed. Each contestant is driven from Python, in short rounds by turns, and timed by CPU time.
"""

import argparse
import sys
import time
from collections.abc import Callable
from random import Random
from statistics import median
from typing import Any, NamedTuple

from arena_sdk import Deal, Rules

TARGETS = {"classic": 10, "uecda": 4, "big-two": 5}
RLCARD, OPENSPIEL = "RLCard Dou Dizhu", "OpenSpiel Dou Dizhu"


class Game(NamedTuple):
    deal: Callable[[], Any]
    play_out: Callable[[Any], int]
    """Returns the number of turns."""


def president(preset: str, random: Random) -> Game:
    rules = Rules.preset(preset)
    deck, draw = rules.deck(), random.random

    def deal() -> Deal:
        random.shuffle(deck)
        return Deal(rules, [deck[seat :: rules.players] for seat in range(rules.players)])

    def play_out(deal: Deal) -> int:
        turns = 0
        while not deal.is_over:
            moves = deal.legal_moves()
            deal.play(moves[int(draw() * len(moves))])
            turns += 1
        return turns

    return Game(deal, play_out)


def rlcard(random: Random) -> Game:
    from rlcard.games.doudizhu.game import DoudizhuGame

    draw = random.random

    def deal() -> Any:
        # The bare game, which is quicker than the environment as it encodes no observations.
        game = DoudizhuGame()
        game.np_random.seed(random.getrandbits(32))
        return game, game.init_game()[0]

    def play_out(dealt: Any) -> int:
        (game, state), turns = dealt, 0
        while not game.is_over():
            moves = state["actions"]
            state, _ = game.step(moves[int(draw() * len(moves))])
            turns += 1
        return turns

    return Game(deal, play_out)


def openspiel(random: Random) -> Game:
    import pyspiel

    game, draw = pyspiel.load_game("dou_dizhu"), random.random

    def deal() -> Any:
        state = game.new_initial_state()
        while state.is_chance_node():
            state.apply_action(random.choice(state.legal_actions()))
        return state

    def play_out(state: Any) -> int:
        turns = 0
        while not state.is_terminal():
            moves = state.legal_actions()
            state.apply_action(moves[int(draw() * len(moves))])
            turns += 1
        return turns

    return Game(deal, play_out)


def turns_per_second(game: Game, seconds: float) -> float:
    turns, spent = 0, 0.0
    while spent < seconds:
        deals = [game.deal() for _ in range(20)]
        started = time.process_time()
        turns += sum(map(game.play_out, deals))
        spent += time.process_time() - started
    return turns / spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=0.3, help="for each contestant in each round")
    options, random = parser.parse_args(), Random(1)
    try:
        games = {RLCARD: rlcard(random), OPENSPIEL: openspiel(random)}
    except ImportError as error:
        sys.exit(f"{error}. Run: pip install rlcard==1.2.0 open_spiel==2.0.2")
    games |= {preset: president(preset, random) for preset in ("classic", "party", "uecda", "big-two")}
    rounds = [{name: turns_per_second(g, options.seconds) for name, g in games.items()} for _ in range(options.rounds)]

    def ratio(name: str, other: str) -> float:
        return median(speeds[name] / speeds[other] for speeds in rounds)

    print(f"{'Turns a second':20}{'median':>10}{'first round':>13}{'× RLCard':>10}{'× OpenSpiel':>13}")
    for name in games:
        speeds = f"{median(speeds[name] for speeds in rounds):10,.0f}{rounds[0][name]:13,.0f}"
        target = f"  (target: {TARGETS[name]} × RLCard)" if name in TARGETS else ""
        print(f"{name:20}{speeds}{ratio(name, RLCARD):10.1f}{ratio(name, OPENSPIEL):13.2f}{target}")
    sys.exit(any(ratio(name, RLCARD) < target for name, target in TARGETS.items()))


if __name__ == "__main__":
    main()
