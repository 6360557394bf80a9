"""Who is asking, and what they may do."""

from dataclasses import dataclass
from typing import Literal, Protocol

from arena.records.errors import NotAllowedError, ProofNeededError
from arena.records.owner import NOBODY, Owner

Scope = Literal["all", "compete", "submit"]
"""What a token is for: all that its account may do, that without managing the arena, or only submitting."""


class Work(Protocol):
    """An upload or an entry, which records the people that it is by."""

    @property
    def person_ids(self) -> set[int]: ...


@dataclass(frozen=True)
class Actor:
    name: str | None = None
    organiser: bool = False
    assistant: bool = False
    team: str | None = None
    """Like `name`, it is only for display. Rights follow the two ids."""
    person_id: int | None = None
    team_id: int | None = None
    scope: Scope = "all"
    by_token: bool = False
    proved: bool = False
    """They have given their password again in the last few minutes."""
    old_token: bool = False
    """It asks with a token that was not made within the last hour."""

    @property
    def staff(self) -> bool:
        """Staff see every entry and run tournaments. Only an organiser manages accounts and publishes."""
        return self.organiser or self.assistant

    @property
    def owner(self) -> Owner:
        """Whose its new bots are."""
        return Owner(self.person_id) if self.team_id is None else Owner(team_id=self.team_id)

    def took_part_in(self, work: Work) -> bool:
        return self.person_id is not None and self.person_id in work.person_ids

    def may_read(self, work: Work) -> bool:
        """Whether it may see the source, output and mark."""
        return self.staff or self.took_part_in(work)

    def require_reading(self, work: Work, what: str) -> None:
        if not self.may_read(work):
            raise NotAllowedError(f"Only those it was uploaded for, and the staff, may {what}.")

    def require_recent_sign_in(self) -> None:
        """For what can give someone an organiser's account, and so a backup. A stolen token must not be enough."""
        if self.old_token and not self.proved:
            raise ProofNeededError

    def is_or_is_in(self, owner: Owner) -> bool:
        return owner != NOBODY and owner in (Owner(self.person_id), Owner(team_id=self.team_id))

    def speaks_for(self, owner: Owner) -> bool:
        """Whether it may change what `owner` has. A bot with no owner is the organiser's."""
        return self.organiser or self.is_or_is_in(owner)

    def require(self, owner: Owner, what: str) -> None:
        if not self.speaks_for(owner):
            raise NotAllowedError(f"Only its owner and the organiser may {what}.")


STRANGER = Actor()
ORGANISER = Actor(organiser=True)
"""Whoever runs commands on the arena's own machine."""
