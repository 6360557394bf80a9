"""What the staff do with tournaments, and what anyone reads of them."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from arena.records.errors import ArenaError
from arena.service.access import Actor
from arena.service.actions import Role, action
from arena.service.home import Home
from arena.service.tournaments import agenda, creation, marking, publishing, reports
from arena.service.tournaments.entering import late_entries
from arena.service.tournaments.feedback import entrants_reports
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.views import FoundField, TournamentReport, TournamentView
from arena.service.views import ApiModel

_DryRun = Annotated[bool, Field(description="Only say who was found")]


class Started(ApiModel):
    tournament: TournamentView
    found: FoundField


@action("tournaments.list", Role.ANYONE, "GET /tournaments", cached=True)
def list_tournaments(home: Home, actor: Actor) -> list[TournamentView]:
    """The tournaments, newest first."""
    return reports.list_tournaments(home, actor)


@action("tournaments.show", Role.ANYONE, "GET /tournaments/{name}", cached=True)
def show_tournament(home: Home, actor: Actor, name: str) -> TournamentReport:
    """A tournament's progress, standings and bracket."""
    return reports.tournament_report(home, name, actor)


@action("tournaments.start", Role.STAFF, "POST /tournaments", status=201, long=True)
def start_tournament(
    home: Home,
    actor: Actor,
    tournament: TournamentRequest,
    files: list[Path] | None = None,
    reference_files: list[Path] | None = None,
    download: Path | None = None,
    dry_run: _DryRun = False,
) -> Started:
    """Start a tournament. Each of `files` is a further entry, and `download` is an archive of many."""
    if tournament.marks:
        set_marks.require(actor)
    if download and (name := late_entries.open_assignment(home, tournament)):
        if tournament.marks and not dry_run:
            set_marks(home, actor, name, tournament.marks)
        found = add_entries(home, actor, name, download, dry_run=dry_run, site=tournament.site)
        return Started(tournament=reports.tournament_progress(home, name), found=found)
    view, found = creation.start_tournament(
        home, tournament, files or (), reference_files or (), download, dry_run=dry_run
    )
    return Started(tournament=view, found=found)


@action("tournaments.add", Role.ORGANISER, "POST /tournaments/{name}/entries", long=True)
def add_entries(
    home: Home,
    actor: Actor,
    name: str,
    file: Path | None = None,
    bot: str | None = None,
    who: str | None = None,
    late: bool = False,
    dry_run: _DryRun = False,
    site: Annotated[str | None, Field(description="The course site whose download the file is")] = None,
) -> FoundField:
    """Grade a late or corrected entry on the deals of a finished gauntlet: a file, a download or a submitted bot."""
    if (source := file or bot) is None or (file and bot):
        raise ArenaError("Either choose a file or name a submitted bot.")
    return late_entries.add_entries(home, name, source, who, site=site, late=late, dry_run=dry_run)


@action("tournaments.resume", Role.STAFF, "POST /tournaments/{name}/resume")
def resume_tournament(home: Home, actor: Actor, name: str) -> TournamentView:
    """Play a stalled tournament on, or give a finished gauntlet's borderline entries more matches."""
    return agenda.retry_tournament(home, name)


@action("tournaments.cancel", Role.STAFF, "POST /tournaments/{name}/cancel")
def cancel_tournament(home: Home, actor: Actor, name: str) -> TournamentView:
    """End a tournament for good. Its results so far are kept."""
    return agenda.cancel_tournament(home, name)


@action("tournaments.publish", Role.ORGANISER, "POST /tournaments/{name}/publish")
def publish_tournament(
    home: Home, actor: Actor, name: str, published: bool = True, held: bool | None = None, names: bool | None = None
) -> TournamentView:
    """Show everyone its scores and matches, or hide them again. Without `held` or `names`, that stays as it is."""
    return publishing.publish_tournament(home, name, published, held, names)


@action("tournaments.release", Role.ORGANISER, "POST /tournaments/{name}/release")
def release_deals(home: Home, actor: Actor, name: str) -> TournamentView:
    """Let entrants see a gauntlet's replays and their bots' output, which give its deals away."""
    return publishing.release_deals(home, name)


@action("marks.scheme", Role.STAFF, "GET /tournaments/{name}/marks")
def marking_scheme(home: Home, actor: Actor, name: str) -> list[str]:
    """The rules of a tournament's marking scheme."""
    return marking.marking_scheme(home, name)


@action("marks.set", Role.ORGANISER, "POST /tournaments/{name}/marks")
def set_marks(home: Home, actor: Actor, name: str, scheme: list[str]) -> None:
    """Set how scores become marks, with rules such as `1.5=60`. With none, it has no marks."""
    marking.set_marks(home, name, scheme)


@action("marks.late", Role.ORGANISER, "POST /tournaments/{name}/late")
def set_late(home: Home, actor: Actor, name: str, entry: str, late: bool) -> None:
    """Count an entry as late, or as on time."""
    marking.set_late(home, name, entry, late)


@action("marks.reports", Role.STAFF, "GET /tournaments/{name}/reports")
def list_reports(home: Home, actor: Actor, name: str) -> dict[str, str]:
    """A short report for each entrant, by the name of a file to save it in."""
    return entrants_reports(home, name, actor)
