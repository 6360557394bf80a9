"""The archive as an action. It is declared here because it is made from the site's own pages."""

import shutil
from typing import Annotated

from pydantic import Field

from arena.service.access import Actor
from arena.service.actions import Output, Progress, Role, action
from arena.service.home import Home
from arena.service.operations.backup import require_arena
from arena.service.views import ApiModel


class ArchiveView(ApiModel):
    pages: int
    bytes: int
    replays: list[int]
    more_replays: bool = Field(description="The bound left some out")
    damaged: list[int] = Field(description="The matches that were left out, as their replays cannot be read")


@action("server.archive", Role.ORGANISER, "POST /archives", long=True)
def make_archive(
    home: Home,
    actor: Actor,
    into: Output,
    replays: Annotated[int, Field(ge=0, le=1_000_000, description="The most to include. Finals come first")] = 200,
    members_only: Annotated[bool, Field(description="On a site for members, include what all of them see")] = False,
    progress: Progress = lambda _: None,
) -> ArchiveView:
    """Save what is public as a zip of a site that needs no server."""
    # It needs the app, which needs this module for its routes.
    from arena.web.archive.writing import write_archive

    require_arena(home)
    with home.blobs.scratch() as scratch:
        written = write_archive(home, scratch / "site", replays, members_only=members_only, progress=progress)
        shutil.move(shutil.make_archive(str(scratch / "site"), "zip", scratch / "site"), into)
    return ArchiveView(
        pages=written.pages,
        bytes=written.size,
        replays=[match.id for match in written.replays],
        more_replays=written.more_replays,
        damaged=written.damaged,
    )
