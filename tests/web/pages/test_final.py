"""The final's page, and the owner's choice of a bot."""

import csv
from random import Random

import pytest

from arena.service.access import ORGANISER
from arena.service.ladders import ladders
from tests.support.simulated.season import SimulatedSeason
from tests.web.forms import browser_client


def columns(response, *names):
    return [tuple(row[name] for name in names) for row in csv.DictReader(response.text.lstrip("\ufeff").splitlines())]


@pytest.mark.slow
def test_an_owner_chooses_a_bot_and_everyone_follows_the_final(start_site, tmp_path):
    site = start_site()
    ada, stranger = browser_client(site, "ada"), site.client()
    season = SimulatedSeason(site.home, tmp_path, Random(1), capacity=1)
    season.upload("old", 1, "ada")
    for name in "abc":
        season.upload(name, 0)
    season.play(2)
    season.upload("<i>new", 1.5, "ada")
    season.play(0)
    assert "Choose this bot for the final" in ada.get("/bots/<i>new").text
    assert "for the final" not in stranger.get("/bots/<i>new").text
    ada.post("/bots/<i>new/choose", data={"ladder": "main"})
    assert "Undo the choice" in ada.get("/bots/<i>new").text

    ladders.close_ladder(site.home, ORGANISER, "main", 2)
    season.play(3)
    page = stranger.get("/").text
    assert "3 of at most 8 matches" in page and '<progress value="3" max="8"' in page
    assert "&lt;i&gt;new</bdi></strong> leads" in page and "<i>" not in page
    season.play()
    page = stranger.get("/").text
    assert "</strong> wins. Its chance of being the best is over 99%" in page and "Too close to call: places" in page
    assert ">old<" not in page and ">old<" in stranger.get("/ladders/main/season").text
    assert "took place 1 of 4" in stranger.get("/bots/<i>new").text

    assert columns(stranger.get("/ladders/main/standings.csv"), "bot", "chance_best")[0] == ("<i>new", "1.0")
    assert len(columns(stranger.get("/ladders/main/season.csv"), "bot")) == 5
    first = stranger.get("/api/v1/ladders/main/leaderboard?limit=3").json()
    rest = stranger.get(f"/api/v1/ladders/main/leaderboard?cursor={first['next']}").json()
    assert ([row["rank"] for row in first["items"] + rest["items"]], rest["next"]) == ([1, 2, 3, 4], None)
