"""What a release stored still opens, and what was written against it still works."""

import gzip
import json
import shlex
from contextlib import closing
from itertools import groupby
from operator import itemgetter

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from arena.service.access import ORGANISER
from arena.service.assignments.reports import list_assignments, show_assignment
from arena.service.home import Home
from arena.store.schema import all_tables
from tests.releases.release import RELEASES, answers, filled, json_keys, public_names, unpack
from tests.support.classes.people import member

_EXPORT = "replay export match.replay"

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def old_home(release, tmp_path):
    with (release / "home.tar.gz").open("rb") as packed:
        unpack(packed, tmp_path / "home")
    return tmp_path / "home"


def recorded(release):
    return json.loads(gzip.decompress((release / "answers.json.gz").read_bytes()))


def read_then(release):
    return {line: answer for line, answer in recorded(release).items() if line != _EXPORT}


def ties_by_seed(rows):
    """Entries that share a rank have no order among themselves."""
    if not all(isinstance(row, dict) and {"rank", "seed"} <= row.keys() for row in rows):
        return rows
    return [row for _, tied in groupby(rows, itemgetter("rank")) for row in sorted(tied, key=itemgetter("seed"))]


def as_then(now, then):
    """Today's answer, without the keys that it has gained, and blind to rounding in the last digits."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_then(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, ties_by_seed(now), ties_by_seed(then)))
    return then if isinstance(then, float) and now == pytest.approx(then) else now


def promised(release, *, json_of_commands):
    names = (release / "public.txt").read_text().splitlines()
    return {name for name in names if name.startswith("json ") == json_of_commands}


@pytest.mark.slow
def test_its_home_opens_whole(release, old_home):
    then = read_then(release)
    assert as_then(answers(then, old_home), then) == then


@pytest.mark.slow
def test_its_tables_become_those_of_the_models(old_home):
    lasting = {name for name, table in all_tables().tables.items() if table.kwargs.get("sqlite_autoincrement")}
    with closing(Home(old_home)) as home, home.db.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), all_tables()) == []
        assert session.execute(text("PRAGMA foreign_key_check")).all() == []
        assert set(session.scalars(text("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'"))) == lasting


@pytest.mark.slow
def test_students_see_the_marks_that_they_saw_and_no_others(release, old_home):
    exported = {
        line.split()[-1]: rows for line, rows in read_then(release).items() if line.startswith("tournament export")
    }
    marked = {name: rows for name, rows in exported.items() if any(row.get("mark") for row in rows)}
    with closing(Home(old_home)) as home:
        assert {each.name for each in list_assignments(home, ORGANISER)} == marked.keys()
        for name, rows in marked.items():
            marks = {row["stored_as"]: row["mark"] for row in rows}
            for row in (each for each in show_assignment(home, ORGANISER, name).students if each.account):
                own = [
                    each.students[0].mark
                    for each in list_assignments(home, member(home, row.account))
                    if each.name == name
                ]
                assert own == ([] if row.state == "missing" else [marks[row.bot]]), (name, row.account)


@pytest.mark.slow
def test_its_sheets_get_the_same_marks(release, old_home):
    sheets = sorted((release / "sheets").glob("*.csv"))
    assert sheets
    for sheet in sheets:
        assert filled(sheet, old_home).decode() == sheet.with_suffix(".marked").read_bytes().decode()


@pytest.mark.slow
def test_its_backup_restores_whole(release, any_home):
    then = read_then(release)
    now = answers([f"restore {shlex.quote(str(release / 'backup.zip'))}", *then], any_home.path)
    assert as_then(now, then) == then


def test_its_replay_reads_the_same_and_verifies(release, arena_home):
    file = shlex.quote(str(release / "match.replay"))
    exported, verified = answers([f"replay export {file}", f"replay verify {file}"], arena_home).values()
    then = recorded(release)[_EXPORT]
    assert as_then(exported, then) == then and verified["ok"]


@pytest.mark.slow
def test_no_command_flag_route_key_setting_or_sdk_name_has_gone(release, arena_home):
    assert promised(release, json_of_commands=False) - public_names(arena_home) == set()


@pytest.mark.slow
def test_its_bots_still_play_and_no_command_has_lost_a_json_key(release, old_home):
    assert promised(release, json_of_commands=True) - json_keys(old_home) == set()
