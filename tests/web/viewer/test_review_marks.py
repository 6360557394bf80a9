"""A review's marks in a real browser."""

import threading

import pytest
from playwright.sync_api import expect

from arena.records.review import CAVEAT
from arena.review.engine import review_match
from arena.service.scheduling.agendas import Reviews
from arena.web.viewer.export import export_html
from arena.web.viewer.local import ReplayServer
from tests.support.browser import PHONE, overflows
from tests.web.viewer.matches import HOSTILE_NAMES, played
from tests.web.viewer.pages import hand_of, resize, top_of_pile
from tests.web.world import OTHER


@pytest.fixture(scope="module")
def reviewed():
    """A replay, and a review that calls one decision of each sort a mistake, each a little better than the last."""
    replay = played("party", deals=3, mirror=False, names=HOSTILE_NAMES, quick_clear=True, exchange=[2, 1]).replay
    reviews = [review_match(replay, bot, effort=0.01) for bot in range(4)]

    def sort_of(each):
        return each.question, each.played in ("pass", "decline"), each.table is None

    review = max(reviews, key=lambda review: len(set(map(sort_of, review.decisions))))
    examples = {sort_of(each): each for each in review.decisions}
    assert {("exchange", False, True), ("offer", True, False), ("turn", False, True), ("turn", True, False)} <= {
        *examples
    }
    mistakes = [
        each.model_copy(update={"confirmed": True, "loss": 0.9 - at / 10, "margin": 0.05, "best": each.hand[:2]})
        for at, each in enumerate(examples.values())
    ]
    return replay, review.model_copy(
        update={"decisions": (*mistakes, *(d for d in review.decisions if not d.confirmed))}
    )


def shows(page, review, number):
    """The bar has this mistake, and the table the position in which it was made."""
    mistake = review.mistakes[number]
    expect(page.locator(".review-cost")).to_have_text(f"Estimated loss: {mistake.loss:.2f} ± 0.05 points")
    expect(page.locator(f'.viewer[data-place^="#leg=1&deal={mistake.deal + 1}&"]')).to_be_attached()
    assert (hand_of(page, review.bot), top_of_pile(page)) == (mistake.hand, mistake.table or "")
    assert set(hand_of(page, (review.bot + 1) % 4).split()) <= {"??"}
    expect(page.locator(".review-played .card-label")).to_have_count(
        0 if mistake.played in ("pass", "decline") else len(mistake.played.split())
    )
    if mistake.question == "turn":
        expect(page.locator(".decision .think-time")).to_have_text(f"{HOSTILE_NAMES[review.bot]} to move")
    expect(page.locator(".review-bar .review-best .card-label")).to_have_count(1)
    expect(page.locator(".review-list tr[aria-current]")).to_contain_text(f"{mistake.loss:.2f}")


def test_buttons_keys_and_the_list_jump_to_the_position_of_each_mistake(open_page, reviewed, tmp_path):
    replay, review = reviewed
    (tmp_path / "review.html").write_text(export_html(replay, [review]), encoding="utf-8")
    page, count = open_page((tmp_path / "review.html").as_uri()), len(review.mistakes)
    expect(page.locator(".review-words")).to_contain_text(f"{count} likely mistakes")
    expect(page.locator(".review-list")).to_contain_text(CAVEAT)
    for number in [*range(count), 0]:
        page.keyboard.press("m")
        shows(page, review, number)
    page.keyboard.press("Shift+M")
    shows(page, review, count - 1)
    page.get_by_role("button", name="Previous mistake").click()
    shows(page, review, count - 2)
    page.locator(".review-list tbody tr").nth(1).click()
    shows(page, review, 1)
    in_this_deal = sum(each.deal == review.mistakes[1].deal for each in review.mistakes)
    assert page.locator(".review-ticks > *").count() == page.locator(".log .review-loss").count() == in_this_deal

    page.get_by_label("Order of the mistakes").select_option("played")
    page.get_by_label("Deal", exact=True).select_option("0")
    in_order = sorted(review.mistakes, key=lambda each: (each.deal, each.turns_before, each.question != "exchange"))
    for mistake in in_order:
        page.get_by_role("button", name="Next mistake").click()
        shows(page, review, review.mistakes.index(mistake))
    resize(page, PHONE)
    assert not overflows(page)


def test_a_link_from_the_command_opens_its_mistake(open_page, reviewed):
    replay, review = reviewed
    with ReplayServer(replay, {}, 0, [review]) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        number, lead = next((at, d) for at, d in enumerate(review.mistakes) if d.question == "turn" and not d.table)
        page = open_page(f"{server.url}#leg=1&deal={lead.deal + 1}&move={lead.turns_before}&view={review.bot + 1}")
        shows(page, review, number)
        server.shutdown()


def test_an_owner_asks_on_a_matchs_page_and_the_review_opens_when_it_is_ready(world, open_page):
    page = world.site.sign_in(open_page(), OTHER)
    match = world.contest.matches(bot="bee", purpose="ladder")[0]
    page.goto(f"{world.site.url}/matches/{match.id}")
    page.get_by_role("button", name="Review", exact=True).click()
    expect(page.get_by_role("heading", name="Waiting for a free worker")).to_be_visible()
    world.contest.run(Reviews())
    expect(page.get_by_role("heading", name=f"Review of bee in match {match.id}")).to_be_visible()
    (listed,) = world.site.client(OTHER).get("/api/v1/reviews").json()["items"]
    expect(page.locator(".review-words")).to_contain_text("estimate")
    expect(page.locator(".review-list tbody tr")).to_have_count(listed["mistakes"])
    page.get_by_role("link", name="The match").click()
    expect(page.get_by_role("link", name="See the review")).to_have_attribute("href", f"/reviews/{listed['id']}")

    page.goto(f"{world.site.url}/matches?bot=ace")
    expect(page.get_by_role("button", name="together")).to_have_count(0)
    page.goto(f"{world.site.url}/matches?bot=bee&purpose=ladder")
    page.get_by_role("button", name="together").click()
    expect(page.get_by_role("link", name=f"Review of bee in match {match.id}")).to_be_visible()
    world.contest.run(Reviews())
    expect(page.get_by_text("when it is ready")).to_have_count(0)
    expect(page.get_by_role("link", name=", leg ")).to_have_count(
        min(10, sum(each["mistakes"] for each in world.site.client(OTHER).get("/api/v1/reviews").json()["items"]))
    )
