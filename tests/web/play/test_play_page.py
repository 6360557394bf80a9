"""A person plays in a real browser, against the house's bots."""

import pytest
from playwright.sync_api import expect

from arena.records.match import MatchSpec
from arena.referee.verify import verify
from arena.service.play import setup
from arena.service.scheduling.agendas import Reviews
from arena.service.scheduling.scheduler import Scheduler
from tests.support.browser import PHONE, overflows
from tests.support.contest import InProcessPool
from tests.web.viewer.pages import collisions, hand_of, resize

QUESTION_OR_END = ".prompt:is([data-question], :has(a))"


def take_a_seat(site, page, preset, deals):
    site.sign_in(page, "ann").goto(f"{site.url}/play?bot=house:lowest")
    if preset:
        page.get_by_label("Rules").select_option(preset)
    page.get_by_label("Players, with you").select_option("3")
    expect(page.locator("[name=opponent]:visible")).to_have_count(2)
    # Unlike thrifty's, these bots' moves are never tuned, so the known cards keep giving the same game.
    page.get_by_label("Opponent 2").select_option("house:greedy")
    page.get_by_label("Deals").fill(str(deals))
    page.get_by_role("button", name="Deal me in").click()
    page.get_by_label("Pace").select_option(label="Instant")
    (table,) = site.app.state.games.open_games()
    return table


@pytest.fixture(autouse=True)
def known_cards(monkeypatch):
    """With these cards, the person wins the first deal, and so has cards to give back."""
    monkeypatch.setattr(setup, "MatchSpec", lambda **spec: MatchSpec(**spec, seed="0"))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def next_question(page):
    """Its kind, or None once the game is over."""
    return page.locator(QUESTION_OR_END).get_attribute("data-kind")


def usable_cards(page):
    return page.locator('.hand [role="button"]:not([aria-disabled])')


def play_weakest_by_keyboard(page):
    page.keyboard.press("ArrowRight")
    usable_cards(page).first.focus()
    page.keyboard.press("Space")
    page.keyboard.press("Enter")


@pytest.mark.docker
def test_plays_two_deals_by_hand_and_reviews_them(start_site, open_page):
    site, page = start_site(), open_page()
    table = take_a_seat(site, page, "party", 2)
    assert [entrant.name for entrant in table.spec.entrants] == ["ann", "house:lowest", "house:greedy"]
    kinds = set()
    while kind := next_question(page):
        if kind not in kinds:
            request = table.person.question.request
            assert hand_of(page, 0).split() == list(map(str, request.hand))
            assert set(hand_of(page, 1).split()) <= {"??"}
            ranks = {card.rank for move in request.legal_moves for card in move.cards}
            lit = usable_cards(page).evaluate_all("cards => cards.map(card => card.dataset.card)")
            assert lit == [str(card) for card in request.hand if card.rank in ranks or kind == "exchange"]
        if kind == "turn" and kinds:
            play_weakest_by_keyboard(page)
        else:
            usable_cards(page).first.click(position={"x": 12, "y": 30})
            button(page, "Give" if kind == "exchange" else "Play").click()
        kinds.add(kind)
    assert kinds == {"turn", "offer", "exchange"}
    assert (table.ending, table.replay.faults, verify(table.replay)) == ("finished", (), None)
    expect(page.locator(".prompt")).to_contain_text("You finished")

    page.get_by_role("link", name="See all hands").click()
    expect(page.locator(".viewer[data-place]")).to_be_attached()
    first = table.replay.legs[0].deals[0]
    assert [hand_of(page, bot) for bot in first.players] == list(first.dealt)

    page.go_back()
    button(page, "Review my play").click()
    expect(page.locator("#review")).to_contain_text("No scheduler is running")
    Scheduler(site.home, InProcessPool(site.home), [Reviews()]).run()
    expect(page.get_by_role("heading", name="Review of your game")).to_be_visible()
    expect(page.locator(".review-words")).to_contain_text("estimate")
    expect(page.locator('.seat[data-bot="2"]')).to_contain_text("house:greedy")
    assert site.client("boss", organiser=True).get(page.url).status_code == 404


@pytest.mark.docker
def test_a_refused_move_a_reload_a_phone_other_users_and_leaving(start_site, open_page):
    site, page = start_site(), open_page()
    table = take_a_seat(site, page, None, 1)
    assert next_question(page) == "turn"
    hand, number = hand_of(page, 0), table.person.question.number

    owner, path = site.client("ann"), f"/play/{table.id}"
    assert owner.post(f"{path}/answer", data={"question": number, "answer": "JK"}).json() == {"received": True}
    expect(page.locator(".refusal")).to_contain_text("does not hold JK")
    assert owner.post(f"{path}/answer", data={"question": number, "answer": "pass"}).json() == {"received": False}
    assert owner.get(f"{path}/viewer/0").status_code == owner.post(f"{path}/review").status_code == 404
    second = owner.post("/play", data={"opponent": ["house:lowest"] * 2, "deals": 1})
    assert (second.status_code, "already have 1 open table" in second.text) == (400, True)
    for other, status in [(site.client(), 401), (site.client("eve"), 404), (site.client("boss", organiser=True), 404)]:
        for method, rest in [("GET", ""), ("GET", "/state"), ("POST", "/answer"), ("POST", "/leave")]:
            assert other.request(method, path + rest).status_code == status

    page.reload()
    assert (next_question(page), hand_of(page, 0)) == ("turn", hand)
    resize(page, PHONE)
    assert (collisions(page), overflows(page)) == ([], False)
    page.locator(".prompt .options button").last.click()
    picked = page.locator('.hand [aria-pressed="true"]').evaluate_all("cards => cards.map(card => card.dataset.card)")
    assert picked == page.locator(".prompt .options button").last.get_attribute("data-move").split()

    button(page, "Leave the table").click()
    page.wait_for_url("**/play")
    assert table.ending == "left"
    page.goto(site.url + path)
    expect(page.locator(".prompt")).to_contain_text("You left this game.")


@pytest.mark.slow
def test_the_page_says_when_play_is_off(start_site, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    client = start_site().client("ann")
    page = client.get("/play").text
    assert "this server has no Docker" in page
    assert "Deal me in" not in page
    refused = client.post("/play", data={"opponent": ["house:lowest"] * 2, "deals": 1})
    assert (refused.status_code, "no Docker" in refused.json()["detail"]) == (400, True)
