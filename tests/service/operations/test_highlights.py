import pytest

from arena.service.access import ORGANISER
from arena.service.operations.highlights import highlights
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report


@pytest.mark.slow
def test_the_final_comes_first_and_then_the_leaders_last_match(contest):
    contest.fill(8, "random")
    contest.play(4)
    create_tournament(contest.home, TournamentRequest(name="cup", format="knockout", matches=1, deals=1, mirror=False))
    contest.run(TournamentPlay())
    semis, final = (
        [match for table in each.tables for match in table.matches]
        for each in tournament_report(contest.home, "cup", ORGANISER).bracket
    )
    rated = [match.id for match in contest.matches(purpose="ladder")]
    leaders_last = contest.matches(bot=next(iter(contest.board())), purpose="ladder")[-1].id

    chosen = list(highlights(contest.home, 100))
    assert chosen[: len(final) + 1] == [*final, leaders_last]
    assert sorted(chosen) == sorted([*rated, *semis, *final])
    assert list(highlights(contest.home, 100, [rated[0]]))[len(final)] == rated[0]
