"""Tournaments whose results are held, and the steps of their presentations."""

from unittest.mock import patch

from arena.service.access import ORGANISER
from arena.service.presenting import presenter
from arena.service.scheduling.agendas import Requests
from arena.service.settings import checked
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report

BOTS = ("ace", "bishop", "clover", "dynamo", "ember", "falcon", "gambit", "harlequin")
# With it, the second semi-final of these bots is tied after one match, and no other table is.
TIED_SEED = "tie-7"


def owner_of(bot):
    return f"{bot}-author"


def enter(contest, bots=BOTS):
    for name in bots:
        contest.queue(name, "random", by=owner_of(name))
    contest.run(Requests())


def create_unmixed(home, request, *files):
    """Its seed is not mixed with the arena's secret, so it has the same ties in every test."""
    with patch("arena.service.tournaments.creation.tournament_seed", lambda _, text: text):
        return create_tournament(home, request, *files)


def play_held(contest, pool=None, **options):
    """Returns the report as the staff see it."""
    usual = {"name": "cup", "format": "knockout", "bots": BOTS, "matches": 1, "deals": 4, "mirror": False}
    request = checked(TournamentRequest, usual | {"seed": TIED_SEED, "hold": True} | options)
    create_unmixed(contest.home, request)
    contest.run(TournamentPlay(), pool=pool)
    return tournament_report(contest.home, request.name, ORGANISER)


def present(home, name="cup"):
    """Yields each scene while it is on show."""
    scene, before = presenter.look(home, name), None
    while scene != before:
        yield scene
        scene, before = presenter.move(home, name, scene.step, 1), scene
