import stat
import zipfile

import pytest

from arena.records.errors import ArenaError, SubmissionError
from arena.sandbox.settings import SandboxSettings
from arena.service.course.downloads import read_download
from arena.service.course.unpacking import gather
from tests.support.classes.course import BOT, save, zipped

CODE = BOT["lowest"]
UUID = "7c1f0a52-93be-4d07-a1c4-5be20d9f6e38"


@pytest.fixture
def read(tmp_path_factory):
    def read(files, site=None):
        folder = tmp_path_factory.mktemp("download")
        (folder / "sent.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
        return read_download(folder / "sent.zip", folder, SandboxSettings(), site)

    return read


def sent(download):
    return {each.name: {name: path.read_text() for name, path in each.sent.items()} for each in download.hand_ins}


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = stat.S_IFLNK << 16
    return info


@pytest.mark.parametrize(
    "form",
    [
        "{0}@uni.example_1_president_1_{1}_bot.py",
        "{0}_1_president_1_{1}_bot.py",
        "{0}_2027_03_01_bot.py",
        "{0}_100{1}_1_bot.py",
    ],
)
def test_names_that_only_look_like_canvass_are_an_entry_each(read, form):
    download = read({form.format(name, number): CODE for number, name in enumerate(["ada", "zoe", "cai"], start=1)})
    assert (download.site, len(download.hand_ins)) == (None, 3)


def test_a_doubtful_download_is_asked_about_and_the_answer_holds(read):
    files = {"hw_2027_1_ada.py": CODE, "hw_2027_2_zoe.py": CODE}
    with pytest.raises(ArenaError, match=r"may be Canvas's files.*--site canvas"):
        read(files)
    assert [len(read(files, site).hand_ins) for site in ("Canvas", "none")] == [1, 2]
    for site, message in (("moodle", "Nothing in sent.zip is named as Moodle"), ("sakai", "Choose one of: ")):
        with pytest.raises(ArenaError, match=message):
            read(files, site)


def test_canvass_resent_files_get_their_names_back(read):
    code = "open('policy.v2.json'), open('weights'), open('level-2.txt')"
    own = {f"bot-{UUID}.py": code, "policy-1.v2.json": "", "weights-1": "", "level-2-1.txt": "", "table-2.csv.gz": ""}
    download = read({f"chencai_103_{number}_{name}": text for number, (name, text) in enumerate(own.items(), start=1)})
    assert list(sent(download)["chencai"]) == ["bot.py", "policy.v2.json", "weights", "level-2.txt", "table.csv.gz"]


def test_what_is_no_students_is_named_with_the_reason(read):
    download = read({"abaraada_101_1_bot.py": CODE, "studenttest_999_2_bot.py": CODE, ".notes": ""})
    assert (list(sent(download)), download.reason) == (
        ["abaraada"],
        "2 of 3 are named like lastfirst_101_9001_bot.py",
    )
    assert download.ignored == [
        "studenttest_999_2_bot.py (Canvas's test student sent it)",
        ".notes (no student's name is on it)",
    ]
    plain = read({"Ada.py": CODE, "Ada.pdf": "", "Zoe.py": CODE, "Cai.pdf": "", link("Dan.py"): "Zoe.py"})
    assert {each.name: each.set_aside for each in plain.hand_ins} == {
        "Ada": ["Ada.pdf (a report)"],
        "Cai.pdf": [],
        "Zoe": [],
    }
    assert plain.ignored == ["Dan.py (a link)"]


def test_a_moodle_folder_is_kept_whatever_it_is_called_or_holds(read):
    files = {".NET fans_1_assignsubmission_file/bot.py": CODE, "Ada_2_assignsubmission_file/pyvenv.cfg": ""}
    assert set(sent(read(files))) == {".NET fans", "Ada"}


def test_blackboard(read):
    first, second = "HW_1_a_b_attempt_2027-03-01-09-00-00", "HW_1_a_b_attempt_2027-03-01-16-20-11"
    files = {
        f"{first}.txt": "Name: Ada Abara (a_b)\nAssignment: HW_1",
        f"{first}_old.py": CODE,
        f"{second}_bot.py": "new",
    }
    download = read(files | {"HW_1_z_b_attempt_2027-03-01-10-00-00_my_bot.py": CODE})
    assert (download.site, sent(download)) == (
        "Blackboard",
        {"Ada Abara": {"bot.py": "new"}, "z_b": {"my_bot.py": CODE}},
    )
    assert [each.people[0].login for each in download.hand_ins] == ["a_b", "z_b"]
    assert download.hand_ins[0].set_aside == [f"{first}.txt (a receipt)", "old.py (an earlier attempt)"]


def test_brightspace_takes_the_last_attempt_by_its_time(read):
    download = read(
        {
            "index.html": "",
            "41-93 - Ada Abara - Mar 1, 2027 1001 AM/bot.py": "first",
            "41-93 - Ada Abara - Mar 1, 2027 110 PM/bot.py": "last",
            "41-93 - Ada Abara - Mar 1, 2027 105 PM/bot.py": "second",
            "41-93 - Ada Abara - Mar 2, 2027 900 AM/report.pdf": "",
            "42-93 - Zoe Brandt-Li - 1 mars 2027 0900 - bot.py": "",
            "42-93 - Zoe Brandt-Li - 2 avril 2027 0900 - bot.py": "",
        }
    )
    ada, zoe = download.hand_ins
    assert (download.site, sent(download)["Ada Abara"]) == ("Brightspace", {"bot.py": "last", "report.pdf": ""})
    assert (ada.people[0].brightspace, ada.set_aside, ada.problem) == ("41", ["bot.py (an earlier attempt)"] * 2, None)
    assert (zoe.name, "which attempt is the last" in zoe.problem) == ("Zoe Brandt-Li", True)


def test_gradescopes_list_is_read_a_submission_at_a_time(read):
    part = "submission_{0}:\n  :submitters:\n  - :name: S{0}\n  :results:\n    output: |+\n      {1}\n\n...\n"
    metadata = "---\n" + part.format(1, "ok") + part.format(2, "\x1b") + part.format(3, "ok")
    download = read({"submission_metadata.yml": metadata} | {f"submission_{n}/bot.py": CODE for n in (1, 2, 3)})
    assert [(each.name, bool(each.problem)) for each in download.hand_ins] == [
        ("S1", False),
        ("submission_2", True),
        ("S3", False),
    ]


@pytest.mark.parametrize(
    ("odd", "problem"),
    [
        ({"期末作业报告" * 20 + ".pdf": ""}, None),
        ({"a/" * 60 + "deep.py": ""}, "too long"),
        ({"../../outside.py": ""}, "leads out"),
        ({link("long"): "a" * 4096}, "link that cannot be made"),
        ({"data": "", "data/more": ""}, "both a file and a folder"),
        ({"./bot.py": "another"}, "two files have this name"),
        ({"weights": "0123456789"}, "damaged"),
    ],
)
def test_an_odd_file_breaks_at_most_its_own_entry(read, odd, problem):
    files = {f"{name}_assignsubmission_file/bot.py": CODE for name in ("Ada_1", "Zoe_2")}
    for name, text in odd.items():
        folder = "Zoe_2_assignsubmission_file/"
        files[folder + name if isinstance(name, str) else link(folder + name.filename)] = text
    ada, zoe = read(zipped(files).replace(b"0123456789", b"9876543210")).hand_ins
    assert ada.problem is None
    assert problem in zoe.problem if problem else zoe.problem is None


def test_a_long_link_in_a_students_own_archive_is_their_problem(tmp_path):
    folder = save(tmp_path / "sent", {"in.zip": zipped({"bot.py": CODE, link("l"): "a" * 4096}), "more.py": ""})
    with pytest.raises(SubmissionError, match="l cannot be unpacked"):
        gather({path.name: path for path in folder.iterdir()}, tmp_path / "bot", SandboxSettings())
