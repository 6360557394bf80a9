"""Random terms, checked after each step against a plain record of who took part in what."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

import pytest

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.accounts import teams, users
from arena.service.bots.renaming import rename_bot
from arena.service.operations.erasure import erase
from arena.service.reports.bots import list_bots
from tests.support.classes.classroom import Classroom
from tests.support.classes.course import BOT
from tests.support.classes.people import member
from tests.support.site import running_site

# There are few of them, so that they collide.
NAMES, TEAMS, STUDENT_IDS = ["ada", "bob", "cat"], ["Red", "Blue"], ["11", "12", "13", "14"]


@dataclass(eq=False)
class Human:
    account: str
    client: object
    student_id: str | None = None
    marks: dict = field(default_factory=dict)
    """By tournament and seed."""


@dataclass(eq=False)
class Bot:
    name: str
    owner: object
    """A `Human`, or a team's key."""
    authors: list = field(default_factory=list)
    """A set for each version."""


class Term:
    def __init__(self, contest, site, random):
        self.room, self.home, self.site, self.random = Classroom(contest), contest.home, site, random
        self.people, self.bots, self.tournaments, self.count = [], [], [], 0

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def someone(self):
        return self.random.choice(self.people)

    def team_of(self, human):
        """Its key and its members. Who is in which team is the organiser's to say, and is not what is checked."""
        for team in teams.list_teams(self.home, ORGANISER):
            if human.account in team.members:
                return team.key, {each for each in self.people if each.account in team.members}
        return human, {human}

    def sign_up(self):
        if (name := self.random.choice(NAMES)) not in [each.account for each in self.people]:
            self.people.append(Human(member(self.home, name).name, self.site.client(name)))

    def import_roster(self):
        chosen = self.random.sample(STUDENT_IDS, 2)
        rows = [
            f"Wei Zhang,{each},{NAMES[int(each) % 3]}@{each}.example,{self.random.choice([*TEAMS, ''])}"
            for each in chosen
        ]
        for change in self.room.enrol("\n".join(["Name,Student ID,Email,Team", *rows])).changes:
            if change.action == "add":
                assert change.student_id not in [each.student_id for each in self.people]
                self.people.append(Human(change.account, self.site.client(change.account), change.student_id))

    def change_team(self):
        teams.set_team(self.home, ORGANISER, self.someone().account, self.random.choice([*TEAMS, None]))

    def upload(self):
        sender = self.someone()
        team, members = self.team_of(sender)
        bot = self.random.choice([*(each for each in self.bots if each.owner in (sender, team)), None])
        if bot is None:
            self.bots.append(bot := Bot(self.fresh("bot"), team))
        self.room.contest.submit(bot.name, self.random.choice(["lowest", "random"]), by=sender.account)
        bot.authors.append({sender} if bot.owner is sender else members)

    def move_bot(self):
        sender = self.someone()
        actor = member(self.home, sender.account)
        for bot in [each for each in self.bots if each.owner is sender and actor.team][:1]:
            teams.move_bot(self.home, actor, bot.name, actor.team)
            bot.owner = self.team_of(sender)[0]

    def grade_uploads(self):
        if bots := [each for each in self.bots if each.owner and each.authors[-1]][-3:]:
            self.room.grade(name := self.fresh("hw"), bots=[f"{each.name}@{len(each.authors)}" for each in bots])
            self.graded(name, {each.name: each.authors[-1] for each in bots})

    def grade_a_file(self):
        if (sender := self.someone()).student_id:
            self.room.grade(name := self.fresh("hw"), {f"{sender.student_id}.py": BOT["lowest"]})
            self.bots.append(Bot(f"{name}:{sender.student_id}", None, [self.team_of(sender)[1]]))
            self.graded(name, {sender.student_id: self.bots[-1].authors[0]})

    def graded(self, name, authors):
        self.tournaments.append(name)
        for row in self.room.rows(name):
            for human in authors[row.bot]:
                human.marks[name, row.seed] = row.mark

    def rename(self):
        human, team = self.someone(), self.random.choice(TEAMS)
        if bots := [each for each in self.bots if each.owner]:
            bot = self.random.choice(bots)
            bot.name = rename_bot(self.home, ORGANISER, bot.name, self.fresh("bot"))
        with suppress(ArenaError):  # The name may be taken.
            human.account = users.rename_user(self.home, ORGANISER, human.account, self.random.choice(NAMES)).name
        with suppress(ArenaError):
            teams.rename_team(self.home, ORGANISER, team, self.random.choice(TEAMS))

    def erase(self):
        if len(self.people) > 2:
            self.people.remove(human := self.someone())
            erase(self.home, human.account)
            for bot in self.bots:
                bot.authors = [authors - {human} for authors in bot.authors]
            # Erasing renames bots, which keep their order.
            for bot, stored in zip(self.bots, list_bots(self.home, ORGANISER).items, strict=True):
                bot.name, bot.owner = stored.name, None if bot.owner is human or stored.disabled else bot.owner

    def check(self):
        live = [team.key for team in teams.list_teams(self.home, ORGANISER)]
        for bot in self.bots:
            bot.owner = None if isinstance(bot.owner, str) and bot.owner not in live else bot.owner
        for human in self.people:
            for bot in self.bots:
                for number, authors in enumerate(bot.authors, 1):
                    answer = human.client.get(f"/api/v1/bots/{bot.name}/versions/{number}/source")
                    assert answer.is_success == (human in authors), (human.account, bot.name, number)
            seen = {
                (name, row["seed"]): row["mark"]
                for name in self.tournaments
                for row in human.client.get(f"/api/v1/tournaments/{name}").json().get("standings", [])
            }
            # Of several entries, one counts.
            marked = {key: mark for key, mark in seen.items() if mark}
            assert (seen.keys(), marked) == (human.marks.keys(), {key: human.marks[key] for key in marked}), (
                human.account
            )
            assert sorted(name for name, _ in marked) == sorted({name for name, _ in seen}), human.account


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("TERMS", 1))))
def test_a_person_reads_exactly_the_work_that_they_took_part_in_and_no_mark_moves(contest, seed):
    random = Random(f"{contest.home.db.engine.name} {seed}")
    with running_site(contest.home) as site:
        term = Term(contest, site, random)
        steps = [term.sign_up, term.import_roster, term.change_team, term.upload, term.move_bot]
        later = [term.grade_uploads, term.grade_a_file, term.rename, term.erase, term.upload, term.change_team]
        order = [step for _ in range(3) for step in random.sample(steps + later, len(steps + later))]
        for step in [*steps[:2], *order]:
            step()
            term.check()
        assert any(human.marks for human in term.people)
