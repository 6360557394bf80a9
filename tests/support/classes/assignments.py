"""A class that hands in to assignments."""

from datetime import timedelta
from unittest.mock import patch

from arena.records.errors import NotFoundError
from arena.service.access import ORGANISER
from arena.service.assignments import hand_ins, releasing, reports, setting_up
from arena.service.assignments.agenda import HandInPlay
from arena.service.tournaments.agenda import TournamentPlay
from arena.store.base import now
from tests.support.classes.classroom import Classroom
from tests.support.classes.people import member
from tests.support.contest import write_bot

ROSTER = "Name,Student id,Login\nAda Abara,1001,ada\nBo Brandt,1002,bo\nCy Chen,1003,cy\nDan Diaz,1004,dan\n"
# A bot that plays gets 80.
SCHEME = ["0=80", "broken=10", "missing=0", "late=-10%/day"]


def at(**offset):
    """A moment so far from now, as it is typed."""
    return f"{now() + timedelta(**offset):%Y-%m-%d %H:%M:%S} UTC"


class Course(Classroom):
    def set(self, name="hw", handout=None, reference_files=None, **terms):
        usual = {"deadline": at(days=1), "scheme": SCHEME, "matches": 2, "deals": 1, "mirror": False}
        terms = setting_up.Terms(**{**usual, "practice_a_day": 0, **terms})
        return setting_up.create_assignment(self.home, ORGANISER, name, terms, handout, reference_files)

    def change(self, name="hw", **terms):
        return setting_up.change_assignment(self.home, ORGANISER, name, setting_up.Terms(**terms))

    def hand_in(self, who, style="lowest", name="hw", source=None, **offset):
        source, moment = source or write_bot(self.contest.folder, "bot", style), now() + timedelta(**offset)
        stored = hand_ins.hand_in(self.home, actor := member(self.home, who), source, moment, name=name)
        return hand_ins.show_hand_in(self.home, actor, name, stored.version_id)

    def days_later(self, days):
        """Within the block, deadlines are compared with a later moment."""
        moment = now() + timedelta(days=days)
        return patch("arena.store.base.datetime", **{"now.return_value": moment})

    def play(self):
        self.contest.run(HandInPlay(), TournamentPlay())

    def grade_now(self, name="hw"):
        releasing.grade(self.home, ORGANISER, name)
        self.play()

    def release(self, name="hw", **options):
        return releasing.release(self.home, ORGANISER, name, **{"anyway": True, **options})

    def show(self, name="hw"):
        return reports.show_assignment(self.home, ORGANISER, name)

    def table(self, key="mark", name="hw"):
        return {row.account or row.name: getattr(row, key) for row in self.show(name).students}

    def own(self, who, name="hw"):
        """What they see of it, or None."""
        try:
            (row,) = reports.show_assignment(self.home, member(self.home, who), name).students
        except NotFoundError:
            return None
        return row
