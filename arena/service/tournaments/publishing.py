"""The organiser's two ways to open a tournament up. `arena.service.visibility` says what each shows."""

from sqlalchemy import update

from arena.records.errors import ArenaError
from arena.service.home import Home
from arena.service.tournaments.plan import plan_of
from arena.service.tournaments.reports import find_tournament, summary
from arena.service.tournaments.views import TournamentView
from arena.store.matches import Match


def publish_tournament(home: Home, name: str, published: bool = True) -> TournamentView:
    """Show everyone its names, scores and matches, or hide them again."""
    with home.db.write() as session:
        tournament = find_tournament(session, name)
        tournament.published = published
        return summary(session, tournament)


def release_deals(home: Home, name: str) -> TournamentView:
    """Open a gauntlet's replays to whoever may see their matches. What has been seen cannot be made secret again."""
    with home.db.write() as session:
        tournament = find_tournament(session, name)
        if plan_of(tournament).format != "gauntlet":
            raise ArenaError(f"Only a gauntlet keeps its deals secret, and {tournament.name!r} is not one.")
        if tournament.ended_at is None:
            raise ArenaError(f"The deals of {tournament.name!r} are still being played. Release them once it is over.")
        tournament.deals_released = True
        session.execute(update(Match).where(Match.tournament_id == tournament.id, Match.secret).values(secret=False))
        return summary(session, tournament)
