"""Makes the accounts match a roster. Nobody is ever removed, and no file can give a role."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError
from arena.records.text import spreadsheet_csv
from arena.service.accounts.teams import change_teams
from arena.service.accounts.users import create_user, owners_like, password_secret, reset_path
from arena.service.course.identity import Identity, squashed
from arena.service.course.people import identify
from arena.service.course.sheets import Student, read_sheet
from arena.service.home import Home
from arena.service.names import name_key, numbered, usable_name
from arena.service.views import ApiModel
from arena.store.accounts import Credential, CredentialKind, User
from arena.store.base import now

_FACTS = {"student_id": "student id", "github": "GitHub name", "canvas": "Canvas id", "moodle": "Moodle number"}


class RosterChange(ApiModel):
    account: str
    action: Literal["add", "update"]
    name: str
    student_id: str
    email: str
    team: str | None
    details: list[str] = Field(description="What changes, or needs a look")
    link: str | None = Field(description="Where they choose a password. Null in a dry run, or if they need none")


class RosterImport(ApiModel):
    applied: bool
    changes: list[RosterChange]
    unchanged: int
    absent: list[str] = Field(description="Accounts from an earlier roster that this one lacks. They are kept")
    skipped: list[str] = Field(description="Those whose role in the file is not a student's")


def enrolled(session: Session) -> list[User]:
    """The accounts that a roster vouches for. Anyone may have signed up under the name of another."""
    return list(session.scalars(select(User).where(User.person.is_not(None)).order_by(User.id)))


def person_of(user: User) -> Identity:
    return Identity(**user.person or {}, account=user.name)


def import_roster(home: Home, data: bytes, site: str, *, apply: bool) -> RosterImport:
    """`site` is the address that the links start with. Without `apply`, the same work is done and then undone."""
    sheet = read_sheet(data)
    students = _without_repeats(sheet.students)
    with home.db.write() as session:
        known = enrolled(session)
        accounts = _Accounts(session, students)
        users, changes, moves = [], [], {}
        matches = identify([student.person for student in students], list(map(person_of, known)))
        for student, found in zip(students, matches, strict=True):
            if len(found) > 1 or (found and known[found[0]] in users):
                names = " and ".join(known[index].name for index in found)
                raise ArenaError(f"Row {student.row + 1} has an id of {names}, and so has another row or account.")
            user, is_new = (known[found[0]], False) if found else accounts.for_student(student.person)
            users.append(user)
            person = Identity(**user.person or {}).updated(student.person)
            details = [] if is_new else _news(user, person)
            user.person = person.known()
            team = accounts.team(student.team) if student.team else None
            if student.team is not None and name_key(team or "") != name_key(user.team or ""):
                moves[user] = team
                details += _team_news(session, user, team, is_new)
            link = None
            if _needs_a_link(session, user):
                link = site + reset_path(password_secret(session, user))
                details += [] if is_new else ["gets a new link"]
            if is_new or details:
                changes.append((user, is_new, details, link if apply else None))
        change_teams(session, moves)
        result = RosterImport(
            applied=apply,
            changes=[_change(*each) for each in changes],
            unchanged=len(students) - len(changes),
            absent=[user.name for user in known if user not in users],
            skipped=sheet.skipped,
        )
        if not apply:
            session.rollback()
        return result


def links_csv(result: RosterImport) -> str:
    """For a mail merge."""
    rows = [(each.name, each.email, each.account, each.link) for each in result.changes if each.link]
    return spreadsheet_csv([("name", "email", "account", "link"), *rows])


class _Accounts:
    def __init__(self, session: Session, students: Sequence[Student]) -> None:
        self._session = session
        self._users = {user.key: user for user in session.scalars(select(User))}
        teams = [*(user.team for user in self._users.values()), *(student.team for student in students)]
        self._spellings = {_team_key(team): usable_name(team) for team in reversed(teams) if team}
        self._teams = set(map(name_key, self._spellings.values()))

    def team(self, name: str) -> str:
        """As it was first spelled."""
        return self._spellings[_team_key(name)]

    def for_student(self, person: Identity) -> tuple[User, bool]:
        """A new account, or the one of that name if no roster has claimed it. Also whether it is new."""
        wanted = _account_name(person)
        if (user := self._users.get(name_key(wanted))) and user.person is None:
            return user, False
        user = create_user(self._session, numbered(wanted, {*self._users, *self._teams}), organiser=False)
        self._users[user.key] = user
        return user, True


def _team_key(name: str) -> str:
    return name_key(name).rstrip(".")


def _account_name(person: Identity) -> str:
    """Others will see it, so it gives the student id away only if nothing else is known."""
    names = [person.login.partition("@")[0], person.github, person.email.partition("@")[0], person.name]
    revealing = person.student_id if any(map(str.isdigit, person.student_id)) else None
    discreet = (name for name in names if name and not name.isdigit() and not (revealing and revealing in name))
    return usable_name(next(discreet, person.label))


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


def _news(user: User, person: Identity) -> list[str]:
    if user.person is None:
        return ["this account exists already, and will see their marks: check that it is theirs"]
    changed = {fact: value for fact, value in person.known().items() if user.person.get(fact) != value}
    return [f"{_FACTS.get(fact, fact)} becomes {value}" for fact, value in changed.items()]


def _team_news(session: Session, user: User, team: str | None, is_new: bool) -> list[str]:
    if team is None:
        return [f"leaves {user.team}"]
    if owners_like(session, team):
        return [f"joins {team}, and will see its earlier bots and marks"]
    return [] if is_new else [f"joins {team}"]


def _needs_a_link(session: Session, user: User) -> bool:
    usable = (Credential.user_id == user.id, Credential.kind == CredentialKind.RESET, Credential.expires_at > now())
    is_locked_out = user.password_hash is None and user.disabled_reason is None
    return is_locked_out and not session.scalar(select(exists().where(*usable)))


def _change(user: User, is_new: bool, details: list[str], link: str | None) -> RosterChange:
    person = person_of(user)
    return RosterChange(
        account=user.name,
        action="add" if is_new else "update",
        name=person.name,
        student_id=person.best_id,
        email=person.email,
        team=user.team,
        details=details,
        link=link,
    )
