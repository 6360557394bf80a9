"""A real browser for tests. A console error fails the test that caused it."""

import fcntl
import os
import shutil
import time
from contextlib import contextmanager

import pytest
from platformdirs import user_cache_path
from playwright.sync_api import expect, sync_playwright

from tests.support.services import missing

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}
PATIENCE_MS = 60_000
# A new interface gets its IPv6 address a second or two after it comes up.
_NETWORK_SETTLES_SECONDS = 3


def chromium_path():
    return os.environ.get("ARENA_TEST_BROWSER") or shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture(scope="module")
def browser():
    # Playwright keeps an event loop running in this thread, which would break `asyncio.run` in other modules' tests.
    executable = chromium_path()
    if not executable:
        missing("Chromium (install it, or set ARENA_TEST_BROWSER)")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@contextmanager
def _network_lock(kind):
    """Chromium fails every request in flight, even on loopback, when a network interface of the machine changes."""
    with (user_cache_path("president-arena", ensure_exists=True) / "test-network.lock").open("w") as file:
        fcntl.flock(file, kind)
        yield


@pytest.fixture
def steady_network():
    with _network_lock(fcntl.LOCK_SH):
        yield


@pytest.fixture
def changes_the_network():
    """For a test that gives a container a network. No page is open in any test's browser meanwhile."""
    with _network_lock(fcntl.LOCK_EX):
        yield
        time.sleep(_NETWORK_SETTLES_SECONDS)


@pytest.fixture
def open_page(browser, steady_network):
    """Opens pages, each with cookies of its own: `open_page(url, viewport=PHONE, color_scheme="dark")`.

    `page.problems` lists console errors, policy violations, uncaught exceptions and alerts. A test that provokes one
    on purpose checks the list and clears it.
    """
    expect.set_options(timeout=PATIENCE_MS)
    pages = []

    def open_one(url=None, **options):
        context = browser.new_context(**{"viewport": DESKTOP, "reduced_motion": "reduce", **options})
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.problems = []
        page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
        page.on("pageerror", lambda error: page.problems.append(error.stack or error.message))
        page.on("dialog", lambda dialog: _answer(page, dialog))
        pages.append(page)
        if url:
            page.goto(url)
        return page

    yield open_one
    problems = [problem for page in pages for problem in page.problems]
    for page in pages:
        page.context.close()
    assert not problems, problems


def _answer(page, dialog):
    if dialog.type == "alert":
        page.problems.append(f"alert: {dialog.message}")
    dialog.accept()


def overflows(page):
    """Whether the page scrolls sideways."""
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
