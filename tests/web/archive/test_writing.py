"""An archive's folder, and what can go wrong while it is written."""

import json
import re

import pytest
from sqlalchemy import delete, update

from arena.records.errors import ArenaError
from arena.service import posts
from arena.service.access import ORGANISER
from arena.service.home import Home
from arena.service.ladders.ladders import create_ladder
from arena.service.tournaments.publishing import hold_results, publish_tournament
from arena.store.matches import StoredReplay
from arena.web.archive import writing
from arena.web.archive.folder import drafting
from arena.web.archive.writing import write_archive
from arena.web.pages import matches as match_pages
from arena_sdk.president import Rules
from tests.support.cli import arena
from tests.web.world import HOSTILE


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_text() for file in folder.rglob("*") if file.is_file()}


def write(folder, files, overwrite=True):
    with drafting(folder, overwrite) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def test_only_an_earlier_archives_own_files_are_replaced(tmp_path):
    folder, outside = tmp_path / "site", tmp_path / "notes.txt"
    outside.write_text("mine")
    for place, cause in ((outside, "is a file"), (tmp_path, "is not an archive")):
        with pytest.raises(ArenaError, match=cause):
            write(place, {})
    (folder / ".git").mkdir(parents=True)
    write(folder, {"index.html": "old", "gone.html": "old"}, overwrite=False)
    (folder / "mine.html").write_text("mine")
    with pytest.raises(ArenaError, match="add --overwrite"):
        write(folder, {}, overwrite=False)
    with pytest.raises(ArenaError, match="will not be replaced"):
        write(folder, {"mine.html": "new"})
    listed = json.loads((folder / "archive.json").read_text())
    listed["president_arena_files"] += ["../notes.txt", str(outside)]
    (folder / "archive.json").write_text(json.dumps(listed))
    write(folder, {"index.html": "new"})
    assert contents(folder) | {"archive.json": ""} == {"archive.json": "", "index.html": "new", "mine.html": "mine"}
    assert (outside.exists(), (folder / ".git").exists()) == (True, True)


def test_an_interrupted_run_changes_nothing(tmp_path):
    write(tmp_path / "old", {"index.html": "old"})
    before = contents(tmp_path)
    for name in ("old", "new"):
        with pytest.raises(KeyboardInterrupt), drafting(tmp_path / name, True) as draft:
            (draft / "index.html").write_text("half")
            raise KeyboardInterrupt
    assert (contents(tmp_path), (tmp_path / "new").exists()) == (before, False)

    # A killed run leaves its draft behind.
    draft.mkdir(parents=True)
    (draft / "stale.html").write_text("half")
    write(tmp_path / "new", {"index.html": "whole"}, overwrite=False)
    assert set(contents(tmp_path / "new")) == {"index.html", "archive.json"}


@pytest.mark.slow
def test_a_site_for_members_is_archived_only_when_asked(start_site, tmp_path):
    site = start_site(site={"members_only": True})
    site.account("ada")
    with pytest.raises(ArenaError, match="add --members-only"):
        write_archive(site.home, tmp_path / "site", 1)
    assert not (tmp_path / "site").exists()

    def second_run(_):
        with pytest.raises(ArenaError, match="Another archive"):
            write_archive(site.home, tmp_path / "site", 1, members_only=True)

    write_archive(site.home, tmp_path / "site", 1, members_only=True, progress=second_run)
    assert "No bot is here yet" in (tmp_path / "site" / "index.html").read_text("utf-8")
    assert site.client().get("/").status_code == 401


@pytest.mark.slow
def test_the_front_page_passes_over_a_ladder_with_no_bots(local_contest, tmp_path):
    create_ladder(local_contest.home, ORGANISER, "autumn", Rules())
    local_contest.submit("acorn", ladders=["autumn"])
    write_archive(local_contest.home, tmp_path / "site", 1)
    front = (tmp_path / "site" / "index.html").read_text("utf-8")
    assert "acorn" in front and "No bot is here yet" not in front
    assert "No bot is here yet" in (tmp_path / "site" / "ladders" / "main.html").read_text("utf-8")


def test_a_wrong_home_is_not_archived_as_an_empty_arena(tmp_path):
    with pytest.raises(ArenaError, match="There is no arena"):
        write_archive(Home(tmp_path / "typo"), tmp_path / "site", 1)


@pytest.mark.slow
def test_lost_replays_are_passed_over_and_long_lists_are_cut(world, tmp_path, monkeypatch):
    monkeypatch.setattr(match_pages, "_ROWS", 1)
    monkeypatch.setattr(writing, "_PAGES_OF_A_LIST", 2)
    *kept, damaged, pruned = (match.id for match in world.contest.matches(purpose="ladder"))
    with world.home.db.write() as session:
        session.execute(delete(StoredReplay).where(StoredReplay.match_id == pruned))
        session.execute(update(StoredReplay).where(StoredReplay.match_id == damaged).values(data=b"junk"))
    written = write_archive(world.home, tmp_path / "site", 100)
    final = [match.id for match in world.contest.matches(purpose="tournament")]
    assert [match.id for match in written.replays] == [*final, *reversed(kept)]
    assert (written.damaged, written.more_replays) == ([damaged], False)
    first = (tmp_path / "site" / "matches.html").read_text("utf-8")
    second = (tmp_path / "site" / re.search('rel="next" href="(.*?)"', first)[1]).read_text("utf-8")
    assert ('rel="prev"' in second, 'rel="next"' in second) == (True, False)


@pytest.mark.slow
def test_results_that_are_held_stay_out_and_the_command_says_so(world, tmp_path):
    final = world.contest.matches(purpose="tournament")[0].id
    posts.announce(world.home, ORGANISER, "Soon", f"[The final](/matches/{final})")
    hold_results(world.home, HOSTILE)
    publish_tournament(world.home, "running", False)
    done = arena("archive", tmp_path / "site", "--replays", 1, env={"ARENA_HOME": str(world.home.path)})
    assert f"running (private), {HOSTILE} (held)" in done.stderr
    pages = "".join(page.read_text("utf-8") for page in (tmp_path / "site").rglob("*.html"))
    assert ("as they are presented" in pages, "<a>The final</a>" in pages) == (True, True)
    assert not re.search(rf"champion|#{final}\b|Match {final}\b", pages)
