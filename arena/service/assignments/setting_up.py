"""Creates, changes, copies and puts away assignments."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from arena.ranking.marks import split_scheme
from arena.ranking.rating import RatingSystemName
from arena.records.base import Record, RulesField
from arena.records.errors import ArenaError
from arena.records.limits import Limits
from arena.records.match import MAX_DEALS, new_seed
from arena.service.access import Actor
from arena.service.actions import Role, action, note
from arena.service.assignments.finding import find_assignment, find_students
from arena.service.assignments.grading import grade_afresh
from arena.service.assignments.reports import assignment_view
from arena.service.assignments.views import AssignmentView
from arena.service.bots.house import ensure_house_bots
from arena.service.bots.owners import account_or_person
from arena.service.course.downloads import plain_file
from arena.service.course.enrolment import add_students, current_students, follow_roster
from arena.service.home import Home
from arena.service.ladders.deadlines import read_deadline
from arena.service.ladders.ladders import ChangedLimits, Deadline
from arena.service.names import clean_name, name_key, usable_name
from arena.service.new_ladder import new_ladder
from arena.service.settings import checked
from arena.service.tournaments.creation import free_name, new_plan, stored_references
from arena.service.tournaments.entering.intake import HandedIn, file_entry, give_names, packed
from arena.service.tournaments.marks.of_students import work_of
from arena.service.tournaments.marks.releasing import changing_marks
from arena.service.tournaments.plan import TournamentPlan, TournamentRequest, plan_of, references_of, scheme_of
from arena.store.assignments import PER_STUDENT, Assignment, HandIn
from arena.store.bots import Ladder
from arena.store.tournaments import Tournament, TournamentEntry, TournamentState

MOST_HANDOUT_MB = 20
DEFAULT_PRACTICE = 5
DEFAULT_MATCHES = 96
# Every bot plays a fixed number, so that no mark depends on who else is graded with it.
_LEAST_SHARED = 24
_OWN_COLUMNS = ("text", "late_days", "teams", "practice_a_day", "grade_at_deadline")


class Terms(Record):
    """What is left out stays as it is, or has its default."""

    text: str | None = Field(default=None, max_length=50_000, description="In Markdown")
    deadline: Deadline = Field(default=None, description="Such as 2027-03-01 17:00. Empty text takes it away")
    time_zone: str | None = None
    late_days: int | None = Field(default=None, ge=0, le=365, description="Take hand-ins for so many days more")
    teams: bool | None = Field(default=None, description="A hand-in is for its sender's whole team")
    rules: RulesField | None = None
    limits: ChangedLimits = None
    deals: int | None = Field(default=None, ge=1, le=MAX_DEALS)
    mirror: bool | None = None
    matches: int | None = Field(default=None, ge=1, le=1_000, description="The most that a bot plays for its mark")
    references: list[str] | None = Field(default=None, description="The opponents; by default, three house bots")
    scheme: list[str] | None = Field(default=None, description="Rules for marks, such as 1.5=60")
    practice_a_day: int | None = Field(default=None, ge=0, le=1_000, description="Practice scores for each student")
    practice_ladder: bool | None = Field(default=None, description="Add a ladder that only the class can see")
    rating_system: RatingSystemName | None = Field(default=None, description="That ladder's")
    grade_at_deadline: bool | None = None
    no_handout: bool = Field(default=False, description="Take the handout away")


@action("assignments.create", Role.ORGANISER, "POST /assignments", status=201)
def create_assignment(
    home: Home,
    actor: Actor,
    name: str,
    terms: Terms | None = None,
    handout: Path | None = None,
    reference_files: list[Path] | None = None,
) -> AssignmentView:
    """Set an assignment for the students on the roster, or with no roster for the accounts that you made or invited."""
    terms = terms or Terms()
    with _writing(home, reference_files) as (session, references):
        plan = new_plan(home.settings, TournamentRequest(format="gauntlet", matches=DEFAULT_MATCHES), None)
        assignment = _new(session, name, plan)
        assignment.practice_a_day, assignment.grade_at_deadline = DEFAULT_PRACTICE, True
        terms = terms.model_copy(update={"references": terms.references or []})
        _apply(session, home, assignment, terms, handout, references)
        note(session, assignment.name, new=_facts(assignment))
        return assignment_view(session, home, assignment, actor)


@action("assignments.change", Role.ORGANISER, "POST /assignments/{name}/change")
def change_assignment(
    home: Home,
    actor: Actor,
    name: str,
    terms: Terms | None = None,
    handout: Path | None = None,
    reference_files: list[Path] | None = None,
) -> AssignmentView:
    """Change what is given. With other limits or another length of match, all work is checked and graded again."""
    with _writing(home, reference_files) as (session, references):
        assignment = find_assignment(session, name, actor)
        old = _facts(assignment)
        with changing_marks(session, assignment.tournament):
            _apply(session, home, assignment, terms or Terms(), handout, references)
        note(session, assignment.name, old=old, new=_facts(assignment))
        return assignment_view(session, home, assignment, actor)


@action("assignments.copy", Role.ORGANISER, "POST /assignments/{name}/copy", status=201)
def copy_assignment(
    home: Home, actor: Actor, name: str, new_name: str, deadline: Deadline = None, time_zone: str | None = None
) -> AssignmentView:
    """Set it again for today's students, on new deals and with no hand-ins or marks."""
    with home.db.write() as session:
        old = find_assignment(session, name, actor)
        if (plan := plan_of(old.tournament)).format != "gauntlet":
            raise ArenaError(f"{old.name} has no reference bots, so it cannot be copied. Create a new assignment.")
        new = _new(session, new_name, plan.model_copy(update={"matches": plan.matches or DEFAULT_MATCHES}))
        for column in (*_OWN_COLUMNS, "handout", "handout_name"):
            setattr(new, column, getattr(old, column))
        _set_references(session, new, references_of(old.tournament))
        terms = Terms(
            deadline=deadline,
            time_zone=time_zone or old.time_zone,
            scheme=old.tournament.marks,
            practice_ladder=bool(old.tournament.ladder and old.tournament.ladder.for_class),
        )
        _apply(session, home, new, terms, None, [])
        note(session, new.name, new={"copy of": old.name})
        return assignment_view(session, home, new, actor)


@action("assignments.put_away", Role.ORGANISER, "POST /assignments/{name}/put-away")
def put_away(home: Home, actor: Actor, name: str, undo: bool = False) -> None:
    """End an assignment, and take it off the first page. Its students can still read their work and marks."""
    with home.db.write() as session:
        assignment = find_assignment(session, name, actor)
        note(session, assignment.name, old={"put away": assignment.put_away}, new={"put away": not undo})
        with changing_marks(session, assignment.tournament):
            assignment.put_away = not undo
        follow_roster(session)


@action("assignments.students", Role.ORGANISER, "POST /assignments/{name}/students")
def set_students(
    home: Home,
    actor: Actor,
    name: str,
    add: list[str] | None = None,
    remove: Annotated[list[str] | None, Field(description="Those who have handed nothing in")] = None,
) -> None:
    """Add people who are not on the roster or who joined after the deadline, or take out some who have left."""
    with home.db.write() as session:
        assignment = find_assignment(session, name, actor)
        added = [account_or_person(session, who) for who in add or ()]
        gone = [person for who in remove or () for person in find_students(session, assignment, who)]
        work = work_of(session, assignment, [person.id for person in gone])
        if busy := next((each for each in gone if work[each.id].hand_ins or work[each.id].entries), None):
            raise ArenaError(f"{busy.label} has handed in, and so stays. You can excuse them.")
        add_students(session, assignment.id, [person.id for person in added])
        for table in PER_STUDENT:
            session.execute(delete(table).where(table.assignment_id == assignment.id, table.person_id.in_(work)))
        changes = {"added": [each.label for each in added], "removed": [each.label for each in gone]}
        note(session, assignment.name, new=changes, people=[each.id for each in (*added, *gone)])


@contextmanager
def _writing(home: Home, reference_files: Sequence[Path] | None) -> Iterator[tuple[Session, list[HandedIn]]]:
    ensure_house_bots(home)
    with home.blobs.scratch() as scratch:
        references = packed(list(map(plain_file, reference_files or ())), scratch, home.settings.sandbox)
        if broken := next((each for each in references if each.problem), None):
            raise ArenaError(f"The reference bot {broken.hand_in.name} cannot be used: {broken.problem}")
        give_names(references, set())
        with home.db.write() as session:
            yield session, references
            for each in references:
                if each.bundle:
                    home.blobs.keep(each.file, each.bundle.digest)


def _new(session: Session, name: str, plan: TournamentPlan) -> Assignment:
    name, stored = free_name(session, clean_name(name, "new assignment"), name), plan.model_dump(mode="json")
    # Until the marks are released, a student who saw their scores could hand in whatever suits the secret deals.
    graded = Tournament(name=name, state=TournamentState.OPEN, held=True, shared_matches=_shared_matches(plan))
    practice = Tournament(name=f"{name}:practice", state=TournamentState.PRACTICE, deals_released=True)
    for each in (graded, practice):
        each.key, each.plan, each.seed = name_key(each.name), stored, new_seed()
    session.add(assignment := Assignment(tournament=graded, practice=practice))
    session.flush()
    add_students(session, assignment.id, current_students(session), fixed=False)
    return assignment


def _apply(
    session: Session, home: Home, assignment: Assignment, terms: Terms, handout: Path | None, files: list[HandedIn]
) -> None:
    tournament = assignment.tournament
    for column in _OWN_COLUMNS:
        if (value := getattr(terms, column)) is not None:
            setattr(assignment, column, value)
    if terms.deadline is not None:
        zone = terms.time_zone or assignment.time_zone
        assignment.deadline, read_zone = read_deadline(terms.deadline, zone)
        assignment.time_zone = read_zone or assignment.time_zone
    elif terms.time_zone:
        assignment.time_zone = read_deadline("2030-01-15 12:00", terms.time_zone)[1]
    if handout or terms.no_handout:
        assignment.handout_name, assignment.handout = _handout(handout) if handout else (None, None)
    if terms.references is not None or files:
        _require_no_work(session, assignment, "reference bots")
        # One that came from a file is known only by its name here.
        kept = [
            each
            for each in references_of(tournament)
            if each.name in (terms.references or ()) and not each.name.startswith("house:")
        ]
        others = [name for name in terms.references or () if name not in {each.name for each in kept}]
        request = TournamentRequest(format="gauntlet", references=others)
        stored = kept + stored_references(session, request, None, by_default=not (files or kept))
        _set_references(session, assignment, stored + [file_entry(session, tournament, each, True) for each in files])
    _set_plan(session, assignment, terms)
    if terms.scheme is not None:
        tournament.marks = split_scheme(terms.scheme) or None
    scheme_of(tournament)
    if terms.practice_ladder and not (tournament.ladder and tournament.ladder.for_class):
        tournament.ladder = _practice_ladder(session, home, tournament, terms.rating_system)
    elif terms.rating_system:
        raise ArenaError("A rating system is for a new practice ladder, so ask for that too.")
    follow_roster(session)


def _set_plan(session: Session, assignment: Assignment, terms: Terms) -> None:
    old = plan_of(assignment.tournament)
    changes = {
        key: value for key in ("rules", "deals", "mirror", "matches") if (value := getattr(terms, key)) is not None
    }
    new = old.model_copy(update=changes | {"limits": checked(Limits, {**dict(old.limits), **(terms.limits or {})})})
    if new == old:
        return
    if new.rules != old.rules or new.format != "gauntlet":
        _require_no_work(session, assignment, "rules")
    for each in filter(None, (assignment.tournament, assignment.practice)):
        each.plan = new.model_dump(mode="json")
    if new.matches != old.matches:
        assignment.tournament.shared_matches = _shared_matches(new)
    grade_afresh(session, assignment)


def _shared_matches(plan: TournamentPlan) -> int:
    """One whose mark is in doubt plays on, for up to four times as many."""
    most = plan.matches or DEFAULT_MATCHES
    return max(min(most, _LEAST_SHARED), -(-most // 4))


def _require_no_work(session: Session, assignment: Assignment, what: str) -> None:
    entered = exists().where(TournamentEntry.tournament_id == assignment.id, ~TournamentEntry.reference)
    if session.scalar(select(entered | exists().where(HandIn.assignment_id == assignment.id))):
        raise ArenaError(f"Work has been handed in to {assignment.name}, so its {what} are fixed.")


def _set_references(session: Session, assignment: Assignment, references: Sequence[TournamentEntry]) -> None:
    wanted = [(each.name, each.version) for each in references]
    for tournament in filter(None, (assignment.tournament, assignment.practice)):
        for entry in tournament.entries:
            session.delete(entry)
        session.flush()
        session.add_all(
            TournamentEntry(tournament_id=tournament.id, position=position, name=name, version=version, reference=True)
            for position, (name, version) in enumerate(wanted)
        )
        session.flush()
        session.expire(tournament, ["entries"])


def _practice_ladder(session: Session, home: Home, tournament: Tournament, system: RatingSystemName | None) -> Ladder:
    if session.scalar(select(exists().where(Ladder.key == tournament.key))):
        raise ArenaError(f"There is already a ladder named {tournament.name!r}, so the class cannot have its own.")
    plan = plan_of(tournament)
    ladder = new_ladder(home.settings, tournament.name, plan.rules, dict(plan.limits), None, plan.mirror, system)
    ladder.for_class = True
    return ladder


def _handout(file: Path) -> tuple[str, bytes]:
    if file.is_dir():
        raise ArenaError("A handout is one file, so zip the folder first.")
    if file.stat().st_size > MOST_HANDOUT_MB * 2**20:
        raise ArenaError(f"A handout may have {MOST_HANDOUT_MB} MB. Link to a larger one from the text.")
    return usable_name(file.name), file.read_bytes()


def _facts(assignment: Assignment) -> dict[str, Any]:
    plan, columns = plan_of(assignment.tournament), (*_OWN_COLUMNS, "deadline", "handout_name")
    return {
        **{column: getattr(assignment, column) for column in columns},
        "deals": plan.deals,
        "mirror": plan.mirror,
        "matches": plan.matches,
        **dict(plan.limits),
        "scheme": assignment.tournament.marks,
        "references": [each.name for each in references_of(assignment.tournament)],
    }
