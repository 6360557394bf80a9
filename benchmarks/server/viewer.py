"""What it costs to open a match in the viewer and to step through it, from a usual match to a very long one.

python -m benchmarks.server.viewer

It needs Chromium, and fails if the longest match takes more than three times as long to
open as a usual one. Times are CPU time: the server's, and that of the page's main thread.
"""

import statistics
import sys
import threading
import time

from playwright.sync_api import Browser, sync_playwright

from arena.records.replay import Replay
from arena.web.viewer.export import export_html
from arena.web.viewer.local import ReplayServer
from arena.web.viewer.replay import ReplayTimeline
from tests.support.browser import DESKTOP, chromium_path
from tests.web.viewer.matches import played

MATCHES = [(4, 10), (10, 10), (10, 100)]
RUNS = 5
STEPS = 40
MOST_RATIO = 3
_STEP = f"""async () => {{
  for (let step = 0; step < {STEPS}; step++) {{
    document.querySelector('[aria-label="Step forward"]').click();
    await new Promise(requestAnimationFrame);
  }}
}}"""


def server_ms(replay: Replay) -> float:
    began = time.process_time()
    timeline = ReplayTimeline(replay)
    timeline.outline()
    timeline.deal(0)
    return 1000 * (time.process_time() - began)


def page_ms(browser: Browser, url: str) -> tuple[float, float]:
    """The time to open the page, and for one animated step."""
    with browser.new_context(viewport=DESKTOP) as context:
        page = context.new_page()
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def used() -> float:
            metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
            return 1000 * metrics["TaskDuration"]

        page.goto(url)
        page.wait_for_selector(".viewer[data-place]", timeout=120_000)
        opened = used()
        page.evaluate(_STEP)
        return opened, (used() - opened) / STEPS


def measure(browser: Browser, players: int, deals: int) -> float:
    replay = played(players=players, deals=deals).replay
    with ReplayServer(replay, {}, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        runs = [(server_ms(replay), *page_ms(browser, server.url)) for _ in range(RUNS)]
        server.shutdown()
    serving, opening, stepping = map(statistics.median, zip(*runs, strict=True))
    began = time.process_time()
    size = len(export_html(replay).encode())
    print(
        f"{players:7} {players * deals:6} {serving:9.0f} {opening:8.0f} {stepping:8.1f}"
        f" {time.process_time() - began:9.1f} {size / 1e6:10.2f}"
    )
    return serving + opening


def main() -> None:
    print("players  deals server ms  open ms  step ms  export s  export MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        usual, *_, longest = [measure(browser, players, deals) for players, deals in MATCHES]
    print(f"The longest match takes {longest / usual:.2f} times as long to open (at most {MOST_RATIO}).")
    sys.exit(longest / usual > MOST_RATIO)


if __name__ == "__main__":
    main()
