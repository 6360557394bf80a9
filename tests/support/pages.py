"""Reads the code in a page of the docs, so that the tests run what authors read."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def text_of(page):
    """`page` is a name in docs/, or an absolute path."""
    return (ROOT / "docs" / page).read_text("utf-8")


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text_of(page), re.DOTALL | re.MULTILINE)
