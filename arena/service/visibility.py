"""Who may see what of a tournament. Every page, route, list and count asks here.

| | Staff | An entrant | Anyone else |
|---|---|---|---|
| A private tournament | All | Their own rows, bots, and matches with no other entrant | Nothing, not even its name |
| A published one | All | All, and their own output and marks | All but output, marks and students' ids |
| A gauntlet's cards, until released | All | Nothing | Nothing |
| Results that are held | All | Of the above, what has been presented | The same |

What is hidden is reported as if it did not exist.
"""

from sqlalchemy import ColumnElement, Select, exists, false, func, select, true, tuple_
from sqlalchemy.orm import InstrumentedAttribute, aliased

from arena.service.access import Actor
from arena.store.assignments import Assignment, Enrolment
from arena.store.bots import Author, Bot, Entry, Ladder, Version
from arena.store.jobs import Job
from arena.store.matches import Match, Purpose, SeatResult
from arena.store.people import Person
from arena.store.tournaments import EntryPerson, Tournament, TournamentEntry, TournamentState


def sees_whole_field(tournament: Tournament, actor: Actor) -> bool:
    return tournament.published or actor.staff


def sees_all_results(tournament: Tournament, actor: Actor) -> bool:
    return actor.staff or not tournament.held


def hides_cards(match: Match, actor: Actor) -> bool:
    """The cards are in its replay, in its bots' output and in the detail of a fault."""
    return match.secret and not actor.staff


def visible_cards(actor: Actor) -> ColumnElement[bool]:
    """The matches that are visible, and whose cards are not hidden."""
    return true() if actor.staff else visible_matches(actor) & ~Match.secret


def visible_tournaments(actor: Actor) -> ColumnElement[bool]:
    entered = select(TournamentEntry.tournament_id).where(*_own_entries(actor))
    # An assignment that takes hand-ins is held until its marks are released, and has a page of its own.
    drafts = Tournament.held & Tournament.id.in_(select(Assignment.id).where(Assignment.practice_id.is_not(None)))
    drafts |= Tournament.id.in_(_withheld_from(actor))
    shown = true() if actor.staff else Tournament.published | (Tournament.id.in_(entered) & ~drafts)
    return shown & (Tournament.state != TournamentState.PRACTICE)


def visible_assignments(actor: Actor) -> ColumnElement[bool]:
    """Only the staff and its students know of one. With no roster, a new one is for all who were invited."""
    if actor.staff or actor.person_id is None:
        return true() if actor.staff else false()
    enrolled = select(Enrolment.assignment_id).where(Enrolment.person_id == actor.person_id)
    entered = select(EntryPerson.tournament_id).where(EntryPerson.person_id == actor.person_id)
    invited = exists().where(Person.id == actor.person_id, Person.invited) & ~exists().where(Person.on_roster)
    for_all = invited & ~Assignment.put_away & Assignment.released_at.is_(None)
    return Assignment.id.in_(entered) | (~Assignment.entrants_only & (Assignment.id.in_(enrolled) | for_all))


def visible_bots(actor: Actor) -> ColumnElement[bool]:
    if actor.staff:
        return true()
    hidden, entered = _hidden_ladders(actor), select(Entry.bot_id).correlate(None)
    elsewhere = Bot.id.in_(entered.where(Entry.ladder_id.not_in(hidden)))
    shown = Bot.house | Bot.id.not_in(entered.where(Entry.ladder_id.in_(hidden))) | elsewhere
    return (is_public_bot() & shown) | Bot.id.in_(_bots_by(actor))


def is_public_bot() -> ColumnElement[bool]:
    """It belongs to no private tournament."""
    return _is_public(Bot.tournament_id)


def visible_ladders(actor: Actor) -> ColumnElement[bool]:
    """A practice ladder is only for its class, and so are its matches and the bots that play only there."""
    return true() if actor.staff else Ladder.id.not_in(_hidden_ladders(actor))


def versions_by(actor: Actor) -> Select[int]:
    """The ids of those that were uploaded for the actor."""
    return select(Author.version_id).where(Author.person_id == actor.person_id)


def visible_jobs(actor: Actor) -> ColumnElement[bool]:
    """A review's job is shown only through its review, which is private."""
    shown = (
        true()
        if actor.staff
        else _is_public(Job.tournament_id) & _is_not_held(Job.tournament_id) & _on_shown_ladder(Job.ladder_id, actor)
    )
    return (Job.purpose != Purpose.REVIEW) & shown


def visible_matches(actor: Actor) -> ColumnElement[bool]:
    return true() if actor.staff else _open_to(actor) & known_matches(actor) & _on_shown_ladder(Match.ladder_id, actor)


def known_matches(actor: Actor) -> ColumnElement[bool]:
    """Those that the actor may know were played. Even its own bot's output would tell an owner that it went on."""
    if actor.staff:
        return true()
    known = _is_not_held(Match.tournament_id) | Match.presented
    if actor.person_id is not None:
        known &= _is_public(Match.tournament_id) | Match.tournament_id.not_in(_withheld_from(actor))
    return known | (Match.purpose == Purpose.VALIDATION)


def visible_timing(actor: Actor) -> ColumnElement[bool]:
    """The matches whose times and job numbers may be seen. Gaps in those would tell of a tie that is still held."""
    return true() if actor.staff else _is_not_held(Match.tournament_id) | (Match.purpose == Purpose.VALIDATION)


def _withheld_from(actor: Actor) -> Select[int]:
    """The released assignments to which an extension still lets the actor hand in."""
    waiting = (Enrolment.person_id == (actor.person_id or 0), Enrolment.withheld_until.is_not(None))
    return select(Enrolment.assignment_id).where(*waiting).correlate(None)


def _open_to(actor: Actor) -> ColumnElement[bool]:
    if actor.person_id is None:
        return _is_public(Match.tournament_id)
    gauntlets = select(Tournament.id).where(Tournament.plan["format"].as_string() == "gauntlet")
    alone = (Match.purpose == Purpose.VALIDATION) | Match.tournament_id.in_(gauntlets)
    seat = aliased(SeatResult)
    # A bot that is also a reference sits at other entrants' tables.
    references = _bots_of_match(TournamentEntry.reference.is_(True))
    own = seat.version_id.in_(versions_by(actor)) & seat.bot_id.in_(_bots_of_match(*_own_entries(actor)))
    own &= seat.bot_id.not_in(references)
    return _is_public(Match.tournament_id) | (alone & exists().where(seat.match_id == Match.id, own).correlate(Match))


def _hidden_ladders(actor: Actor) -> Select[int]:
    theirs = select(Tournament.ladder_id).join(Assignment, Assignment.id == Tournament.id).correlate(None)
    theirs = theirs.where(Tournament.ladder_id.is_not(None), visible_assignments(actor))
    return select(Ladder.id).where(Ladder.for_class, Ladder.id.not_in(theirs)).correlate(None)


def _on_shown_ladder(ladder_id: InstrumentedAttribute[int | None], actor: Actor) -> ColumnElement[bool]:
    return func.coalesce(ladder_id, 0).not_in(_hidden_ladders(actor))


def _is_public(tournament_id: InstrumentedAttribute[int | None]) -> ColumnElement[bool]:
    # Adding 0 keeps SQLite off the column's index, through which it would fetch and sort every row to list the newest.
    return tournament_id.is_(None) | (tournament_id + 0).in_(select(Tournament.id).where(Tournament.published))


def _is_not_held(tournament_id: InstrumentedAttribute[int | None]) -> ColumnElement[bool]:
    return tournament_id.is_(None) | tournament_id.not_in(select(Tournament.id).where(Tournament.held))


def _own_entries(actor: Actor) -> tuple[ColumnElement[bool], ...]:
    # An entry whose sender is in doubt has no person, and neither has a stranger.
    theirs = select(EntryPerson.tournament_id, EntryPerson.position).where(
        EntryPerson.person_id == (actor.person_id or 0)
    )
    return (tuple_(TournamentEntry.tournament_id, TournamentEntry.position).in_(theirs),)


def _bots_by(actor: Actor) -> Select[int]:
    return select(Version.bot_id).where(Version.id.in_(versions_by(actor))).correlate(None)


def _bots_of_match(*chosen: ColumnElement[bool]) -> Select[int]:
    """The bots of some entries of a match's tournament."""
    query = select(Version.bot_id).join(TournamentEntry, TournamentEntry.version_id == Version.id)
    return query.where(TournamentEntry.tournament_id == Match.tournament_id, *chosen).correlate(Match)
