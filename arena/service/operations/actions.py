"""What the organiser does to keep an arena safe and small."""

from typing import Annotated

from pydantic import Field

from arena.records.errors import ArenaError
from arena.service.access import Actor
from arena.service.actions import Output, Progress, Role, action, no_progress
from arena.service.home import Home
from arena.service.operations import backup, erasure, removal, retention
from arena.service.operations.backup import BackupManifest
from arena.service.operations.erasure import Erasure
from arena.service.operations.retention import Pruned
from arena.service.operations.settings import RetentionSettings

_Who = Annotated[str, Field(description="An account, or else a name, a student id or person:ID")]


@action("server.backup", Role.ORGANISER, "POST /backups", long=True, proof=True)
def back_up(home: Home, actor: Actor, into: Output, progress: Progress = no_progress) -> BackupManifest:
    """Save the database, the bots' files and the settings to one file. Give your password at `/me/proof` first."""
    return backup.back_up(home, into, progress)


@action("server.retention", Role.ORGANISER, "GET /retention")
def show_retention(home: Home, actor: Actor) -> RetentionSettings:
    """How long old data is kept."""
    return home.settings.retention


@action("server.prune", Role.ORGANISER, "POST /prune", long=True)
def prune(home: Home, actor: Actor, dry_run: bool = False) -> Pruned:
    """Remove what is past the limits of retention, or with `dry_run` only count it."""
    return retention.prune(home, dry_run=dry_run)


@action("tournaments.delete", Role.ORGANISER, "POST /tournaments/{name}/delete", long=True)
def delete_tournament(home: Home, actor: Actor, name: str, progress: Progress = no_progress) -> list[str]:
    """Remove a tournament for good, with its matches, its marks and the files that were handed in to it.

    It gives what could not be removed at once, and will be later.
    """
    return removal.delete_tournament(home, name, progress)


@action("people.erasure", Role.ORGANISER, "GET /people/{name}/erasure")
def plan_erasure(home: Home, actor: Actor, name: _Who) -> Erasure:
    """What erasing a person would remove."""
    return erasure.plan_erasure(home, name)


@action("people.erase", Role.ORGANISER, "POST /people/{name}/erase", long=True)
def erase(home: Home, actor: Actor, name: _Who) -> Erasure:
    """Remove a person's account, source, output and names for good. Their results stay, under no name."""
    if (person := erasure.plan_erasure(home, name).person) == f"person:{actor.person_id}":
        raise ArenaError("You cannot do this to your own account.")
    return erasure.erase(home, person)
