"""A small contest with something of everything, played in this process."""

from sqlalchemy import update

from arena.service import access, posts
from arena.service.accounts import credentials, invitations, teams, users
from arena.service.accounts.passwords import hash_password
from arena.service.bots.challenges import challenge
from arena.service.ladders import ladders
from arena.service.reviews.requests import request_match_review
from arena.service.scheduling.agendas import Requests, Reviews
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.entering.doubts import credit
from arena.service.tournaments.plan import TournamentRequest
from arena.store.accounts import User
from arena.store.matches import Match
from arena_sdk.president import Rules
from tests.support.classes.people import member
from tests.support.contest import Contest, InProcessPool
from tests.web.forms import PASSWORD

OWNER, OTHER, ORGANISER, ASSISTANT = "ada", "bob", "olga", "tess"
# It is a valid name, and would run if any page let it out of being text.
HOSTILE = "<img src=x onerror=alert(1)> \"'&%41?#{{7*7}}"
PRIVATE_OUTPUT = "ada-prints-this <script>alert(1)</script> \x1b[2J"
HEADLINE = "<img src=x> is news"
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


class World:
    def __init__(self, home, folder):
        self.home = home
        self.contest = contest = TalkativeContest(home, folder)
        for name in (OWNER, OTHER, HOSTILE, ORGANISER, ASSISTANT):
            users.add_user(home, name, organiser=name == ORGANISER)
        with home.db.write() as session:
            session.execute(
                update(User).values(password_hash=hash_password(PASSWORD), assistant=User.name == ASSISTANT)
            )
        ladders.create_ladder(home, access.ORGANISER, HOSTILE, Rules.preset("party"), deals=1, mirror=False)
        ladders.create_ladder(home, access.ORGANISER, "empty", Rules.preset("classic"), deals=1, mirror=False)
        contest.queue("ace", "noting", by=OWNER)
        contest.queue("broken", "crash", by=OWNER)
        contest.queue("bee", "random", by=OTHER)
        contest.queue("loose", "passer")
        contest.queue(HOSTILE, "lowest", ["main", HOSTILE], by=HOSTILE)
        contest.play(4, "main")
        create_tournament(home, TournamentRequest(name=HOSTILE, format="knockout", ladder="main", matches=1))
        contest.run(Requests(), TournamentPlay())
        create_tournament(home, TournamentRequest(name="running", format="swiss", ladder="main", matches=1))
        invitations.invite(home, HOSTILE)
        posts.announce(home, access.ORGANISER, HEADLINE, HEADLINE)

        # A match of Ada's bot `ace`, a challenge that waits, and a token of hers.
        self.match = contest.matches(bot="ace", purpose="ladder")[0].id
        self.review = request_match_review(home, member(home, OWNER), self.match, "ace")
        contest.run(Reviews())
        [self.job] = challenge(home, member(home, OWNER), ["ace", HOSTILE])
        self.token = credentials.create_token(home, OWNER, HOSTILE)
        self.sessions = {name: credentials.open_session(home, name) for name in (OWNER, OTHER, ORGANISER, ASSISTANT)}

    def share_adas_work(self):
        """As if Ada and Bob had been a team when she uploaded `ace`."""
        for name in (OWNER, OTHER):
            teams.set_team(self.home, access.ORGANISER, name, "Blue")
        teams.move_bot(self.home, access.ORGANISER, "ace", "Blue")
        credit(self.home, access.ORGANISER, "ace@1", ["Blue"])
        credit(self.home, access.ORGANISER, "ace", ["Blue"], HOSTILE)

    def make_secret(self, match_id):
        with self.home.db.write() as session:
            session.get_one(Match, match_id).secret = True
