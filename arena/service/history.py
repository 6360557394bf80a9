"""Reads who did what, when and to whom. `arena.service.actions.note` writes it."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import or_, select

from arena.service.access import Actor
from arena.service.actions import DEFAULT_LIMIT, Cursor, Limit, Role, action
from arena.service.home import Home
from arena.service.views import ApiModel, Page
from arena.store.base import LARGEST_ID
from arena.store.operations.history import Event


class EventView(ApiModel):
    id: int
    at: datetime
    actor: str | None = Field(description="Null for a command on the arena's own machine")
    action: str
    subject: str | None
    old: dict[str, Any]
    new: dict[str, Any]

    @property
    def changes(self) -> list[str]:
        """In words, such as `mark: 60 → 80`."""
        return [
            f"{key}: " + " → ".join(_text(values[key]) for values in (self.old, self.new) if key in values)
            for key in self.old | self.new
        ]


@action("history.list", Role.ORGANISER, "GET /history")
def list_history(
    home: Home,
    actor: Actor,
    search: Annotated[str, Field(max_length=200, description="A part of the actor, the action or the subject")] = "",
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[EventView]:
    """Who did what, newest first."""
    query = select(Event).where(Event.id < min(cursor or LARGEST_ID, LARGEST_ID))
    if search := search.strip():
        columns = (Event.actor, Event.action, Event.subject)
        query = query.where(or_(*(column.icontains(search, autoescape=True) for column in columns)))
    with home.db.read() as session:
        rows = session.scalars(query.order_by(Event.id.desc()).limit(limit + 1)).all()
        items = [EventView.model_validate(row, from_attributes=True) for row in rows[:limit]]
        return Page(items=items, next=items[-1].id if len(rows) > limit else None)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value)) or "none"
    return "none" if value is None else ("no", "yes")[value] if isinstance(value, bool) else str(value)
