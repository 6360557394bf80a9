"""Each kind of actor against each kind of right."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from arena.records.errors import NotAllowedError, NotSignedInError, ProofNeededError
from arena.records.owner import NOBODY, Owner
from arena.service.access import ORGANISER, STRANGER, Actor
from arena.service.actions import Role, note
from arena.service.home import Home
from arena.service.tournaments.actions import publish_tournament
from arena.store.operations.history import Event

ADA = Actor("ada", person_id=1, team_id=2)
BO = Actor("bo", person_id=2)
ASSISTANT = Actor("tess", assistant=True, person_id=3)
OLGA = Actor("olga", organiser=True, person_id=4)
ACTORS = (STRANGER, ADA, BO, ASSISTANT, OLGA, ORGANISER)


def refusal(check, *arguments):
    try:
        check(*arguments)
    except (NotAllowedError, ProofNeededError) as error:
        return type(error)
    return None


def let_through(check):
    return [actor for actor in ACTORS if refusal(check, actor) is None]


def action_for(role, **options):
    return replace(publish_tournament, **{"role": role, "submitting": False, "proof": False, **options})


def test_new_bots_are_the_teams_if_there_is_one():
    assert (ADA.owner, BO.owner, ORGANISER.owner) == (Owner(team_id=2), Owner(person_id=2), NOBODY)


@pytest.mark.parametrize(
    ("owner", "own"),
    [(Owner(1), [ADA]), (Owner(2), [BO]), (Owner(team_id=2), [ADA]), (Owner(team_id=1), []), (NOBODY, [])],
)
def test_only_its_owner_and_an_organiser_change_a_bot(owner, own):
    assert let_through(lambda actor: actor.require(owner, "rename it")) == [*own, OLGA, ORGANISER]


@pytest.mark.parametrize(("people", "authors"), [({1}, [ADA]), ({1, 2}, [ADA, BO]), (set(), [])])
def test_only_its_authors_and_the_staff_read_an_upload(people, authors):
    work = SimpleNamespace(person_ids=people)
    assert let_through(lambda actor: actor.require_reading(work, "read it")) == [*authors, ASSISTANT, OLGA, ORGANISER]


@pytest.mark.parametrize(("role", "first"), [(Role.ANYONE, 0), (Role.MEMBER, 1), (Role.STAFF, 3), (Role.ORGANISER, 4)])
def test_a_role_admits_those_who_have_at_least_it(role, first):
    action = action_for(role)
    assert let_through(action.require) == list(filter(action.allows, ACTORS)) == list(ACTORS[first:])
    assert refusal(action.require, STRANGER) is (NotSignedInError if first else None)


@pytest.mark.parametrize(
    ("scope", "submitting", "roles"),
    [
        ("all", False, list(Role)),
        ("compete", False, [Role.ANYONE, Role.MEMBER]),
        ("submit", True, [Role.ANYONE, Role.MEMBER]),
        ("submit", False, [Role.ANYONE]),
    ],
)
def test_a_token_reaches_only_what_it_is_for(scope, submitting, roles):
    actor = replace(OLGA, scope=scope, by_token=True)
    assert [role for role in Role if action_for(role, submitting=submitting).allows(actor)] == roles


def test_an_account_gives_its_password_again_where_that_is_asked():
    proved, action = replace(OLGA, proved=True), action_for(Role.ORGANISER, proof=True)
    assert [refusal(action.require, actor) for actor in (OLGA, proved, ORGANISER)] == [ProofNeededError, None, None]
    tokens = (replace(OLGA, old_token=True), replace(proved, old_token=True), OLGA)
    assert [refusal(actor.require_recent_sign_in) for actor in tokens] == [ProofNeededError, None, None]


@pytest.mark.parametrize(
    ("recorded", "dry_run", "notes", "rows"),
    [(True, False, 0, 1), (True, False, 2, 2), (True, True, 0, 0), (False, False, 0, 0)],
)
def test_a_change_leaves_its_own_rows_in_the_history_or_else_one(arena_home, recorded, dry_run, notes, rows):
    def change(home, actor, dry_run: bool, file: Path):
        with home.db.write() as session:
            for _ in range(notes):
                note(session)
        return file

    action = action_for(Role.MEMBER, function=change, recorded=recorded)
    with closing(Home(arena_home)) as home:
        assert action(home, Actor("ada"), dry_run, arena_home) == arena_home
        with home.db.read() as session:
            assert session.scalars(select(Event.actor)).all() == ["ada"] * rows
