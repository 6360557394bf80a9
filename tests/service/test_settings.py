import pytest

from arena.records.errors import ArenaError
from arena.service.settings import Settings, read_settings

TEXT = '[limits]\nmove_ms = 50\n\n[ladder]\nrating_system = "openskill"\n'


def test_no_file_means_the_defaults(tmp_path):
    assert read_settings(tmp_path / "arena.toml") == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "arena.toml").write_bytes(TEXT.replace("\n", "\r\n").replace(" ", "\u00a0").encode(encoding))
    settings = read_settings(tmp_path / "arena.toml")
    assert (settings.limits.move_ms, settings.limits.bank_ms, settings.ladder.rating_system) == (50, 2000, "openskill")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[limits]\nmove_sm = 5", r"unknown key limits.move_sm \(did you mean limits.move_ms\?\)"),
        ("move_ms = 5", r"did you mean limits.move_ms\?"),
        ("[limit]\nmove_ms = 5", r"did you mean limits\?"),
        ("[limits]\nmove_ms = 0", "limits.move_ms: input should be greater than or equal to 1"),
        ("[ladder]\nrating_system = 'elo'", "'trueskill' or 'openskill'"),
        ("[limits\n", "line 1"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, complaint):
    (tmp_path / "arena.toml").write_text(text)
    with pytest.raises(ArenaError, match=f"arena.toml: .*{complaint}"):
        read_settings(tmp_path / "arena.toml")
