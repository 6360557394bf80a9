"""Tables with real containers: their limits, and that every way of ending one frees its bots."""

import asyncio

import docker
import pytest

from arena.records.errors import ArenaError, NotFoundError
from arena.service.home import Home
from arena.service.play import game as game_module
from arena.service.play.games import BrowserGames
from arena.service.play.settings import TableSettings
from arena.service.play.setup import game_spec
from arena.service.settings import Settings
from arena_sdk.president import RulesError

TWO_BOTS = ["house:greedy", "house:greedy"]


@pytest.fixture
def home(arena_home):
    home = Home(arena_home)
    yield home
    home.close()


@pytest.fixture
def two_entrants(local_contest):
    """House bots would need no containers."""
    local_contest.fill(2)
    return ["bot0", "bot1"]


def limit(home, **settings):
    home.settings = Settings(tables=TableSettings(**settings))


@pytest.fixture
def containers(monkeypatch):
    """Counts the containers that hold a socket of any table of this test."""
    folders = []
    play_match = game_module.play_match

    def noting_the_folder(spec, sandbox, **options):
        folders.append(str(sandbox.socket_folder()))
        return play_match(spec, sandbox, **options)

    def count():
        listed = client.api.containers(all=True)
        return sum(any(mount["Source"].startswith(tuple(folders)) for mount in each["Mounts"]) for each in listed)

    monkeypatch.setattr(game_module, "play_match", noting_the_folder)
    client = docker.from_env()
    yield count
    client.close()


async def until(table, condition):
    while not condition():
        assert table.ending is None
        await table.visit(table.version, 1)


def test_the_spec_is_one_leg_with_a_person_who_has_no_clock(home):
    spec = game_spec(home, "ada", None, "office", [*TWO_BOTS, "house:random"], 2)
    assert [(entrant.name, entrant.clocked) for entrant in spec.entrants] == [
        ("ada", False),
        ("house:greedy", True),
        ("house:greedy (2)", True),
        ("house:random", True),
    ]
    assert (spec.mirror, spec.deals, spec.rules.exchange) == (False, 2, (3, 2))


@pytest.mark.parametrize(
    ("preset", "opponents", "deals", "words"),
    [
        (None, ["house:greedy", "nobody"], 1, "No bot named 'nobody'"),
        (None, TWO_BOTS[:1], 1, "from 2 to 9 opponents"),
        (None, TWO_BOTS * 5, 1, "from 2 to 9 opponents"),
        (None, TWO_BOTS, 0, "from 1 to 20 deals"),
        ("clasic", TWO_BOTS, 1, "no preset"),
    ],
)
def test_bad_choices_are_named(home, preset, opponents, deals, words):
    with pytest.raises((ArenaError, RulesError), match=words):
        game_spec(home, "ada", None, preset, opponents, deals)


def test_play_is_off_without_docker_or_at_the_organisers_word(home, monkeypatch, tmp_path):
    spec = game_spec(home, "ada", None, None, TWO_BOTS, 1)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    with pytest.raises(ArenaError, match="this server has no Docker"):
        asyncio.run(BrowserGames(home).open("ada", spec))
    limit(home, max_open=0)
    assert "turned off" in asyncio.run(BrowserGames(home).why_off())


@pytest.mark.docker
def test_limits_hold_and_leaving_or_stopping_frees_the_bots(home, containers, two_entrants):
    limit(home, max_open=2)
    spec = game_spec(home, "ada", None, None, two_entrants, 1)

    async def scenario():
        games = BrowserGames(home)
        try:
            tried = await asyncio.gather(games.open("ada", spec), games.open("ada", spec), return_exceptions=True)
            (first,) = games.open_games()
            assert ["You already have 1 open table" in str(each) for each in tried].count(True) == 1
            second = await games.open("bob", spec)
            with pytest.raises(ArenaError, match="Every table on this server is taken"):
                await games.open("cy", spec)
            with pytest.raises(NotFoundError):
                games.find(first.id, "bob")
            await until(first, lambda: first.person.question)
            await until(second, lambda: second.person.question)
            assert containers() == 4
            await first.close("left")
            assert containers() == 2
            third = await games.open("ada", spec)
        finally:
            await games.close()
        assert ([first.ending, second.ending, third.ending], containers()) == (["left", "shutdown", "shutdown"], 0)

    asyncio.run(scenario())


@pytest.mark.docker
@pytest.mark.parametrize("ending", ["away", "idle"])
def test_an_abandoned_table_frees_its_bots(home, containers, two_entrants, ending):
    async def scenario():
        games = BrowserGames(home)
        table = await games.open("ada", game_spec(home, "ada", None, None, two_entrants, 1))
        try:
            await until(table, lambda: table.person.question)
            assert containers() == 2
            limit(home, **{f"{ending}_seconds": 0.1})
            while not table.ending:
                await (asyncio.sleep(0.05) if ending == "away" else table.visit(table.version, 1))
            assert (table.ending, containers(), games.open_games()) == (ending, 0, [])
        finally:
            await games.close()

    asyncio.run(scenario())
