"""Whose a bot is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Owner:
    """A person, a team, or with neither, nobody. What is nobody's is the organiser's."""

    person_id: int | None = None
    team_id: int | None = None

    @property
    def key(self) -> str | None:
        """For counting and taking turns. It is also a way to name them in a command."""
        if self.team_id is not None:
            return f"team:{self.team_id}"
        return None if self.person_id is None else f"person:{self.person_id}"


NOBODY = Owner()
