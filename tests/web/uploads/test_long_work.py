"""Long actions run as tasks, and neither they nor uploads are lost to a busy database or a restart."""

import json
import re
import signal
import sqlite3
import stat
import threading
import time
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import httpx
import pytest
from sqlalchemy import select
from starlette.exceptions import HTTPException
from starlette.routing import Route

from arena.cli.remote.saved_login import Login, save_login
from arena.service.access import ORGANISER
from arena.service.accounts import credentials, signing_in
from arena.service.bots import submissions, uploads
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.service.operations import removal
from arena.service.reports.bots import get_bot
from arena.service.scheduling import rebuilding
from arena.service.tournaments.reports import list_tournaments
from arena.store.base import now
from arena.store.bots import Entry
from tests.service.operations.test_erasure import run
from tests.support.classes.course import BOT, zipped
from tests.support.classes.people import member
from tests.support.cli import ARENA, arena
from tests.support.contest import Contest, write_bot
from tests.support.servers.cluster import NO_DOCKER
from tests.support.servers.daemons import Daemon, free_ports, listening
from tests.support.site import running_site
from tests.support.waiting import wait_for
from tests.web.forms import PASSWORD, csrf_of
from tests.web.uploads.test_uploads import SOURCE, started_upload, upload

pytestmark = pytest.mark.slow


@pytest.fixture
def site(start_site, tmp_path, monkeypatch):
    """No task ends soon enough to be answered at once."""
    site = start_site()
    site.contest = Contest(site.home, tmp_path)
    site.contest.fill(4)
    site.contest.play(3)
    site.account("olga", organiser=True)
    signing_in.change_password(site.home, "olga", PASSWORD)
    monkeypatch.setattr("arena.web.tasks._WAIT_SECONDS", 0)
    return site


@pytest.fixture
def held(monkeypatch):
    """A rebuild stands still after its first match until this is set."""
    go_on, rebuild = threading.Event(), rebuilding._rebuild
    monkeypatch.setattr(rebuilding, "_MATCHES_AT_ONCE", 1)
    monkeypatch.setattr(
        rebuilding,
        "_rebuild",
        lambda home, ladder, say: rebuild(home, ladder, lambda text: (say(text), go_on.wait(60))),
    )
    yield go_on
    go_on.set()


def browser(site, name):
    session = site.session(name)
    headers = {"X-CSRF-Token": csrf_of(session), "Accept": "text/html"}
    return site.client(cookies={"arena_session": session}, headers=headers)


def ended(client, task_id):
    look = partial(client.get, f"/api/v1/tasks/{task_id}")
    return wait_for(lambda: (task := look().json())["state"] in ("done", "failed") and task, "the task")


def test_an_upload_counts_while_an_annulment_is_under_way_and_its_page_shows_progress(site, held):
    olga = browser(site, "olga")
    page = olga.post("/organiser/ladders/main/annul", data={"matches": site.contest.matches()[-1].id}).headers[
        "location"
    ]
    shown = wait_for(lambda: "Rating main: 1 of about 3" in (got := olga.get(page)).text and got, "progress")
    assert shown.headers["refresh"] and page in olga.get("/organiser/server").text
    assert upload(site.client("ada")).status_code == 202
    assert site.client("otto", organiser=True).get(page).status_code == 404
    held.set()
    assert wait_for(lambda: olga.get(page).headers.get("location"), "its end") == "/ladders/main"
    assert ladders.get_ladder(site.home).matches == 2


def test_an_erasures_result_is_given_once_and_takes_earlier_results_with_it(site):
    site.contest.submit("theirs", by="ada")
    olga = site.client("olga")
    audit = ended(olga, olga.post("/api/v1/audits", json={}).json()["id"])
    assert audit["result"]["bots"] == 5
    erasure = ended(olga, olga.post("/api/v1/people/ada/erase").json()["id"])
    assert erasure["result"]["bots"] == ["theirs"]
    assert [olga.get(f"/api/v1/tasks/{task['id']}").status_code for task in (audit, erasure)] == [404, 404]
    assert list((site.home.path / "tasks").iterdir()) == []
    assert "Did you mean" in ended(olga, olga.post("/api/v1/people/olgs/erase").json()["id"])["error"]


def test_the_command_follows_a_task_and_fetches_its_file(site, tmp_path):
    laptop = {"ARENA_HOME": str(tmp_path / "laptop")}
    save_login(Home(tmp_path / "laptop"), Login(url=site.url, token=site.token("olga")))
    assert json.loads(arena("ratings", "annul", "bot0", "--json", env=laptop).stdout)["matches"] == 3
    arena("backup", tmp_path / "saved.zip", env=laptop, stdin=f"{PASSWORD}\n")
    assert stat.S_IMODE((tmp_path / "saved.zip").stat().st_mode) == 0o600
    restored = arena("restore", tmp_path / "saved.zip", "--json", env={"ARENA_HOME": str(tmp_path / "copy")})
    assert json.loads(restored.stdout)["matches"] == len(site.contest.matches()) + 4


def test_a_long_import_is_a_task_whose_page_and_command_give_the_links(site, tmp_path):
    olga, roster = browser(site, "olga"), b"Name,Student id,Login\nAda Abara,1001,aabara\n"
    page = olga.post("/organiser/roster", data={"apply": "true"}, files={"file": ("a.csv", roster)}).headers["location"]
    shown = wait_for(lambda: "The roster is imported" in (got := olga.get(page)).text and got, "the import")
    assert f"<code>{site.url}/" in shown.text and "no-store" in shown.headers["cache-control"]
    (tmp_path / "b.csv").write_bytes(roster + b"Bo Berg,1002,bberg\n")
    save_login(Home(tmp_path / "laptop"), Login(url=site.url, token=site.token("olga")))
    laptop = {"ARENA_HOME": str(tmp_path / "laptop")}
    arena("users", "import", tmp_path / "b.csv", "--yes", "--links", tmp_path / "links.csv", env=laptop)
    assert f"bberg,{site.url}/" in (tmp_path / "links.csv").read_text(encoding="utf-8")


def test_a_long_download_is_a_task_that_ends_on_its_tournament(site):
    olga, sent = browser(site, "olga"), zipped({"ada.py": BOT["lowest"], "bo.py": BOT["lowest"]})
    form = {"data": {"apply": "true", "name": "hw"}, "files": {"file": ("class.zip", sent)}}
    page = olga.post("/organiser/downloads", **form).headers["location"]
    assert page.startswith("/organiser/tasks/")
    assert wait_for(lambda: olga.get(page).headers.get("location"), "its end") == "/tournaments/hw"


def test_the_site_checks_ratings_and_counts_old_data_without_changing_them(site, monkeypatch):
    monkeypatch.setattr("arena.web.tasks._WAIT_SECONDS", 120)
    with site.home.db.write() as session:
        session.scalars(select(Entry).where(Entry.matches > 0)).first().mu += 1
    olga = browser(site, "olga")
    for _ in range(2):
        checked = olga.post("/organiser/ladders/main/rebuild", data={"check": "true"}, follow_redirects=True)
        assert "The check found 1 rating that" in checked.text
    assert "Nothing is past" in olga.post("/organiser/prune", data={"dry_run": "true"}, follow_redirects=True).text


def test_a_backup_is_fetched_only_with_a_fresh_proof(site):
    first, second = browser(site, "olga"), browser(site, "olga")
    assert first.post("/organiser/backup", data={"password": "wrong"}).status_code >= 400
    page = first.post("/organiser/backup", data={"password": PASSWORD}).headers["location"]
    file = wait_for(lambda: re.search(r'href="(/api/v1/tasks/\w+/file)"', first.get(page).text), "the backup")[1]
    assert first.get(file).content.startswith(b"PK")
    assert (second.get(file).status_code, file in second.get(page).text) == (403, False)
    second.post(f"{page}/proof", data={"password": PASSWORD})
    assert second.get(file).status_code == 200


@pytest.mark.parametrize("committed", [False, True])
def test_a_restart_finishes_a_deletion_and_spares_a_namesake(local_contest, monkeypatch, committed):
    home, stuck = local_contest.home, threading.Event()
    monkeypatch.setattr("arena.web.tasks._WAIT_SECONDS", 0)
    local_contest.fill(2)
    run(local_contest, name="cup")

    def die(*_):
        stuck.set()
        wait_for(lambda: first.app.state.tasks._stopped, "the server to stop")
        raise OSError

    with monkeypatch.context() as patch, running_site(Home(home.path)) as first:
        patch.setattr(removal, "finish_removals" if committed else "find_tournament", die)
        token = first.token("olga", organiser=True)
        task = first.client("olga").post("/api/v1/tournaments/cup/delete").json()
        assert stuck.wait(60)
    wait_for(lambda: not first.app.state.tasks._tasks[task["id"]].kept.lock.is_locked, "its lock")
    if committed:
        run(local_contest, name="cup")
    with running_site(Home(home.path)) as second:
        assert ended(second.client(headers={"Authorization": f"Bearer {token}"}), task["id"])["state"] == "done"
    left = list_tournaments(home, ORGANISER)
    assert [each.name for each in left] == ["cup"] * committed
    assert {match.tournament_id for match in local_contest.matches()} - {None} == {each.id for each in left}


def test_an_upload_waits_for_a_busy_database_however_long(start_site, monkeypatch):
    monkeypatch.setattr("arena.store.database._BUSY_SECONDS", 0.05)
    monkeypatch.setattr("arena.web.receiving._RETRY_SECONDS", 0.05)
    monkeypatch.setattr("arena.web.receiving._LONGEST_WAIT_SECONDS", 1)
    site = start_site()
    client = site.client("ada")
    with site.home.db.write() as session:
        ladder = ladders.find_ladder(session, "main")
        answer = upload(client, name="mine")
        assert (answer.status_code, "safely kept" in answer.text) == (503, True)
        ladder.deadline = now()
    wait_for(lambda: not uploads.waiting_uploads(site.home), "the upload")
    assert [version.state for version in get_bot(site.home, "mine", ORGANISER).versions] == ["building"]


def test_an_upload_in_time_outlives_a_killed_server(local_contest, tmp_path, monkeypatch):
    home, (port,) = local_contest.home, free_ports(1)
    member(home, "ada")
    token = credentials.create_token(home, "ada", "test").token
    monkeypatch.setenv("DOCKER_HOST", NO_DOCKER["DOCKER_HOST"])
    server = Daemon([*ARENA, "serve", "--port", port], tmp_path / "server.log")
    try:
        server.wait_until(lambda: listening(port))
        httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False, timeout=60)
        with closing(sqlite3.connect(home.path / "arena.db", timeout=60)) as busy:
            busy.execute("BEGIN IMMEDIATE")
            address = SimpleNamespace(url=f"http://127.0.0.1:{port}")
            with started_upload(address, token, {"Content-Length": len(SOURCE)}, SOURCE):
                wait_for(lambda: uploads.waiting_uploads(home), "the upload")
                server.stop(signal.SIGKILL)
    finally:
        server.kill()
    time.sleep(0.01)
    ladders.set_deadline(home, ORGANISER, "main", now().isoformat())
    with running_site(Home(home.path)):
        wait_for(lambda: not uploads.waiting_uploads(home), "it to be stored")
    assert [version.state for version in get_bot(home, "ada", ORGANISER).versions] == ["building"]


def test_an_upload_that_was_stored_just_before_a_kill_is_not_stored_twice(local_contest, tmp_path):
    home, ada, moment = local_contest.home, member(local_contest.home, "ada"), now()
    receipt = submissions.submit(home, write_bot(tmp_path, "mine"), actor=ada, received_at=moment)
    kept = uploads.keep_upload(home, uploads.submit_upload, ada, write_bot(home.path, "mine"), moment)
    assert uploads.store_upload(home, kept) == receipt


@pytest.mark.parametrize(("theirs", "advice"), [("9.0", "Upgrade it with"), ("0.1.0", "to upgrade the server")])
def test_a_command_that_a_server_does_not_understand_says_how_to_upgrade(
    start_site, tmp_path, monkeypatch, theirs, advice
):
    def missing(_):
        raise HTTPException(404)

    monkeypatch.setattr("arena.service.reports.about._VERSION", theirs)
    site = start_site()
    site.app.router.routes.insert(0, Route("/api/v1/history", missing))
    save_login(Home(tmp_path), Login(url=site.url, token=site.token("olga", organiser=True)))
    said = " ".join(arena("history", env={"ARENA_HOME": str(tmp_path)}, status=1).stderr.split())
    assert advice in said and f"pip install {site.url}/start/president_arena-{theirs}-py3-none-any.whl" in said
