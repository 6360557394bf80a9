"""Waits for what another thread or process does."""

import time


def wait_for(condition, what="a condition", seconds=120):
    """Gives the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.02)
    return found
