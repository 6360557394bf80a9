"""What a roster, a download or a sheet says about a student."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from arena.records.base import Record


class Identity(Record):
    """What one source knows of a student. Whatever it does not know is empty."""

    name: str = ""
    account: str = ""
    student_id: str = ""
    email: str = ""
    login: str = ""
    github: str = ""
    canvas: str = ""
    moodle: str = ""
    brightspace: str = ""

    @property
    def label(self) -> str:
        return self.name or self.account or self.login or self.github or self.email or self.best_id

    @property
    def best_id(self) -> str:
        return self.student_id or self.canvas or self.moodle or self.brightspace or self.github

    def known(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def updated(self, other: "Identity") -> "Identity":
        """An id that has only lost its zeros is no news."""
        news = {fact: value for fact, value in other.known().items() if value != getattr(self, fact).lstrip("0")}
        return self.model_copy(update=news)


def words(text: str) -> list[str]:
    """Without case, accents and punctuation."""
    plain = "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", plain)


@lru_cache(maxsize=2**14)
def squashed(text: str) -> str:
    return "".join(words(text))
