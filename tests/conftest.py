import gc
import logging
import os
import signal
import sys
import tempfile
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from tests.support import cli
from tests.support.head_start import HeadStart
from tests.support.services import docker_problem, missing

os.environ["ARENA_OFFLINE"] = "1"
pytest_plugins = [
    "tests.support.storage",
    "tests.support.browser",
    "tests.support.site",
    "tests.support.organising",
    "tests.support.shared_costs",
]

_MARK_OF_FIXTURE = {
    "containers": "docker",
    "in_docker": "docker",
    "browser": "browser",
    "postgres": "postgres",
    "rabbitmq": "broker",
    "cargo_cache": "slow",
    "c_bot": "slow",
}


@pytest.fixture(scope="session", autouse=True)
def commands_start_quickly():
    if sys.platform == "linux":
        cli.head_start = HeadStart()
    yield
    if cli.head_start:
        cli.head_start.close()


@pytest.fixture(autouse=True)
def arena_home(tmp_path_factory, monkeypatch):
    """Every test gets an empty home, so that none can touch the user's own."""
    # `mktemp` would search the thousands of folders before it for a free number.
    (homes := tmp_path_factory.getbasetemp() / "homes").mkdir(exist_ok=True)
    home = Path(tempfile.mkdtemp(dir=homes))
    monkeypatch.setenv("ARENA_HOME", str(home))
    for name in ("ARENA_LOCAL", "ARENA_SERVER", "ARENA_TOKEN", "ARENA_DATABASE_URL", "ARENA_BROKER_URL"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture(autouse=True)
def same_luck_every_run(request, monkeypatch):
    """The cards and tables that this process draws follow from the test's name."""
    luck = Random(request.node.name)
    monkeypatch.setattr(
        "arena.records.match.secrets", SimpleNamespace(token_hex=lambda size: luck.randbytes(size).hex())
    )
    monkeypatch.setattr("arena.service.scheduling.agendas.Random", lambda: Random(luck.random()))


@pytest.fixture(autouse=True)
def no_log_handler_stays(monkeypatch):
    """A command that a test runs in this process adds one, which would print in every later test."""
    monkeypatch.setattr(logging.getLogger("arena"), "handlers", [])


@pytest.fixture
def plain_pytest(monkeypatch):
    """An author's pytest has none of our plug-ins, which are slow to load."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def pytest_configure():
    # A shell starts background jobs with SIGINT ignored. Our children would inherit that, and never hear Ctrl-C.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that asks for a service's fixture gets its mark, so that nobody has to remember it."""
    for item in items:
        for fixture in _MARK_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(_MARK_OF_FIXTURE[fixture])
        if {"steady_network", "changes_the_network"} & set(item.fixturenames):
            # Its time includes waiting for its turn.
            item.add_marker(pytest.mark.timeout(1200))


def pytest_collection_finish():
    # Thousands of tests and all that they import stay to the end. The collector need not search them again and again.
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("docker") and (problem := docker_problem()):
        missing(f"a Docker engine ({problem})")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr}"
    return report
