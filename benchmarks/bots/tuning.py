"""How much does `arena tune` recover of what `thrifty` loses when its weights are spoilt?

Every weight is drawn at random from its range, again and again until a short trial shows a large loss: a share of a
small one would be lost in the noise. The spoilt and the tuned weights are then judged against three of `thrifty`, on
deals that the trial, the search and its confirmation did not see. Its own weights score exactly par there.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from arena.service.authoring.parameters import written
from arena_sdk.examples import Thrifty
from arena_sdk.matches import Score, play_matches
from arena_sdk.parameters import parameters_of, with_parameters

PAR = 1.5
TARGET = 0.75
LARGE_LOSS = 0.4


def against_thrifty(values: dict[str, float], **options) -> Score:
    return play_matches([with_parameters(Thrifty, **values), *[Thrifty] * 3], **options)[0]


def spoilt_weights(seed: str) -> dict[str, float]:
    rng = Random(seed)
    while True:
        values = {name: round(rng.uniform(each.low, each.high), 3) for name, each in parameters_of(Thrifty).items()}
        if against_thrifty(values, matches=4, seed=f"{seed}/trial").mean < PAR - LARGE_LOSS:
            return values


def tuned(start: dict[str, float], matches: int, seed: str, workers: int) -> dict[str, float]:
    words = [f"thrifty:{written(start)}", "--matches", str(matches), "--seed", seed, "--workers", str(workers)]
    with TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "arena", "tune", *words, "--state", str(Path(scratch, "state")), "--json"]
        result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    print(f"{result['matches']} matches found {written(result['winner'])}; gain confirmed: {result['gain']}")
    return result["winner"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=600, help="in the search")
    parser.add_argument("--judge", type=int, default=80, help="matches for each set of weights")
    parser.add_argument("--seed", default="spoilt")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    def judged(name: str, values: dict[str, float]) -> Score:
        score = against_thrifty(values, matches=options.judge, seed=f"{options.seed}/judge", workers=options.workers)
        print(f"{name}: {score.mean:.3f} ± {score.margin:.3f} points a deal", flush=True)
        return score

    spoilt = spoilt_weights(options.seed)
    before = judged(f"spoilt ({written(spoilt)})", spoilt).mean
    after = judged("tuned", tuned(spoilt, options.matches, options.seed, options.workers)).mean
    recovered = (after - before) / (PAR - before)
    print(f"It recovered {recovered:.0%} of the {PAR - before:.3f} that was lost (target {TARGET:.0%}).")
    sys.exit(recovered < TARGET)


if __name__ == "__main__":
    main()
