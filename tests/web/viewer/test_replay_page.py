"""The viewer in a real browser, from the file that `arena replay export --html` writes."""

import re

import pytest
from playwright.sync_api import expect

from arena.web.viewer.export import export_html
from arena.web.viewer.replay import ReplayTimeline
from tests.support.browser import DESKTOP, PHONE, overflows
from tests.web.viewer.matches import HOSTILE_NAMES, failing, played, states
from tests.web.viewer.pages import at, collisions, hand_of, resize, top_of_pile


@pytest.fixture(scope="module")
def replay():
    return played(deals=3).replay


@pytest.fixture
def exported(tmp_path):
    def export(replay):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        path.write_text(export_html(replay), encoding="utf-8")
        return path.as_uri()

    return export


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_steps_forward_and_back_through_a_deal(open_page, exported, replay):
    page = open_page()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(exported(replay) + "#leg=1&deal=2")
    deal = ReplayTimeline(replay).deal(1)
    steps = list(states(deal))[:9]
    walk = [*range(len(steps)), *reversed(range(len(steps) - 1))]
    for before, number in zip([0, *walk], walk, strict=False):
        if number != before:
            page.keyboard.press("ArrowRight" if number > before else "ArrowLeft")
        at(page, 1, 2, number)
        _, table, seats = steps[number]
        assert [hand_of(page, bot) for bot in deal["players"]] == [seat["hand"] for seat in seats]
        assert [top_of_pile(page)] == (table["pile"][-1:] or [""])
    button(page, "Step back").click()
    expect(page.locator(".banner")).to_have_text(f"{replay.bots[deal['players'][0]]} is President")
    assert [url for url in requests if not url.startswith(("data:", "file:", "blob:"))] == []


def test_jumps_by_trick_deal_leg_scrubber_log_and_chart(open_page, exported, replay):
    steps = ReplayTimeline(replay).deal(0)["steps"]
    leads = [number for number, step in enumerate(steps) if step.get("lead")]
    page = open_page(exported(replay))
    at(page, 1, 1, 0)
    for key, place in [
        ("t", (1, 1, leads[0])),
        ("t", (1, 1, leads[1])),
        ("Shift+T", (1, 1, leads[0])),
        ("End", (1, 1, len(steps) - 1)),
        ("d", (1, 2, 0)),
        ("l", (2, 2, 0)),
        ("Shift+D", (2, 1, 0)),
    ]:
        page.keyboard.press(key)
        at(page, *place)
    page.get_by_label("Leg", exact=True).select_option(label="Leg 4")
    at(page, 4, 1, 0)
    page.get_by_label("Step in this deal").fill("20")
    at(page, 4, 1, 20)
    page.locator(".log > li").nth(18).click()
    at(page, 4, 1, 18)
    page.locator(".plot").click(position={"x": 40, "y": 50})
    at(page, 1, 1, 0)


def test_plays_to_the_end_with_animation_and_names_the_winner(open_page, exported, replay):
    steps = len(ReplayTimeline(replay).deal(11)["steps"])
    page = open_page(exported(replay) + f"#leg=4&deal=3&step={steps - 12}", reduced_motion="no-preference")
    page.get_by_label("Speed").select_option("8")
    button(page, "Play").click()
    at(page, 4, 3, steps - 1)
    expect(page.locator(".banner")).to_contain_text(replay.bots[replay.points.index(max(replay.points))])
    expect(button(page, "Play")).to_be_visible()
    expect(page.locator(".swept")).to_have_count(0)
    points = [[str(points)] * 2 for points in sorted(replay.points, reverse=True)]
    assert [row.locator(".number").all_inner_texts() for row in page.locator(".standings tbody tr").all()] == points


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_cards_fly_unless_motion_is_reduced(open_page, exported, replay, motion, moves):
    page = open_page(exported(replay), reduced_motion=motion)
    at(page, 1, 1, 0)
    step = """() => {
      document.querySelector('[aria-label="Step forward"]').click();
      return document.querySelector(".pile").getAnimations({ subtree: true }).length > 0;
    }"""
    assert page.evaluate(step) is moves


def test_one_seats_view_hides_the_other_hands_and_survives_a_reload(open_page, exported, replay):
    deal = ReplayTimeline(replay).deal(1)
    citizen = deal["players"][1]
    page = open_page(exported(replay) + "#leg=1&deal=2&step=3")
    lead = deal["steps"][3]
    expect(page.locator(".options > li")).to_have_count(len(lead["legal"]))
    expect(page.locator(".think-time")).to_contain_text(f"{lead['think_ms']} ms")
    page.get_by_label("Cards on show").select_option(str(citizen))
    page.wait_for_url(f"**#leg=1&deal=2&step=3&view={citizen + 1}")
    page.reload()
    at(page, 1, 2, 3)
    assert [bot for bot in range(4) if set(hand_of(page, bot).split()) != {"??"}] == [citizen]
    expect(page.locator(".log [data-kind=cards_given]").first).to_contain_text("gives 1 card to")
    expect(page.locator(".options > li")).to_have_count(0)
    expect(page.locator(".mirror-grid tbody th:has(.card-label)")).to_have_count(1)


def test_the_mirror_leads_to_another_bot_with_the_same_cards(open_page, exported, replay):
    page = open_page(exported(replay))
    at(page, 1, 1, 0)
    first = replay.legs[0].deals[0].players[0]
    cards, other = hand_of(page, first), (first + 1) % 4
    leg = next(number for number, leg in enumerate(replay.legs) if leg.deals[0].players[0] == other)
    place = page.locator(".mirror-grid tbody tr").first.get_by_role("button").nth(other)
    expect(place).to_have_text(["1st", "2nd", "3rd", "4th"][replay.legs[leg].deals[0].finish.index(0)])
    place.click()
    at(page, leg + 1, 1, 0)
    assert hand_of(page, other) == cards


@pytest.mark.parametrize(
    ("leg", "question", "words", "detail"),
    [(1, 9, "bishop ran out of time", "took more than"), (0, None, "bishop failed to start", "exited with status 1")],
)
def test_goes_to_a_fault(open_page, exported, leg, question, words, detail):
    page = open_page(exported(played(seats={1: failing(leg, question)}).replay))
    button(page, "Go to the fault").click()
    expect(page.locator(".middle")).to_contain_text(words)
    expect(page.locator(".decision")).to_contain_text(detail)


def test_a_link_that_is_out_of_range_opens_the_nearest_place(open_page, exported, replay):
    url = exported(replay)
    page = open_page(url + "#leg=2&deal=99&step=x&view=77")
    at(page, 2, 3, 0)
    page.goto(url + "#leg=99&step=2")
    at(page, 1, 1, 2)


def test_a_link_is_followed_even_as_the_viewer_writes_its_own_address(open_page, exported, replay):
    page = open_page(exported(replay) + "#leg=2&deal=3&step=0")
    at(page, 2, 3, 0)
    page.evaluate("location.hash = 'leg=1&step=2'; history.replaceState(null, '', '#leg=2&deal=3&step=0')")
    at(page, 1, 1, 2)
    expect(page).to_have_url(re.compile("#leg=1&deal=1&step=2$"))


def test_hostile_names_stay_text(open_page, exported):
    page = open_page(exported(played(names=HOSTILE_NAMES, seats={3: failing(1, 9)}).replay) + "#fault")
    expect(page.locator(".seat-name")).to_have_text(list(HOSTILE_NAMES))
    assert HOSTILE_NAMES[0] in page.title()
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 3
    resize(page, {"width": 1, "height": 1})  # As for a moment during a screenshot of the whole page.
    for viewport in (DESKTOP, PHONE):
        resize(page, viewport)
        assert not overflows(page)


def test_the_controls_stay_within_their_card_on_a_phone(open_page, exported, replay):
    page = open_page(exported(replay), viewport=PHONE)
    at(page, 1, 1, 0)
    assert page.locator(".controls").evaluate("card => card.scrollWidth <= card.clientWidth")


def test_every_size_of_table_fits_every_screen(open_page, exported):
    page = open_page()
    for options in [*({"players": players} for players in range(3, 11)), {"players": 3, "decks": 3}]:
        page.goto(exported(played("revolution", deals=1, mirror=False, **options).replay) + "#step=2")
        at(page, 1, 1, 2)
        for viewport in (DESKTOP, {"width": 720, "height": 1024}, PHONE):
            resize(page, viewport)
            assert (collisions(page), overflows(page)) == ([], False), (options, page.viewport_size)
