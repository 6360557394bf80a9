import csv
import io
import shutil
import threading
import zipfile

import pytest

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.records.jobs import Voided
from arena.service.access import ORGANISER, STRANGER
from arena.service.bots import participation
from arena.service.reports.matches import replay_data
from arena.service.settings import checked
from arena.service.tournaments.agenda import TournamentPlay, cancel_tournament, retry_tournament
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.publishing import publish_tournament, release_deals
from arena.service.tournaments.reports import list_tournaments, standings_csv, tournament_report
from tests.support.contest import Contest, InProcessPool, write_bot
from tests.support.finals import create_unmixed


def create(contest, folder=None, reference_files=(), **options):
    request = checked(TournamentRequest, {"name": "cup", "deals": 2, "mirror": False, "seed": "s"} | options)
    return create_unmixed(contest.home, request, (), reference_files, folder)


def finish(contest, name="cup"):
    contest.run(TournamentPlay())
    return tournament_report(contest.home, name, ORGANISER)


def play_until(contest, matches):
    """Stops with jobs still running, as Ctrl-C would."""
    stop = threading.Event()

    def check():
        if list_tournaments(contest.home, ORGANISER)[0].matches_played >= matches:
            stop.set()

    contest.run(TournamentPlay(), stop=stop, on_step=check)


def fill(folder, *styles):
    for number, style in enumerate(styles):
        write_bot(folder, f"{style}{number}", style)


def rows(report):
    return {row.bot: row for row in report.standings}


@pytest.mark.slow
def test_a_class_is_ranked_and_its_broken_entries_get_a_row(any_home, tmp_path, folder):
    contest = Contest(any_home, tmp_path)
    write_bot(folder, "=ada")
    write_bot(folder, "bob", "passer")
    write_bot(folder, "cat", "illegal")
    (folder / "dan.zip").write_text("not a zip")
    (folder / ".DS_Store").touch()
    (folder / "Zoë_17_file").mkdir()
    with zipfile.ZipFile(folder / "Zoë_17_file" / "homework.zip", "w") as archive:
        archive.write(write_bot(tmp_path, "bot", "random"), "bot.py")
    create(contest, folder, matches=8)
    report = finish(contest)

    assert (report.state, report.entries, report.broken, report.matches_played) == ("finished", 5, 2, 8)
    table = list(csv.DictReader(io.StringIO(standings_csv(report.standings).removeprefix("\ufeff"))))
    assert [(row["rank"], row["owner"]) for row in table] == [
        *(("1", "'=ada"), ("2", "Zoë_17_file"), ("3", "bob")),
        *(("", "cat"), ("", "dan")),
    ]
    assert float(table[0]["low"]) < float(table[0]["score"]) < float(table[0]["high"])
    assert all(0 <= row.low <= row.high <= 3 for row in report.standings[:3])
    assert [len(row["digest"]) for row in table] == [64, 64, 64, 64, 0]
    assert table[3]["problem"].startswith("illegal move: ")
    assert "archive" in table[4]["problem"]
    assert not contest.board()


def test_a_broken_entrys_own_words_reach_the_organiser_alone(contest, folder):
    fill(folder, "lowest", "crash")
    (folder / "secret.zip").write_text("not a zip")

    class Chatty(InProcessPool):
        def outcome(self, task):
            played = super().outcome(task)
            if played.kind != "played":
                return played
            logs = tuple(log.model_copy(update={"output": ("...\nKeyError: 7\n",)}) for log in played.record.logs)
            return played.model_copy(update={"record": played.record.model_copy(update={"logs": logs})})

    create(contest, folder, matches=1)
    contest.run(TournamentPlay(), pool=Chatty(contest.home))
    assert rows(tournament_report(contest.home, "cup", ORGANISER))["crash1"].problem.endswith(
        "Its last output: KeyError: 7"
    )
    publish_tournament(contest.home, "cup")
    public = rows(tournament_report(contest.home, "cup", STRANGER))
    assert public["crash1"].problem.startswith("crash: ")
    assert "KeyError" not in public["crash1"].problem
    assert public["secret"].problem == "It could not be read or built."


@pytest.mark.slow
def test_a_faulted_table_is_played_again_with_a_house_bot_and_new_cards(contest, folder):
    fill(folder, "lowest", "random", "sly", "sly")
    tournament = create(contest, folder, matches=2)
    pool = contest.run(TournamentPlay())
    found = rows(tournament_report(contest.home, "cup", ORGANISER))
    for name in ("sly2", "sly3"):
        assert (found[name].rank, found[name].score, found[name].faults) == (3, 0, 2)
    assert (found["lowest0"].matches, found["lowest0"].faults) == (2, 0)
    played = contest.matches(tournament_id=tournament.id)
    assert len(contest.matches(tournament_id=tournament.id, purpose="validation")) == 4
    assert sorted(match.bots.count("house:greedy") for match in played) == [0, 0, 1, 1, 2, 2]
    whole = [match for match in played if not match.faults]
    assert found["lowest0"].score == sum(match.points[match.bots.index("cup:lowest0")] for match in whole) / 4
    assert len({task.spec.seed for _, task in pool.started if task.kind == "match"}) == 10


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["round-robin", "swiss", "knockout", "gauntlet"])
def test_a_stopped_tournament_ends_as_one_that_never_stopped(contest, folder, layout):
    fill(folder, "lowest", "random", "random", "passer", "sly")
    options = {"format": layout, "matches": 2, "rounds": 2 if layout == "swiss" else None}
    create(contest, folder, name="straight", **options)
    straight = finish(contest, "straight")
    create(contest, folder, **options)
    for matches in (0, 1, 3):
        play_until(contest, matches)
        assert tournament_report(contest.home, "cup", ORGANISER).state != "finished"
    resumed = finish(contest)
    assert resumed.matches_played == resumed.matches_planned == straight.matches_played
    assert [row.model_dump(exclude={"stored_as"}) for row in resumed.standings] == [
        row.model_dump(exclude={"stored_as"}) for row in straight.standings
    ]


@pytest.mark.slow
def test_a_ladder_seeds_a_knockout_and_later_uploads_do_not_enter_it(any_home, tmp_path):
    contest = Contest(any_home, tmp_path)
    contest.fill(7)
    contest.play(6)
    seeds = list(contest.board())[:6]
    create(contest, format="knockout", top=6, matches=1, deals=None, mirror=None)
    contest.submit(seeds[0], "passer")
    report = finish(contest)
    assert [row.bot for row in sorted(report.standings, key=lambda row: row.seed)] == seeds
    assert {row.version for row in report.standings} == {1}
    assert (report.ladder, report.deals, report.mirror) == ("main", 2, False)
    semis, final = report.bracket
    assert (semis.name, final.name) == ("Semi-finals", "Final")
    assert [sorted(seat.seed for seat in table.seats) for table in semis.tables] == [[1, 4, 5], [2, 3, 6]]
    assert [(table.house_bots, len(table.matches)) for table in semis.tables] == [(1, 1), (1, 1)]
    finalists = [seat.bot for seat in final.tables[0].seats]
    assert {seat.bot for table in semis.tables for seat in table.seats if seat.advances} == set(finalists)
    assert [row.bot for row in report.standings[:4]] == finalists
    assert sum(row.matches for row in contest.board().values()) == 24


@pytest.mark.slow
def test_a_gauntlet_grades_equal_bots_equally_and_hides_its_deals_until_they_are_released(contest, folder):
    fill(folder, "random", "random", "lowest")
    tournament = create(contest, folder, format="gauntlet", matches=4)
    play_until(contest, 1)
    early = contest.matches(tournament_id=tournament.id)[-1]
    with pytest.raises(ArenaError, match="still being played"):
        release_deals(contest.home, "cup")
    report = finish(contest)
    publish_tournament(contest.home, "cup")
    with pytest.raises(NotAllowedError):
        replay_data(contest.home, early.id, STRANGER)
    release_deals(contest.home, "cup")
    assert replay_data(contest.home, early.id, STRANGER)
    found = rows(report)
    assert (found["random0"].rank, found["random0"].score) == (found["random1"].rank, found["random1"].score)
    assert report.references == ["house:thrifty", "house:greedy", "house:lowest"]


def test_a_broken_reference_bot_cancels_the_gauntlet(contest, folder, tmp_path):
    fill(folder, "lowest")
    create(contest, folder, [write_bot(tmp_path, "teacher", "crash")], format="gauntlet")
    report = finish(contest)
    assert (report.state, report.matches_played) == ("cancelled", 0)
    assert report.reason.startswith("The reference bot teacher is broken. crash")


@pytest.mark.slow
@pytest.mark.parametrize("failing", ["build", "match"])
def test_the_arenas_own_failure_stalls_a_tournament_and_costs_no_entry(contest, folder, monkeypatch, failing):
    monkeypatch.setattr("arena.workers.retries._PAUSE_SECONDS", (0, 0))

    class Failing(InProcessPool):
        def outcome(self, task):
            return Voided(reason="the worker is on fire") if task.kind == failing else super().outcome(task)

    fill(folder, "lowest", "random")
    create(contest, folder, matches=1)
    contest.run(TournamentPlay(), pool=Failing(contest.home))
    stalled = tournament_report(contest.home, "cup", ORGANISER)
    assert (stalled.state, stalled.broken) == ("stalled", 0)
    assert "on fire" in stalled.reason
    publish_tournament(contest.home, "cup")
    assert "on fire" not in tournament_report(contest.home, "cup", STRANGER).reason
    retry_tournament(contest.home, "cup")
    report = finish(contest)
    assert (report.state, report.broken, report.matches_played) == ("finished", 0, 1)


@pytest.mark.slow
def test_cancelling_keeps_the_results_and_the_deals_secret(contest, folder):
    fill(folder, "lowest", "random")
    tournament = create(contest, folder, format="gauntlet")
    play_until(contest, 2)
    with pytest.raises(ArenaError, match="under way"):
        create(contest, folder)
    assert cancel_tournament(contest.home, "CUP").matches_played == 2
    assert not contest.run(TournamentPlay()).started
    assert all(match.secret for match in contest.matches(tournament_id=tournament.id))
    for again in (cancel_tournament, retry_tournament):
        with pytest.raises(ArenaError, match="cancelled"):
            again(contest.home, "cup")


@pytest.mark.slow
def test_a_bot_that_is_disabled_plays_no_more_and_forfeits(contest):
    contest.fill(2)
    create(contest, matches=2)
    participation.disable_bot(contest.home, "bot1", "cheating")
    found = rows(finish(contest))
    assert (found["bot1"].score, found["bot1"].faults, found["bot0"].faults) == (0, 2, 0)
    assert not any("bot1" in match.bots for match in contest.matches(purpose="tournament"))


@pytest.mark.slow
def test_a_file_never_becomes_a_version_of_its_namesake_on_the_ladder(contest, folder):
    contest.submit("ada", owner="ada")
    contest.submit("ada", "random", owner="ada")
    write_bot(folder, "ada", "passer")
    create(contest, folder, bots=["ada@1", "ada@2"], matches=1)
    assert {row.bot: row.stored_as for row in finish(contest).standings} == {
        "ada@1": "ada",
        "ada@2": "ada",
        "ada": "cup:ada",
    }
    assert len(contest.states("ada")) == 2


def test_files_with_one_stem_keep_their_owner_and_get_names_of_their_own(local_contest, folder, tmp_path):
    ada = write_bot(folder, "ada")
    sources = [ada, shutil.copy(ada, folder / "ADA.zip"), write_bot(tmp_path, "ada"), write_bot(tmp_path, "a:b")]
    create_tournament(local_contest.home, TournamentRequest(name="cup"), sources)
    assert {(row.bot, row.owner) for row in tournament_report(local_contest.home, "cup", ORGANISER).standings} == {
        *(("ada.py", "ada"), ("ADA.zip", "ADA")),
        *(("ada.py-2", "ada"), ("a-b", "a-b")),
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "'main' has no bots yet"),
        ({"bots": ["nobody"]}, "no bot named 'nobody'"),
        ({"bots": ["greedy", "greedy"]}, "entered twice"),
        ({"bots": ["greedy"], "top": 2}, "not both"),
        ({"bots": ["greedy"], "name": "House"}, "is taken"),
        ({"bots": ["greedy"], "limits": {"mov_ms": 5}}, "did you mean move_ms"),
        ({"ladder": "mian"}, "Did you mean 'main'"),
        ({"rounds": 3}, "only the format swiss has rounds"),
        ({"format": "gauntlet", "precision": float("nan")}, "precision"),
        ({"matches": 0}, "matches"),
        ({"seed": "\udcff"}, "seed"),
    ],
)
def test_a_refused_tournament_leaves_nothing_behind(contest, options, message):
    with pytest.raises(ArenaError, match=message):
        create(contest, **options)
    assert list_tournaments(contest.home, ORGANISER) == []
    with pytest.raises(NotFoundError):
        tournament_report(contest.home, "cup", ORGANISER)
