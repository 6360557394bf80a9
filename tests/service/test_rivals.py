"""Who beats a bot: margins, the matches behind them, and challenges of several matches."""

import io
import json
import shutil
import zipfile
from statistics import fmean

import pytest
from sqlalchemy import update

from arena.records import replay_file
from arena.records.errors import ArenaError, NotFoundError
from arena.service import competing
from arena.service.access import ORGANISER, STRANGER
from arena.service.bots.jobs import task_of
from arena.service.reports import history
from arena.service.reports.matches import replays_zip
from arena.service.views import MatchFilter
from arena.store.jobs import Job
from arena.store.matches import Match
from tests.support.contest import Contest
from tests.support.organising import terminal  # noqa: F401


def lead(match, bot, opponent):
    return (match.points[match.bots.index(bot)] - match.points[match.bots.index(opponent)]) / match.deals


@pytest.mark.slow
def test_margins_and_filters_agree_with_the_matches(local_contest):
    contest = local_contest
    for name, style in (("mine", "passer"), ("ace", "lowest"), ("bee", "random"), ("cat", "passer")):
        contest.submit(name, style)
    contest.play(4)
    contest.submit("mine", "random")
    contest.play(8)
    played = contest.matches(bot="mine")
    for asked, version in ((None, 2), (1, 1)):
        found = history.rivals(contest.home, STRANGER, "mine", version=asked)
        own = [match for match in played if match.versions[match.bots.index("mine")] == version]
        assert (found.version, contest.matches(bot="mine", version=version)) == (version, own)
        for rival in found.rivals:
            met = [match for match in own if rival.opponent in match.bots]
            assert rival.margin == pytest.approx(fmean(lead(match, "mine", rival.opponent) for match in met))
            lost = contest.matches(bot="mine", version=version, opponent=rival.opponent, lost=True)
            assert lost == [match for match in met if lead(match, "mine", rival.opponent) < 0]
            assert len(lost) == rival.losses
        bounds = [rival.margin + rival.radius for rival in found.rivals if rival.radius is not None]
        assert len(bounds) > 1 and bounds == sorted(bounds)
    below_par = [match for match in played if match.points[match.bots.index("mine")] < fmean(match.points)]
    assert contest.matches(bot="mine", lost=True) == below_par and 0 < len(below_par) < len(played)
    assert contest.matches(bot="mine", opponent="mine") == []
    with pytest.raises(ArenaError, match="also say which bot"):
        contest.matches(lost=True)
    with pytest.raises(NotFoundError):
        history.rivals(contest.home, STRANGER, "mine", version=9)

    with contest.home.db.write() as session:
        session.execute(update(Match).where(Match.id == played[0].id).values(secret=True))
    packed = zipfile.ZipFile(io.BytesIO(replays_zip(contest.home, MatchFilter(bot="mine"), STRANGER)))
    assert packed.namelist() == [f"match-{match.id}.replay" for match in played[:0:-1]]


@pytest.mark.slow
def test_a_fault_is_a_loss_and_gives_no_margin(local_contest):
    local_contest.fill(3)
    local_contest.submit("sly", "sly")
    local_contest.play(1)
    assert len(local_contest.matches(bot="sly", opponent="bot0", lost=True)) == 1
    assert local_contest.matches(bot="bot0", lost=True) == []
    found = history.rivals(local_contest.home, STRANGER, "sly").rivals
    assert {(rival.losses, rival.margin) for rival in found} == {(1, None)}


def test_montecarlo_plays_a_challenge_in_a_sandbox_and_joins_no_ladder(local_contest):
    local_contest.submit("mine")
    queued = competing.challenge(local_contest.home, ORGANISER, ["mine", "montecarlo"], matches=3)
    with local_contest.home.db.read() as session:
        specs = [task_of(session.get(Job, job)).spec for job in queued.jobs]
    assert len({spec.seed for spec in specs}) == 3
    searcher = specs[0].entrants[1]
    assert (searcher.name, searcher.house, searcher.program.command) == ("house:montecarlo", None, ("python", "bot.py"))
    assert list(local_contest.board()) == ["mine"]
    with pytest.raises(ArenaError, match="20"):
        competing.challenge(local_contest.home, ORGANISER, ["mine"], matches=21)


def test_an_examples_name_means_the_houses_bot_unless_another_has_it(local_contest):
    local_contest.submit("mine")
    local_contest.play(1)
    met = local_contest.matches(bot="mine", opponent="thrifty")
    assert met and met == local_contest.matches(bot="mine", opponent="house:thrifty")
    local_contest.submit("greedy")
    queued = competing.challenge(local_contest.home, ORGANISER, ["mine", "lowest", "greedy"])
    with local_contest.home.db.read() as session:
        entrants = task_of(session.get(Job, queued.jobs[0])).spec.entrants
    assert [each.name for each in entrants[:3]] == ["mine", "house:lowest", "greedy"]


@pytest.mark.slow
def test_from_a_terminal(terminal, tmp_path, arena_home):  # noqa: F811
    contest = Contest(terminal.home, tmp_path)
    contest.submit("weak", "passer")
    contest.submit("ace")
    report = json.loads(terminal.run("arena challenge weak ace ace --matches 3 --json"))
    margin = fmean((each["points"][0] - fmean(each["points"][1:3])) / each["deals"] for each in report["matches"])
    assert (len(report["matches"]), report["match"]) == (3, report["matches"][0])
    assert [each["opponent"] for each in report["margins"]] == ["ace", "house:thrifty"]
    assert report["margins"][0]["margin"] == pytest.approx(margin) and margin < 0
    assert "95% interval" in terminal.run("arena challenge weak --matches 2")

    lost = "arena matches --bot weak --purpose challenge --opponent ace --lost"
    listed = json.loads(terminal.run(f"{lost} --download kept --json"))
    assert {file.name for file in (tmp_path / "kept").iterdir()} == {f"match-{each['id']}.replay" for each in listed}
    assert replay_file.decode(next((tmp_path / "kept").iterdir()).read_bytes()).bots[0] == "weak"
    assert json.loads(terminal.run(f"{lost} --last 1 --review --json"))["deals"] == 2
    shutil.rmtree(arena_home / "reviews")
    assert "need --bot" in terminal.run("arena matches --lost", status=1)

    contest.play(2)
    assert "--lost --review" in " ".join(terminal.run("arena rivals weak").split())
