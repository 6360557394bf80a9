from contextlib import closing
from random import Random

import pytest

from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import ORGANISER
from arena.service.accounts.teams import set_team
from arena.service.bots.final_choice import choose_bot, final_choice
from arena.service.bots.uploads import keep_upload, store_upload, submit_upload
from arena.service.cheating.disqualification import disqualify
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.service.ladders.final_text import too_close_text
from arena.service.scheduling import ratings
from arena.service.settings import Settings, checked
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report
from arena.store.base import now
from tests.support.classes.people import member
from tests.support.contest import write_bot
from tests.support.simulated.season import SimulatedSeason

pytestmark = pytest.mark.slow


@pytest.fixture
def season(sqlite_home, tmp_path):
    with closing(Home(sqlite_home)) as home:
        yield SimulatedSeason(home, tmp_path, Random(1))


def field(season, **skills):
    for name, skill in skills.items():
        season.upload(name, skill, name)


def names(rows):
    return [row.bot for row in rows]


def play_part(season, min_matches, matches):
    ladders.close_ladder(season.home, ORGANISER, "main", min_matches)
    season.play(matches)


def test_a_better_upload_at_the_last_minute_wins(any_home, tmp_path):
    season = SimulatedSeason(any_home, tmp_path, Random(1))
    field(season, a=0, b=0, c=0, d=0, late=-0.5)
    season.play(20)
    season.upload("late", 0.4, "late")
    stated = ladders.close_ladder(any_home, ORGANISER, "main", 8).final
    assert (stated.begun, stated.bots, stated.most_matches) == (False, 5, 34)
    assert season.play() <= 34
    winner, *others = season.standings()
    assert (winner.bot, winner.version, winner.too_close_to_next) == ("late", 2, False)
    assert winner.chance_best > 0.95 and min(row.matches for row in season.standings()) >= 8
    assert any(row.too_close_to_next for row in others) and too_close_text(others).startswith("Too close to call")
    assert ladders.get_ladder(any_home, "main").state == "closed"


def test_what_happened_in_the_season_counts_for_nothing(season):
    field(season, fading=1, a=0, b=0, c=0, waking=-1)
    season.play(40)
    season.skills |= {"fading": -0.5, "waking": 0.5}
    play_part(season, 4, 0)
    assert {(row.mu, row.matches, row.chance_best) for row in season.standings()} == {(25, 0, 0.2)}
    before = season.standings(season=True)
    season.play()
    assert season.standings(season=True) == before
    assert names(season.standings())[::4] == ["waking", "fading"]
    assert names(season.standings(season=True))[::4] == ["fading", "waking"]
    assert not ratings.rebuild_ratings(season.home, check=True)[0].changed


def test_further_matches_go_to_the_top_and_a_slow_bot_gets_its_share(season):
    field(season, slow=0, a=0, b=0, c=0, d=-0.8, e=-0.8, f=-0.8, g=-0.8)
    season.slow.add("slow")
    assert season.close_season(6) == 12 + 18
    matches = {row.bot: row.matches for row in season.standings()}
    assert matches == dict.fromkeys(["slow", "a", "b", "c"], 24) | dict.fromkeys("defg", 6)


def test_a_final_whose_places_are_clear_ends_at_its_minimum(season):
    field(season, a=1.2, b=0.4, c=-0.4, d=-1.2)
    assert season.close_season(5) == 5
    assert too_close_text(season.standings()) is None


def test_an_owner_has_one_place_with_the_bot_that_they_chose_or_else_their_best(season):
    ada, bo = member(season.home, "ada"), member(season.home, "bo")
    for name, skill in {"ada1": 0, "ada2": 1, "ada3": 0, "bo1": 1, "bo2": -1}.items():
        season.upload(name, skill, name[:-1])
    season.upload("alone1", 0)
    season.upload("alone2", 0)
    season.play(25)
    assert final_choice(season.home, ada, "ada1", "main").bot == "ada2"
    # The new version has played nothing, and still counts as their best.
    season.upload("ada2", 1, "ada")
    season.upload("bo3", 0, "bo")
    with pytest.raises(NotAllowedError):
        choose_bot(season.home, ada, "bo2")
    with pytest.raises(ArenaError, match="has no owner"):
        choose_bot(season.home, ORGANISER, "alone1")
    choose_bot(season.home, bo, "bo2")
    assert choose_bot(season.home, bo, "bo2", undo=True).bot == "bo1"
    choose_bot(season.home, bo, "bo2")
    assert choose_bot(season.home, bo, "bo3").chosen
    season.close_season(2)
    assert {row.bot: row.version for row in season.standings()} == {"ada2": 2, "bo3": 1, "alone1": 1, "alone2": 1}
    assert len(season.standings(season=True)) == 8
    with pytest.raises(NotAllowedError, match="finalists are fixed"):
        choose_bot(season.home, bo, "bo1")


@pytest.mark.parametrize("leaves", [False, True])
def test_a_bot_of_their_own_gives_a_member_of_a_team_no_second_place(season, leaves):
    for name in ("ada", "bo", "cy"):
        member(season.home, name)
    season.upload("own", 1, "ada")
    for name in ("ada", "bo"):
        set_team(season.home, ORGANISER, name, "Owls")
    season.upload("shared", 0, "Owls")
    season.upload("rival", 0, "cy")
    season.play(4)
    if leaves:
        set_team(season.home, ORGANISER, "ada", None)
    with pytest.raises(ArenaError, match="has shared there"):
        choose_bot(season.home, member(season.home, "ada"), "own")
    season.close_season(1)
    assert sorted(names(season.standings())) == ["rival", "shared"]


def test_an_upload_in_time_that_is_stored_after_the_final_began_joins_it(season):
    field(season, a=0, b=0, c=0, d=0)
    season.play(1)
    in_time = now()
    play_part(season, 4, 2)
    season.upload("a", 1, "a", received_at=in_time)
    season.upload("new", 0, "new", received_at=in_time)
    season.upload("second", 0, "b", received_at=in_time)
    season.play()
    standings = season.standings()
    assert (sorted(names(standings)), standings[0].bot, standings[0].version) == (["a", "b", "c", "d", "new"], "a", 2)
    assert min(row.matches for row in standings) >= 4


@pytest.mark.parametrize("min_matches", [0, 1])
def test_the_close_waits_for_an_upload_that_the_server_has_yet_to_store(season, tmp_path, min_matches):
    field(season, a=0)
    kept = keep_upload(season.home, submit_upload, member(season.home, "bo"), write_bot(tmp_path, "b"), now(), name="b")
    assert season.close_season(min_matches) == 0
    assert ladders.get_ladder(season.home, "main").state == "closing"
    store_upload(season.home, kept)
    season.play()
    assert (ladders.get_ladder(season.home, "main").state, sorted(names(season.standings()))) == ("closed", ["a", "b"])


def test_a_finalist_that_is_disqualified_is_not_replaced(season):
    field(season, cheat=1, a=0, b=0, c=0)
    season.upload("spare", -1, "cheat")
    season.play(10)
    play_part(season, 3, 2)
    disqualify(season.home, "cheat", "copied", "main")
    season.play()
    assert sorted(names(season.standings())) == ["a", "b", "c"]


def test_the_bench_is_cleared_for_the_final_and_one_benched_in_it_comes_last(season):
    field(season, mended=0, broken=2, a=0, b=0, c=0)
    season.crashes["mended"] = 1
    season.play(8)
    assert season.standings()[-1].benched
    season.crashes = {}
    play_part(season, 12, 5)
    season.crashes = {"broken": 1}
    season.play()
    *others, last = season.standings()
    assert (last.bot, last.chance_best, bool(last.benched)) == ("broken", 0, True)
    assert all(row.matches >= 12 and not row.faults for row in others)


def test_a_bot_that_always_crashes_cannot_hold_up_a_final_with_no_bench(sqlite_home, tmp_path):
    settings = checked(Settings, {"ladder": {"bench_faults": 1_000}})
    with closing(Home(sqlite_home, settings)) as home:
        season = SimulatedSeason(home, tmp_path, Random(1), capacity=1)
        field(season, broken=0, a=1, b=0)
        season.crashes["broken"] = 1
        season.close_season(3)
        assert (ladders.get_ladder(home, "main").state, names(season.standings())[-1]) == ("closed", "broken")


def test_annulling_a_final_s_matches_changes_its_standings(season):
    field(season, a=1, b=0, c=0, d=0, e=0)
    season.close_season(4)
    ratings.annul(season.home, "a")
    assert (season.standings()[-1].bot, season.standings()[-1].matches) == ("a", 0)


def test_a_minimum_of_nothing_freezes_the_season_as_it_stands(season):
    field(season, a=1, b=0)
    season.upload("c", 0, "a")
    season.play(5)
    before = season.standings()
    assert (season.close_season(0), season.standings()) == (0, before)
    assert ladders.get_ladder(season.home, "main").final is None


def test_a_tournament_from_a_ladder_takes_one_bot_for_each_owner(season):
    def entries(**options):
        made = create_tournament(season.home, TournamentRequest(ladder="main", **options))
        rows = tournament_report(season.home, made.name, ORGANISER).standings
        return [row.bot for row in sorted(rows, key=lambda row: row.seed)]

    field(season, a=0, b=-0.6, c=-1.2)
    for number, skill in enumerate((1.5, 0.9, 0.7, 0.6)):
        season.upload(f"many{number}", skill, "many")
    season.play(30)
    assert entries(name="one", format="knockout", top=3) == ["many0", "a", "b"]
    assert all(bot.startswith("many") for bot in entries(name="all", top=3, all_bots=True))
    season.skills |= {"many0": -1, "c": 1}
    season.close_season(4)
    assert entries(name="after") == names(season.standings()) == ["c", "a", "b", "many0"]
    ladders.create_ladder(season.home, ORGANISER, "spring")
    with pytest.raises(ArenaError, match="With --ladder, name one of: main, spring"):
        create_tournament(season.home, TournamentRequest(format="knockout"))
