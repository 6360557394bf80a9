import re
import threading

import pytest

from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from tests.support.contest import Contest
from tests.support.finals import BOTS, enter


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
