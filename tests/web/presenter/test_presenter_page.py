"""A knockout is presented in a browser, with a search for later results at every step."""

import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import select, true

from arena.service import visibility
from arena.service.home import Home
from arena.service.presenting import presenter
from arena.service.settings import Settings, checked
from arena.service.tournaments import reports
from arena.service.tournaments.steps import Reveals
from arena.store.jobs import Job
from arena.store.matches import Match
from arena.web.viewer import presenter as routes
from tests.support.contest import Contest, InProcessPool
from tests.support.finals import enter, owner_of, play_held
from tests.support.site import running_site
from tests.web.viewer.pages import collisions, hand_of

PROJECTOR = {"width": 1920, "height": 1080}
PRESENTER = "/organiser/tournaments/cup/present"
# The matches, in the order in which their results are to come out. Every seat of each gets so many points more, which
# changes no place. So a figure that is worked out from a later match, in whatever way, is known by its size.
MARKERS = {"1.1.1": 10**6, "1.2.1": 10**8, "1.2.2": 10**10, "2.1.1": 10**12}
SCENES = "opening round table deal scores table deal scores deal scores round table deal standings champion standings"
CLICKER = ("Space", "PageDown", "ArrowRight", "Enter", "ArrowDown")


class MarkingPool(InProcessPool):
    def collect(self, timeout):
        return [(job, self._marked(job, outcome)) for job, outcome in super().collect(timeout)]

    def _marked(self, job, outcome):
        with self.home.db.read() as session:
            if (marker := MARKERS.get(session.get_one(Job, job).slot)) is None:
                return outcome
        replay = outcome.record.replay
        replay = replay.model_copy(update={"points": tuple(points + marker for points in replay.points)})
        return outcome.model_copy(update={"record": outcome.record.model_copy(update={"replay": replay})})


class SpoilerError(AssertionError):
    pass


def refuse(found, what):
    if found:
        raise SpoilerError(f"{what}: {found}")


@pytest.fixture(scope="module")
def _cup(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ARENA_DATABASE_URL", raising=False)
        settings = checked(Settings, {"ladder": {"validation_deals": 1}})
        with running_site(Home(tmp_path_factory.mktemp("home"), settings)) as site:
            contest = Contest(site.home, tmp_path_factory.mktemp("bots"))
            enter(contest)
            site.whole = play_held(contest, MarkingPool(site.home))
            with site.home.db.read() as session:
                site.matches = session.scalars(select(Match).where(Match.slot.in_(MARKERS)).order_by(Match.slot)).all()
            assert [match.slot for match in site.matches] == list(MARKERS) and site.whole.matches_played == 4
            yield site


@pytest.fixture
def cup(_cup):
    presenter.start_again(_cup.home, "cup")
    return _cup


class Audience:
    """Keeps count of what the screen has shown, and holds everything else to that."""

    def __init__(self, site, page):
        self.site, self.page, self.responses = site, page, []
        self.champion, *others = site.whole.standings
        self.finalists = [self.champion, *others[:3]]
        self.stranger, self.entrant = site.client(), site.client(owner_of(self.champion.bot))
        self.kinds, self.ranks = [], set()
        page.on("response", lambda response: "/static/" in response.url or self.responses.append(response))

    def watch(self):
        self.kinds.append(self.page.locator("#screen").get_attribute("data-kind"))
        self.ranks = set(map(int, self.page.locator("[data-rank]").evaluate_all("all => all.map(e => e.dataset.rank)")))
        fetched = {response.url: response.text() for response in self.responses}
        assert fetched
        self.responses.clear()
        for source, text in {"the page": self.page.content(), **fetched, **self._public_pages()}.items():
            self._search(source, text)
        self._check_report(self.stranger.get("/api/v1/tournaments/cup").json())
        self._check_matches()

    @property
    def over(self):
        return "champion" in self.kinds

    @property
    def known(self):
        """How many of the matches' results are out."""
        return self.kinds.count("scores") + self.over

    def _public_pages(self):
        bot = self.champion.bot
        paths = ["/tournaments", "/tournaments/cup", "/tournaments/cup/standings.csv", "/matches", f"/bots/{bot}"]
        paths += ["/api/v1/tournaments", "/api/v1/tournaments/cup", "/api/v1/matches", f"/api/v1/matches?bot={bot}"]
        answers = {path: self.stranger.get(path) for path in paths}
        answers |= {f"own {path}": self.entrant.get(path) for path in (paths[1], "/tournaments/cup/report.txt")}
        assert {answer.status_code for answer in answers.values()} == {200}
        return {path: answer.text for path, answer in answers.items()}

    def _search(self, source, text):
        if self.over:
            return
        plain = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text) if "csv" not in source else text
        figures = {float(each) for each in re.findall(r"(?<![\w.#])\d++(?:\.\d++)?+(?![\w%])", plain)}
        if placed := [row for row in self.finalists if row.rank in self.ranks]:
            secret = {row.table_score for row in self.finalists} - {row.table_score for row in placed}
            refuse(figures & secret, f"{source} has the score of a finalist who is still to be placed")
        else:
            least = list(MARKERS.values())[self.known] / 50
            refuse({each for each in figures if each > least}, f"{source} has a figure from a later match")
        if self.known < 2:
            refuse(
                re.findall(r"(?i)further match|\btied?\b|extra_matches\": ?[1-9]", text), f"{source} tells of the tie"
            )
        refuse(re.findall(r'(?i)champion|data-rank="1"|"rank": ?1\b', text), f"{source} crowns a bot")
        refuse(re.findall(r'"(?:places|points)": ?\[[^]]*\][^]]*"leg"', text), f"{source} has other deals' results")

    def _check_report(self, report):
        rounds, ranks = len(report["bracket"]), {row["rank"] for row in report["standings"]} - {None}
        through = sum(seat["advances"] for each in report["bracket"] for at in each["tables"] for seat in at["seats"])
        seen = rounds, through, report["matches_played"], report["matches_planned"], bool(report["ended_at"]), ranks
        every_rank = {row.rank for row in self.site.whole.standings}
        due = self.kinds.count("round"), (0, 2, 2, 4, 4)[self.known], self.known, 3 + (self.known > 2), self.over
        refuse(seen != (*due, every_rank if self.over else self.ranks) and seen, "the report is out of step")

    def _check_matches(self):
        logs = self.entrant.get(f"/api/v1/bots/{self.champion.bot}/logs", params={"latest": 20}).json()
        for place, match in enumerate(self.site.matches):
            paths = [f"/matches/{match.id}/viewer", f"/api/v1/matches/{match.id}/replay"]
            statuses = {self.entrant.get(path).status_code for path in paths}
            refuse(statuses != {200 if place < self.known else 404} and statuses, f"match {match.slot} answers")
            by_job = self.entrant.get(f"/live/{match.job_id}/viewer").status_code
            refuse(by_job != 404 and not self.over, f"the job number of match {match.slot} is given away")
            refuse([log for log in logs["matches"] if log["match"] == match.id and place >= self.known], "the logs")


def open_presenter(site, page, query=""):
    site.sign_in(page, "olga", organiser=True).goto(site.url + PRESENTER + query)
    expect(page.locator("#screen[data-step]")).to_be_attached()
    return page


def press(page, key):
    """Wait for the scene that it brings."""
    step = page.locator("#screen").get_attribute("data-step")
    page.keyboard.press(key)
    expect(page.locator("#screen")).not_to_have_attribute("data-step", step)


def watch_it_all(site, page):
    audience = Audience(site, page)
    open_presenter(site, page)
    audience.watch()
    while audience.kinds[-2:] != ["champion", "standings"]:
        if audience.kinds[-1] == "deal":
            assert all(hand_of(page, bot) and "??" not in hand_of(page, bot) for bot in range(4))
            page.keyboard.press("Space")
            expect(page.locator(".banner")).to_contain_text("is President")
        press(page, CLICKER[len(audience.kinds) % len(CLICKER)])
        audience.watch()
        yield audience


def test_a_knockout_is_presented_to_its_champion_and_no_later_result_gets_out(cup, open_page):
    page, revealed = open_page(), []
    for audience in watch_it_all(cup, page):
        if audience.kinds[-1] == "champion":
            expect(page.locator(".face")).to_contain_text(f"{audience.champion.bot}by {audience.champion.owner}")
        elif audience.kinds[-1] == "standings" and not audience.over:
            revealed.append(min(audience.ranks, default=None))
    assert re.sub(r"\b(\w+)( \1)+", r"\1", " ".join(audience.kinds)) == SCENES
    assert revealed == [None, *sorted({row.rank for row in cup.whole.standings[1:]}, reverse=True)]
    headline = open_page(f"{cup.url}/tournaments/cup").locator(".headline")
    expect(headline).to_have_text(f"{audience.champion.bot}, by {audience.champion.owner}, is the champion.")


def whole_outline(home, actor, shown, real=routes._one_deal):
    replay = routes.decode(routes.replay_data(home, shown.match, actor))
    return real(home, actor, shown) | {"spare": routes.ReplayTimeline(replay).outline()}


@pytest.mark.parametrize(
    ("target", "name", "fault", "noticed"),
    [
        (Reveals, "known_at", lambda self, step: list(self.results), "later match"),
        (reports, "sees_all_results", lambda tournament, actor: True, "later match"),
        (visibility, "known_matches", lambda actor: true(), "later match"),
        (routes, "_one_deal", whole_outline, "scene has a figure from a later match"),
    ],
)
def test_that_search_finds_a_leak(cup, open_page, monkeypatch, target, name, fault, noticed):
    monkeypatch.setattr(target, name, fault)
    # A step and back, so that nothing is answered from a cache.
    presenter.move(cup.home, "cup", "", 1)
    reports.tournament_report(cup.home, "cup", visibility.Actor())
    presenter.start_again(cup.home, "cup")
    with pytest.raises(SpoilerError, match=noticed):
        list(watch_it_all(cup, open_page()))


def test_the_table_fills_a_projector_and_a_reload_or_a_step_back_finds_its_place(cup, open_page):
    page = open_presenter(cup, open_page(viewport=PROJECTOR))
    for _ in range(3):
        press(page, "PageDown")
    screen, step = page.locator("#screen"), page.locator("#screen").get_attribute("data-step")
    felt, card = page.locator(".felt").bounding_box(), page.locator(".hand .playing-card").first.bounding_box()
    assert felt["width"] * felt["height"] > 0.88 * 1920 * 1080 and felt["y"] + felt["height"] <= 1080
    assert card["height"] > 120 and collisions(page) == []
    page.reload()
    expect(screen).to_have_attribute("data-step", step)
    press(page, "PageUp")
    expect(page.locator(".face strong")).to_have_count(4)

    page.keyboard.press("b")
    expect(screen).to_be_hidden()
    page.keyboard.press("PageDown")
    expect(screen).to_be_visible()
    page.route("**/scene", lambda route: route.abort())
    page.keyboard.press("PageDown")
    expect(page.get_by_role("alert")).to_have_text("The server cannot be reached.")
    page.unroute("**/scene")
    page.problems.clear()
    press(page, "PageDown")
    expect(screen).to_have_attribute("data-step", step)


def test_a_rehearsal_shows_the_room_nothing(cup, open_page):
    page = open_presenter(cup, open_page(), "?rehearse=true#1.1.0.2.0")
    expect(page.get_by_text("Goes on", exact=True)).to_have_count(2)
    press(page, "Space")
    assert presenter.look(cup.home, "cup").kind == "opening"
    assert cup.client().get("/api/v1/matches").json()["items"] == []
