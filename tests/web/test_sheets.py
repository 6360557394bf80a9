"""The questions about a course site's files can be answered with flags, here or on a server, and on the site."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, overflows
from tests.support.classes.classroom import Classroom
from tests.support.classes.course import BOT, save
from tests.support.classes.sheets import FINNISH_WORKSHEET
from tests.support.contest import Contest

SENT = {f"{name}_assignsubmission_file/bot.py": BOT["lowest"] for name in ("Aino Aho_7001", "Eino Eskola_7002")}
SHEET = FINNISH_WORKSHEET.replace('"5,00"', "100").replace("Palautettu,,", "Palautettu,{},")


@pytest.mark.slow
def test_with_flags(terminal, tmp_path):
    save(tmp_path, {"sheet.csv": SHEET.format("", "55"), "class/ada.py": BOT["lowest"], "class/bob/notes.txt": ""})
    (tmp_path / "class/bob/bot.py").symlink_to(tmp_path / "class/ada.py")
    save(tmp_path / "sent.zip", SENT)
    assert "--heading FACT=HEADING" in terminal.run("arena users import sheet.csv", status=1)
    headings = "--heading 'name=Koko nimi' --heading status=Tila"
    assert "Eino Eskola" in terminal.run(f"arena users import sheet.csv --dry-run {headings}")
    assert "read as Moodle's, because 2 of 2" in terminal.run("arena tournament run sent.zip --dry-run")
    plain = json.loads(terminal.run("arena tournament run sent.zip --dry-run --site none --json"))
    assert (plain["site"], len(plain["entries"])) == (None, 2)
    ada, bob = json.loads(terminal.run("arena tournament run class --format gauntlet --dry-run --json"))["entries"]
    assert (ada["bot"], ada["problem"], "points outside" in bob["problem"]) == ("ada", None, True)

    terminal.run("arena tournament run sent.zip --name hw --format gauntlet --matches 1 --deals 1 --mark 0=80")
    export = f"arena tournament export hw --sheet sheet.csv {headings}"
    assert "name one of: Arvosana" in terminal.run(export, status=1)
    assert terminal.run(f"{export} --column Arvosana") == SHEET.format("80", "55")
    assert "Row 3, Eino Eskola: 55 to 80" in terminal.said[-1]
    assert terminal.run(f"{export} --column Arvosana --accept 3") == SHEET.format("80", "80")


@pytest.mark.browser
def test_on_the_site(start_site, open_page, tmp_path):
    site = start_site()
    Classroom(Contest(site.home, tmp_path)).grade("hw", SENT)
    save(tmp_path, {"sheet.csv": SHEET.format("", "55")})
    page = site.sign_in(open_page(viewport=PHONE), "olga", organiser=True)

    def answer(form, button):
        form.locator("input[type=file]").set_input_files(tmp_path / "sheet.csv")
        form.get_by_role("button", name=button).click()
        form.get_by_label("Full name").select_option("Koko nimi")
        form.get_by_label("Moodle's status").select_option("Tila")
        assert not overflows(page)
        form.get_by_role("button", name="Read it this way").click()

    page.goto(f"{site.url}/organiser/tournaments/hw")
    answer(form := page.locator("form", has_text="Fill in a sheet"), "Fill it in")
    form.get_by_label("The column for the marks").select_option("Arvosana")
    form.get_by_role("button", name="Read it this way").click()
    form.get_by_label("Row 3, Eino Eskola: 55 to 80").check()
    expect(form.get_by_role("link", name="Save the filled sheet")).to_have_count(0)
    assert not overflows(page)
    form.get_by_role("button", name="Write the ticked cells").click()
    expect(form).to_contain_text("Filled in 2 marks")
    with page.expect_download() as download:
        form.get_by_role("link", name="Save the filled sheet").click()
    assert download.value.path().read_text() == SHEET.format("80", "80")

    page.goto(f"{site.url}/organiser/users")
    answer(page.locator("form", has=page.locator("input[type=file]")), "Show what it will do")
    page.get_by_role("button", name="Apply the changes").click()
    expect(page.locator("main")).to_contain_text("2 added")
