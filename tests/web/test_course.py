"""A course on the site."""

import csv
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from arena.service.access import ORGANISER
from arena.service.accounts import users
from arena.service.ladders.ladders import get_ladder
from arena.service.scheduling.agendas import Requests
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.reports import list_tournaments
from arena.store.base import now
from tests.support.classes.course import BOT, save, zipped
from tests.support.contest import Contest
from tests.web.forms import PASSWORD

ROSTER = """\
Name,Student ID,Username,Team
Ada Abara,00417,aabara,Blue
Zoë Brandt,00418,zbrandt,Blue
Cai Chen,00419,cchen,
Dan Diaz,00420,ddiaz,
Eve Eng,00421,eeng,
Fay Fox,00422,ffox,
"""
GRADEBOOK = """\
Student,ID,SIS User ID,Section,Essay (1),President (2)
    Points Possible,,,,20,100
"Abara, Ada",101,00417,A,17,{}
"Brandt, Zoë",102,00418,A,18,{}
"Chen, Cai",103,00419,A,EX,{}
"Diaz, Dan",104,00420,B,,{}
"Eng, Eve",105,00421,B,11,{}
"Fox, Fay",106,00422,B,12,{}
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def saved(page, name, path):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    download.value.save_as(path)
    return path.read_text(encoding="utf-8-sig")


@pytest.mark.browser
def test_a_class_goes_from_the_roster_to_the_filled_sheet(start_site, open_page, tmp_path):
    site = start_site(site={"members_only": True})
    contest = Contest(site.home, tmp_path)
    files = {"roster.csv": ROSTER, "sheet.csv": GRADEBOOK.format(*[""] * 6), "bot.py": BOT["lowest"]}
    save(tmp_path, files | {"crash/bot.py": BOT["crash"]})
    teacher, student = site.sign_in(open_page(), "olga", organiser=True), open_page()

    teacher.goto(f"{site.url}/organiser/users")
    teacher.locator("input[type=file]").set_input_files(tmp_path / "roster.csv")
    press(teacher, "Show what it will do")
    expect(teacher.locator("[data-preview]")).to_contain_text("6 to add")
    press(teacher, "Apply the changes")
    links = {
        row["account"]: row["link"]
        for row in csv.DictReader(saved(teacher, "Save the links", tmp_path / "links").splitlines())
    }

    def arrive(name):
        student.goto(links[name])
        student.get_by_label("Password").fill(PASSWORD)
        student.locator("main button").click()
        expect(student.get_by_role("status")).to_have_text("Your password is set.")

    def upload(page, file="bot.py", owner=None):
        page.goto(f"{site.url}/upload")
        page.locator("input[type=file]").set_input_files(tmp_path / file)
        if owner:
            page.get_by_label("For whom").fill(owner)
            page.get_by_label("Take it after the deadline").check()
        press(page, "Upload and validate")
        page.wait_for_url("**/versions/1")

    for name, file in (("aabara", "bot.py"), ("eeng", "crash/bot.py")):
        arrive(name)
        upload(student, file)

    teacher.goto(f"{site.url}/organiser/ladders/main")
    teacher.get_by_label("Deadline").fill(f"{now() - timedelta(minutes=1):%Y-%m-%dT%H:%M}")
    teacher.get_by_label("Time zone").fill("UTC")
    press(teacher, "Set the deadline")
    teacher.get_by_label("User or team").fill("cchen")
    teacher.get_by_label("Until").fill(f"{now() + timedelta(days=1):%Y-%m-%dT%H:%M}")
    press(teacher, "Give the extension")
    expect(teacher.get_by_role("status")).to_have_text("cchen has an extension.")
    arrive("cchen")
    upload(student)
    arrive("ddiaz")
    student.goto(f"{site.url}/upload")
    expect(student.get_by_text("No ladder takes entries now.")).to_be_visible()
    upload(teacher, owner="ddiaz")
    contest.run(Requests())

    teacher.goto(f"{site.url}/organiser/tournaments")
    form = teacher.locator("form", has_text="New tournament")
    form.get_by_label("Name", exact=True).fill("President")
    form.get_by_label("Format").select_option("gauntlet")
    form.get_by_text("More", exact=True).click()
    form.locator("[name=matches]").fill("2")
    press(teacher, "Start the tournament")
    teacher.get_by_role("link", name="Manage").wait_for()
    contest.run(TournamentPlay())
    teacher.get_by_role("link", name="Manage").click()
    expect(teacher.get_by_text("sent nothing: ffox")).to_be_visible()
    teacher.get_by_label("Marking scheme").fill("0=40\n0.01=70\nlate=-10%\nbroken=5")
    press(teacher, "Save the scheme")
    form = teacher.locator("form", has_text="Fill in a sheet")
    form.locator("input[type=file]").set_input_files(tmp_path / "sheet.csv")
    press(teacher, "Fill it in")
    expect(form).to_contain_text("their cells are as they were: Fay Fox")
    assert saved(teacher, "Save the filled sheet", tmp_path / "marked") == GRADEBOOK.format(70, 70, 70, 63, 5, "")

    teacher.get_by_role("link", name="See its students, and release its marks.").click()
    press(teacher, "Release the marks")
    expect(teacher.get_by_role("status")).to_have_text("The marks are released.")
    teacher.goto(f"{site.url}/organiser/tournaments/President")

    arrive("zbrandt")
    student.goto(f"{site.url}/tournaments/President")
    expect(student.get_by_role("heading", name="Mark: 70")).to_be_visible()
    assert [word for word in ("cchen", "ddiaz", "eeng", "00419") if word in student.content()] == []
    assert saved(student, "Your report", tmp_path / "report").startswith("President: Blue (00417 00418)\n\nMark: 70\n")

    # Eve mends her bot, and hands it in on the course site.
    teacher.reload()
    form = teacher.locator("form", has_text="Add a late or corrected entry")
    form.locator("input[type=file]").set_input_files(
        save(tmp_path / "late.zip", {"engeve_LATE_105_1_bot-1.py": BOT["lowest"]})
    )
    press(teacher, "Show what it will do")
    expect(form).to_contain_text("Replaces a result")
    press(teacher, "Grade on the same deals")
    expect(teacher.get_by_role("status")).to_have_text("Grading 1 bot.")
    contest.run(TournamentPlay())
    teacher.goto(f"{site.url}/organiser/tournaments/President")
    expect(teacher.locator("form.entry", has_text="eeng").locator("strong.number")).to_have_text("63")


def test_an_assistant_checks_a_download_and_then_starts_it(start_site):
    site = start_site()
    users.add_user(site.home, "tess", assistant=True)
    sent = {"abaraada_101_1_bot.py": BOT["lowest"], "abaraada_101_2_report.pdf": "x" * 300_000}
    files, tess = {"file": ("hw 1.zip", zipped(sent))}, site.client("tess")
    assert site.client("ada").post("/organiser/downloads", files={"file": ("hw.zip", b"PK")}).status_code == 403
    assert "set aside: report.pdf" in tess.post("/organiser/downloads", files=files).text
    assert list_tournaments(site.home, ORGANISER) == []
    assert (
        tess.post("/organiser/downloads", files=files, data={"apply": "true"}).headers["location"]
        == "/tournaments/hw%201"
    )
    assert [(each.format, each.entries, each.published) for each in list_tournaments(site.home, ORGANISER)] == [
        ("gauntlet", 1, False)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "box",
    [
        "jokers=2\r\norder=ace-high\nexchange=2,1",
        "--set jokers=2 --set order=ace-high --set exchange=2,1",
        'jokers = 2\norder = "ace-high"\nexchange = [2, 1]',
    ],
)
def test_a_course_gets_a_ladder_with_house_rules_and_the_upload_form_says_where_a_bot_goes(start_site, box):
    site = start_site()
    assert (
        site.client("olga", organiser=True).post("/organiser/ladders", data={"name": "hw1", "options": box}).status_code
        == 303
    )
    rules = get_ladder(site.home, "hw1").rules
    assert (rules.jokers, rules.order, rules.exchange) == (2, "ace-high", (2, 1))
    assert "A first upload goes to main" in site.client("ada").get("/upload").text
