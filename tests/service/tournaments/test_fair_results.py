"""No guessed seed, change of opponent or disabled bot reaches a mark, and a knockout gives nothing away early."""

import threading
from contextlib import closing

import pytest

from arena.records import replay_file
from arena.records.errors import ArenaError
from arena.service.access import ORGANISER, STRANGER
from arena.service.accounts import users
from arena.service.bots import participation
from arena.service.cheating.disqualification import disqualify
from arena.service.home import Home
from arena.service.operations.backup import back_up
from arena.service.operations.erasure import erase
from arena.service.operations.restore import restore
from arena.service.reports.matches import replay_data
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.entering.late_entries import add_entries
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import find_tournament, standings_csv, tournament_report
from arena.service.tournaments.schedule import tournament_seed
from tests.support import finals
from tests.support.classes.people import member
from tests.support.cli import arena_json
from tests.support.contest import Contest, write_bot

pytestmark = pytest.mark.slow


def gauntlet(contest, name="hw", **options):
    usual = {"format": "gauntlet", "deals": 2, "matches": 2, "mirror": False, "marks": ["0=60", "broken=10"]}
    create_tournament(contest.home, TournamentRequest(name=name, **usual | options))


def played(contest, name="hw"):
    contest.run(TournamentPlay())
    return tournament_report(contest.home, name, ORGANISER)


def test_a_seed_gives_the_same_cards_in_this_arena_and_its_backup_and_in_no_other(local_contest, tmp_path):
    def seed_in(home):
        with home.db.write() as session:
            return tournament_seed(session, "cs101-2026")

    def games(name):
        gauntlet(local_contest, name, bots=["bot0"], seed="cs101-2026")
        matches = local_contest.matches(tournament_id=played(local_contest, name).id)
        return [replay_file.decode(replay_data(home, each.id, ORGANISER)).legs for each in matches]

    home = local_contest.home
    local_contest.fill(1)
    assert games("hw1") == games("hw2")
    back_up(home, tmp_path / "backup.zip")
    with closing(Home(tmp_path / "restored")) as restored, closing(Home(tmp_path / "other")) as other:
        restore(restored, tmp_path / "backup.zip")
        with home.db.read() as session:
            assert find_tournament(session, "hw1", ORGANISER).seed == seed_in(restored) != seed_in(other)


def test_a_late_entry_meets_the_same_references_or_none(contest, tmp_path):
    contest.submit("model", "passer", by="teacher")
    contest.submit("ada", "lowest", by="ada")
    gauntlet(contest, bots=["ada"], references=["model"])
    played(contest)
    users.disable_user(contest.home, "teacher", "Left the school.")
    add_entries(contest.home, "hw", write_bot(tmp_path, "late", "lowest"))
    first, second = played(contest).standings
    assert (first.score, first.matches) == (second.score, 2)
    assert all(each.bots.count("model") == 3 for each in contest.matches(purpose="tournament"))
    erase(contest.home, "teacher")
    with pytest.raises(ArenaError, match="was erased, and a gauntlet's opponents never change"):
        add_entries(contest.home, "hw", write_bot(tmp_path, "later", "lowest"))
    assert [row.mark for row in tournament_report(contest.home, "hw", ORGANISER).standings] == ["60", "60"]


def test_a_reference_that_faults_stops_the_grading(local_contest, tmp_path, monkeypatch):
    monkeypatch.setattr("arena.workers.retries._PAUSE_SECONDS", (0, 0))
    local_contest.fill(1)
    request = TournamentRequest(name="hw", format="gauntlet", deals=2, matches=2, bots=["bot0"])
    create_tournament(local_contest.home, request, (), [write_bot(tmp_path, "model", "sly")])
    report = played(local_contest)
    assert (report.state, report.matches_played) == ("stalled", 0)
    assert "the reference bot model failed (illegal" in report.reason


@pytest.mark.parametrize("decision", ["enable", "disqualify"])
def test_grading_waits_for_a_bot_that_is_disabled(local_contest, decision):
    contest, home = local_contest, local_contest.home
    contest.submit("ada", by="ada")
    contest.submit("bob", by="bob")
    gauntlet(contest, bots=["ada", "bob"])
    participation.disable_bot(home, "bob", "Under suspicion.")
    report = played(contest)
    assert (report.state, [row.faults for row in report.standings]) == ("stalled", [0, 0])
    assert "disabled: bob" in report.reason
    assert "bob" not in tournament_report(home, "hw", member(home, "ada")).reason
    if decision == "enable":
        participation.enable_bot(home, "bob")
    else:
        disqualify(home, "bob", "It attacked the sandbox.", tournament="hw")
    rows = {row.bot: row for row in played(contest).standings}
    assert (rows["ada"].mark, rows["bob"].mark) == ("60", "60" if decision == "enable" else "10")
    assert decision != "enable" or (rows["bob"].score, rows["bob"].faults) == (rows["ada"].score, 0)


def test_nobody_is_first_while_a_knockout_runs(local_contest):
    finals.enter(local_contest)
    create_tournament(local_contest.home, TournamentRequest(name="cup", format="knockout", matches=1, deals=2))
    stop = threading.Event()
    local_contest.run(
        TournamentPlay(),
        stop=stop,
        on_step=lambda: tournament_report(local_contest.home, "cup", ORGANISER).round == 2 and stop.set(),
    )
    rows = tournament_report(local_contest.home, "cup", STRANGER).standings
    assert [row.rank is None for row in rows] == [True] * 4 + [False] * 4
    assert [line.partition(",")[0] for line in standings_csv(rows).splitlines()[1:6]] == ["", "", "", "", "5"]
    assert played(local_contest, "cup").standings[0].rank == 1


def test_match_numbers_are_the_same_with_and_without_a_held_tie(any_home, tmp_path):
    contest = Contest(any_home, tmp_path)

    def numbers(name, **options):
        contest.play(1)
        before = contest.matches(purpose="ladder")[-1].id
        report = finals.play_held(contest, name=name, **options)
        contest.play(2)
        firsts = [table.matches[0] for each in report.bracket for table in each.tables]
        after = [each.id for each in contest.matches(purpose="ladder")[-2:]]
        return report.matches_played, [number - before for number in (*firsts, *after)]

    finals.enter(contest)
    tied, plain = numbers("tied"), numbers("plain", deals=31)
    assert tied[0] > plain[0]
    assert tied[1] == plain[1]


def test_a_dataset_leaves_out_secret_deals_and_held_results_unless_asked(local_contest, tmp_path):
    def matches(*options):
        home = {"ARENA_HOME": str(local_contest.home.path)}
        return arena_json("dataset", "-o", tmp_path / "rows.jsonl", *options, env=home)["matches"]

    finals.enter(local_contest, finals.BOTS[:2])
    local_contest.play(1)
    gauntlet(local_contest, bots=finals.BOTS[:1])
    held = finals.play_held(local_contest, bots=finals.BOTS[:2]).matches_played
    assert (matches(), matches("--secret")) == (1, 1 + 2 + held)
