"""Works out who is who, when a roster, a download and a sheet each name a student in their own way."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from arena.service.course.identity import Identity, squashed, words

# Two people differ if one of these does. Moodle's number is not among them: it changes with each assignment.
_LASTING = ("student_id", "canvas", "github", "email", "login")


def called(name: str, names: Collection[str]) -> str | None:
    """The one of `names` that this is, though a course site has changed its case and punctuation."""
    alike = [each for each in names if squashed(each) == squashed(name)]
    alike = [each for each in alike if words(each) == words(name)] or alike
    return name if name in alike else alike[0] if len(alike) == 1 and squashed(name) else None


def identify(wanted: Sequence[Identity], known: Sequence[Identity]) -> list[list[int]]:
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


def _ids(person: Identity) -> set[str]:
    # What one site calls the student id, another has as the login.
    kinds = [("id", person.student_id), ("id", person.email), ("id", person.login), ("account", person.account)]
    kinds += [("github", person.github), ("canvas", person.canvas), ("moodle", person.moodle)]
    return {f"{kind}:{_plain(value)}" for kind, value in kinds if _plain(value)}


def _may_share(key: str, one: Identity, other: Identity) -> bool:
    """Moodle numbers its groups and its participants apart, so an equal number needs a name to support it."""
    if not key.startswith("moodle:"):
        return True
    ours, theirs = words(one.name), words(other.name)
    return not (ours and theirs) or not set(ours).isdisjoint(theirs)


def _spellings(person: Identity) -> set[str]:
    """Canvas writes Ada Lovelace as `lovelaceada`."""
    parts = words(person.name)
    turned = {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
    handles = (person.account, person.login, person.github, person.student_id, person.email.partition("@")[0])
    return (turned | set(map(squashed, handles))) - {""}


def _differ(one: Identity, other: Identity) -> bool:
    pairs = ((_plain(getattr(one, field)), _plain(getattr(other, field))) for field in _LASTING)
    return any(ours and theirs and ours != theirs for ours, theirs in pairs)
