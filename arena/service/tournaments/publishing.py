"""The organiser's ways to open a tournament up. `arena.service.visibility` says what each shows."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.ranking.formats.knockout import Knockout
from arena.ranking.formats.swiss import Swiss
from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.actions import note
from arena.service.bots.renaming import rename_in_replays
from arena.service.bots.versions import bot_named
from arena.service.home import Home
from arena.service.names import name_key
from arena.service.tournaments.entering.intake import numbered_entry
from arena.service.tournaments.marks.releasing import open_deals, release_marks
from arena.service.tournaments.plan import format_of, plan_of
from arena.service.tournaments.reports import find_tournament, summary
from arena.service.tournaments.schedule import results_of, slot
from arena.service.tournaments.steps import Reveals, Step
from arena.service.tournaments.views import TournamentView
from arena.store.assignments import Assignment
from arena.store.matches import Match
from arena.store.tournaments import Tournament


def publish_tournament(
    home: Home, name: str, published: bool = True, held: bool | None = None, names: bool | None = None
) -> TournamentView:
    """Show everyone its scores and matches, or hide them again. Without `held` or `names`, that stays as it is.

    An entry from a course site's files is named after a student, and so becomes a number unless `names` says otherwise.
    """
    if published:
        rename_in_replays(home, _set_public_names(home, name, names))
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        old = {"published": tournament.published, "held": tournament.held}
        new = {"published": published, "held": tournament.held if held is None else held}
        note(session, tournament.name, old=old, new=new | ({} if names is None else {"names": names}))
        tournament.published = published
        if held is not None:
            _hold(session, tournament, held)
        return summary(session, tournament)


def _set_public_names(home: Home, name: str, names: bool | None) -> dict[int, str]:
    """Returns the stored names of the bots concerned, by their ids."""
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        tournament.names_public = tournament.names_public if names is None else names
        stored = {}
        for entry in (each for each in tournament.entries if each.private_name):
            is_shown = entry.name == entry.private_name
            if is_shown and not tournament.names_public:
                # A match that is being played would be recorded under the old name.
                if tournament.ended_at is None:
                    raise ArenaError(f"{tournament.name!r} has students' names. Publish it once it has finished.")
                entry.name = numbered_entry(tournament, entry.position)
            elif tournament.names_public:
                entry.name = entry.private_name or entry.name
            if entry.version and (bot := entry.version.bot).tournament_id == tournament.id:
                wanted = f"{tournament.name}:{entry.name}"
                while bot_named(session, wanted) not in (None, bot):
                    wanted += "+"
                bot.name, bot.key, stored[bot.id] = wanted, name_key(wanted), wanted
        return stored


def hold_results(home: Home, name: str, held: bool = True) -> None:
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        note(session, tournament.name, old={"held": tournament.held}, new={"held": held})
        _hold(session, tournament, held)


def _hold(session: Session, tournament: Tournament, held: bool) -> None:
    if held and not tournament.held:
        present_up_to(session, tournament, Step())
    tournament.held = held


def present_up_to(session: Session, tournament: Tournament, step: Step) -> None:
    """A table's matches come out with its scores. The other formats have no tables, and present no match."""
    tournament.step, layout = step.text, format_of(tournament)
    if isinstance(layout, Swiss | Knockout):
        known = Reveals(layout, results_of(session, tournament)).known_at(step)
        slots = {slot(each.planned) for each in known}
        matches = select(Match.id, Match.slot, Match.presented).where(Match.tournament_id == tournament.id)
        changes = [
            {"id": match_id, "presented": not presented}
            for match_id, its_slot, presented in session.execute(matches)
            if presented != (its_slot in slots)
        ]
        if changes:
            session.execute(update(Match), changes)


def release_deals(home: Home, name: str) -> TournamentView:
    """Open a gauntlet's replays to whoever may see their matches. What has been seen cannot be made secret again.

    Its marks, if it has any, are released too.
    """
    with home.db.write() as session:
        tournament = find_tournament(session, name, ORGANISER)
        if plan_of(tournament).format != "gauntlet":
            raise ArenaError(f"Only a gauntlet keeps its deals secret, and {tournament.name!r} is not one.")
        if tournament.ended_at is None:
            raise ArenaError(f"The deals of {tournament.name!r} are still being played. Release them once it is over.")
        note(session, tournament.name)
        open_deals(session, tournament)
        if assignment := session.get(Assignment, tournament.id):
            release_marks(session, assignment, show_matches=False)
        return summary(session, tournament)
