"""What a release stored still opens, and what was written against it still works."""

import gzip
import json
import shlex
import subprocess

import pytest

from arena.service.home import Home
from tests.releases.release import READING, RELEASES, answers, check_out, json_keys, public_names, unpack
from tests.support.contest import Contest, write_bot
from tests.support.services import missing
from tests.support.site import running_site

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def old_home(release, tmp_path):
    with (release / "home.tar.gz").open("rb") as packed:
        unpack(packed, tmp_path / "home")
    return tmp_path / "home"


def recorded(release, lines):
    said = json.loads(gzip.decompress((release / "answers.json.gz").read_bytes()))
    return {line: said[line] for line in lines}


def as_then(now, then):
    """Today's answer, without the keys that it has gained, and blind to rounding in the last digits."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_then(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return then if isinstance(then, float) and now == pytest.approx(then) else now


def promised(release, *, json_of_commands):
    names = (release / "public.txt").read_text().splitlines()
    return {name for name in names if name.startswith("json ") == json_of_commands}


@pytest.mark.slow
def test_its_home_opens_whole(release, old_home):
    then = recorded(release, READING)
    assert as_then(answers(READING, old_home), then) == then


@pytest.mark.slow
def test_its_backup_restores_whole(release, any_home):
    now = answers([f"restore {shlex.quote(str(release / 'backup.zip'))}", *READING], any_home.path)
    then = recorded(release, READING)
    assert as_then(now, then) == then


def test_its_replay_reads_the_same_and_verifies(release, arena_home):
    file = shlex.quote(str(release / "match.replay"))
    exported, verified = answers([f"replay export {file}", f"replay verify {file}"], arena_home).values()
    (then,) = recorded(release, ["replay export match.replay"]).values()
    assert as_then(exported, then) == then and verified["ok"]


@pytest.mark.slow
def test_no_command_flag_route_key_setting_or_sdk_name_has_gone(release, arena_home):
    assert promised(release, json_of_commands=False) - public_names(arena_home) == set()


@pytest.mark.slow
def test_its_bots_still_play_and_no_command_has_lost_a_json_key(release, old_home):
    assert promised(release, json_of_commands=True) - json_keys(old_home) == set()


@pytest.mark.slow
def test_its_command_works_with_a_server_of_today(release, arena_home, tmp_path):
    try:
        code = check_out(release.name, tmp_path / "code")
    except (OSError, subprocess.CalledProcessError):
        missing(f"git, and the commit {release.name} in the project's history")
    with running_site(Home(arena_home)) as site:
        contest, token = Contest(site.home, tmp_path), site.token("author", organiser=True)
        contest.fill()
        contest.play(2)
        match = contest.matches(purpose="ladder")[0].id
        reading = ("ladder list", "ladder show main", "leaderboard", "matches", "bots list", "bots show bot0")
        reading += ("logs bot0", f"replay export {match}", f"replay verify {match}")
        login = f"login {site.url} --token={token}"
        old, new = (answers([login, *reading], tmp_path / name, tree) for name, tree in (("old", code), ("new", None)))
        assert as_then(new, old) == old and old[f"replay verify {match}"]["ok"]
        write_bot(tmp_path, "mine")
        (submitted,) = answers(["submit mine.py --no-wait"], tmp_path / "old", code).values()
        assert (submitted["bot"], submitted["version"]) == ("mine", 1)
