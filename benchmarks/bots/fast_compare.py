"""What does a deal cost in `arena compare --fast`, beside `play_matches` with the same bots?

Both are measured in CPU time, with the command's worker processes included. The command is run for few pairs and for
many, and the difference is the cost of the extra deals. What is left is the cost of starting it.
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
PAIRS = {"lowest": 40, "thrifty": 8}


def command_cost(bot: str, pairs: int) -> tuple[float, int]:
    """CPU seconds, and deals."""
    words = ["compare", bot, bot, "--against", bot, "--fast", "--margin", "0", "--max-pairs", str(pairs), "--json"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, "-m", "arena", *words], capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, json.loads(done.stdout)["deals"]


def ratio(bot: str, pairs: int) -> float:
    def in_the_sdk() -> float:
        started = time.process_time()
        play_matches([bot] * 4, matches=pairs, seed=time.time_ns())
        return time.process_time() - started

    # Half of the SDK's matches come before the command and half after, as the machine's speed drifts.
    sdk = in_the_sdk()
    (few, few_deals), (many, deals) = command_cost(bot, FEW_PAIRS), command_cost(bot, pairs)
    sdk = (sdk + in_the_sdk()) / deals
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
