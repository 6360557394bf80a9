"""A draw that takes long holds up nothing else."""

import threading

import pytest

from arena.ranking.formats.round_robin import RoundRobin
from arena.service.access import ORGANISER
from arena.service.scheduling.agendas import Requests
from arena.service.tournaments.agenda import TournamentPlay, cancel_tournament
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import find_tournament, tournament_report

pytestmark = pytest.mark.slow


@pytest.fixture
def during_the_draw(local_contest, monkeypatch):
    """Runs a tournament whose first draw lasts until `meanwhile`, which is called at each step, returns true."""
    local_contest.fill()
    create_tournament(local_contest.home, TournamentRequest(name="cup", matches=1))
    drawing, go_on, draw = threading.Event(), threading.Event(), RoundRobin.next_round
    monkeypatch.setattr(RoundRobin, "next_round", lambda *given: (drawing.set(), go_on.wait(60), draw(*given))[-1])

    def run(meanwhile):
        def on_step():
            if drawing.is_set() and not go_on.is_set() and meanwhile():
                go_on.set()

        local_contest.run(Requests(), TournamentPlay(), on_step=on_step)
        assert go_on.is_set()
        return tournament_report(local_contest.home, "cup", ORGANISER)

    return run


def test_an_upload_is_taken_and_validated_during_a_draw(local_contest, during_the_draw):
    receipts = []

    def upload():
        receipts[:] = receipts or [local_contest.queue("new")]
        return local_contest.states("new") == ["active"]

    report = during_the_draw(upload)
    assert (report.state, report.matches_played) == ("finished", 1)


def test_a_draw_is_made_again_if_the_field_changed_meanwhile(local_contest, during_the_draw):
    def leave_one_out():
        with local_contest.home.db.write() as session:
            find_tournament(session, "cup", ORGANISER).entries[0].problem = "Left out."
        return True

    left_out = during_the_draw(leave_one_out).standings[-1]
    assert (left_out.problem, left_out.matches) == ("Left out.", 0)


def test_a_tournament_that_is_cancelled_during_its_draw_stays_so(local_contest, during_the_draw):
    report = during_the_draw(lambda: cancel_tournament(local_contest.home, "cup"))
    assert (report.state, report.matches_planned) == ("cancelled", 0)
