"""The deals that the organiser shows in place of those that decided a table."""

import re

from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.actions import note
from arena.service.home import Home
from arena.service.presenting.deals import counted_deals
from arena.service.tournaments.plan import plan_of
from arena.service.tournaments.reports import find_tournament
from arena.store.tournaments import ScheduledMatch, Tournament

MOST_DEALS = 100
_LINK = re.compile(r"\S*/matches/([0-9]{1,9})(?:#leg=([0-9]{1,4})&deal=([0-9]{1,4})(?:&\S*)?)?")
_EXAMPLE = "/matches/12#leg=2&deal=3"


def chosen_deals(home: Home, name: str) -> list[str]:
    """As links to the viewer."""
    with home.db.read() as session:
        chosen = find_tournament(session, name, ORGANISER).chosen_deals or []
    return [f"/matches/{match}#leg={leg}&deal={deal}" for match, leg, deal in chosen]


def choose_deals(home: Home, name: str, links: str) -> None:
    """`links` are to the viewer, parted by spaces or lines. With none, the deciding deals are shown again."""
    if len(given := links.split()) > MOST_DEALS:
        raise ArenaError(f"Choose at most {MOST_DEALS} deals, not {len(given):,}.")
    with home.db.read() as session:
        tournament = find_tournament(session, name, ORGANISER)
        if given and plan_of(tournament).format == "gauntlet" and not tournament.deals_released:
            raise ArenaError(f"The deals of {tournament.name} are secret. Release them before you show any.")
        chosen = sorted({_address(session, tournament, link) for link in given})
    with home.db.write() as session:
        find_tournament(session, name, ORGANISER).chosen_deals = list(map(list, chosen)) or None
        note(session, tournament.name, new={"deals": len(chosen)})


def _address(session: Session, tournament: Tournament, link: str) -> tuple[int, ...]:
    if not (found := _LINK.fullmatch(link)):
        raise ArenaError(f"{link[:80]!r} is not a link to a deal. Copy one from the viewer, such as {_EXAMPLE}")
    # The viewer's address has no ending at a match's first step.
    match, leg, deal = address = [int(part or 1) for part in found.groups()]
    if not (deals := counted_deals(session, tournament, ScheduledMatch.match_id == match)):
        raise ArenaError(f"Match {match} is not one that was played to its end in {tournament.name}.")
    if not any(each.address == address for each in deals):
        raise ArenaError(f"Match {match} has no deal {deal} in leg {leg}.")
    return tuple(address)
