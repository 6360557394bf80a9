"""What does a long match cost the server while it is watched?

python -m benchmarks.server.live_match

The deals of one real leg are repeated to make the match. A poll is what a spectator's page asks for each second, after
a new event: the new part of the outline, and the latest deal. HTTP is left out.
"""

import gc
import json
import pickle
import time
import tracemalloc
from itertools import cycle, islice

from arena.service.live import LiveMatches
from arena.web.viewer.live import WatchedMatches
from tests.web.viewer.matches import played


def main() -> None:
    events = []
    played(sink=events.append, mirror=False, deals=10)
    leg = events[2:-1]
    print(f"{'deals':>6}{'MB held':>9}{'CPU ms a poll':>15}")
    for deals in (40, 4_000):
        live = LiveMatches()
        watched = WatchedMatches(live)
        live.add(1, events[0])
        tracemalloc.start()
        for _ in range(deals // 10):
            for event in pickle.loads(pickle.dumps(leg)):
                live.add(1, event)
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        started = time.process_time()
        for event in islice(cycle(leg), 500):
            live.add(1, event)
            timeline = watched.timeline(1)
            last = timeline.match.deals - 1
            json.dumps([timeline.outline(last), timeline.deal(last)])
        print(f"{deals:6,}{held / 2**20:9.2f}{1_000 * (time.process_time() - started) / 500:15.2f}")


if __name__ == "__main__":
    main()
