from collections import defaultdict
from contextlib import closing
from importlib import import_module
from statistics import fmean

import pytest
from sqlalchemy import select, text, update

from arena.ranking.by_title import lead_in_match
from arena.records import replay_file
from arena.referee.playback import Playback
from arena.service.access import ORGANISER
from arena.service.home import Home
from arena.service.ladders import ladders
from arena.service.reports.history import results_by_title
from arena.service.reports.matches import list_matches, replay_data
from arena.service.views import MatchFilter
from arena.store.matches import Match, StoredReplay
from arena_sdk.president import DealEnded, DealStarted, Rules
from arena_sdk.president.titles import title
from tests.releases.release import RELEASES, unpack
from tests.support.contest import Contest


def scores_by_the_rules(home, matches, bot):
    """Its points in each deal, by title, from the events that the rules give."""
    scores = defaultdict(list)
    for match in matches:
        replay = replay_file.decode(replay_data(home, match.id))
        for leg, record in enumerate(replay.legs):
            deals = iter(record.deals)
            for event, _ in Playback(replay, leg).events():
                if isinstance(event, DealStarted):
                    places, players = event.places, next(deals).players
                elif isinstance(event, DealEnded):
                    for seat, place in enumerate(places):
                        if replay.bots[players[seat]] == bot:
                            scores[title(place, len(places))].append(event.points[seat])
    return scores


@pytest.mark.slow
def test_the_latest_versions_points_are_split_by_the_title_that_it_began_with(arena_home, tmp_path):
    contest = Contest(home := Home(arena_home), tmp_path)
    ladders.create_ladder(home, ORGANISER, "eight", Rules.preset("classic").with_players(8), deals=6, mirror=False)
    for name in "abcdefgh":
        contest.queue(name, "random", ["eight"])
    assert results_by_title(home, "a", "eight").titles == []
    contest.play(1, "eight")
    contest.queue("a", "lowest", ["eight"])
    contest.play(4, "eight")

    found = results_by_title(home, "a", "eight")
    played = [match for match in contest.matches(bot="a") if match.versions[match.bots.index("a")] == 2]
    assert (found.version, found.matches) == (2, len(played))
    titles = ["President", "Vice-President", "Secretary", "Citizen", "Clerk", "High-Scum", "Scum"]
    assert [row.title for row in found.titles] == titles
    expected = scores_by_the_rules(home, played, "a")
    for row in found.titles:
        own = expected[row.title]
        assert (row.deals, row.points_per_deal) == (len(own), pytest.approx(fmean(own)) if own else None)
    assert sum(row.deals for row in found.titles) == 5 * len(played) > 0
    leads = defaultdict(list)
    for match in played:
        scores = {bot: scores_by_the_rules(home, [match], bot) for bot in match.bots}
        for held, own in scores.pop("a").items():
            if others := [fmean(each[held]) for each in scores.values() if held in each]:
                leads[held].append(fmean(own) - fmean(others))
    assert {row.title: row.lead for row in found.titles if row.lead is not None} == {
        held: pytest.approx(fmean(each)) for held, each in leads.items()
    }


@pytest.mark.slow
def test_matches_from_before_the_upgrade_are_split_too(any_home, tmp_path):
    contest = Contest(any_home, tmp_path)
    ladders.change_ladder(any_home, ORGANISER, "main", deals=3, mirror=True)
    contest.fill(style="random")
    contest.play(3)
    rated = select(Match.id, Match.by_title).where(Match.by_title.is_not(None)).order_by(Match.id)
    with any_home.db.write() as session:
        (damaged, _), *intact = session.execute(rated).all()
        session.execute(update(StoredReplay).where(StoredReplay.match_id == damaged).values(data=b"damaged"))
        session.execute(text("UPDATE matches SET by_title = NULL"))
        import_module("arena.store.migrations.versions.0009_titles_and_reviews")._fill_from_replays(
            session.connection()
        )
        assert session.execute(rated).all() == intact
    assert results_by_title(any_home, "bot0").matches == len(intact) == 2


def test_an_opponent_that_holds_a_title_most_counts_no_more_than_the_others():
    assert lead_in_match([(4, 8), (30, 90), (2, 2), (0, 0)], 0) == 2 - (3 + 1) / 2
    assert [lead_in_match([(0, 0), (36, 90), (0, 0)], bot) for bot in (0, 1)] == [None, None]


@pytest.mark.slow
def test_a_home_of_the_first_release_shows_its_results_by_title(tmp_path):
    with (RELEASES[0] / "home.tar.gz").open("rb") as packed:
        unpack(packed, tmp_path / "home")
    with closing(Home(tmp_path / "home")) as home:
        rated = list_matches(home, MatchFilter(ladder="party", purpose="ladder")).items
        bot, version = rated[0].bots[0], rated[0].versions[0]
        counted = [m for m in rated if (bot, version) in zip(m.bots, m.versions, strict=True) and not m.faults]
        expected = scores_by_the_rules(home, [match for match in counted if not match.annulled], bot)
        found = {row.title: row.deals for row in results_by_title(home, bot, "party").titles if row.deals}
        assert found == {held: len(own) for held, own in expected.items()} != {}
