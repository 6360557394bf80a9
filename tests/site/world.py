"""A small contest with something of everything, played in this process."""

from dataclasses import dataclass

from arena.service import ladders
from arena.service.access import Actor
from arena.service.accounts import users
from arena.service.agendas import Requests
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena_sdk.president import Rules
from tests.support.contest import Contest, InProcessPool

OWNER, OTHER, ORGANISER = "ada", "bob", "olga"
# It is a valid name, and would run if any page let it out of being text.
HOSTILE = "<img src=x onerror=alert(1)> \"'&%41?#{{7*7}}"
PRIVATE_OUTPUT = "ada-prints-this <script>alert(1)</script> \x1b[2J"
PRIVATE_NOTE = "my secret plan"


class TalkativePool(InProcessPool):
    """Nothing captures what a bot prints in this process, so every bot is given some output."""

    def outcome(self, task):
        outcome = super().outcome(task)
        if outcome.kind != "played":
            return outcome
        logs = tuple(log.model_copy(update={"output": (PRIVATE_OUTPUT,)}) for log in outcome.record.logs)
        return outcome.model_copy(update={"record": outcome.record.model_copy(update={"logs": logs})})


class TalkativeContest(Contest):
    def run(self, *agendas, **options):
        return super().run(*agendas, pool=TalkativePool(self.home), **options)


@dataclass
class World:
    contest: Contest
    match: int
    """A ladder match of Ada's bot `ace`, which noted and printed in it."""


def build_world(home, folder):
    contest = TalkativeContest(home, folder)
    for name in (OWNER, OTHER, HOSTILE):
        users.add_user(home, name)
    users.add_user(home, ORGANISER, organiser=True)
    ladders.create_ladder(home, HOSTILE, Rules.preset("party"), deals=1, mirror=False)
    contest.queue("ace", "noting", actor=Actor(OWNER))
    contest.queue("broken", "crash", actor=Actor(OWNER))
    contest.queue("bee", "random", actor=Actor(OTHER))
    contest.queue("loose", "passer")
    contest.queue(HOSTILE, "lowest", ["main", HOSTILE], actor=Actor(HOSTILE))
    contest.play(4, "main")
    create_tournament(home, TournamentRequest(name=HOSTILE, format="knockout", ladder="main", matches=1))
    contest.run(Requests(), TournamentPlay())
    return World(contest, contest.matches(bot="ace", purpose="ladder")[0].id)
