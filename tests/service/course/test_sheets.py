import pytest

from arena.records.errors import ArenaError
from arena.service.course.headings import ColumnQuestionError, named_headings
from arena.service.course.sheets import read_sheet
from arena.service.course.tables import MOST_ROWS
from tests.support.classes.sheets import BLACKBOARD_GRADEBOOK, BRIGHTSPACE_GRADES, FINNISH_WORKSHEET, workbook_of

MOODLE = 'Identifier,"Full name",Status,Group,Grade\n"Participant 1",Ada Abara,{},"{}",\n'


def students(data, **named):
    sheet = read_sheet(data if isinstance(data, bytes) else data.encode(), named)
    return [each.person.known() | ({"team": each.team} if each.team else {}) for each in sheet.students]


def test_blackboard_and_brightspace_lose_their_notation():
    for sheet in (BLACKBOARD_GRADEBOOK.encode("utf-16"), BRIGHTSPACE_GRADES):
        assert students(sheet)[0] == {"name": "Ada Abara", "student_id": "0041", "login": "aabara"}


def test_a_name_is_kept_whole():
    roster = 'First name,Last name,Email\nChris,Null,NULL\n"Robert ""Bob""",Total,n/a\n'
    assert students(roster) == [{"name": "Chris Null"}, {"name": 'Robert "Bob" Total'}]


def test_a_list_with_canvas_like_headings_keeps_its_student_ids():
    assert students("Student,ID,Section\nAda Abara,417,A\n") == [{"name": "Ada Abara", "student_id": "417"}]


@pytest.mark.parametrize(
    ("status", "group", "team"),
    [
        ("No submission", "Not a member of any group, so unable to make submissions.", None),
        ("Keine Abgabe", "Nicht Mitglied einer Gruppe. Die Abgabe von Aufgaben ist nicht möglich.", None),
        ("Ingen", "Inte medlem i någon grupp, kan därför inte ladda upp fil", None),
        ("尚未繳交", "你不是任何群組的成員。", None),
        ("Keine Abgabe", "Standard-Gruppe", None),
        ("No submission", "Team 1.", "Team 1."),
        ("Submitted for grading", "We are the best of teams.", "We are the best of teams."),
    ],
)
def test_moodles_words_for_no_group_are_no_team(status, group, team):
    assert students(MOODLE.format(status, group))[0].get("team") == team


def test_unknown_roles_are_named_and_can_be_passed_over():
    assert len(students("Name,Role\nJana Vogt,Teilnehmer/in\nTimo Lenz,Trainer/in\n")) == 1
    with pytest.raises(ColumnQuestionError, match="Its roles are: Opiskelija"):
        students("Name,Role\nJana Vogt,Opiskelija\n")
    assert students("Name,Role\nJana Vogt,Opiskelija\n", role="") == [{"name": "Jana Vogt"}]


def test_an_unknown_language_is_asked_about():
    roster = "Kurssi 1\nNimi;Numero\nAino Aho;7\n"
    with pytest.raises(ColumnQuestionError, match="seem to be: Nimi, Numero") as question:
        students(roster)
    assert question.value.choices == ["Nimi", "Numero"]
    named = named_headings(["name=nimi", "student_id = Numero"])
    assert students(roster, **named) == [{"name": "Aino Aho", "student_id": "7"}]
    with pytest.raises(ColumnQuestionError, match="No column is headed 'Nimet'"):
        students(roster, name="Nimet")
    with pytest.raises(ArenaError, match="FACT=HEADING"):
        named_headings(["nimi=Name"])
    with pytest.raises(ColumnQuestionError, match="Keep its headings"):
        students(FINNISH_WORKSHEET)
    assert students(FINNISH_WORKSHEET, name="Koko nimi", status="Tila")[0] == {"name": "Aino Aho", "moodle": "7001"}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: 'Name,Email\nAda,a@x\nZoe,"z@x\nCai,c@x\n', "Line 3 has a quotation mark that is not closed"),
        (lambda: 'Name,Email\nZoe,"z@x\nCai,c@x"\n', "Row 2 runs over several lines"),
        (lambda: "Name\n" + "\n" * 10**6, "more than 20,000 rows"),
        (lambda: "Name\n" + "\n" * MOST_ROWS + "Ada\n", "more than 20,000 rows"),
        (lambda: "Name,ID\nAda" + "," * 2000, "Row 2 has more than 2,000 columns"),
        (lambda: "Name,ID\nAda" + "," * 10**6, "more than 1,000,000 cells"),
        (lambda: "Name,ID\n" + "a " * 60_000 + ",1", "Row 2 has a cell of more than 100,000"),
        (lambda: "Name,ID\n" + "a " * 90_000 + ",1", "Row 2 has a cell of more than 100,000"),
        (lambda: "Name,ID\n" + "a " * 300 + ",1", "Row 2 has over 500 characters under 'Name'"),
        (lambda: workbook_of({"A1": "Name", "A2": "Ada", "A50001": "Zoe"}), "more than 20,000 rows"),
        (lambda: workbook_of({"A1": "Name"} | {f"BXX{row}": "" for row in range(2, 600)}), "1,000,000 cells"),
        (lambda: workbook_of({"A1": "Name", "A2": "Ada"}, {"A1": "Name", "A2": "Zoe"}), "Several sheets"),
    ],
)
def test_what_cannot_be_read_whole_is_refused(make, message):
    with pytest.raises(ArenaError, match=message):
        students(make())


@pytest.mark.slow
def test_nothing_is_dropped_below_the_limits():
    far = workbook_of({"A1": "Name", "BXX1": "Email", "A2": "Ada", f"A{MOST_ROWS}": "Zoe", f"BXX{MOST_ROWS}": "z@x"})
    assert students(far) == [{"name": "Ada"}, {"name": "Zoe", "email": "z@x"}]
    assert len(students("Name,Essay\nAda," + "a" * 100_000 + "\n" * (MOST_ROWS - 2) + "Zoe,")) == 2


def test_a_row_of_totals_is_left_out_but_not_a_student_of_that_name():
    assert students("Name,Student id\nTotal,\nTotal,7\n") == [{"name": "Total", "student_id": "7"}]


@pytest.mark.parametrize("cell", ["41000.0", "41000,00", "41000.000", "41,000", "41.000", "41 000", "41,000.00"])
def test_an_id_that_a_spreadsheet_has_formatted_is_the_same_id(cell):
    (student,) = read_sheet(f'Name,Student ID\nAda,"{cell}"\n'.encode()).students
    assert student.person.student_id == "41000"


def test_rows_that_are_no_students_hide_nobody_below_them():
    rows = ["Name,Role,Team", "Tess,Teacher,", "Ada,Student,None", "Name,Role,Team", '"Bo, Jr, III",Student,Red']
    sheet = read_sheet("\n".join(rows).encode())
    assert [(each.person.name, each.team) for each in sheet.students] == [("Ada", ""), ("Bo, Jr, III", "Red")]
    assert sheet.skipped == ["Tess (Teacher)"]


def test_name_beside_a_first_name_is_the_last_name():
    (student,) = read_sheet(b"First name,Name\nAda,Abara\n").students
    assert student.person.name == "Ada Abara"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name,ID\nAda,1\nBo,4.1E+11\n", "Row 3 has the id 4.1E"),
        ("Name,ID\nAda,1\nBo,2,3\n", "Row 3 has more cells"),
        ('Name,ID\nAda,"1\n2"\n', "Row 2 runs over several lines"),
        ("Name,ID\n", "no student below them"),
    ],
)
def test_a_refusal_says_where_and_why(text, message):
    with pytest.raises(ArenaError, match=message):
        read_sheet(text.encode())
