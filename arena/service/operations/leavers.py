"""Erases the students who have left, all together."""

from pydantic import Field

from arena.records.errors import ArenaError
from arena.service.access import Actor
from arena.service.actions import Progress, Role, action, note
from arena.service.bots.owners import everyone
from arena.service.course.enrolment import leavers
from arena.service.course.merging import PersonView, person_view
from arena.service.home import Home
from arena.service.operations.erasure import erase
from arena.service.views import ApiModel
from arena.store.people import Person


class ErasedLeavers(ApiModel):
    erased: int
    pending: list[str] = Field(description="What could not be removed at once, and will be later")


@action("leavers.list", Role.ORGANISER, "GET /leavers")
def list_leavers(home: Home, actor: Actor) -> list[PersonView]:
    """The students whose assignments have all been put away, and whom the latest roster does not list."""
    with home.db.read() as session:
        return list(map(person_view, everyone(session, Person.id.in_(leavers().correlate(None)))))


@action("leavers.erase", Role.ORGANISER, "POST /leavers/erase", long=True)
def erase_leavers(home: Home, actor: Actor, people: list[str], progress: Progress = lambda _: None) -> ErasedLeavers:
    """Erase leavers for good, each named by their `key`. Someone who is not a leaver, or no longer one, is kept."""
    if not people:
        raise ArenaError("Name the leavers to erase.")
    chosen, pending = [each.key for each in list_leavers(home, actor) if each.key in people], list[str]()
    for done, key in enumerate(chosen):
        progress(f"Erasing {done + 1:,} of {len(chosen):,}")
        pending = erase(home, key).pending
    with home.db.write() as session:
        note(session, new={"erased": len(chosen)})
    return ErasedLeavers(erased=len(chosen), pending=pending)
