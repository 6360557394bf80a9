from sqlalchemy import update

from arena.service.access import ORGANISER
from arena.service.bots import submissions
from arena.service.bots.challenges import challenge
from arena.service.scheduling.agendas import Challenges, Requests
from arena.shipped import example_bots
from arena.store.bots import Version


def last_table(contest):
    _, task = contest.run(Requests(), Challenges()).started[-1]
    return [(entrant.house, entrant.program is not None) for entrant in task.spec.entrants]


def test_an_upload_gets_a_sandbox_even_with_a_house_bots_name_and_code(local_contest):
    submissions.submit(local_contest.home, example_bots()["random"], "random", [], actor=ORGANISER)
    assert last_table(local_contest) == [(None, True), *[("random", False)] * 3]


def test_a_house_bot_of_another_release_plays_its_own_code_in_a_sandbox(local_contest, monkeypatch):
    mine = local_contest.submit("mine")
    monkeypatch.setattr("arena.service.bots.challenges.ensure_house_bots", lambda *_: None)
    with local_contest.home.db.write() as session:
        session.execute(update(Version).where(Version.bot.has(name="house:greedy")).values(digest=mine.digest))
    challenge(local_contest.home, ORGANISER, ["mine"])
    assert last_table(local_contest) == [(None, True), ("thrifty", False), (None, True), ("lowest", False)]
