"""Who is asking, and what they may do."""

from dataclasses import dataclass
from typing import Literal

from arena.records.errors import NotAllowedError

Scope = Literal["all", "compete", "submit"]
"""What a token is for: all that its account may do, that without managing the arena, or only submitting."""


@dataclass(frozen=True)
class Actor:
    name: str | None = None
    organiser: bool = False
    assistant: bool = False
    team: str | None = None
    person_id: int | None = None
    scope: Scope = "all"

    @property
    def staff(self) -> bool:
        """Staff see every entry and run tournaments. Only an organiser manages accounts and publishes."""
        return self.organiser or self.assistant

    @property
    def owner(self) -> str | None:
        """Whose its uploads are."""
        return self.team or self.name

    @property
    def owners(self) -> tuple[str, ...]:
        """The names under which things are its own."""
        return tuple(name for name in (self.name, self.team) if name is not None)

    def may_read(self, owner: str | None) -> bool:
        """Whether it may see the source, output and marks of `owner`."""
        return self.staff or owner in self.owners

    def require_reading(self, owner: str | None, what: str) -> None:
        if not self.may_read(owner):
            self.require(owner, what)

    def speaks_for(self, owner: str | None) -> bool:
        """Whether it may change what `owner` has. A bot with no owner is the organiser's."""
        return self.organiser or owner in self.owners

    def require(self, owner: str | None, what: str) -> None:
        if not self.speaks_for(owner):
            raise NotAllowedError(f"Only its owner and the organiser may {what}.")


STRANGER = Actor()
ORGANISER = Actor(organiser=True)
"""Whoever runs commands on the arena's own machine."""
