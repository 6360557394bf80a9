import csv
import io

import pytest

from arena.cli.rule_options import resolve_rules
from arena.records.saved_text import decode, saved_text
from arena.records.text import spreadsheet_csv

WESTERN = ["", "a", "Name\nZoë Brandt\n", "Name;ID\nJosé O\u2019Brien;1\nSøren Weiß;2\n", "!@#$%^&*(){}<><>~~||"]
OTHER = ["Name,ID\n" + "Иван Chen,0\n", "Name\nÉÈÊ ÀÂ\n", "张伟", "x = '♠♥ 🃏'", "# coding: latin-1\né"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_comes_back_whole_and_is_written_as_it_came(encoding):
    for text in WESTERN + OTHER * (encoding != "cp1252"):
        decoded = decode(data := text.encode(encoding))
        assert (saved_text(data), decoded.text.encode(decoded.encoding)) == (text, data)


@pytest.mark.parametrize(
    "data",
    [
        "Иван Петров".encode("cp1251"),
        "名前\n山田太郎\n".encode("shift_jis"),
        "Name\nAda\n".encode("utf-16-le"),
        bytes(range(256)),
    ],
)
def test_what_would_be_garbled_is_refused(data):
    with pytest.raises(ValueError, match="Save it as UTF-8"):
        saved_text(data)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_rules_file_reads_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "rules.toml").write_bytes("# Règles de la maison\r\njokers =\u00a02\r\n".encode(encoding))
    assert resolve_rules(str(tmp_path / "rules.toml"), None).jokers == 2


@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_becomes_a_formula_whichever_separator_a_spreadsheet_expects(separator):
    written = spreadsheet_csv([["a", "x;=1+1", "x\t@A1", "x\n-1", 'x;"=1', " +1", "Smith; Jones"]])
    cells = [cell for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == []
    assert "Smith; Jones" in written
