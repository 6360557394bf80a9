"""Rows with only the fields that a test cares about, for rules that no match need be played to check."""

from arena.store.assignments import Assignment
from arena.store.bots import Author, Bot, Version
from arena.store.tournaments import EntryPerson, Tournament, TournamentEntry


def add(session, row):
    session.add(row)
    session.flush()
    return row


def add_version(session, name, *people, received_at=None, **bot):
    """The first of a new bot."""
    bot, authors = Bot(name=name, key=name, **bot), [Author(person_id=each) for each in people]
    return add(session, Version(bot=bot, number=1, digest=name, size=1, authors=authors, received_at=received_at))


def add_tournament(session, name, format="gauntlet", **fields):
    return add(session, Tournament(name=name, key=name, plan={"format": format}, seed="", **fields))


def add_entry(session, tournament, version, **fields):
    people = [EntryPerson(person_id=each) for each in version.person_ids if not fields.get("reference")]
    entry = TournamentEntry(position=len(tournament.entries), name="", version=version, people=people, **fields)
    tournament.entries.append(entry)
    session.flush()
    return entry


def add_assignment(session, tournament, **fields):
    return add(session, Assignment(id=tournament.id, **fields))
