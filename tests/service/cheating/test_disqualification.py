import pytest

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.service.access import ORGANISER, STRANGER
from arena.service.bots import participation
from arena.service.cheating.disqualification import disqualify, reinstate
from arena.service.ladders import ladders
from arena.service.reports.bots import get_bot
from arena.service.reports.leaderboard import standing
from arena.service.scheduling.ratings import annul, rebuild_ratings
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report
from arena.service.views import NO_PUBLIC_REASON
from arena.store.bots import Entry
from tests.support.classes.people import member
from tests.support.cli import arena, arena_json
from tests.support.site import running_site

pytestmark = pytest.mark.slow

REASON = "It copied <b>bot1</b>."


@pytest.fixture
def contest(local_contest):
    local_contest.fill(5, "random")
    return local_contest


def cup(contest, name="cup", **options):
    create_tournament(contest.home, TournamentRequest(name=name, seed="s", deals=1, **{"matches": 2} | options))


def finished(contest, name="cup"):
    contest.run(TournamentPlay())
    return tournament_report(contest.home, name, ORGANISER)


def test_the_rest_of_a_closed_ladder_move_up_and_undoing_it_restores_every_figure(contest):
    contest.play(8)
    ladders.close_ladder(contest.home, ORGANISER, "main", 0)
    before = contest.board("main")
    first, *rest = before
    disqualify(contest.home, first, REASON, ladder="main")
    after, ladder = contest.board("main"), ladders.get_ladder(contest.home, "main")
    assert [(row.bot, row.rank) for row in after.values()] == list(zip(rest, range(1, 5), strict=True))
    assert (ladder.bots, [(each.bot, each.reason) for each in ladder.disqualified]) == (4, [(first, NO_PUBLIC_REASON)])
    assert standing(contest.home, first, "main") is None
    assert not rebuild_ratings(contest.home, check=True)[0].changed
    reinstate(contest.home, first)
    assert contest.board("main") == before


def test_it_neither_plays_nor_comes_back_as_a_new_version_and_a_ladder_closes_without_it(contest):
    disqualify(contest.home, "bot0", REASON)
    participation.enable_bot(contest.home, "bot0")
    with pytest.raises(NotAllowedError, match="disqualified from the ladder 'main': It copied"):
        contest.queue("bot0")
    ladders.close_ladder(contest.home, ORGANISER, "main", 2)
    contest.play(10, "main")
    assert {bot for match in contest.matches(purpose="ladder") for bot in match.bots} == {
        f"bot{n}" for n in (1, 2, 3, 4)
    }
    assert ladders.get_ladder(contest.home, "main").state == "closed"


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
def test_a_finished_tournament_is_ranked_again(contest, format):
    cup(contest, format=format, **{"rounds": 1} if format == "swiss" else {})
    before = finished(contest).standings
    disqualify(contest.home, before[0].bot, REASON, tournament="cup")
    *ranked, last = tournament_report(contest.home, "cup", STRANGER).standings
    assert [row.bot for row in ranked] == [row.bot for row in before[1:]]
    assert [row.rank for row in ranked] == [max(1, row.rank - 1) for row in before[1:]]
    assert (last.bot, last.rank, last.problem) == (before[0].bot, None, f"Disqualified: {NO_PUBLIC_REASON}")
    assert before[0].bot in contest.board()
    reinstate(contest.home, before[0].bot, tournament="cup")
    assert tournament_report(contest.home, "cup", ORGANISER).standings == before


def test_it_forfeits_what_is_left_of_a_tournament_and_is_not_seeded_in_the_next(contest):
    cup(contest)
    assert disqualify(contest.home, "BOT0", REASON, everywhere=True).tournaments == ["cup"]
    cup(contest, "next")
    assert finished(contest, "next").entries == 4
    assert not [match for match in contest.matches(purpose="tournament") if "bot0" in match.bots]


def test_in_a_gauntlet_it_plays_on_and_gets_the_mark_of_a_broken_entry(contest):
    cup(contest, format="gauntlet", bots=["bot0", "bot1"], references=["lowest"], marks=["0=pass", "broken=fail"])
    disqualify(contest.home, "bot0", REASON, tournament="cup")
    rows = [(row.bot, row.rank, row.mark, row.matches, row.faults) for row in finished(contest).standings]
    assert rows == [("bot1", 1, "pass", 2, 0), ("bot0", None, "fail", 2, 0)]


def test_an_annulled_bot_ranks_below_every_honest_one(contest):
    contest.play(12)
    assert annul(contest.home, "bot0").matches < 12
    with contest.home.db.write() as session:
        session.query(Entry).filter(Entry.matches > 0).first().score = -5
    assert list(contest.board())[-1] == "bot0"
    annul(contest.home, match_ids=[match.id for match in contest.matches(purpose="ladder")])
    assert list(contest.board()) == ["bot1", "bot2", "bot3", "bot4", "bot0"]


def test_mistakes_are_named_and_change_nothing(contest):
    cup(contest, bots=["bot1", "bot2"])
    for arguments, error in [
        (("bot0", " \n"), "Give a reason"),
        (("bot0", "x" * 301), "at most 300"),
        (("bot0", REASON, "main", "cup"), "either"),
        (("house:lowest", REASON), "house bot"),
    ]:
        with pytest.raises(ArenaError, match=error):
            disqualify(contest.home, *arguments)
    with pytest.raises(NotFoundError, match="no entry of 'cup' named 'bot0'"):
        disqualify(contest.home, "bot0", REASON, tournament="cup")
    with pytest.raises(ArenaError, match="bot0 is not disqualified"):
        reinstate(contest.home, "bot0")
    assert len(contest.board()) == 5


def test_only_the_homework_that_is_named_changes(contest):
    for name in ("hw1", "hw2"):
        cup(contest, name, format="gauntlet", bots=["bot0"], references=["lowest"], marks=["0=60", "broken=10"])
    finished(contest, "hw1")
    with pytest.raises(ArenaError, match="bot0 is in the ladder main, the tournament hw1, the tournament hw2"):
        disqualify(contest.home, "bot0", REASON)
    disqualify(contest.home, "bot0", REASON, tournament="hw2")
    assert [tournament_report(contest.home, name, ORGANISER).standings[0].mark for name in ("hw1", "hw2")] == [
        "60",
        "10",
    ]
    assert "bot0" in contest.board()


def test_the_reason_is_for_the_staff_and_the_owner_unless_one_is_published(contest):
    contest.submit("mimic", by="mia")
    cup(contest)
    finished(contest)
    here = {"env": {"ARENA_HOME": str(contest.home.path)}}
    ruling = ("bots", "disqualify", "mimic", "--everywhere", "--reason", "Plagiarism")
    assert "mimic is disqualified from the ladder main, the tournament cup." in arena(*ruling, **here).stdout
    owner = member(contest.home, "mia")
    assert tournament_report(contest.home, "cup", owner).standings[-1].disqualified == "Plagiarism"
    assert get_bot(contest.home, "mimic", owner).versions[0].entries[0].disqualified == "Plagiarism"
    pages = ("/", "/bots/mimic", "/tournaments/cup")
    data = ("/api/v1/ladders/main", "/api/v1/bots/mimic", "/api/v1/tournaments/cup", "/tournaments/cup/standings.csv")
    with running_site(contest.home) as site:
        for path in (*pages, *data):
            text = site.client().get(path).text
            assert NO_PUBLIC_REASON in text and "Plagiarism" not in text
    arena(*ruling, "--public-reason", REASON, **here)
    assert f"mimic is disqualified: {REASON}" in arena("leaderboard", **here).stdout
    with running_site(contest.home) as site:
        for path in pages:
            text = site.client().get(path).text
            assert "It copied &lt;b&gt;bot1&lt;/b&gt;." in text and "Plagiarism" not in text
    assert arena_json("bots", "disqualify", "mimic", "--undo", "--everywhere", **here)["reason"] is None
