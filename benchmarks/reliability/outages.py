"""Two workers play a season in containers while a worker, the broker, the database and the server each fail.

python -m benchmarks.reliability.outages [--matches 200]

It starts its own PostgreSQL and RabbitMQ, and fails unless every scheduled match is rated exactly once and no
bot has a fault.
"""

import argparse
import signal
import sys
import tempfile
import time
from pathlib import Path

from tests.support.drills.outages import drill


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="An empty folder in which to leave the homes and the logs")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        # Each outage is longer than a lease, which is when a worker could wrongly be taken for lost.
        problems = drill(options.keep or Path(scratch), options.matches, lease_seconds=30, outage_seconds=35)
    print("\n".join(problems) or f"The drill passed, in {time.monotonic() - started:.0f} s.")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
