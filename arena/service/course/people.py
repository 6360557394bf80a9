"""Works out who is who, when a roster, a download and a sheet each name a student in their own way."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from arena.records.base import Record

# Two people differ if one of these does. Moodle's number is not among them: it changes with each assignment.
_LASTING = ("student_id", "canvas", "github", "email", "login")


class Person(Record):
    """What one source knows of a student. Whatever it does not know is empty."""

    name: str = ""
    account: str = ""
    student_id: str = ""
    email: str = ""
    login: str = ""
    github: str = ""
    canvas: str = ""
    moodle: str = ""

    @property
    def label(self) -> str:
        return self.name or self.account or self.login or self.github or self.email or self.best_id

    @property
    def best_id(self) -> str:
        return self.student_id or self.canvas or self.moodle or self.github

    def known(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def updated(self, other: "Person") -> "Person":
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


def called(name: str, names: Collection[str]) -> str | None:
    """The one of `names` that this is, though a course site has changed its case and punctuation."""
    alike = [each for each in names if squashed(each) == squashed(name)]
    alike = [each for each in alike if words(each) == words(name)] or alike
    return name if name in alike else alike[0] if len(alike) == 1 and squashed(name) else None


def identify(wanted: Sequence[Person], known: Sequence[Person]) -> list[list[int]]:
    """For each wanted person, the indexes of the known ones who are the same person.

    An id decides. Failing that a name does, but only if it fits one person on each side and no id contradicts it.
    """
    by_id, by_name = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for index, person in enumerate(known):
        for key in _ids(person):
            by_id[key].add(index)
        for key in _spellings(person):
            by_name[key].add(index)
    found = [
        sorted({at for key in _ids(person) for at in by_id[key] if _may_share(key, person, known[at])})
        for person in wanted
    ]
    taken = {index for indexes in found for index in indexes}
    namesakes = {
        position: {at for key in _spellings(person) for at in by_name[key] if not _differ(person, known[at])} - taken
        for position, person in enumerate(wanted)
        if not found[position]
    }
    claims = Counter(index for indexes in namesakes.values() for index in indexes)
    for position, indexes in namesakes.items():
        if len(indexes) == 1 and claims[min(indexes)] == 1:
            found[position] = list(indexes)
    return found


def _plain(value: str) -> str:
    """A spreadsheet drops the zeros at the start of a number."""
    return value.lstrip("0") if value.isdigit() else value.casefold()


def _ids(person: Person) -> set[str]:
    # What one site calls the student id, another has as the login.
    kinds = [("id", person.student_id), ("id", person.email), ("id", person.login), ("account", person.account)]
    kinds += [("github", person.github), ("canvas", person.canvas), ("moodle", person.moodle)]
    return {f"{kind}:{_plain(value)}" for kind, value in kinds if _plain(value)}


def _may_share(key: str, one: Person, other: Person) -> bool:
    """Moodle numbers its groups and its participants apart, so an equal number needs a name to support it."""
    if not key.startswith("moodle:"):
        return True
    ours, theirs = words(one.name), words(other.name)
    return not (ours and theirs) or not set(ours).isdisjoint(theirs)


def _spellings(person: Person) -> set[str]:
    """Canvas writes Ada Lovelace as `lovelaceada`."""
    parts = words(person.name)
    turned = {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
    handles = (person.account, person.login, person.github, person.student_id, person.email.partition("@")[0])
    return (turned | set(map(squashed, handles))) - {""}


def _differ(one: Person, other: Person) -> bool:
    pairs = ((_plain(getattr(one, field)), _plain(getattr(other, field))) for field in _LASTING)
    return any(ours and theirs and ours != theirs for ours, theirs in pairs)
