"""A term of two assignments, run in a browser with no command."""

import os
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect
from sqlalchemy import select, update

from arena.store.assignments import Assignment, Enrolment, OwnDeadline
from tests.support.browser import DESKTOP, PHONE, overflows
from tests.support.contest import write_bot
from tests.support.organising import playing

ROSTER = """\
Name,Student id,Login,Team
Ada Abara,1001,ada,Red
Bo Brandt,1002,bo,Red
Wei Zhang,1003,wz1,
Wei Zhang,1004,wz2,
Dan Diaz,1005,dan,
Eve East,1006,eve,
"""
SHEET = "Name,Student id,hw1,hw2\n" + "".join(
    ",".join(line.split(",")[:2]) + ",,\n" for line in ROSTER.splitlines()[1:]
)
TASK = "Write a bot that **saves its high cards**.\n\n- Hand in one file.\n- Do not share your code."


def in_hours(hours):
    return f"{datetime.now(UTC) + timedelta(hours=hours):%Y-%m-%dT%H:%M}"


def look(page, name):
    """No page may scroll sideways or have two buttons of one name. Set ARENA_SCREENSHOTS to a folder to see each."""
    page.wait_for_load_state()
    assert not overflows(page), name
    names = Counter(re.findall(r'- button "(.*)"', page.locator("main").aria_snapshot()))
    assert max(names.values(), default=1) == 1, (name, names)
    if folder := os.environ.get("ARENA_SCREENSHOTS"):
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=Path(folder) / f"{name}-{scheme}.png", full_page=True)


def press(page, name, then=None):
    page.get_by_role("button", name=name, exact=True).click()
    if then:
        expect(page.locator("main")).to_contain_text(then)


class Term:
    def __init__(self, site, open_page, folder):
        self.site, self.folder = site, folder
        self.staff = site.sign_in(open_page(viewport=DESKTOP, timezone_id="UTC"), "olga", organiser=True)
        self._phone = open_page(viewport=PHONE, timezone_id="Asia/Tokyo")

    def manage(self, path):
        self.staff.goto(f"{self.site.url}/organiser/{path}")
        return self.staff

    def student(self, who, path=""):
        self.site.sign_in(self._phone, who).goto(f"{self.site.url}/{path}")
        return self._phone

    def set(self, name):
        page = self.manage("assignments")
        page.get_by_label("Name").fill(name)
        page.get_by_label("The task").fill(TASK)
        page.get_by_label("Deadline").fill(in_hours(48))
        page.get_by_label("Days for late work").fill("2")
        press(page, "Set the assignment", "Now give it a marking scheme")
        page.get_by_text("Matches and limits", exact=True).click()
        page.get_by_label("The most matches").fill("3")
        page.get_by_label("Deals in each leg").fill("1")
        page.get_by_label("Mirror the deals").uncheck()
        press(page, "Save the matches and limits", "The matches and limits are saved")
        for label, value in {
            "Score 1": "0",
            "Mark 1": "80",
            "Score 2": "1.5",
            "Mark 2": "80",
            "How much": "10",
        }.items():
            page.get_by_label(label, exact=True).fill(value)
        page.get_by_role("combobox", name="Late work").select_option("-{}%/day")
        page.get_by_label("Mark for a broken bot").fill("10")
        page.get_by_label("Mark for handing nothing in").fill("0")
        look(page, "staff-settings")
        press(page, "Save the scheme", "The marking scheme is saved")

    def move_deadline(self, name, hours):
        page = self.manage(f"assignments/{name}/settings")
        page.get_by_label("Deadline", exact=True).fill(in_hours(hours))
        press(page, "Save the task and deadline", "The assignment is saved")

    def end_extensions(self):
        """As if their time had run out."""
        with self.site.home.db.write() as session:
            session.execute(update(OwnDeadline).values(deadline=select(Assignment.released_at).scalar_subquery()))
            session.execute(update(Enrolment).values(withheld_until=datetime.now(UTC)))

    def hand_in(self, who, name, style="lowest", then="It passed its check"):
        page = self.student(who, f"assignments/{name}")
        page.locator("input[type=file]").set_input_files(write_bot(self.folder, "mybot", style))
        press(page, "Hand in", then)
        return page

    def open_student(self, name, who):
        self.manage(f"assignments/{name}").get_by_role("link", name=who).click()
        return self.staff

    def marks_become(self, name, marks):
        expect(self.manage(f"assignments/{name}").locator("tbody td:nth-of-type(4)")).to_have_text(marks)

    def fill_in(self, name, sheet):
        page = self.manage(f"assignments/{name}")
        page.get_by_label("Sheet").set_input_files({"name": "s.csv", "mimeType": "text/csv", "buffer": sheet.encode()})
        press(page, "Fill it in")
        with page.expect_download() as saved:
            page.get_by_role("link", name="Save the filled sheet").click()
        return saved.value.path().read_text("utf-8")


@pytest.fixture
def term(start_site, open_page, tmp_path):
    site = start_site()
    with playing(site.home):
        yield Term(site, open_page, tmp_path)


@pytest.mark.timeout(900)
def test_a_term_of_two_assignments(term):
    staff = term.manage("users")
    staff.locator("input[type=file]").set_input_files(
        {"name": "r.csv", "mimeType": "text/csv", "buffer": ROSTER.encode()}
    )
    staff.locator("form:has(input[type=file]) button").first.click()
    staff.locator("[data-preview] button[name=apply]").click()
    expect(staff.locator("main")).to_contain_text("link")
    term.set("hw1")

    page = term.student("ada")
    expect(page.locator("main")).to_contain_text(re.compile(r"Due .* GMT\+9"))
    page = term.hand_in("ada", "hw1")
    expect(page.locator("main")).to_contain_text("points a deal")
    look(page, "student-receipt")
    term.hand_in("bo", "hw1", "passer")
    look(term.hand_in("ada", "hw1", "crash", "counts in its place"), "student-failed-receipt")
    page = term.student("ada", "assignments/hw1")
    expect(page.get_by_role("alert")).to_contain_text("Your last hand-in failed its check")
    look(page, "student-assignment")
    page.get_by_role("button", name="Make this one count").click()
    expect(page.locator("main")).to_contain_text("is now the one that counts")
    term.hand_in("wz2", "hw1", "crash", "It failed its check")
    term.hand_in("dan", "hw1")

    # All of this was handed in an hour after the deadline, but Red and one of the namesakes have an extension.
    for who in ("Ada Abara", "Wei Zhang 1004"):
        page = term.open_student("hw1", who)
        page.get_by_label("New deadline").fill(in_hours(49))
        press(page, "Give the extension", "The extension is given")
    term.move_deadline("hw1", -1)
    look(term.student("wz1", "assignments/hw1"), "student-late")
    term.hand_in("wz1", "hw1", "random")
    term.marks_become("hw1", ["80", "80", "72", "", "72", "10"])
    expect(staff.locator(".questions")).to_contain_text("Eve East (eve) can still hand in late")
    look(staff, "staff-class")
    expect(term.student("dan", "assignments/hw1").locator("main")).not_to_contain_text("Your mark")
    press(staff, "Release the marks", "The marks are released")
    page = term.student("ada", "assignments/hw1")
    expect(page.locator("main")).to_contain_text("You will see how it did once your hand-ins close")
    expect(page.locator(".the-mark")).to_have_count(0)
    look(page, "student-extension")
    term.end_extensions()

    page = term.student("dan", "assignments/hw1")
    expect(page.locator("main")).to_contain_text("80, less 10% for one day late")
    page.get_by_text("Ask for a regrade").click()
    page.get_by_label("What should the staff look at?").fill("The lab's network was down.")
    press(page, "Send the request", "The staff have not answered yet")
    term.manage("assignments/hw1").get_by_role("link", name="Answer").click()
    staff.get_by_role("textbox", name="Mark No penalty").fill("80")
    staff.get_by_label("Reason").fill("It was, so there is no penalty.")
    look(staff, "staff-student")
    press(staff, "Set the mark", "The mark is set")
    staff.get_by_role("link", name="Read the source").click()
    expect(staff.locator(".source .k").first).to_have_text("class")
    expect(staff.locator("main header")).to_contain_text("Dan Diaz")
    look(staff, "staff-source")
    page = term.student("dan", "assignments/hw1")
    expect(page.locator(".remarks")).to_contain_text(re.compile("Answer.*no penalty.*Changed from 72 to 80", re.DOTALL))
    look(page, "student-mark")
    page.get_by_role("link", name="Read the source").click()
    expect(page.locator(".source")).to_be_visible()
    look(page, "student-source")

    # Bo leaves Red for the second assignment, and Eve joins it.
    for who, team in (("bo", ""), ("eve", "Red")):
        page = term.manage(f"users/{who}")
        page.locator("input[name=team]").fill(team)
        page.locator("input[name=team]").press("Enter")
        expect(page.get_by_role("status")).to_be_visible()
    term.set("hw2")
    term.hand_in("eve", "hw2")
    look(term.student("ada"), "student-first-page")
    press(term.manage("assignments/hw2"), "Grade now", "Grading has begun")
    term.marks_become("hw2", ["80", "", "", "80", "", ""])
    press(staff, "Release the marks", "The marks are released")
    look(term.manage("assignments"), "staff-list")
    expect(term.student("bo").locator(".the-mark")).to_have_text(["Mark: 0", "Mark: 80"])

    filled = term.fill_in("hw2", term.fill_in("hw1", SHEET))
    assert filled.splitlines()[1:] == [
        "Ada Abara,1001,80,80",
        "Bo Brandt,1002,80,0",
        "Wei Zhang,1003,72,0",
        "Wei Zhang,1004,10,0",
        "Dan Diaz,1005,80,0",
        "Eve East,1006,0,80",
    ]
