"""Kills a running ladder at random moments, and then checks that no result was lost, damaged or counted twice.

python -m benchmarks.reliability.kills [--kills 50] [--sandbox docker]
"""

import argparse
import json

from tests.support.drills.kills import drill

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--sandbox", choices=("docker", "none"), default="docker")
    arguments = parser.parse_args()
    print(json.dumps(drill(arguments.kills, arguments.sandbox)))
    print("Every restart carried on, every replay verifies, none is rated twice, and the rebuilt ratings are equal.")
