import io

import openpyxl
import pytest
from sqlalchemy import delete

from arena.records.errors import ArenaError
from arena.service.accounts import users
from arena.service.accounts.signing_in import reset_holder
from arena.service.course.sheets import read_sheet
from arena.store.accounts import Credential
from tests.support.classes.course import CANVAS_GRADEBOOK, CLASSROOM_ROSTER, MOODLE_WORKSHEET, enrol

PLAIN = "First name,Last name,Student ID,Email,Team\nAda,Abara,00417,ada@example.edu,Blue\nZoë,Brandt,418,,\n"


def workbook(text):
    book, file = openpyxl.Workbook(), io.BytesIO()
    sheet = book.create_sheet("Students")
    for line in text.splitlines():
        sheet.append([418.0 if cell == "418" else cell for cell in line.split(",")])
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode(),
        PLAIN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        f"Games 101,,\n\n{PLAIN},,,,\n".replace("00417", '="00417"').replace("418", "418.0").encode("utf-8-sig"),
        f"```csv\n{PLAIN}```\n".encode(),
        workbook(PLAIN),
    ],
    ids=["plain", "excel", "unicode text", "untidy", "pasted", "workbook"],
)
def test_a_roster_reads_alike_however_it_was_saved(data):
    assert [(each.person.known(), each.team) for each in read_sheet(data).students] == [
        ({"name": "Ada Abara", "student_id": "00417", "email": "ada@example.edu"}, "Blue"),
        ({"name": "Zoë Brandt", "student_id": "418"}, ""),
    ]


@pytest.mark.parametrize(
    ("roster", "accounts"),
    [
        (CANVAS_GRADEBOOK, {"aabara": None, "zbrandt": None, "cchen": None, "ddiaz": None}),
        (MOODLE_WORKSHEET, {"ada": "Blue", "zoe": "Blue", "cai": None, "dan": None}),
        (CLASSROOM_ROSTER, {"ada-a": None, "zb": "Blue Jays", "cai": "Blue Jays", "00420": None}),
        (
            "Name,SID,Email,Role\nAda Abara,s417,s417@example.edu,Student\nTess,1,t@example.edu,TA\n",
            {"Ada Abara": None},
        ),
    ],
    ids=["canvas", "moodle", "classroom", "gradescope"],
)
def test_each_student_gets_an_account_and_a_link_once(any_home, roster, accounts):
    assert all(change.link is None for change in enrol(any_home, roster, apply=False).changes)
    assert users.list_users(any_home).items == []
    changes = enrol(any_home, roster).changes
    assert {user.name: user.team for user in users.list_users(any_home).items} == accounts
    assert [reset_holder(any_home, change.link.partition("=")[2]) for change in changes] == list(accounts)
    again = enrol(any_home, roster)
    assert (again.changes, again.unchanged) == ([], len(accounts))


def test_a_later_roster_applies_only_its_changes(local_contest):
    home = local_contest.home
    enrol(home, CANVAS_GRADEBOOK)
    users.add_user(home, "eve")
    later = enrol(home, "Name,Student ID,Team,Login\nAda Abara-Lee,417,Red,\nCai Chen,00419,,\nEve Eng,9,,eve\n")
    assert [(each.account, each.action, each.link) for each in later.changes] == [
        ("aabara", "update", None),
        ("eve-2", "add", later.changes[1].link),
    ]
    assert later.changes[0].details == ["name becomes Ada Abara-Lee", "joins Red"]
    assert "account eve)" in later.changes[1].could_be[0].who
    assert (later.unchanged, later.absent) == (1, ["zbrandt", "ddiaz"])
    with home.db.write() as session:
        session.execute(delete(Credential))
    assert [each.details for each in enrol(home, "Student ID\n00419\n").changes] == [["gets a new link"]]
    assert users.get_user(home, "aabara").team == "Red"


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("", "No column names the students"),
        ("Ada Abara,417\n", "No column names the students"),
        ("Name,ID\n", "no student below"),
        ("Name,ID\nAda,4.17E+11\n", "Row 2 has the id 4.17E"),
        ("Name,ID\nAbara, Ada,417\n", "Row 2 has more cells"),
        ("Name,ID\nAda,417\nBob,417\n", "Rows 2 and 3 have the same id"),
        ("Name\nAda\nada\n", "Rows 2 and 3 are both"),
        (b"PK\x03\x04 cut short", "not an .xlsx workbook"),
        (b"\xd0\xcf\x11\xe0\x00\x81", "Save it as CSV"),
    ],
)
def test_a_roster_that_cannot_be_trusted_changes_nothing(local_contest, roster, message):
    with pytest.raises(ArenaError, match=message):
        enrol(local_contest.home, roster)
    assert users.list_users(local_contest.home).items == []
