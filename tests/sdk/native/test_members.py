"""The Rust SDK offers what Python's does, by the same names."""

import re
from pathlib import Path

import pytest

from arena_sdk import Deal
from arena_sdk.testing import view_of

RUST = Path(__file__).parents[3] / "sdk/rust"
# A Rust view's note is for the SDK alone, a `Deal` is `Copy`, and its rules are in `book()`.
OTHERWISE = {"attached_note", "copy", "rules"}


@pytest.mark.parametrize(
    ("python", "files"),
    [
        (view_of("3S"), ["src/view.rs", "rules/src/view.rs", "rules/src/trick.rs"]),
        (Deal("classic", ["3S", "4S", "5S"]), ["rules/src/simulation.rs", "rules/src/deal.rs", "rules/src/trick.rs"]),
    ],
    ids=["View", "Deal"],
)
def test_every_member_has_one_of_the_same_name_in_rust(python, files):
    rust = {name for file in files for name in re.findall(r"pub (?:fn )?(\w+)[(:]", (RUST / file).read_text())}
    assert {name for name in dir(python) if not name.startswith("_")} - rust <= OTHERWISE
