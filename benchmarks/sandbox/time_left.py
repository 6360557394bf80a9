"""Does a bot that thinks until `time_left` is low get its time on a busy host, and stay within it?

Each bot plays in a container with no bank, and thinks until 5 ms are left, or 20 ms in JavaScript and Java. Its
thinking is measured by the referee's charge, first with no added load and then with three busy processes for each core.
"""

import argparse
import os
import statistics
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.sandbox import SandboxSettings, open_sandbox
from benchmarks.sandbox.fair_clock import busy_processes
from benchmarks.sandbox.thinkers import THINKERS, write_thinker
from tests.support.engines.stand_in_images import use_stand_in
from tests.support.sandboxed_matches import SandboxedMatches

LEAST_SHARE = 0.85


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bots", nargs="*", default=["python", "c"], help=f"from {', '.join(THINKERS)}")
    parser.add_argument("--deals", type=int, default=1)
    options, missed = parser.parse_args(), False
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        settings = SandboxSettings(private_build_images=("docker.io/arena-test/*",))
        sandbox = stack.enter_context(open_sandbox("docker", settings, folder / "state"))
        matches = stack.enter_context(closing(SandboxedMatches(sandbox, folder)))
        for bot in options.bots:
            source = write_thinker(bot, folder / bot)
            if bot in ("javascript", "java"):
                use_stand_in(source, sandbox)
            entrant, means, faults, longest = matches.entrant(str(source)), [], 0, 0
            for busy in (0, 3 * (os.cpu_count() or 1)):
                with busy_processes(busy):
                    replay = matches.play(entrant, deals=options.deals, bank_ms=0).replay
                if replay.clock != "cpu":
                    raise SystemExit("This host does not let the referee read a container's CPU time.")
                for fault in replay.faults:
                    print(f"{bot}, with {busy} busy processes, {fault.detail}")
                charged = [ms for deal in replay.legs[0].deals for ms in deal.think_ms if ms] or [0]
                means.append(statistics.fmean(charged))
                faults, longest = faults + len(replay.faults), max(longest, *charged)
            share = means[1] / (means[0] or 1)
            print(
                f"{bot}: {len(charged)} moves each time, {means[0]:.0f} ms a move idle and {means[1]:.0f} ms busy, "
                f"a share of {share:.2f}; longest {longest} ms of {replay.limits.move_ms}; {faults} faults",
                flush=True,
            )
            missed |= share < LEAST_SHARE or faults > 0
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
