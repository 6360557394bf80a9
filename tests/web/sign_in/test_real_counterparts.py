"""A real browser, with a real provider and with a real course site's code."""

import re
import subprocess

from playwright.sync_api import expect

from arena.service.access import ORGANISER
from arena.service.accounts import users
from arena.service.assignments import releasing
from arena.service.assignments.agenda import HandInPlay
from arena.service.assignments.hand_ins import hand_in
from arena.service.assignments.setting_up import Terms, create_assignment
from arena.service.lti.marks import send_marks
from arena.service.settings import Settings, checked
from arena.service.tournaments.agenda import TournamentPlay
from arena.store.base import now
from tests.support.classes.course import enrol
from tests.support.classes.people import member
from tests.support.cli import ARENA
from tests.support.contest import Contest, write_bot
from tests.support.outside.lemonldap import lemonldap
from tests.support.outside.open_edx import open_edx


def test_a_student_signs_in_through_lemonldap_and_approves_her_command(start_site, open_page, tmp_path, monkeypatch):
    arena = start_site()
    enrol(arena.home, "Name,Student ID,Login\nDoctor Who,417,dwho\n")
    with lemonldap(tmp_path / "provider", f"{arena.url}/login/oidc/callback") as settings:
        tables = {"sign_in": settings | {"login_claim": "preferred_username"}, "site": {"passwords": False}}
        arena.home.settings = checked(Settings, tables)
        arena.home.read_site()
        monkeypatch.setenv("ARENA_HOME", str(tmp_path / "laptop"))
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*ARENA, "login", arena.url], **pipes) as command:
            try:
                url, code = re.search(r"(http\S+).* ([A-Z]{4}-[A-Z]{4})", command.stderr.readline()).groups()
                page = open_page(url)
                page.get_by_role("link", name="Sign in through your university").click()
                for field in ("user", "password"):
                    page.locator(f"input[name={field}]").fill("dwho")
                page.keyboard.press("Enter")
                page.get_by_label("Code").fill(code.lower())
                # Those are of the provider's own pages.
                page.problems.clear()
                page.get_by_role("button", name="Approve").click()
                assert "as dwho" in command.communicate(timeout=120)[0]
            finally:
                command.kill()
    assert [each.student_id for each in users.list_users(arena.home).items] == ["417"]


def test_a_course_runs_through_open_edx_from_its_registration_to_its_gradebook(start_site, open_page, tmp_path):
    arena = start_site()
    create_assignment(arena.home, ORGANISER, "hw1", Terms(scheme=["0=80"], matches=1, deals=1, practice_a_day=0))
    with open_edx(tmp_path, arena.url) as edx:
        page = arena.sign_in(open_page(), "olga", organiser=True)
        page.goto(f"{arena.url}/organiser/sites")
        for name, value in edx.get("/registration").json().items():
            page.locator(f"input[name={name}]").fill(" ".join(value) if name == "deployments" else value)
        page.get_by_role("button", name="Register it").click()
        expect(page.get_by_role("status")).to_contain_text("registered")

        page.goto(f"{edx.base_url}/follow/user-0")
        expect(page.get_by_role("heading", name="The link works")).to_be_visible()
        page.goto(f"{arena.url}/organiser/sites")
        page.get_by_label("leads to").select_option("hw1")
        page.get_by_label("Its marks are out of").fill("100")
        page.get_by_role("button", name="Save the link").click()
        expect(page.get_by_role("status")).to_contain_text("leads to hw1")
        page.get_by_role("button", name="Preview the roster").click()
        expect(page.get_by_text("6 to add")).to_be_visible()
        page.get_by_role("button", name="Apply the changes").click()
        expect(page.get_by_text("6 added")).to_be_visible()

        student = open_page(f"{edx.base_url}/follow/user-6")
        expect(student.get_by_role("heading", name="hw1")).to_be_visible()
        expect(student.get_by_role("link", name="s6")).to_be_visible()
        hand_in(arena.home, member(arena.home, "s6"), write_bot(tmp_path, "bot"), now(), name="hw1")
        releasing.grade(arena.home, ORGANISER, "hw1")
        Contest(arena.home, tmp_path).run(HandInPlay(), TournamentPlay())
        send_marks(arena.home)
        assert edx.get("/grades").json() == {}
        releasing.release(arena.home, ORGANISER, "hw1", anyway=True)
        send_marks(arena.home)
        assert edx.get("/grades").json() == {"user-6": 16}
        page.goto(f"{arena.url}/organiser/links/1")
        expect(page.get_by_role("heading", name="Sent: 1")).to_be_visible()
