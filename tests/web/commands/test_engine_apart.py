"""`arena serve` with an engine that cannot see its files: a rated ladder, a live match and a game in the browser."""

from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from arena.service.home import Home
from tests.support.contest import Contest
from tests.support.engines.hidden_files import is_referee, owned_by, short_folder, unshared
from tests.support.site import Site
from tests.support.waiting import wait_for
from tests.web.play.test_play_page import button, next_question
from tests.web.serving import arena_serve

pytestmark = [pytest.mark.docker, pytest.mark.browser]


def test_a_whole_contest(arena_home, tmp_path, open_page):
    (arena_home / "arena.toml").write_text("[limits]\nstart_ms = 120000\n")
    with ExitStack() as stack:
        home = stack.enter_context(closing(Home(arena_home)))
        contest = Contest(home, tmp_path)
        contest.fill(2)
        url, _ = stack.enter_context(arena_serve(tmp_path / "log", unshared(stack.enter_context(short_folder()))))
        site = Site(home, None, url, stack)
        client = site.client("ann")

        job = wait_for(lambda: client.get("/api/v1/status").json()["running"], seconds=240)[0]["id"]
        wait_for(lambda: client.get(f"/live/{job}/viewer").json()["match"], seconds=240)
        match = wait_for(lambda: contest.matches(purpose="ladder"))[0]
        assert client.get(f"/live/{job}/viewer/0").status_code == 200
        assert client.get(f"/api/v1/matches/{match.id}/export").json()["clock"] == "cpu"
        assert all(row.matches and not row.faults for row in contest.board().values()) and contest.board()

        page = site.sign_in(open_page(), "ann")
        page.goto(f"{url}/play?bot=bot0")
        page.get_by_label("Deals").fill("1")
        page.get_by_role("button", name="Deal me in").click()
        page.get_by_label("Pace").select_option(label="Instant")
        assert next_question(page) == "turn"
        owners = [note.stem for note in arena_home.rglob("*.owner")]
        assert sum(is_referee(each) for owner in owners for each in owned_by(owner)[0]) == 2  # The ladder has one too.

        number = page.locator(".prompt").get_attribute("data-question")
        client.post(f"{page.url}/answer", data={"question": number, "answer": "JK"})
        expect(page.locator(".refusal")).to_contain_text("does not hold JK")
        while next_question(page):
            if (options := page.locator(".prompt .options button")).count():
                options.first.click()
                button(page, "Play").click()
            else:
                button(page, "Pass").click()
        expect(page.locator(".prompt")).to_contain_text("You finished")
    assert [owned_by(owner) for owner in owners] == [([], [])] * len(owners)
