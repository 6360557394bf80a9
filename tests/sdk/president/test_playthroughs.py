import pytest

from arena_sdk.president import PRESETS
from tests.sdk.president.playthrough import FOLDER, playthrough


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_plays_as_recorded(preset):
    assert playthrough(preset) == (FOLDER / f"{preset}.txt").read_text(encoding="utf-8")
