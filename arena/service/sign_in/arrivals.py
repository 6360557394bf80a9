"""Finds or makes the account of someone whom a provider or a course site vouches for."""

from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import Actor
from arena.service.accounts.credentials import require_admitted
from arena.service.accounts.settings import SiteSettings
from arena.service.accounts.users import password_secret, reset_path
from arena.service.bots.owners import everyone
from arena.service.course.identity import Identity
from arena.service.course.people import Fit, identify, identities_of, learn
from arena.service.course.roster import account_name, is_staff, taken_names
from arena.service.home import Home
from arena.service.names import name_key, numbered
from arena.store.accounts import User
from arena.store.people import Person
from arena.store.sign_in import Login


class SignInError(ArenaError):
    """Its message names the cause, and is for the one who tried to sign in."""


class UnreachableError(SignInError):
    """The provider or the course site is down, or answers nonsense."""


class PasswordNeededError(SignInError):
    def __init__(self, account: str) -> None:
        super().__init__("You have an account here already. Give its password once, to connect the two.")
        self.account = account


@dataclass(frozen=True)
class Arrival:
    issuer: str
    subject: str
    trusted: Identity
    """The ids that can tie them to a student."""
    said: Identity
    """All that is said of them, some of which they may have chosen themselves."""
    from_a_course: bool = False
    holder_id: int | None = field(default=None, kw_only=True)
    """The person whose account they have shown to be theirs."""


def arrive(session: Session, site: SiteSettings, arrival: Arrival) -> Login:
    """Its person has an account that may sign in."""
    login = session.scalar(select(Login).filter_by(issuer=arrival.issuer, subject=arrival.subject))
    if login and arrival.holder_id not in (None, login.person_id):
        raise SignInError("This sign-in belongs to another account here. The organiser can merge the two.")
    if login is None:
        known = session.get_one(Person, arrival.holder_id) if arrival.holder_id else _student(session, arrival)
        if known and session.scalar(select(Login.id).filter_by(issuer=arrival.issuer, person_id=known.id)):
            raise SignInError("The account that seems to be yours has another sign-in already. Tell the organiser.")
        is_own = known is None or arrival.holder_id is not None
        login = Login(person=known or _newcomer(site, arrival), issuer=arrival.issuer, subject=arrival.subject)
        login.of_account = is_own
        session.add(login)
    person, login.used = login.person, True
    person.invited = person.invited or arrival.from_a_course
    if person.user is None:
        name = numbered(account_name(arrival.said.updated(arrival.trusted)), taken_names(session))
        person.user = User(name=name, key=name_key(name))
    session.flush()
    require_admitted(session, site, person.user)
    return login


def _student(session: Session, arrival: Arrival) -> Person | None:
    people = everyone(session)
    known = list(map(identities_of, people))
    by_email = Identity(email=arrival.said.email)
    fit, hint = (identify([each], known, only_by_id=range(len(known)))[0] for each in (arrival.trusted, by_email))
    if fit.could_be:
        raise SignInError(
            "Your ids do not agree with the roster's, so it is not clear who you are. Tell the organiser."
        )
    if (index := hint.index if fit == Fit() else fit.index) is None:
        return None
    person = people[index]
    if person.user and person.user.password_hash is not None:
        raise PasswordNeededError(person.user.name)
    if is_staff(person):
        raise SignInError("Your ids are those of a staff account, which this sign-in cannot open. Ask the organiser.")
    if fit.index is None:
        advice = "import the roster from the course site" if arrival.from_a_course else "name a claim to trust"
        raise SignInError(
            f"A student here has your email address, but it may not be verified. Ask the organiser to {advice}."
        )
    return person


def _newcomer(site: SiteSettings, arrival: Arrival) -> Person:
    if site.signup != "open" and not arrival.from_a_course:
        raise NotAllowedError("You are not on the roster, and accounts here are by invitation. Ask the organiser.")
    # A roster that comes later finds them by these ids.
    learn(person := Person(name=arrival.said.name if arrival.from_a_course else "", handle=""), arrival.trusted)
    return person


def sign_in(home: Home, arrival: Arrival) -> str:
    """Returns their account's name."""
    with home.db.write() as session:
        return arrive(session, home.site, arrival).person.label


def password_link(home: Home, actor: Actor, arrival: Arrival) -> str:
    """For one who has no password, and has just shown the provider again who they are."""
    with home.db.write() as session:
        login = session.scalar(select(Login).filter_by(issuer=arrival.issuer, subject=arrival.subject))
        user = login.person.user if login and login.person_id == actor.person_id else None
        if user is None or user.password_hash is not None:
            raise SignInError("This sign-in is not that of your account, or the account has a password already.")
        return reset_path(password_secret(session, user))


def has_provider_login(home: Home, actor: Actor) -> bool:
    with home.db.read() as session:
        theirs = select(Login.id).where(Login.person_id == actor.person_id, ~Login.issuer.startswith("site:"))
        return session.scalar(theirs.limit(1)) is not None
