"""An action is a use case that the commands, the API and the site all reach. Declare one with `@action`.

Its function takes the home, the actor and then its request. Calling it checks the actor's role, validates the request
against the parameters' annotations, and leaves a row in the history. Three kinds of parameter are special:

- A `Path` is a file or folder of the sender's. It never comes from text, so a request cannot name a server's file.
- An `Output` is where the action writes a file for the sender.
- `asked_at`, `progress` and `site_url` are given by whoever runs the action, and are no part of the request.
"""

import inspect
import pkgutil
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Concatenate, Generic, Literal, ParamSpec, TypeVar, get_args

from pydantic import BaseModel, Field, create_model
from pydantic_core import to_jsonable_python

import arena.service
from arena.records.base import Record
from arena.records.errors import NotAllowedError, NotSignedInError, PlatformError, ProofNeededError
from arena.service.access import Actor
from arena.service.home import Home
from arena.service.settings import checked

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

_Request = ParamSpec("_Request")
_Result = TypeVar("_Result")

Output = Annotated[Path, "output"]
Progress = Callable[[str], None]
_FROM_THE_RUNNER = ("asked_at", "progress", "site_url")


def no_progress(_: str) -> None:
    """For when nobody follows it."""


DEFAULT_LIMIT, MOST_ON_A_PAGE = 50, 500
Limit = Annotated[int, Field(ge=1, le=MOST_ON_A_PAGE, description="Items on a page")]
Cursor = Annotated[int | None, Field(ge=0, description="The `next` of the page before")]


@dataclass(frozen=True)
class Attachment:
    """A result that is a file, and small enough for memory."""

    data: bytes
    name: str = ""


class Role(Enum):
    """The least that an action needs. Whether a bot is the actor's own is for the action to check."""

    ANYONE = "anyone"
    MEMBER = "anyone who is signed in"
    STAFF = "the organiser and assistants"
    ORGANISER = "the organiser"


@dataclass(frozen=True, eq=False)
class Action(Generic[_Request, _Result]):
    function: Callable[Concatenate[Home, Actor, _Request], _Result]
    name: str
    role: Role
    method: str
    path: str
    status: int
    recorded: bool
    long: bool
    cached: bool
    submitting: bool
    proof: bool
    throttle: Literal["uploads", "challenges"] | None

    def __call__(self, home: Home, actor: Actor, /, *args: _Request.args, **kwargs: _Request.kwargs) -> _Result:
        return self.run(home, actor, self.named(*args, **kwargs))

    def run(self, home: Home, actor: Actor, values: Mapping[str, Any]) -> _Result:
        self.require(actor)
        request = checked(self.request, {key: value for key, value in values.items() if key not in self._unchecked})
        arguments = dict(request) | {key: values[key] for key in self._unchecked if key in values}
        with acting(self.name, actor) as doing:
            function: Callable[..., _Result] = self.function
            result = function(home, actor, **arguments)
            if self.recorded and not doing.noted and not arguments.get("dry_run"):
                # It is done by now, and a backup must not fail because the database's own disk is full.
                with suppress(PlatformError), home.db.write() as session:
                    note(session)
        return result

    def allows(self, actor: Actor) -> bool:
        return self._refusal(actor) is None

    def require(self, actor: Actor) -> None:
        if refusal := self._refusal(actor):
            raise refusal
        if self.proof and actor.name is not None and not actor.proved:
            raise ProofNeededError

    def named(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """A call's arguments, after the home and the actor, by name."""
        return dict(inspect.Signature(list(self.parameters.values())).bind(*args, **kwargs).arguments)

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.function).parameters.items())[2:])

    @cached_property
    def request(self) -> type[BaseModel]:
        """All that is sent as text or JSON."""
        fields: dict[str, Any] = {
            name: (each.annotation, ... if each.default is each.empty else each.default)
            for name, each in self.parameters.items()
            if name not in self._unchecked
        }
        return create_model(re.sub(r"\W|_", "", self.name.title()), __base__=Record, **fields)

    @property
    def result(self) -> Any:
        return inspect.signature(self.function).return_annotation

    @cached_property
    def files(self) -> list[str]:
        """The parameters that are files of the sender's."""
        return [name for name, each in self.parameters.items() if name != self.output and _has_path(each.annotation)]

    @cached_property
    def output(self) -> str | None:
        return next((name for name, each in self.parameters.items() if each.annotation == Output), None)

    @property
    def in_path(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @cached_property
    def _unchecked(self) -> set[str]:
        return {name for name in self.parameters if name in (*self.files, self.output, *_FROM_THE_RUNNER)}

    def _refusal(self, actor: Actor) -> NotAllowedError | None:
        if self.role is Role.ANYONE:
            return None
        if actor.name is None and not actor.organiser:
            return NotSignedInError("Sign in first.")
        if actor.scope == "submit" and not self.submitting:
            return NotAllowedError("This token is only for submitting bots.")
        if self.role is Role.MEMBER:
            return None
        if not (actor.organiser if self.role is Role.ORGANISER else actor.staff):
            return NotAllowedError(f"Only {self.role.value} may do this.")
        if actor.scope != "all":
            return NotAllowedError("This token cannot manage the arena. Log in again, or make a token that can.")
        return None


_declared: dict[str, Action[..., Any]] = {}


def action(
    name: str,
    role: Role,
    route: str,
    *,
    status: int = 200,
    recorded: bool | None = None,
    long: bool = False,
    cached: bool = False,
    submitting: bool = False,
    proof: bool = False,
    throttle: Literal["uploads", "challenges"] | None = None,
) -> Callable[[Callable[Concatenate[Home, Actor, _Request], _Result]], Action[_Request, _Result]]:
    """`route` is its method and its path under /api/v1, and the function's docstring describes it there.

    All but a GET are `recorded` in the history, unless they are a `dry_run`. On a server, a `long` one runs in the
    background, and the answers of a `cached` one are kept until the arena changes. A token that is only for
    `submitting` reaches no other that needs an account. One that needs `proof` asks for the password again.
    `throttle` names the hourly limit that a member's call uses.
    """
    method, path = route.split()
    recorded = method != "GET" if recorded is None else recorded

    def declare(function: Callable[Concatenate[Home, Actor, _Request], _Result]) -> Action[_Request, _Result]:
        declared = Action(
            function, name, role, method, path, status, recorded, long, cached, submitting, proof, throttle
        )
        if _declared.setdefault(name, declared) is not declared:
            raise ValueError(f"Two actions are named {name}.")
        return declared

    return declare


def all_actions() -> Mapping[str, Action[..., Any]]:
    """By name. It imports the whole service, which a command has no need to do."""
    for module in pkgutil.walk_packages(arena.service.__path__, "arena.service."):
        # Neither declares any, and the pool needs the extra `cluster`.
        if not module.name.startswith(("arena.service.authoring.", "arena.service.cluster.pool")):
            import_module(module.name)
    return dict(sorted(_declared.items()))


@dataclass
class _Doing:
    action: str
    actor: Actor
    noted: bool = False


_doing: ContextVar[_Doing] = ContextVar("doing")


@contextmanager
def acting(name: str, actor: Actor) -> Iterator[_Doing]:
    """Within the block, `note` writes under this name. Only a use case that cannot be declared needs to say so."""
    outer, doing = _doing.get(None), _Doing(name, actor)
    token = _doing.set(doing)
    try:
        yield doing
    finally:
        _doing.reset(token)
    if outer and doing.noted:
        outer.noted = True


def note(
    session: "Session",
    subject: str | None = None,
    *,
    old: Mapping[str, Any] | None = None,
    new: Mapping[str, Any] | None = None,
    people: Iterable[int | None] = (),
) -> None:
    """Write the running action's row of the history, in the transaction that makes the change. It may have several.

    What is the same in `old` and `new` is left out. Give the ids of all the `people` whom the subject or the values
    tell of, so that erasing one clears them. Never give a secret. What no action asked for is not noted.
    """
    if (doing := _doing.get(None)) is None:
        return
    # Imported here, so that a command which only asks a server loads no database.
    from arena.store.operations.history import Event, EventPerson

    before, after = to_jsonable_python(old or {}), to_jsonable_python(new or {})
    same = {key for key in before.keys() & after.keys() if before[key] == after[key]}
    session.add(
        Event(
            action=doing.action,
            actor=doing.actor.name,
            actor_id=doing.actor.person_id,
            subject=subject,
            old={key: value for key, value in before.items() if key not in same},
            new={key: value for key, value in after.items() if key not in same},
            people=[EventPerson(person_id=each) for each in set(people) if each is not None],
        )
    )
    doing.noted = True


def _has_path(annotation: Any) -> bool:
    return annotation is Path or any(map(_has_path, get_args(annotation)))
