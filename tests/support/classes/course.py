"""Files in the forms that course sites give them. The students are made up."""

import io
import tempfile
import zipfile
from pathlib import Path

from arena.service.course.roster import RosterChoices, import_roster
from tests.support.contest import STYLES, write_bot

CANVAS_GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (7001),President (7002),Current Score\r
    Points Possible,,,,,20.00,100.00,(read only)\r
"Abara, Ada",101,00417,aabara,"Games, A",17.50,,87.5\r
"Brandt, Zoë",102,00418,zbrandt,"Games, A",EX,,\r
"Chen, Cai",103,00419,cchen,"Games, B","12.00",,60\r
"Diaz, Dan",104,00420,ddiaz,"Games, B",,5,\r
"Student, Test",999,,f00dfeed,"Games, A",,,\r
"""
MOODLE_WORKSHEET = """\
\ufeffIdentifier,"Full name","Email address",Status,Group,Grade,"Maximum Grade","Last modified (grade)"
"Participant 7001","Ada Abara",ada@example.edu,"Submitted for grading",Blue,,100.00,-
"Participant 7002","Zoë Brandt",zoe@example.edu,"Submitted for grading",Blue,,100.00,-
"Participant 7003","Cai Chen",cai@example.edu,"Submitted for grading","Default group",,100.00,-
"Participant 12","Dan Diaz",dan@example.edu,"No submission","Default group",,100.00,-
"""
CLASSROOM_ROSTER = """\
"identifier","github_username","github_id","name","group_name"
"00417","ada-a","1","Ada Abara",""
"00418","zb","2","","Blue Jays"
"00419","cai","3","Cai Chen","Blue Jays"
"00420","","","",""
"""
with tempfile.TemporaryDirectory() as _folder:
    BOT = {style: write_bot(Path(_folder), style, style).read_text() for style in STYLES}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def save(path, files):
    """As a zip if the path is named like one, and otherwise as a folder."""
    if path.suffix == ".zip":
        path.write_bytes(zipped(files))
        return path
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def enrol(home, roster, apply=True, **choices):
    data = roster if isinstance(roster, bytes) else roster.encode()
    return import_roster(home, data, "http://site", RosterChoices(**choices), apply=apply)
