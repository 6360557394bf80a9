"""The arena as a whole: its state, ladders and tournaments."""

from fastapi import APIRouter

from arena.service.ladders import ladders
from arena.service.reports import about, status
from arena.service.reports.leaderboard import leaderboard
from arena.service.tournaments import reports
from arena.service.tournaments.views import TournamentReport, TournamentView
from arena.service.views import About, LadderView, Page, Standing, Status
from arena.web.api.conventions import DEFAULT_LIMIT, Cursor, Limit, page_of
from arena.web.caching import CachedRoute
from arena.web.dependencies import CurrentActor, CurrentHome

router = APIRouter(tags=["Arena"], route_class=CachedRoute)


@router.get("/about")
def get_about(home: CurrentHome) -> About:
    """The server's version, its default ladder and its limits on uploads."""
    return about.about(home)


@router.get("/status")
def get_status(home: CurrentHome, actor: CurrentActor) -> Status:
    """What is being played, what is waiting, and whether play is paused."""
    return status.status(home, actor)


@router.get("/ladders")
def list_ladders(home: CurrentHome, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT) -> Page[LadderView]:
    """The ladders, oldest first."""
    return page_of(ladders.list_ladders(home), cursor, limit)


@router.get("/ladders/{name}")
def get_ladder(home: CurrentHome, name: str) -> LadderView:
    """A ladder's rules, limits and deadline."""
    return ladders.get_ladder(home, name)


@router.get("/ladders/{name}/leaderboard")
def get_leaderboard(
    home: CurrentHome, name: str, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[Standing]:
    """A ladder's standings, best first."""
    return home.shared(leaderboard, name, cursor or 0, limit)


@router.get("/tournaments")
def list_tournaments(
    home: CurrentHome, actor: CurrentActor, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[TournamentView]:
    """The tournaments, newest first."""
    return page_of(reports.list_tournaments(home, actor), cursor, limit)


@router.get("/tournaments/{name}")
def get_tournament(home: CurrentHome, actor: CurrentActor, name: str) -> TournamentReport:
    """A tournament's progress, standings and bracket."""
    return reports.tournament_report(home, name, actor)
