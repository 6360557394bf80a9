"""A later deadline for one user or team."""

from sqlalchemy import select

from arena.records.errors import ArenaError
from arena.records.owner import Owner
from arena.service.access import Actor
from arena.service.accounts.views import ExtensionView
from arena.service.actions import note
from arena.service.bots.owners import find_owner, owner_name, people_of
from arena.service.home import Home
from arena.service.ladders.deadlines import deadline_text, read_deadline
from arena.service.ladders.ladders import accepts_entries, deadline_for, find_ladder, list_ladders
from arena.service.views import LadderView
from arena.store.base import now
from arena.store.bots import Extension


def set_extension(home: Home, ladder: str, who: str, deadline: str | None, time_zone: str | None = None) -> None:
    """A member's extension holds for their whole team. None takes it away."""
    with home.db.write() as session:
        found, owner = find_ladder(session, ladder), find_owner(session, who)
        whose = {"ladder_id": found.id, "person_id": owner.person_id, "team_id": owner.team_id}
        granted = session.scalars(select(Extension).filter_by(**whose)).all()
        for earlier in granted:
            session.delete(earlier)
        moment, _ = read_deadline(deadline, time_zone or found.time_zone or "UTC")
        if moment is None:
            if not granted:
                raise ArenaError(f"{owner_name(session, owner)} has no extension on the ladder {found.name!r}.")
        elif found.deadline is None:
            raise ArenaError(f"The ladder {found.name!r} has no deadline to extend.")
        elif moment <= found.deadline:
            raise ArenaError(f"An extension must end after {deadline_text(found.deadline, found.time_zone)}.")
        else:
            session.add(Extension(**whose, deadline=moment))
        ends = (granted[0].deadline if granted else None, moment)
        old, new = ({"until": end and deadline_text(end, found.time_zone)} for end in ends)
        people = [person.id for person in people_of(session, owner)]
        note(session, f"{owner_name(session, owner)} on {found.name}", old=old, new=new, people=people)


def list_extensions(home: Home, ladder: str) -> list[ExtensionView]:
    with home.db.read() as session:
        query = select(Extension).where(Extension.ladder_id == find_ladder(session, ladder).id)
        rows = [(Owner(row.person_id, row.team_id), row.deadline) for row in session.scalars(query)]
        views = [ExtensionView(owner=owner_name(session, who), key=who.key or "", deadline=end) for who, end in rows]
        return sorted(views, key=lambda view: view.owner)


def own_ladders(home: Home, actor: Actor) -> list[LadderView]:
    """The ladders, each with the deadline that holds for this actor."""
    views = list_ladders(home, actor)
    with home.db.read() as session:
        pairs = ((view, find_ladder(session, view.name)) for view in views)
        return [
            view.model_copy(
                update={
                    "deadline": deadline_for(ladder, actor.owner),
                    "accepts_entries": accepts_entries(ladder, now(), actor.owner),
                }
            )
            for view, ladder in pairs
        ]
