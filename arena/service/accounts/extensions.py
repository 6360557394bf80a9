"""A later deadline for one user or team."""

from sqlalchemy import delete, select

from arena.records.errors import ArenaError
from arena.service.access import Actor
from arena.service.accounts.views import ExtensionView
from arena.service.bots.owners import team_named, user_named
from arena.service.home import Home
from arena.service.ladders.deadlines import deadline_text, read_deadline
from arena.service.ladders.ladders import accepts_entries, deadline_for, find_ladder, list_ladders
from arena.service.names import no_such
from arena.service.views import LadderView
from arena.store.accounts import User
from arena.store.base import now
from arena.store.bots import Extension


def set_extension(home: Home, ladder: str, who: str, deadline: str | None, time_zone: str | None = None) -> None:
    """A member's extension holds for their whole team. None takes it away."""
    with home.db.write() as session:
        found, user = find_ladder(session, ladder), user_named(session, who)
        granted = session.scalars(select(Extension.owner).where(Extension.ladder_id == found.id)).all()
        if (owner := user.name if user else team_named(session, who) or (who if who in granted else None)) is None:
            names = (name for pair in session.execute(select(User.name, User.team)) for name in pair if name)
            raise no_such("user or team", who, names)
        moment, _ = read_deadline(deadline, time_zone or found.time_zone)
        if moment is None:
            if owner not in granted:
                raise ArenaError(f"{owner} has no extension on the ladder {found.name!r}.")
            session.execute(delete(Extension).where(Extension.ladder_id == found.id, Extension.owner == owner))
        elif found.deadline is None:
            raise ArenaError(f"The ladder {found.name!r} has no deadline to extend.")
        elif moment <= found.deadline:
            raise ArenaError(f"An extension must end after {deadline_text(found.deadline, found.time_zone)}.")
        else:
            session.merge(Extension(ladder_id=found.id, owner=owner, deadline=moment))


def list_extensions(home: Home, ladder: str) -> list[ExtensionView]:
    with home.db.read() as session:
        query = select(Extension).where(Extension.ladder_id == find_ladder(session, ladder).id)
        rows = session.scalars(query.order_by(Extension.owner))
        return [ExtensionView.model_validate(row, from_attributes=True) for row in rows]


def own_ladders(home: Home, actor: Actor) -> list[LadderView]:
    """The ladders, each with the deadline that holds for this actor."""
    views = list_ladders(home)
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
