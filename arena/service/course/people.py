"""Works out which stored person a row of a sheet or a student's file is."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from arena.service.course.identity import Identity, squashed, words
from arena.store.people import OutsideId, Person

ID_KINDS = [kind for kind in Identity.model_fields if kind not in ("name", "account")]
# The most trusted first. Moodle's number is not among them: it changes with each assignment.
_CHANGEABLE = ("login", "email", "github")
_LASTING = (*(kind for kind in ID_KINDS if kind not in (*_CHANGEABLE, "moodle")), *_CHANGEABLE)
# What one site calls the student id, another has as the login.
_INTERCHANGEABLE = ("student_id", "email", "login")


@dataclass(frozen=True)
class Fit:
    """With neither field set, it is nobody who is known."""

    index: int | None = None
    could_be: tuple[int, ...] = ()
    """Someone has to choose among these."""
    by_name: bool = False


def identities_of(person: Person) -> list[Identity]:
    """The main one first. Only a person who was merged, or has several Moodle numbers, has more."""
    values = defaultdict[str, list[str]](list)
    for each in person.outside_ids:
        values[each.kind].append(each.value)
    return [
        Identity(name=person.name, account=person.handle, **{kind: own[at % len(own)] for kind, own in values.items()})
        for at in range(max(map(len, values.values()), default=1))
    ]


def learn(person: Person, identity: Identity) -> dict[str, str]:
    """Take in what a source says of them, and return what is news."""
    known = identities_of(person)
    news = {
        fact: value
        for fact, value in identity.known().items()
        # An id that has only lost its zeros is no news.
        if fact != "account"
        and all(value not in (getattr(each, fact), getattr(each, fact).lstrip("0")) for each in known)
    }
    person.name = news.get("name", person.name)
    for kind in (kind for kind in ID_KINDS if kind in news):
        old = next((each for each in person.outside_ids if each.kind == kind), None)
        if old is None or kind == "moodle":
            person.outside_ids.append(OutsideId(kind=kind, value=news[kind]))
        else:
            old.value = news[kind]
    return news


def called(name: str, names: Collection[str]) -> str | None:
    """The one of `names` that this is, though a course site has changed its case and punctuation."""
    alike = [each for each in names if squashed(each) == squashed(name)]
    alike = [each for each in alike if words(each) == words(name)] or alike
    return name if name in alike else alike[0] if len(alike) == 1 and squashed(name) else None


def identify(
    wanted: Sequence[Identity],
    known: Sequence[Sequence[Identity]],
    *,
    only_by_id: Collection[int] = (),
    one_assignment: bool = False,
) -> list[Fit]:
    """For each wanted identity, which of the `known` people it is. Each of them has one identity or more.

    An id decides. Failing that a name does, but only if it fits one person on each side and no id contradicts it.
    Within `one_assignment`, two Moodle numbers are two people as well.
    """
    kinds = (*_LASTING, "moodle") if one_assignment else _LASTING
    by_id, by_name = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for index, identities in enumerate(known):
        for identity in identities:
            for key in _ids(identity):
                by_id[key].add(index)
            for key in () if index in only_by_id else _spellings(identity):
                by_name[key].add(index)
    fits = []
    for one in wanted:
        sharing = sorted({at for key in _ids(one) for at in by_id[key] if _may_share(key, one, known[at][0])})
        is_sure = len(sharing) == 1 and not _differ(one, known[sharing[0]], kinds)
        fits.append(Fit(sharing[0]) if is_sure else Fit(could_be=tuple(sharing)))
    taken = {fit.index for fit in fits}
    namesakes = {
        position: {at for key in _spellings(one) for at in by_name[key] if not _differ(one, known[at], kinds)} - taken
        for position, one in enumerate(wanted)
        if fits[position] == Fit()
    }
    claims = Counter(index for indexes in namesakes.values() for index in indexes)
    for position, indexes in namesakes.items():
        is_sure = len(indexes) == 1 and claims[min(indexes)] == 1
        fits[position] = Fit(min(indexes), by_name=True) if is_sure else Fit(could_be=tuple(sorted(indexes)))
    return fits


def names_agree(one: Identity, other: Identity) -> bool:
    """Whether nothing in their names speaks against their being one person."""
    ours, theirs = words(one.name), words(other.name)
    run_together = "".join(ours) in _spellings(other) or "".join(theirs) in _spellings(one)
    return not (ours and theirs) or not set(ours).isdisjoint(theirs) or run_together


def ids_in_common(one: Identity, other: Identity) -> int:
    return len(_ids(one) & _ids(other))


def clashing_id(one: Person, other: Person) -> str | None:
    """The kind of id by which they are two people, whatever the organiser thinks. An email or a login can change."""
    ours, theirs = identities_of(one)[0], identities_of(other)
    return next((kind for kind in _LASTING if kind not in _CHANGEABLE and _differ(ours, theirs, [kind])), None)


def _plain(value: str) -> str:
    """A spreadsheet drops the zeros at the start of a number."""
    return value.lstrip("0") if value.isdigit() else value.casefold()


def _ids(identity: Identity) -> set[str]:
    values = ((kind, _plain(getattr(identity, kind))) for kind in ID_KINDS)
    return {f"{'id' if kind in _INTERCHANGEABLE else kind}:{value}" for kind, value in values if value}


def _may_share(key: str, one: Identity, other: Identity) -> bool:
    """Moodle numbers its groups and its participants apart, so an equal number needs a name to support it."""
    return not key.startswith("moodle:") or names_agree(one, other)


def _spellings(identity: Identity) -> set[str]:
    """Canvas writes Ada Lovelace as `lovelaceada`."""
    parts = words(identity.name)
    turned = {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
    handles = (identity.account, identity.login, identity.github, identity.student_id, identity.email.partition("@")[0])
    return (turned | set(map(squashed, handles))) - {""}


def _differ(one: Identity, others: Sequence[Identity], kinds: Sequence[str]) -> bool:
    """The most trusted kind of id that both have decides."""
    for kind in kinds:
        ours, theirs = _plain(getattr(one, kind)), {_plain(getattr(other, kind)) for other in others} - {""}
        if ours and theirs:
            return ours not in theirs
    return False
