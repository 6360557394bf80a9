"""Takes in a roster."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from arena.service.access import Actor
from arena.service.accounts.links import site_link
from arena.service.actions import Role, action
from arena.service.course.roster import RosterChoices, RosterImport, import_roster
from arena.service.course.tables import table_bytes
from arena.service.home import Home


@action("users.import", Role.ORGANISER, "POST /roster", long=True)
def take_roster(
    home: Home,
    actor: Actor,
    roster: Path,
    link: Annotated[tuple[str, ...], Field(description="ROW=WHO says who a row is")] = (),
    teams: bool = True,
    new_links: Annotated[bool, Field(description="Give a new link to all who have no password")] = False,
    headings: Annotated[tuple[str, ...], Field(description="Which column holds a fact, as in name=Nimi")] = (),
    dry_run: bool = False,
    site_url: str | None = None,
) -> RosterImport:
    """Give each student of a roster an account, their team, and a link for choosing a password."""
    choices = RosterChoices(link=list(link), teams=teams, new_links=new_links, headings=list(headings))
    return import_roster(home, table_bytes(roster), site_link(home, "", site_url), choices, apply=not dry_run)
