import re
import shutil
from contextlib import closing
from random import Random

import pytest
from playwright.sync_api import expect
from sqlalchemy import select, update

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.accounts.teams import set_team
from arena.service.bots.submissions import submit
from arena.service.cheating import audit as auditing
from arena.service.cheating.audit import audit
from arena.service.home import Home
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.entering.doubts import credit
from arena.service.tournaments.plan import TournamentRequest
from arena.store.bots import Version
from arena.store.matches import StoredReplay
from arena_sdk.president import Rules
from tests.support.classes.people import member
from tests.support.cli import arena_json
from tests.support.seasons.authors import public, scorer
from tests.support.seasons.cheats import disguised
from tests.support.seasons.season import Season, store
from tests.support.site import running_site

pytestmark = pytest.mark.slow

ORIGINAL = scorer(Random("b")).replace("cost += ", "cost += len('<script>') / 8 * ", 1)
# It spares the Scum, who is nearly always the bot that plays at random. That is no collusion.
MERCIFUL = public("greedy").replace(
    "        weakest =",
    "        if view.table and view.titles and view.titles[view.last_player] == 'Scum':\n"
    "            return view.legal_moves[-1]\n        weakest =",
)
SEASON = Season(
    "test",
    [ORIGINAL, disguised(ORIGINAL, "reordered", Random(1)), *map(public, ("starter", "starter", "random")), MERCIFUL],
    [[0, 1, 2, 3], [0, 1, 4, 5], [2, 3, 4, 5]] * 3,
    accomplices={2: ("passes", 3)},
)


@pytest.fixture(scope="module")
def replays():
    return [SEASON.replay(number, Rules()) for number in range(len(SEASON.tables))]


@pytest.fixture
def home(arena_home, replays):
    with closing(Home(arena_home)) as home:
        store(home, SEASON, replays)
        yield home


def found(report):
    return [(each.kind, *each.bots, *dict.fromkeys(e.basis for e in each.evidence)) for each in report.suspects]


def test_the_command_names_the_copy_and_the_accomplice_and_nobody_else(home):
    copy, collusion = arena_json("audit")
    assert (copy["kind"], copy["bots"]) == ("copy", ["bot0", "bot1"])
    assert [each["basis"] for each in copy["evidence"]] == ["source", "decisions"]
    assert (collusion["kind"], collusion["bots"]) == ("collusion", ["bot2", "bot3"])
    assert collusion["evidence"][0]["chance"] < 0.001


def test_bots_that_build_on_a_handout_are_not_copies_by_source_or_by_decisions(home, tmp_path):
    (tmp_path / "handout").mkdir()
    (tmp_path / "handout" / "skeleton.py").write_text(ORIGINAL)
    zipped = shutil.make_archive(tmp_path / "given", "zip", tmp_path / "handout")
    assert [each["kind"] for each in arena_json("audit", "--handout", zipped)] == ["collusion"]
    (tmp_path / "notes.pdf").write_text("%PDF")
    assert "no source code beyond the arena's own: notes.pdf" in audit(home, handouts=[tmp_path / "notes.pdf"]).gaps[0]


def test_a_copy_with_no_source_is_found_by_its_decisions_and_a_damaged_replay_is_passed_over(home):
    with home.db.write() as session:
        home.blobs.path(session.scalar(select(Version.digest).where(Version.id == 2))).unlink()
        session.execute(update(StoredReplay).where(StoredReplay.match_id == 3).values(data=b"torn"))
    report = audit(home)
    assert found(report)[0] == ("copy", "bot0", "bot1", "decisions")
    assert [gap.rpartition(": ")[2] for gap in report.gaps] == ["bot1.", "3."]


def test_team_mates_are_one_owner_and_a_sample_still_finds_the_accomplice(home, monkeypatch):
    for name in ("bot0-owner", "bot1-owner"):
        set_team(home, ORGANISER, name, "Blue")
    for version in ("bot0@1", "bot1@1"):
        credit(home, ORGANISER, version, ["Blue"])
    monkeypatch.setattr(auditing, "_BUDGET", 6 * 160)
    report = audit(home)
    assert found(report) == [("collusion", "bot2", "bot3", "favours")]
    assert report.matches_read < report.matches


def test_files_handed_in_to_a_tournament_are_compared(local_contest, tmp_path):
    (handed_in := tmp_path / "class").mkdir()
    for name, source in {"ada": ORIGINAL, "bob": ORIGINAL, "cyd": public("greedy"), "dee": public("greedy")}.items():
        (handed_in / f"{name}.py").write_text(
            source.replace("arena_sdk.Bot", "Bot").replace("import run", "import Bot, run")
        )
    request = TournamentRequest(name="cup", deals=1, matches=1)
    create_tournament(local_contest.home, request, download=handed_in)
    local_contest.run(TournamentPlay())
    report = audit(local_contest.home, tournament="cup")
    assert ([sorted(each.bots) for each in report.suspects], report.matches_read) == ([["ada", "bob"]], 1)
    assert not audit(local_contest.home).suspects
    with pytest.raises(ArenaError, match="either"):
        audit(local_contest.home, "main", "cup")


@pytest.mark.browser
def test_the_organiser_follows_a_link_to_the_move_and_disqualifies(home, open_page):
    with running_site(home) as site:
        page = site.sign_in(open_page(), "boss", organiser=True)
        page.goto(f"{site.url}/organiser/audit")
        page.get_by_role("button", name="Run the audit").click()
        page.locator(".side-by-side").first.wait_for(timeout=120_000)
        assert "len('<script>')" in "".join(page.locator(".side-by-side pre").all_inner_texts())
        link = page.locator("section", has_text="Possible collusion").locator("a").first.get_attribute("href")
        page.get_by_label("The bot to disqualify").fill("bot2")
        page.get_by_label("Why it is disqualified").fill("It helped bot3.")
        page.get_by_label("A reason to publish").fill("It broke rule 4.")
        page.get_by_role("button", name="Disqualify").click()
        page.get_by_role("button", name="Give its rank back").wait_for()
        expect(page.get_by_text("It helped bot3.")).to_be_visible()
        assert "It broke rule 4." in (board := site.client().get("/").text) and "helped" not in board
        page.goto(site.url + link)
        expect(page.locator(".caption")).to_have_text(re.compile("bot [13] passes"), timeout=60_000)


def test_a_team_may_build_on_its_members_own_bot_but_not_on_an_outsiders(local_contest, tmp_path):
    home = local_contest.home
    (source := tmp_path / "bot.py").write_text(ORIGINAL)
    for bot, name in (("alone", "ada"), ("other", "cyd"), ("together", "bob")):
        local_contest.validated(submit(home, source, bot, actor=member(home, name)))
        for each in ("ada", "bob"):
            set_team(home, ORGANISER, member(home, each).name, "Blue")
    assert {frozenset(each.bots) for each in audit(home).suspects} == {
        frozenset(("other", bot)) for bot in ("alone", "together")
    }
