"""Ties each file to the people who sent it, once. What cannot be known is left for the organiser to decide."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from arena.records.owner import NOBODY, Owner
from arena.service.bots.owners import described, everyone, people_of, record_authors
from arena.service.course.downloads import HandIn
from arena.service.course.headings import same_title
from arena.service.course.identity import Identity, squashed, words
from arena.service.course.people import Fit, called, identify, identities_of, learn
from arena.store.bots import Version
from arena.store.people import Person, Team
from arena.store.tournaments import EntryPerson, Tournament, TournamentEntry


@dataclass
class Senders:
    people: list[tuple[Person | None, dict[str, Any]]] = field(default_factory=list)
    """Each with what the file said of them. There is no person where that is in doubt."""
    team: Team | None = None
    note: str | None = None
    by_name: list[Person | None] = field(default_factory=list)
    """Those of whom only the name fitted."""

    @property
    def account(self) -> str | None:
        users = (person.user.name for person, _ in self.people if person and person.user)
        return self.team.name if self.team else next(users, None)

    @property
    def person_ids(self) -> set[int]:
        return {person.id for person, _ in self.people if person}


def senders_named(session: Session, owner: Owner) -> Senders:
    team = session.get(Team, owner.team_id) if owner.team_id else None
    return Senders([(person, {}) for person in people_of(session, owner)], team)


def authors_of(session: Session, version: Version) -> Senders:
    people = [(session.get_one(Person, author.person_id), dict[str, Any]()) for author in version.authors]
    return Senders([*people], session.get(Team, version.team_id) if version.team_id else None)


def find_senders(session: Session, tournament: Tournament, hand_ins: Sequence[HandIn]) -> list[Senders]:
    """Someone who is nobody yet becomes a person with no account."""
    live = select(Team).where(Team.members.any()).options(selectinload(Team.members)).order_by(Team.id)
    teams = {team.name: team for team in session.scalars(live)}
    alike = defaultdict[str, list[str]](list)
    for name in teams:
        alike[squashed(name)].append(name)
    named = [called(each.name, alike[squashed(each.name)]) or "" for each in hand_ins]
    # A site drops punctuation, so `team11` may be Team 1.1 as well as Team 11. Each group has one download.
    named = [name if same_title(each.name, name) else "" for each, name in zip(hand_ins, named, strict=True)]
    groups = Counter(name for each, name in zip(hand_ins, named, strict=True) if not each.plain)
    by_group = [
        teams[name] if name and groups[name] < 2 and not _is_from_outside(each, teams[name]) else None
        for each, name in zip(hand_ins, named, strict=True)
    ]
    alone = [each for each, team in zip(hand_ins, by_group, strict=True) if team is None]
    found = iter(_people_in(session, tournament, alone))
    senders = [_group(each, team) if team else next(found) for each, team in zip(hand_ins, by_group, strict=True)]
    theirs = [each.team or _common_team(each) for each in senders]
    claims = Counter(theirs)
    for each, team in zip(senders, theirs, strict=True):
        if team and not each.team and claims[team] > 1:
            each.note = f"{team.name} sent more than one, so this is its sender's alone"
        elif team:
            each.people += [(person, {}) for person in team.members if person.id not in each.person_ids]
            each.team = team
    return senders


def tie(entry: TournamentEntry, senders: Senders) -> None:
    entry.team = senders.team
    entry.people = [
        EntryPerson(
            person=person, person_id=person.id if person else None, said=said, by_name=person in senders.by_name
        )
        for person, said in senders.people
    ]


def give_file(version: Version, entry: TournamentEntry) -> None:
    """A bot that was handed in as a file is its entry's people's."""
    team_id = entry.team.id if entry.team else None
    record_authors(version, entry.person_ids, team_id)
    first = next((each.person_id for each in entry.people if each.person_id), None)
    version.bot.owned_by = Owner(team_id=team_id) if team_id else Owner(first) if first else NOBODY


def known_in(tournament: Tournament) -> dict[Person, list[Identity]]:
    """Its people, each with what its files said of them. A Moodle number from another assignment is left out."""
    known: dict[Person, list[Identity]] = {}
    for entry in tournament.entries:
        for each in [] if entry.reference else entry.people:
            if each.person:
                ids = Identity(**each.said).model_copy(update={"name": ""})
                own = (one.model_copy(update={"moodle": ""}) for one in identities_of(each.person))
                known.setdefault(each.person, []).extend(ids.updated(one) for one in own)
    return known


def _people_in(session: Session, tournament: Tournament, hand_ins: Sequence[HandIn]) -> list[Senders]:
    # Of `ada.py` and `ada.zip`, both are Ada's. A course site's two folders are two students', however they are named.
    keys = [[said if each.plain else (at, said) for said in each.people] for at, each in enumerate(hand_ins)]
    wanted = {key: key[1] if isinstance(key, tuple) else key for own in keys for key in own}
    here, people = known_in(tournament), everyone(session)
    # A name alone can be that of another year's student, unless a roster or this tournament has it.
    unvouched = {at for at, person in enumerate(people) if not (person.on_roster or (person in here and person.name))}
    known = [here.get(person) or identities_of(person) for person in people]
    fits = identify(list(wanted.values()), known, only_by_id=unvouched)
    fits = [
        Fit() if fit.by_name and _has_other_number(said, here.get(people[fit.index or 0], [])) else fit
        for said, fit in zip(wanted.values(), fits, strict=True)
    ]
    by_name = {key for key, fit in zip(wanted, fits, strict=True) if fit.by_name}
    found: dict[object, Person | None] = {}
    for (key, said), fit in zip(wanted.items(), fits, strict=True):
        found[key] = (
            people[fit.index] if fit.index is not None else None if fit.could_be else _new_person(session, said)
        )
    session.flush()
    doubts = {key: [described(people[at]) for at in fit.could_be] for key, fit in zip(wanted, fits, strict=True)}
    return [
        Senders(
            [(found[key], wanted[key].known()) for key in own],
            by_name=[found[key] for key in own if key in by_name],
            note=next((f"it is nobody's until you choose: {' or '.join(doubts[k])}" for k in own if doubts[k]), None),
        )
        for own in keys
    ]


def _is_from_outside(hand_in: HandIn, team: Team) -> bool:
    """Canvas gives a group's file the id of one member, which outweighs a name that it has stripped."""
    sent_by, members = _canvas_ids(hand_in, team)
    return bool(sent_by) and "" not in members and sent_by.isdisjoint(members)


def _group(hand_in: HandIn, team: Team) -> Senders:
    sent_by, members = _canvas_ids(hand_in, team)
    is_sure = words(hand_in.name) == words(team.name) or not sent_by.isdisjoint(members)
    return Senders(team=team, by_name=[] if is_sure else [*team.members])


def _canvas_ids(hand_in: HandIn, team: Team) -> tuple[set[str], set[str]]:
    """The sender's, and the members'."""
    sent_by = {each.canvas for each in hand_in.people if each.canvas.isdigit()}
    return sent_by, {identities_of(each)[0].canvas for each in team.members}


def _has_other_number(said: Identity, known: Sequence[Identity]) -> bool:
    numbers = {each.moodle for each in known} - {""}
    return bool(said.moodle and numbers) and said.moodle not in numbers


def _new_person(session: Session, said: Identity) -> Person:
    session.add(person := Person(name="", handle=""))
    learn(person, said)
    return person


def _common_team(senders: Senders) -> Team | None:
    teams = {person.team if person else None for person, _ in senders.people}
    return teams.pop() if len(teams) == 1 else None
