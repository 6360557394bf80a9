"""How strong are the example bots? Each plays mirrored matches against a table of one other, under the default clock.

The matches run in this process, where a bot's clock is its CPU time, as in a sandbox.
"""

import argparse
import gc
import sys
from typing import NamedTuple

from arena_sdk import Rules
from arena_sdk.examples import bot_class
from arena_sdk.matches import play_matches


class Duel(NamedTuple):
    bot: str
    opponents: str
    preset: str
    target: float | None
    """Points a deal. Without one, the whole 95% interval must be above par."""


DUELS = {
    "thrifty": Duel("thrifty", "lowest", "classic", 2.3),
    "montecarlo": Duel("montecarlo", "thrifty", "classic", 1.7),
    "montecarlo-uecda": Duel("montecarlo", "thrifty", "uecda", None),
    "montecarlo-party": Duel("montecarlo", "thrifty", "party", None),
    "thrifty-big-two": Duel("thrifty", "lowest", "big-two", 2.1),
    "montecarlo-big-two": Duel("montecarlo", "thrifty", "big-two", None),
}


def meets_target(duel: Duel, matches: int, deals: int, seed: str) -> bool:
    others = Rules.preset(duel.preset).players - 1
    bots = [bot_class(duel.bot), *[bot_class(duel.opponents)] * others]
    score = play_matches(bots, duel.preset, matches=matches, deals=deals, seed=seed)[0]
    par = others / 2
    print(
        f"{duel.bot} against {others} {duel.opponents}, {duel.preset}: {score} points a deal "
        f"(par {par}, target {duel.target or 'above par'}); longest decision {1000 * score.slowest:.0f} ms",
        flush=True,
    )
    return score.mean >= duel.target if duel.target else score.mean - score.margin > par


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=DUELS, help="may be repeated")
    parser.add_argument("--matches", type=int, default=25)
    parser.add_argument("--deals", type=int, default=10)
    parser.add_argument("--seed", default="strength")
    options = parser.parse_args()
    gc.disable()  # As montecarlo does in a process of its own.
    print(f"{options.matches} mirrored matches of {options.deals} deals a leg, with 95% intervals", flush=True)
    met = [meets_target(DUELS[name], options.matches, options.deals, options.seed) for name in options.only or DUELS]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
