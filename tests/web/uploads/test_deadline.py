"""An upload counts from its last byte, whatever the server is doing."""

import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from arena.service.access import ORGANISER
from arena.service.bots import submissions
from arena.service.ladders import ladders
from arena.store.base import now
from tests.support.waiting import wait_for
from tests.web.uploads.test_uploads import MB, SOURCE, started_upload, upload, zip_of
from tests.web.world import OWNER


def sent(site, token, content=SOURCE):
    return started_upload(site, token, {"Content-Length": len(content)}, content)


def arrived(site):
    return list(site.home.path.glob("uploads/*/*/*/bot.py"))


def let_the_deadline_pass(site):
    # The kernel's clock for a connection ticks every few milliseconds.
    time.sleep(0.05)
    ladders.set_deadline(site.home, ORGANISER, "main", now().isoformat())
    time.sleep(0.05)


@contextmanager
def frozen(site):
    """The server's event loop stands still, so it accepts and reads nothing."""
    stopped, go_on = threading.Event(), threading.Event()

    @site.app.get("/freeze")
    async def freeze():
        stopped.set()
        go_on.wait(60)

    with ThreadPoolExecutor() as threads:
        threads.submit(site.client().get, "/freeze")
        try:
            assert stopped.wait(60)
            yield
        finally:
            go_on.set()


@pytest.fixture
def slow_packing(monkeypatch):
    """Packing waits until this event is set."""
    go_on, pack = threading.Event(), submissions.pack
    monkeypatch.setattr(submissions, "pack", lambda *arguments: go_on.wait(60) and pack(*arguments))
    yield go_on
    go_on.set()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells when unread bytes arrived")
def test_a_server_that_stands_still_tells_the_punctual_from_the_late(start_site):
    site = start_site()
    ada, bob = site.token("ada"), site.token("bob")
    with ExitStack() as stack:
        with frozen(site):
            punctual = stack.enter_context(sent(site, ada))
            late = stack.enter_context(started_upload(site, bob, {"Content-Length": len(SOURCE)}, SOURCE[:-1]))
            let_the_deadline_pass(site)
            late.send(SOURCE[-1:])
        assert (punctual.getresponse().status, late.getresponse().status) == (202, 403)


def test_uploads_that_wait_to_be_packed_are_in_time_and_keep_their_order(start_site, slow_packing):
    site = start_site()
    token, uploads = site.token("ada"), []
    with ExitStack() as stack:
        for number in range(1, 5):
            uploads.append(stack.enter_context(sent(site, token, SOURCE + b"#" * number)))
            wait_for(lambda: len(arrived(site)) == len(uploads))
        let_the_deadline_pass(site)
        slow_packing.set()
        assert [json.load(each.getresponse())["version"] for each in uploads] == [1, 2, 3, 4]


def test_an_upload_that_arrived_before_the_season_was_closed_is_in_it(world, slow_packing):
    with ThreadPoolExecutor() as threads:
        punctual = threads.submit(upload, world.site.client(OWNER), ladder="main")
        wait_for(lambda: arrived(world.site))
        time.sleep(0.05)
        assert ladders.close_ladder(world.home, ORGANISER, "main", 100).state == "closing"
        slow_packing.set()
        time.sleep(0.05)
        assert punctual.result().status_code == 202
    assert upload(world.site.client(OWNER), ladder="main").status_code == 403


@pytest.mark.slow
def test_an_upload_is_read_while_the_write_lock_and_every_request_thread_are_taken(start_site):
    site = start_site()
    token, busy, go_on = site.token("ada"), [], threading.Event()
    site.app.get("/busy")(lambda: busy.append(1) or go_on.wait(60))
    # It is larger than the buffers between the two ends, so its last byte cannot be sent until the server reads.
    large = zip_of(20 * MB)
    with ExitStack() as stack:
        threads, client = stack.enter_context(ThreadPoolExecutor(40)), site.client()
        stack.callback(go_on.set)
        for _ in range(40):
            threads.submit(client.get, "/busy")
        wait_for(lambda: len(busy) == 40)
        with site.home.db.write() as session:
            connection = stack.enter_context(sent(site, token, large))
            wait_for(lambda: [file.stat().st_size for file in arrived(site)] == [len(large)])
            time.sleep(0.05)
            ladders.find_ladder(session, "main").deadline = now()
        assert connection.getresponse().status == 202


@pytest.mark.parametrize("action", ["leave", "retire", "enter"])
def test_a_change_of_entry_that_waits_for_the_write_lock_is_in_time(world, action):
    ladder = "empty" if action == "enter" else "main"
    client, asked = world.site.client(OWNER), threading.Event()
    with ThreadPoolExecutor() as threads, pytest.MonkeyPatch.context() as patch:
        with world.home.db.write() as session:
            found, write = ladders.find_ladder(session, ladder), world.home.db.write
            patch.setattr(world.home.db, "write", lambda wait=True: (wait and asked.set(), write(wait=wait))[1])
            choice = {} if action == "retire" else {"ladder": ladder}
            answer = threads.submit(client.post, f"/api/v1/bots/ace/{action}", json=choice)
            assert asked.wait(60)
            found.deadline = now()
        assert answer.result().is_success
