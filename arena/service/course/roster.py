"""Makes the accounts match a roster. Nobody is removed, no account is taken over, and no file can give a role."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.base import Record
from arena.records.errors import ArenaError
from arena.records.text import spreadsheet_csv
from arena.service.accounts.users import password_secrets, reset_path
from arena.service.actions import note
from arena.service.bots.owners import account_or_person, described, everyone
from arena.service.course.enrolment import follow_roster
from arena.service.course.headings import named_headings
from arena.service.course.identity import Identity, squashed
from arena.service.course.merging import merge_people
from arena.service.course.people import Fit, identify, identities_of, ids_in_common, learn, names_agree
from arena.service.course.roster_teams import apply_teams
from arena.service.course.sheets import Student, read_sheet
from arena.service.home import Home
from arena.service.names import name_key, numbered, usable_name
from arena.service.views import ApiModel
from arena.store.accounts import Credential, CredentialKind, User
from arena.store.base import now
from arena.store.people import Person, Team
from arena.store.sign_in import Login

_FACTS = {"student_id": "student id", "github": "GitHub name", "canvas": "Canvas id", "moodle": "Moodle number"}
_CHOICE = re.compile(r"([0-9]{1,9})=(.+)")
_NEW = "new"


class RosterChoices(Record):
    link: list[str] = Field(
        default=[], description="Each is ROW=WHO, ROW=new, or the name of an account that the preview offers to link"
    )
    teams: bool = Field(default=True, description="If false, none of these students is in a team")
    new_links: bool = Field(default=False, description="Give a new link to all who have no password yet")
    headings: list[str] = Field(default=[], description="Which column holds a fact, as in name=Nimi")


class Offer(ApiModel):
    who: str = Field(description="A description")
    choice: str = Field(description="What to put in `link`")


class RosterChange(ApiModel):
    account: str
    action: Literal["add", "update"]
    name: str
    student_id: str
    email: str
    team: str | None
    details: list[str] = Field(description="What changes, or needs a look")
    link: str | None = Field(description="Where they choose a password. Null in a dry run, or if they need none")
    could_be: list[Offer] = Field(default=[], description="Those who are taken to be other people, unless linked")


class RosterQuestion(ApiModel):
    student: str
    row: int
    could_be: list[Offer]


class RosterImport(ApiModel):
    applied: bool
    changes: list[RosterChange]
    unchanged: int
    absent: list[str] = Field(description="Accounts from an earlier roster that this one lacks. They are kept")
    skipped: list[str] = Field(description="Those whose role in the file is not a student's, or who are staff here")
    questions: list[RosterQuestion] = Field(default=[], description="Rows that are left out until someone chooses")
    about_teams: str | None = Field(default=None, description="What its teams will share, and how to do without")


def enrolled(session: Session) -> Sequence[Person]:
    """Those whom a roster vouches for. Anyone may have signed up under the name of another."""
    return everyone(session, Person.on_roster.is_(True))


def is_staff(person: Person) -> bool:
    return person.user is not None and (person.user.organiser or person.user.assistant)


def import_roster(home: Home, data: bytes, site: str, choices: RosterChoices, *, apply: bool) -> RosterImport:
    """`site` is the address that the links start with. Without `apply`, the same work is done and then undone."""
    sheet = read_sheet(data, named_headings(choices.headings))
    with home.db.write() as session:
        result, _ = enrol(session, _without_repeats(sheet.students), site if home.site.passwords else None, choices)
        note(session, new={"changed": len(result.changes), "unchanged": result.unchanged})
        if not apply:
            session.rollback()
    changes = result.changes if apply else [each.model_copy(update={"link": None}) for each in result.changes]
    return result.model_copy(update={"applied": apply, "changes": changes, "skipped": sheet.skipped + result.skipped})


def enrol(
    session: Session,
    students: Sequence[Student],
    site: str | None,
    choices: RosterChoices,
    tied: Mapping[int, Person] | None = None,
) -> tuple[RosterImport, dict[Student, Person]]:
    """With no `site`, nobody gets a link. Also returns who each student is.

    A course site's own list gives `tied`: by row, those who are known from it. Its users may choose their names.
    """
    rows = _Rows(session, students, choices.link, tied)
    staff = [person for person in rows.people.values() if is_staff(person)]
    people = {student: person for student, person in rows.people.items() if person not in staff}
    added = {person for person in people.values() if person.user is None}
    details = _take_facts(people, added, rows)
    _give_accounts(session, people)
    wanted = {person: (student.team if choices.teams else "") for student, person in people.items()}
    teams = {person: team for person, team in wanted.items() if team is not None}
    team_news = apply_teams(session, teams, list(rows.people.values()))
    links = _links(session, list(people.values()), choices.new_links) if site else {}
    for person in people.values():
        details[person] += filter(None, [team_news.get(person)])
        details[person] += ["gets a new link"] if person in links and person not in added else []
        if details[person] and person not in added:
            note(session, person.label, new={"changes": details[person]}, people=[person.id])
    changes = [
        _change(person, person in added, details[person], links.get(person), site or "", rows.offers.get(student, []))
        for student, person in people.items()
        if person in added or details[person]
    ]
    listed, moment = {*rows.people.values(), *rows.in_doubt}, now()
    for person in listed:
        person.listed_at = moment
    follow_roster(session)
    result = RosterImport(
        applied=True,
        changes=changes,
        unchanged=len(people) - len(changes),
        absent=[each.user.name for each in rows.known if each.on_roster and each.user and each not in listed],
        skipped=[f"{person.label} (staff here)" for person in staff],
        questions=rows.questions,
        about_teams=_about_teams(wanted, team_news),
    )
    return result, people


def links_csv(result: RosterImport) -> str:
    """For a mail merge."""
    rows = [(each.name, each.email, each.account, each.link) for each in result.changes if each.link]
    return spreadsheet_csv([("name", "email", "account", "link"), *rows])


class _Rows:
    """Who each row is. Only an id, an earlier roster or the organiser can say that it is someone who is known."""

    def __init__(
        self, session: Session, students: Sequence[Student], links: Sequence[str], tied: Mapping[int, Person] | None
    ) -> None:
        self._session = session
        self.known = list(everyone(session))
        self.people: dict[Student, Person] = {}
        self.offers: dict[Student, list[Offer]] = {}
        self.remarks: dict[Person, str] = {}
        self.questions: list[RosterQuestion] = []
        self.in_doubt: set[Person] = set()
        identities = list(map(identities_of, self.known))
        others = {at for at, person in enumerate(self.known) if not person.on_roster}
        wanted = [student.person for student in students]
        fits, alike = identify(wanted, identities, only_by_id=others), self._alike(students, sorted(others))
        chosen = _choices(links, students, alike)
        places, taken = {person: at for at, person in enumerate(self.known)}, set((tied or {}).values())
        for student, fit in zip(students, fits, strict=True):
            if tied and student.row in tied:
                fit = Fit(places[tied[student.row]])
            elif fit.index is not None and (
                (tied is not None and (fit.by_name or self.known[fit.index] in taken))
                or _is_reused_id(student.person, identities[fit.index][0])
            ):
                fit = Fit(could_be=(fit.index,))
            self._place(student, fit, chosen.get(student.row + 1), alike[student])
        self.known = [person for person in self.known if person in session]
        self._require_one_row_each()

    def _alike(self, students: Sequence[Student], others: Sequence[int]) -> dict[Student, list[Person]]:
        """Those on no roster who go by a student's name: accounts, owners, and the senders of files."""
        people = [self.known[at] for at in others if not is_staff(self.known[at])]
        named = [[Identity(name=each.name, account=each.user.name if each.user else each.handle)] for each in people]
        fits = identify([student.person for student in students], named)
        return {
            student: [people[at] for at in (fit.could_be if fit.index is None else [fit.index])]
            for student, fit in zip(students, fits, strict=True)
        }

    def _place(self, student: Student, fit: Fit, choice: str | None, alike: Sequence[Person]) -> None:
        row, person = student.row + 1, None if fit.index is None else self.known[fit.index]
        if choice == _NEW and person and not fit.by_name:
            raise ArenaError(f"Row {row} has an id of {described(person)}, and so cannot be a new person.")
        if choice is None and fit.could_be:
            doubtful = [self.known[at] for at in fit.could_be]
            self.in_doubt.update(doubtful)
            offers = [*_offers(row, doubtful), Offer(who="someone else", choice=f"{row}={_NEW}")]
            self.questions.append(RosterQuestion(student=student.person.label, row=row, could_be=offers))
        elif choice is not None and choice != _NEW:
            self.people[student] = self._linked(row, choice, None if fit.by_name else person)
        elif choice is None and person and person.on_roster:
            self.people[student] = person
            if fit.by_name and student.person.known().keys() != {"name"}:
                self.remarks[person] = "is matched by name, as this file has other ids than the last"
        else:
            self.people[student] = person if person and choice is None else Person(name="", handle="")
            self.offers[student] = _offers(row, [each for each in alike if each is not person])

    def _linked(self, row: int, who: str, by_id: Person | None) -> Person:
        person = account_or_person(self._session, who)
        if is_staff(person):
            raise ArenaError(f"A roster never touches a staff account, so row {row} cannot be {person.label}.")
        if by_id and by_id is not person:
            person = merge_people(self._session, person, by_id, link=True)
        if not person.on_roster:
            self.remarks[person] = "is linked to this student, and will see their work and marks"
        return person

    def _require_one_row_each(self) -> None:
        first: dict[Person, Student] = {}
        for student, person in self.people.items():
            if (earlier := first.setdefault(person, student)) is not student:
                raise ArenaError(f"Rows {earlier.row + 1} and {student.row + 1} are both {described(person)}.")


def _choices(links: Sequence[str], students: Sequence[Student], alike: dict[Student, list[Person]]) -> dict[int, str]:
    """By the rows' numbers."""
    chosen, rows = {}, {student.row + 1 for student in students}
    for link in links:
        if (parts := _CHOICE.fullmatch(link)) and int(parts[1]) in rows:
            chosen[int(parts[1])] = parts[2].strip()
            continue
        fitting = [each for each in students if any(name_key(one.label) == name_key(link) for one in alike[each])]
        if len(fitting) != 1:
            raise ArenaError(f"It is not clear which student to link with {link!r}. Write ROW=ACCOUNT.")
        chosen[fitting[0].row + 1] = link
    return chosen


def _is_reused_id(new: Identity, known: Identity) -> bool:
    """A column of ids may only count the rows, and start from 1 again next year."""
    return not names_agree(new, known) and ids_in_common(new, known) == 1 and not new.canvas


def _offers(row: int, people: Sequence[Person]) -> list[Offer]:
    return [Offer(who=described(each), choice=f"{row}=person:{each.id}") for each in people if not is_staff(each)]


def _take_facts(people: dict[Student, Person], added: set[Person], rows: _Rows) -> dict[Person, list[str]]:
    details = {}
    for student, person in people.items():
        news = learn(person, student.person)
        changed = [f"{_FACTS.get(fact, fact)} becomes {value}" for fact, value in news.items()]
        remark = [rows.remarks[person]] if person in rows.remarks else []
        details[person] = remark + (changed if person.on_roster and person not in added else [])
        person.on_roster = True
    return details


def taken_names(session: Session) -> set[str]:
    """The keys of those that a new account cannot have."""
    taken = {*session.scalars(select(User.key)), *session.scalars(select(Team.key).where(Team.members.any()))}
    return taken | set(map(name_key, session.scalars(select(Person.handle).where(Person.user_id.is_(None)))))


def _give_accounts(session: Session, people: dict[Student, Person]) -> None:
    """Where a name is taken, the student gets another."""
    taken = taken_names(session) | {name_key(usable_name(student.team)) for student in people if student.team}
    for student, person in people.items():
        if person.user is None:
            person.handle = person.handle or numbered(account_name(student.person), taken)
            person.user = User(name=person.handle, key=name_key(person.handle))
            taken.add(person.user.key)
            session.add(person)
    session.flush()


def _links(session: Session, people: Sequence[Person], renew: bool) -> dict[Person, str]:
    usable = select(Credential.user_id).where(Credential.kind == CredentialKind.RESET, Credential.expires_at > now())
    have_one = set() if renew else set(session.scalars(usable))
    # Those who sign in elsewhere need no password.
    have_one |= set(session.scalars(select(User.id).join(Person).join(Login)))
    users = {person: person.user for person in people if person.user and person.user.id not in have_one}
    waiting = {person: user for person, user in users.items() if not user.password_hash and not user.disabled_reason}
    return dict(zip(waiting, password_secrets(session, list(waiting.values())), strict=True))


def _about_teams(wanted: dict[Person, str | None], news: dict[Person, str]) -> str | None:
    if any(wanted[person] for person in news):
        return (
            "The members of a team share the source, output and marks of the bots that they make from now on, and "
            "nothing from before. If these groups are not teams, import the file without teams."
        )
    if any(team is None and person.team for person, team in wanted.items()):
        return "This file has no teams, so these students stay in theirs. To end that, import it without teams."
    return None


def account_name(person: Identity) -> str:
    """Others will see it, so it gives the student id away only if nothing else is known."""
    names = [person.login.partition("@")[0], person.github, person.email.partition("@")[0], person.name]
    revealing = person.student_id if any(map(str.isdigit, person.student_id)) else None
    discreet = (name for name in names if name and not name.isdigit() and not (revealing and revealing in name))
    return usable_name(next(discreet, person.label or "student"))


def _without_repeats(students: Sequence[Student]) -> list[Student]:
    """A student who is in two sections has two rows."""
    first: dict[str, Student] = {}
    kept = []
    for student in students:
        person = student.person
        ids = [f"{fact} {value.casefold()}" for fact, value in person.known().items() if fact != "name"]
        earlier = next((first[key] for key in ids or [squashed(person.name)] if key in first), None)
        if earlier is None:
            first |= dict.fromkeys(ids or [squashed(person.name)], student)
            kept.append(student)
        elif not ids:
            raise ArenaError(
                f"Rows {earlier.row + 1} and {student.row + 1} are both {person.name}. "
                "Remove one, or add a column of student ids or emails to tell them apart."
            )
        elif (earlier.person, earlier.team) != (person, student.team):
            raise ArenaError(f"Rows {earlier.row + 1} and {student.row + 1} have the same id, but differ. Correct one.")
    return kept


def _change(
    person: Person, is_new: bool, details: list[str], secret: str | None, site: str, offers: list[Offer]
) -> RosterChange:
    identity = identities_of(person)[0]
    return RosterChange(
        account=person.label,
        action="add" if is_new else "update",
        name=identity.name,
        student_id=identity.best_id,
        email=identity.email,
        team=person.team.name if person.team else None,
        details=details,
        link=secret and site + reset_path(secret),
        could_be=offers,
    )
