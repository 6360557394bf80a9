"""What does a deal cost in `arena compare --fast`, beside `play_matches` with the same bots?

Both are measured in CPU time, with the command's worker process included, and at once, as a machine's speed drifts.
The command is run for few pairs and for many. The difference is the cost of the extra deals, and the rest is its start.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time

from arena_sdk.matches import play_matches

TARGET = 1.3
FEW_PAIRS = 1
# A bot is compared with itself, so that no verdict ends the run. With `lowest`, nearly all of the cost is the arena's.
PAIRS = {"lowest": 20, "thrifty": 8}


def side_by_side(bot: str, pairs: int) -> tuple[float, int, float]:
    """The command's CPU seconds and deals, and what a deal cost in `play_matches` meanwhile."""
    words = ["compare", bot, bot, "--against", bot, "--fast", "--margin", "0", "--max-pairs", str(pairs)]
    command = [sys.executable, "-m", "arena", *words, "--workers", "1", "--json"]
    before, started, matches = resource.getrusage(resource.RUSAGE_CHILDREN), time.process_time(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            play_matches([bot] * 4, matches=1, deals=10, seed=time.time_ns())
            matches += 1
        deals = json.load(process.stdout)["deals"]
    after, sdk = resource.getrusage(resource.RUSAGE_CHILDREN), (time.process_time() - started) / (40 * matches)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, deals, sdk


def ratio(bot: str, pairs: int) -> float:
    (few, few_deals, _), (many, deals, sdk) = side_by_side(bot, FEW_PAIRS), side_by_side(bot, pairs)
    fast = (many - few) / (deals - few_deals)
    print(
        f"{bot}: {1000 * fast:.2f} ms a deal, and {1000 * sdk:.2f} in play_matches ({fast / sdk:.2f} times); "
        f"{few - fast * few_deals:.1f} s to start",
        flush=True,
    )
    return fast / sdk


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PAIRS, action="append")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    medians = {}
    for bot in options.only or PAIRS:
        play_matches([bot] * 4, matches=1)
        medians[bot] = statistics.median(ratio(bot, PAIRS[bot]) for _ in range(options.rounds))
        print(f"{bot}: the median is {medians[bot]:.2f} times (target {TARGET})")
    sys.exit(max(medians.values()) > TARGET)


if __name__ == "__main__":
    main()
