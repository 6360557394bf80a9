import re
import threading

import pytest

from arena.cli.display.tournament_report import print_report
from arena.service.access import ORGANISER
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.feedback import entrants_reports
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import tournament_report
from tests.support.contest import Contest
from tests.support.finals import BOTS, enter, play_held


@pytest.mark.slow
def test_a_running_bracket_links_to_its_matches_and_shows_the_rounds_to_come(start_site, tmp_path):
    site, stop, pages = start_site(), threading.Event(), []
    enter(contest := Contest(site.home, tmp_path), BOTS[:5])
    create_tournament(site.home, TournamentRequest(name="cup", format="knockout", bots=BOTS[:5], matches=2, deals=1))
    stranger = site.client()

    def look():
        page = stranger.get("/tournaments/cup").text
        links = re.findall(r'href="(/(live|matches)/\d+)"', page)
        if {kind for _, kind in links} == {"live", "matches"}:
            assert {stranger.get(path).status_code for path, _ in links} == {200}
            pages.append(page)
            stop.set()

    contest.run(TournamentPlay(), stop=stop, on_step=look)
    assert "Table 1, for 3 entries, is still to come" in pages[0] and "champion" not in pages[0]
    assert re.findall('ranking-place">(.*?)<', pages[0]) == ["–"] * 5


@pytest.mark.slow
def test_an_interval_of_no_width_is_exported_but_shown_to_nobody(start_site, tmp_path, capsys):
    site = start_site()
    (contest := Contest(site.home, tmp_path)).fill()
    bots = [f"bot{number}" for number in range(4)]
    create_tournament(site.home, TournamentRequest(name="cup", bots=bots, matches=2, deals=1, mirror=True))
    contest.run(TournamentPlay())
    report = tournament_report(site.home, "cup", ORGANISER)
    assert {(row.score, row.low, row.high) for row in report.standings} == {(1.5, 1.5, 1.5)}
    print_report(report)
    page, feedback = site.client().get("/tournaments/cup").text, entrants_reports(site.home, "cup", ORGANISER)
    for text in (page, capsys.readouterr().out, feedback["bot0.txt"]):
        assert "1.50" in text and not re.search("1.50(–| to )1.50", text)


@pytest.mark.slow
def test_the_pages_on_the_way_to_the_presenter_show_the_staff_no_held_result(start_site, tmp_path):
    site = start_site()
    enter(contest := Contest(site.home, tmp_path), BOTS[:4])
    winner, staff = play_held(contest, bots=BOTS[:4]).standings[0], site.client("olga", organiser=True)
    for path, shown in (
        ("/tournaments/cup", False),
        ("/organiser/tournaments/cup", False),
        ("/tournaments/cup?results=true", True),
    ):
        assert (f"{winner.table_score:.3f}" in staff.get(path).raise_for_status().text) == shown, path
    assert "champion" not in site.client().get("/tournaments/cup?results=true").text
