"""Reviews that users ask for: who may, how they wait, and what becomes of them."""

from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from arena.records import replay_file
from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.records.jobs import ReviewOutcome, ReviewTask, Voided
from arena.records.review import Review
from arena.review.engine import review_match
from arena.service.access import ORGANISER, STRANGER, Actor
from arena.service.accounts import users
from arena.service.bots.renaming import rename_bot
from arena.service.home import Home
from arena.service.operations.backup import back_up
from arena.service.operations.erasure import erase
from arena.service.operations.removal import delete_tournament
from arena.service.operations.restore import restore
from arena.service.operations.retention import prune
from arena.service.reports.matches import replay_data
from arena.service.reports.status import get_job, status
from arena.service.reviews.reports import get_review, list_reviews, reviewed_replay, reviews_of_match
from arena.service.reviews.requests import (
    request_game_review,
    request_match_review,
    request_reviews_together,
    retry_review,
)
from arena.service.scheduling.agendas import Reviews
from arena.service.scheduling.pools import local_pool
from arena.service.settings import Settings, checked
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.views import MatchFilter
from arena.store.base import now
from arena.store.jobs import Job
from arena.store.matches import StoredReplay
from arena.store.reviews import StoredReview
from arena.store.tournaments import Tournament
from tests.support.contest import InProcessPool

# The first two accounts of the test's arena.
ADA, BOB = Actor("ada", person_id=1), Actor("bob", person_id=2)
ASSISTANT = Actor("tess", assistant=True)

pytestmark = pytest.mark.slow


class QuickPool(InProcessPool):
    """Its reviews find nothing, at once."""

    def outcome(self, task):
        if isinstance(task, ReviewTask):
            return ReviewOutcome(review=Review(bot=task.bot, deals=1, complete=True, decisions=()))
        return super().outcome(task)


def played(contest, matches=1, **tables):
    """The ids of some matches between Ada's bot and Bob's."""
    contest.home.settings = checked(Settings, {"ladder": {"validation_deals": 1}, **tables})
    for actor, bot in ((ADA, "ace"), (BOB, "bee")):
        users.add_user(contest.home, actor.name)
        contest.queue(bot, "random", actor=actor)
    contest.play(matches)
    return [match.id for match in contest.matches()]


def a_game(home, match_id):
    """As if Ada had played in her bot's place."""
    replay = replay_file.decode(replay_data(home, match_id))
    person = replay.bots.index("ace")
    names = tuple("ada" if name == "ace" else name for name in replay.bots)
    digests = tuple(None if at == person else digest for at, digest in enumerate(replay.digests))
    return "game", replay.model_copy(update={"bots": names, "digests": digests}), person


def rows(home, table):
    with home.db.read() as session:
        return session.scalars(select(table)).all()


def test_a_worker_process_makes_the_review_that_the_engine_would_even_after_a_restart(local_contest, arena_home):
    (match,) = played(local_contest, site={"review_deals": 1})
    asked = request_match_review(local_contest.home, ADA, match, "ACE")
    assert get_review(local_contest.home, ADA, asked).remark == "No scheduler is running."
    local_contest.home.close()

    with closing(Home(arena_home)) as home:
        local_contest.home = home
        local_contest.run(Reviews(), pool=local_pool(home, "none", 1))
        report, replay = get_review(home, ADA, asked), replay_file.decode(replay_data(home, match))
        assert (report.state, report.bot, report.review.complete) == ("finished", "ace", False)
        assert report.review == review_match(replay, replay.bots.index("ace"), most_deals=1)
        assert (request_match_review(home, ADA, match, report.position), rows(home, Job)) == (asked, [])


def test_filtered_matches_are_reviewed_together_as_far_as_the_days_limit_allows(contest):
    home, matches = contest.home, played(contest, 3, site={"reviews_per_day": 2})
    ids, refusals = request_reviews_together(home, ADA, MatchFilter(bot="ACE"))
    assert [get_review(home, ADA, each).match for each in ids] == sorted(matches, reverse=True)[:2]
    assert len(refusals) == 1 and "2 reviews a day" in refusals[0]
    assert request_reviews_together(home, ADA, MatchFilter(bot="ace"))[0] == ids
    with pytest.raises(NotAllowedError, match="Only those it was uploaded for"):
        request_reviews_together(home, BOB, MatchFilter(bot="ace"))
    with pytest.raises(NotFoundError, match="No finished match"):
        request_reviews_together(home, ADA, MatchFilter(bot="ace", faulted=True))
    with pytest.raises(ArenaError, match="which bot"):
        request_reviews_together(home, ADA, MatchFilter())


def test_only_those_who_may_read_a_bots_output_know_of_its_review(contest):
    home, (match,) = contest.home, played(contest)
    with pytest.raises(NotAllowedError, match="Only those it was uploaded for"):
        request_match_review(home, BOB, match, "ace")
    with pytest.raises(NotFoundError, match="has no bot 'cat'"):
        request_match_review(home, ADA, match, "cat")
    asked, game = request_match_review(home, ADA, match, "ace"), request_game_review(home, ADA, *a_game(home, match))
    for actor, readable in (
        (ADA, [game, asked]),
        (ASSISTANT, [asked]),
        (ORGANISER, [asked]),
        (BOB, []),
        (STRANGER, []),
    ):
        assert list(reviews_of_match(home, actor, match).values()) == readable[-1:]
        for each in {game, asked} - set(readable):
            for read in (get_review, reviewed_replay, retry_review):
                with pytest.raises(NotFoundError):
                    read(home, actor, each)
        assert [get_review(home, actor, each).state for each in readable] == ["queued"] * len(readable)
    assert [[each.id for each in list_reviews(home, actor).items] for actor in (ADA, BOB)] == [[game, asked], []]
    assert list_reviews(home, ADA, list_reviews(home, ADA, limit=1).next).items[0].id == asked
    assert status(home, ORGANISER).queued == 0
    with pytest.raises(NotFoundError):
        get_job(home, rows(home, Job)[0].id, ORGANISER)


def test_a_review_shows_nothing_of_a_hidden_tournament_or_of_cards_that_will_be_dealt_again(local_contest):
    contest, home = local_contest, local_contest.home
    played(contest)
    asked = {}
    for name, layout in (("exam", "gauntlet"), ("cup", "round-robin")):
        request = TournamentRequest(name=name, format=layout, bots=["ace", "bee"], matches=1, deals=1, mirror=False)
        contest.run(TournamentPlay(made := create_tournament(home, request).id))
        match = contest.matches(bot="ace", tournament_id=made)[-1].id
        asked[name] = match, request_match_review(home, ORGANISER, match, "ace")
    assert [each.id for each in list_reviews(home, ADA).items] == [asked["cup"][1]]

    with home.db.write() as session:
        session.execute(update(Tournament).values(published=False))
    assert list_reviews(home, ADA).items == []
    for (match, review), refusal in ((asked["exam"], NotAllowedError), (asked["cup"], NotFoundError)):
        with pytest.raises(refusal):
            request_match_review(home, ADA, match, "ace")
        with pytest.raises(NotFoundError):
            get_review(home, ADA, review)

    delete_tournament(home, "cup")
    assert [each.id for each in rows(home, StoredReview)] == [asked["exam"][1]]
    assert len(rows(home, Job)) == 1


def test_the_quota_is_for_each_user_and_day_and_outlasts_pruning(local_contest):
    home = local_contest.home
    first, second, third = played(local_contest, 3, site={"reviews_per_day": 2}, retention={"review_days": 0})
    oldest = request_match_review(home, ADA, first, "ace")
    request_game_review(home, ADA, *a_game(home, first))
    assert prune(home).reviews == 0
    with pytest.raises(NotAllowedError, match=r"2 reviews a day\. Try again in 24 hours"):
        request_match_review(home, ADA, second, "ace")
    assert request_match_review(home, ADA, first, "ace") == oldest
    request_match_review(home, BOB, first, "bee")
    for position in range(4):
        request_match_review(home, Actor("olga", organiser=True), third, position)

    with home.db.write() as session:
        session.get_one(StoredReview, oldest).asked_at = now() - timedelta(hours=25)
    request_match_review(home, ADA, second, "ace")
    assert (prune(home, dry_run=True).reviews, prune(home).reviews) == (1, 1)
    assert {job.id for job in rows(home, Job)} == {review.job_id for review in rows(home, StoredReview)}
    home.settings = checked(Settings, {"site": {"reviews_per_day": 0}})
    home.read_site()
    with pytest.raises(NotAllowedError, match="turned off reviews"):
        request_match_review(home, ORGANISER, second, "bee")


def test_a_waiting_review_says_where_it_stands(local_contest):
    home, matches = local_contest.home, played(local_contest, 3)
    asked = [request_match_review(home, ADA, match, "ace") for match in matches]
    request_match_review(home, BOB, matches[0], "bee")
    seen = []

    def look():
        seen.append(([get_review(home, ADA, each) for each in asked], status(home)))

    local_contest.run(Reviews(), pool=QuickPool(home, 1), on_step=look)
    (running, _, last), then = seen[0]
    assert (running.state, last.state, then.reviewing, then.running) == ("running", "queued", 1, [])
    assert "after 1 earlier review of yours. It takes turns with 1 review for other people." in last.remark
    assert [(each.state, each.mistakes) for each in seen[-1][0]] == [("finished", 0)] * 3


def test_a_review_that_failed_says_why_and_can_be_tried_again(local_contest):
    home, (match,) = local_contest.home, played(local_contest, scheduler={"attempts": 1}, site={"reviews_per_day": 1})
    name, game, person = a_game(home, match)
    deal = game.legs[0].deals[0]
    swapped = game.legs[0].model_copy(update={"deals": (deal.model_copy(update={"dealt": deal.dealt[::-1]}),)})
    asked = request_game_review(home, ADA, name, game.model_copy(update={"legs": (swapped,)}), person)
    local_contest.run(Reviews())
    assert get_review(home, ADA, asked).state == "failed"
    assert "does not follow the rules" in get_review(home, ADA, asked).remark

    broken = InProcessPool(home)
    broken.outcome = lambda task: Voided(reason="/private/path is full")
    assert retry_review(home, ADA, asked) == asked
    local_contest.run(Reviews(), pool=broken)
    assert get_review(home, ADA, asked).remark == "The arena failed to make this review. Please ask for it again."
    retry_review(home, ADA, asked)
    local_contest.run(Reviews(), pool=QuickPool(home))
    assert (get_review(home, ADA, asked).state, rows(home, Job)) == ("finished", [])
    with pytest.raises(ArenaError, match="before anyone had moved"):
        request_game_review(home, ADA, "short", game.model_copy(update={"legs": ()}), person)


def test_reviews_are_backed_up_follow_renaming_and_go_with_whoever_is_erased(contest, tmp_path, monkeypatch):
    home, (match,) = contest.home, played(contest)
    game, bobs = request_game_review(home, ADA, *a_game(home, match)), request_match_review(home, BOB, match, "bee")
    contest.run(Reviews(), pool=QuickPool(home))
    waiting = request_match_review(home, ADA, match, "ace")

    def names(at):
        return set(replay_file.decode(reviewed_replay(at, ADA, game)).bots)

    back_up(home, tmp_path / "backup")
    with monkeypatch.context() as patch, closing(Home(tmp_path / "new")) as new:
        patch.delenv("ARENA_DATABASE_URL", raising=False)
        restore(new, tmp_path / "backup")
        assert (list_reviews(new, ADA), names(new)) == (list_reviews(home, ADA), names(home))
        assert [job.id for job in rows(new, Job)] == [job.id for job in rows(home, Job)] != []

    rename_bot(home, BOB, "bee", "wasp")
    assert {"ada", "wasp"} < names(home)
    erase(home, "bob")
    assert "wasp" not in names(home)
    assert {each.id for each in rows(home, StoredReview)} == {game, waiting} != {bobs}
    with home.db.write() as session:
        session.delete(session.get_one(StoredReplay, match))
    assert get_review(home, ADA, waiting).state == "queued"
    erase(home, "ada")
    assert (rows(home, StoredReview), rows(home, Job)) == ([], [])
