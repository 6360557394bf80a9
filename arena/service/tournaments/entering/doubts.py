"""Lists the work whose people are not known, and lets the organiser say or correct whose an entry or an upload is."""

from collections.abc import Sequence

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.records.owner import NOBODY, Owner
from arena.service.access import Actor
from arena.service.accounts.teams import last_author
from arena.service.actions import Role, action, note
from arena.service.bots.owners import described, find_person, record_authors, team_named
from arena.service.bots.versions import find_bot, find_version
from arena.service.course.identity import Identity
from arena.service.course.merging import PersonView, drop_unused_people, person_view
from arena.service.course.people import identify, identities_of
from arena.service.course.roster import enrolled
from arena.service.home import Home
from arena.service.names import no_such, split_version
from arena.service.tournaments.entering.senders import Senders, give_file, senders_named, tie
from arena.service.tournaments.marking import described_entry, entries_of
from arena.service.tournaments.marks.releasing import changing_marks
from arena.service.tournaments.reports import find_tournament
from arena.service.views import ApiModel
from arena.store.assignments import HandIn
from arena.store.bots import Version
from arena.store.people import Person
from arena.store.tournaments import EntryPerson, Tournament


class Doubt(ApiModel):
    """Work that is nobody's until the organiser says whose it is."""

    tournament: str | None
    work: str = Field(description="`entry:SEED` in that tournament, or else a version as `BOT@NUMBER`")
    name: str = Field(description="What it is known by")
    could_be: dict[str, str] = Field(description="For each `person:ID`, a description")


@action("people.doubts", Role.STAFF, "GET /doubts")
def list_doubts(home: Home, actor: Actor) -> list[Doubt]:
    """The entries and versions whose people are not known."""
    with home.db.read() as session:
        return doubts_in(session) + [
            Doubt(tournament=None, work=f"{each.bot.name}@{each.number}", name=each.bot.name, could_be={})
            for each in session.scalars(select(Version).where(Version.in_doubt).order_by(Version.id))
        ]


def doubts_in(session: Session, tournament: Tournament | None = None) -> list[Doubt]:
    query = select(EntryPerson).where(EntryPerson.person_id.is_(None)).order_by(EntryPerson.id)
    rows = session.scalars(query.where(EntryPerson.tournament_id == tournament.id) if tournament else query).all()
    roster = enrolled(session) if rows else []
    fits = identify([Identity(**row.said) for row in rows], list(map(identities_of, roster)))
    doubts = []
    for row, fit in zip(rows, fits, strict=True):
        people = [roster[at] for at in (fit.could_be if fit.index is None else [fit.index])]
        doubts.append(
            Doubt(
                tournament=session.get_one(Tournament, row.tournament_id).name,
                work=f"entry:{row.position + 1}",
                name=", ".join(row.said.values()),
                could_be={f"person:{each.id}": described(each) for each in people},
            )
        )
    return doubts


def namesakes_in(session: Session, tournament: Tournament) -> dict[int, dict[str, str]]:
    """By position, the entries that were tied by a name which today's roster gives to someone else too."""
    guessed = select(EntryPerson).where(EntryPerson.tournament_id == tournament.id, EntryPerson.by_name)
    rows = [row for row in session.scalars(guessed) if row.said]
    roster = enrolled(session) if rows else []
    said = list(dict.fromkeys(Identity(**row.said) for row in rows))
    fits, found = dict(zip(said, identify(said, list(map(identities_of, roster))), strict=True)), {}
    for row in rows:
        fit = fits[Identity(**row.said)]
        people = [roster[at] for at in (fit.could_be if fit.index is None else [fit.index])]
        if any(each.id != row.person_id for each in people):
            found[row.position] = {f"person:{each.id}": described(each) for each in people}
    return found


@action("people.credit", Role.ORGANISER, "POST /people/credit")
def credit(home: Home, actor: Actor, work: str, people: list[str], tournament: str | None = None) -> list[PersonView]:
    """Say whose an entry of `tournament` is, or without one a version, in place of the record."""
    with home.db.write() as session:
        senders = _named(session, people)
        if tournament is None:
            before = _credit_version(session, actor, work, senders)
        else:
            with changing_marks(session, found := find_tournament(session, tournament, actor)):
                before = _credit_entry(session, found, work, senders)
        old, new = ([session.get_one(Person, each) for each in sorted(ids)] for ids in (before, senders.person_ids))
        was, now = ({"by": [person.label for person in each]} for each in (old, new))
        note(session, f"{tournament or ''} {work}".strip(), old=was, new=now, people=before | senders.person_ids)
        session.flush()
        drop_unused_people(session)
        return list(map(person_view, new))


def _named(session: Session, names: Sequence[str]) -> Senders:
    if not names:
        raise ArenaError("Name the people or the team whose work it is.")
    if len(names) == 1 and (team := team_named(session, names[0])):
        return senders_named(session, Owner(team_id=team.id))
    return Senders([(person, {}) for person in dict.fromkeys(find_person(session, each) for each in names)])


def _credit_entry(session: Session, tournament: Tournament, who: str, senders: Senders) -> set[int]:
    """Returns those whose it was, as does `_credit_version`."""
    if not (entries := entries_of(session, tournament, who)):
        raise no_such("entry", who, (entry.name for entry in tournament.entries))
    if len(entries) > 1:
        raise ArenaError(f"{who} has several entries. Which do you mean: {' or '.join(map(described_entry, entries))}?")
    entry, before = entries[0], entries[0].person_ids
    # What the file said stays, so that the same download finds this entry again.
    said = [each.said for each in entry.people if each.said]
    senders.people = [(person, said[at] if at < len(said) else {}) for at, (person, _) in enumerate(senders.people)]
    tie(entry, senders)
    if entry.version and (entry.version.bot.tournament_id == tournament.id or session.get(HandIn, entry.version_id)):
        for version in entry.version.bot.versions:
            give_file(version, entry)
    return before


def _credit_version(session: Session, actor: Actor, reference: str, senders: Senders) -> set[int]:
    if (parts := split_version(reference)) is None:
        raise ArenaError("Name a version as BOT@NUMBER, or give the tournament that the entry is in.")
    version = find_version(session, find_bot(session, parts[0], actor), parts[1])
    before = version.person_ids
    record_authors(version, senders.person_ids, senders.team.id if senders.team else None)
    if version.bot.owned_by == NOBODY:
        version.bot.owned_by = Owner(team_id=senders.team.id) if senders.team else last_author(version.bot)
    return before
