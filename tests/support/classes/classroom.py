"""A class's arena, and what each of its people can see."""

from contextlib import suppress

from arena.records.errors import NotAllowedError, NotFoundError
from arena.service.access import ORGANISER
from arena.service.accounts.teams import set_team
from arena.service.assignments.releasing import release
from arena.service.bots.source_code import source_file
from arena.service.reports.bots import list_bots
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import start_tournament
from arena.service.tournaments.marks.gradebook import fill_sheet
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report
from tests.support.classes.course import enrol, save
from tests.support.classes.people import member

# A bot that plays gets 80, and one that does not gets 40.
SCHEME = ["0=80", "broken=40", "late=-10%"]


class Classroom:
    def __init__(self, contest):
        self.contest, self.home = contest, contest.home

    def enrol(self, roster, **choices):
        return enrol(self.home, roster, **choices)

    def team(self, team, *names):
        for name in names:
            set_team(self.home, ORGANISER, name, team)

    def grade(self, name="hw", files=None, released=True, **options):
        """From the ladder, or from `files`. Returns who was found."""
        download = save(self.contest.folder / f"{name}-files", files) if files else None
        request = TournamentRequest(
            name=name, format="gauntlet", matches=1, deals=1, mirror=False, marks=SCHEME, **options
        )
        _, found = start_tournament(self.home, request, download=download)
        self.contest.run(TournamentPlay())
        if released:
            release(self.home, ORGANISER, name, anyway=True, show_matches=False)
        return found

    def rows(self, name="hw", viewer=None):
        with suppress(NotFoundError):
            return tournament_report(self.home, name, member(self.home, viewer) if viewer else ORGANISER).standings
        return []

    def marks(self, viewer, name="hw"):
        return [row.mark for row in self.rows(name, viewer) if row.mark]

    def sources(self, viewer):
        """All that they can download, as BOT@NUMBER."""
        actor, found = member(self.home, viewer), set()
        for bot in list_bots(self.home, ORGANISER).items:
            for each in bot.versions:
                with suppress(NotAllowedError, NotFoundError):
                    source_file(self.home, actor, bot.name, each.version)
                    found.add(f"{bot.name}@{each.version}")
        return found

    def sheet(self, text, name="hw"):
        """The cells that were added at the end of its students' rows."""
        lines = fill_sheet(self.home, name, text.encode()).data.decode().splitlines()
        return [line.rpartition(",")[2] for line in lines[1:]]
