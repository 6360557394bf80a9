"""Who is asking, and what they may do."""

from dataclasses import dataclass

from arena.records.errors import NotAllowedError


@dataclass(frozen=True)
class Actor:
    name: str | None = None
    organiser: bool = False

    def speaks_for(self, owner: str | None) -> bool:
        """Whether it may see and change what `owner` has. A bot with no owner is the organiser's."""
        return self.organiser or (owner is not None and owner == self.name)

    def require(self, owner: str | None, what: str) -> None:
        if not self.speaks_for(owner):
            raise NotAllowedError(f"Only its owner and the organiser may {what}.")


STRANGER = Actor()
ORGANISER = Actor(organiser=True)
"""Whoever runs commands on the arena's own machine."""
