"""A five-card play is shown with its kind."""

import pytest
from playwright.sync_api import expect

from arena.records import replay_file
from arena.web.viewer.export import export_html
from arena.web.viewer.replay import ReplayTimeline
from arena_sdk.president import Deal, Move
from tests.support.browser import PHONE, overflows
from tests.support.cli import arena
from tests.web.viewer.matches import played
from tests.web.viewer.pages import at, collisions


def first_five(replay):
    """The number of the first step that plays five cards, that step, and the kind that the rules give it."""
    steps = ReplayTimeline(replay).deal(0)["steps"]
    number, step = next((number, step) for number, step in enumerate(steps) if len(step.get("move", "").split()) == 5)
    others = [[card] for card in replay.rules.deck() if card not in Move.parse(step["move"]).cards][:3]
    return number, step, Deal(replay.rules, [step["move"], *others]).effect(Move.parse(step["move"])).kind


def test_in_the_viewer(open_page, tmp_path):
    replay = played("big-two", deals=1, mirror=False).replay
    number, step, kind = first_five(replay)
    (tmp_path / "page.html").write_text(export_html(replay), encoding="utf-8")
    page = open_page((tmp_path / "page.html").as_uri() + f"#leg=1&deal=1&step={number}", viewport=PHONE)
    at(page, 1, 1, number)
    for place in (".caption", ".mark.kind", '.options [aria-current="true"]'):
        expect(page.locator(place)).to_contain_text(kind)
    assert page.locator(".options .play-kind").count() == sum(len(move.split()) == 5 for move in step["legal"])
    assert (collisions(page), overflows(page)) == ([], False)


@pytest.mark.slow
def test_in_a_terminal(tmp_path):
    replay = played("big-two", deals=1, mirror=False).replay
    _, step, kind = first_five(replay)
    (tmp_path / "match.replay").write_bytes(replay_file.encode(replay))
    shown = arena("replay", "show", tmp_path / "match.replay", "--deal", 1).stdout
    assert "big-two rules" in shown
    assert kind in next(line for line in shown.splitlines() if f"  {step['move']} " in line and " ms" in line)
