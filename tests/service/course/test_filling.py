import pytest

from arena.records.errors import ArenaError
from arena.service.course.filling import fill
from arena.service.course.headings import ColumnQuestionError
from arena.service.course.sheets import read_sheet
from arena.service.course.sites.site import Mark
from tests.support.classes.sheets import BLACKBOARD_GRADEBOOK, BRIGHTSPACE_GRADES, FINNISH_WORKSHEET

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (500),President (501)
    Points Possible,,,,,20.00,100.00
"Abara, Ada",101,0041,aabara,S1,"x;=1+1",{}
"Brandt, Zoe",102,0042,zbrandt,S1,,{}
"""
MOODLE = 'Identifier,"Full name",Status,Grade,{},"Grade can be changed","Last modified (grade)"\n'
MISSING = Mark("0", missing=True)


def filled(text, *marks, named=None, encoding="utf-8", **options):
    sheet = read_sheet(text.encode(encoding), named)
    marks = [each if isinstance(each, Mark) else Mark(each) for each in marks]
    by_row = {student.row: mark for student, mark in zip(sheet.students, marks, strict=True)}
    result = fill(sheet, by_row, "President", **options)
    result.text = result.data.decode(encoding)
    return result


def moodle(status="Submitted for grading", limit="20.00", heading='"Maximum grade"', can_change="Yes", grade=""):
    return MOODLE.format(heading) + f'"Participant 1",Ada Abara,"{status}",{grade},"{limit}",{can_change},-\n'


def test_somebody_elses_cells_stay_until_they_are_accepted():
    sheet = CANVAS.format("EX", "85.00")
    result = filled(sheet, MISSING, "40")
    assert (result.text, result.filled) == (sheet, [])
    assert [(each.row, each.student, each.old, each.new) for each in result.undecided] == [
        (3, "Ada Abara", "EX", "0"),
        (4, "Zoe Brandt", "85.00", "40"),
    ]
    assert filled(sheet, MISSING, "40", accept=["4"]).text == CANVAS.format("EX", "40")
    assert filled(sheet, MISSING, "40", accept=["all"]).text == CANVAS.format("0", "40")
    assert filled(sheet, None, "85").undecided == []
    with pytest.raises(ArenaError, match="'2' is not the number of a student's row"):
        filled(sheet, MISSING, "40", accept=["2"])


def test_the_arenas_own_cells_follow_a_regrade():
    earlier = filled(CANVAS.format("", ""), MISSING, Mark("40", person=2)).written
    later = Mark("55", person=1), Mark("60", person=2)
    assert filled(CANVAS.format("0.00", "40.00"), *later, earlier=earlier).text == CANVAS.format("55", "60")
    assert len(filled(CANVAS.format("40.00", "0.00"), *later, earlier=earlier).undecided) == 2
    (stale,) = filled(CANVAS.format("0.00", ""), None, None, earlier=earlier).undecided
    assert (stale.old, stale.new) == ("0.00", "")


def test_another_assignments_column_is_never_guessed():
    sheet = CANVAS.format("", "").replace("President (501)", "Homework 1 (501)")
    with pytest.raises(ColumnQuestionError, match=r"name one of: Essay \(500\), Homework 1 \(501\)"):
        filled(sheet, "1", "2")
    chosen = filled(sheet, "1", "2", column="homework 1")
    assert chosen.column == filled(sheet, "1", "2", earlier=chosen.written).column == "Homework 1 (501)"
    for unclear in ("Name,Grade\nAda,7\n", "Name,Grade,Mark\nAda,,\n", "Name,President,president!\nAda,,\n"):
        with pytest.raises(ColumnQuestionError):
            filled(unclear.replace("President,", "President.,"), "1")
    with pytest.raises(ArenaError, match="who the students are"):
        filled(sheet, "1", "2", column="ID")


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("Name,Note\r\nAda,extra time\r\n", "Name,Note,Mark\r\nAda,extra time,4.5\r\n"),
        ("Name;Quiz;Mark\nAda;4.75;\n", "Name;Quiz;Mark\nAda;4.75;4.5\n"),
        ("Name;Mark\nAda;", "Name;Mark\nAda;4,5"),
        (',Name, Quiz,Mark\n,"A ""x""\nB", "4,75"\n', ',Name, Quiz,Mark\n,"A ""x""\nB", "4,75","4,5"\n'),
    ],
)
def test_a_plain_sheet_keeps_its_cells_and_its_decimal_sign(sheet, expected):
    assert filled(sheet, "4.5").text == expected


def test_a_canvas_group_gets_no_zero_through_a_member_who_seems_to_have_sent_nothing():
    result = filled(CANVAS.format("", ""), Mark("40", sent_as="owls"), MISSING)
    assert result.text == CANVAS.format("40", "")
    assert "by group, such as 'owls'" in result.undecided[0].reason
    assert filled(CANVAS.format("", ""), Mark("40", sent_as="abaraada"), MISSING).text == CANVAS.format("40", "0")


def test_an_excusal_is_written_only_where_the_site_reads_it():
    assert filled(CANVAS.format("", ""), Mark(excused=True), None).text == CANVAS.format("EX", "")
    assert "excused" in filled(moodle(), Mark(excused=True)).refused[0].reason


@pytest.mark.parametrize(
    ("sheet", "mark", "reason"),
    [
        (moodle(), "40", "above the maximum of 20"),
        (moodle(limit="20,00"), "20.5", "above the maximum of 20"),
        (moodle(), "-1", "below 0"),
        (moodle(), "B+", "only a number"),
        (moodle(limit="Fail\nPass", heading="Scale"), "1", "scale has only Fail, Pass"),
        (moodle(can_change="No"), "1", "locked"),
        ("Name\nAda\n", "=A1", "formula"),
        (BRIGHTSPACE_GRADES.rpartition("#0042")[0], "B+", "only a number"),
    ],
)
def test_a_mark_that_the_site_would_skip_or_change_is_never_written(sheet, mark, reason):
    result = filled(sheet, mark, accept=["all"])
    assert (result.filled, reason in result.refused[0].reason) == ([], True)


@pytest.mark.parametrize(
    ("status", "mark", "asks"),
    [
        ("Submitted for grading - 2 days 3 hours late", Mark("10"), True),
        ("Submitted for grading - 2 days 3 hours late", Mark("10", late=True), False),
        ("Zur Bewertung abgegeben - 5 Minuten später - Bewertet", Mark("10"), True),
        ("Submitted for grading - Extension granted until: Monday, 1 March 2027, 5:00 PM", Mark("10"), False),
        ("Draft (not submitted)", Mark("10"), True),
        ("Submitted for grading", MISSING, True),
        ("No submission - Assignment is overdue by: 2 days", MISSING, False),
        ("No submission - Assignment is overdue by: 2 days", Mark("10"), False),
    ],
)
def test_what_moodle_says_against_a_mark_needs_a_decision(status, mark, asks):
    assert filled(moodle(status), mark).text == moodle(status, grade="" if asks else mark.text)
    assert filled(moodle(status), mark, accept=["2"]).text == moodle(status, grade=mark.text)


def test_moodle_gets_a_decimal_point_and_its_scales_words():
    assert filled(moodle(limit="20,00"), "4.5").text == moodle(limit="20,00", grade="4.5")
    scale = {"limit": "Fail\nPass", "heading": "Scale"}
    assert filled(moodle(**scale), "Pass").text == moodle(**scale, grade="Pass")


def test_a_worksheet_in_another_language_keeps_its_headings():
    named = {"name": "Koko nimi", "status": "Tila"}
    with pytest.raises(ColumnQuestionError, match="Arvosana"):
        filled(FINNISH_WORKSHEET, "4", "4", named=named)
    result = filled(FINNISH_WORKSHEET, "4", "6", named=named, column="Arvosana")
    assert result.text == FINNISH_WORKSHEET.replace(',,"5,00"', ',4,"5,00"', 1)
    assert "maximum of 5" in result.refused[0].reason


def test_blackboard_and_brightspace_take_marks_in_the_assignments_column():
    result = filled(BLACKBOARD_GRADEBOOK, "40", MISSING, encoding="utf-16")
    assert result.text == BLACKBOARD_GRADEBOOK.replace("Needs Grading", "40", 1)
    assert "Blackboard says 'Needs Grading'" in result.undecided[0].reason
    assert filled(BRIGHTSPACE_GRADES, "40", "40").text == BRIGHTSPACE_GRADES.replace(",,#", ",40,#")


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        (moodle(), None),
        (CANVAS, None),
        (BRIGHTSPACE_GRADES, None),
        (moodle().replace("Last modified (grade)", "When"), "Last modified (grade)"),
        ("Games 101\n" + CANVAS, "first row"),
        (BRIGHTSPACE_GRADES.replace("\n", ",Notes\n"), "last column"),
        (BLACKBOARD_GRADEBOOK.replace("Username", "Who"), "Username"),
    ],
)
def test_a_sheet_that_its_site_will_not_take_is_known(sheet, reason):
    sheet = read_sheet(sheet.encode())
    assert [reason in each for each in sheet.site.rejections(sheet)] == [True] * bool(reason)


@pytest.mark.parametrize(("cell", "mark", "rows"), [("", None, [3]), ("40", "40", [2, 3]), ("", "40", [2, 3])])
def test_a_row_that_needs_nothing_does_not_end_the_filling(cell, mark, rows):
    result = filled(CANVAS.format(cell, ""), mark, "60")
    assert (result.text, result.filled) == (CANVAS.format(mark or "", "60"), rows)


def test_a_mark_that_its_student_may_not_see_yet_is_asked_about():
    result = filled(CANVAS.format("", ""), Mark("40", withheld=True), "60")
    assert result.text == CANVAS.format("", "60")
    assert [each.reason for each in result.undecided] == ["their extension lets them hand in again after seeing it"]


def test_what_the_arena_wrote_is_its_own_only_in_that_column_and_with_that_word():
    marks = Mark("B", person=1), Mark("40", person=2)
    sheet = "Name,Quiz,President\nAda,,{}\nZoe,40,{}\n"
    earlier = filled(sheet.format("", ""), *marks).written
    later = Mark("A", person=1), Mark("60", person=2)
    assert filled(sheet.format("C", "40"), *later, earlier=earlier).text == sheet.format("C", "60")
    assert [each.old for each in filled(sheet.format("", ""), *later, earlier=earlier, column="Quiz").undecided] == [
        "40"
    ]
