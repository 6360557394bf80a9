"""Actors with real accounts."""

from arena.service.accounts.credentials import actor_for
from arena.service.accounts.users import awaiting_account, create_user
from arena.service.bots.owners import user_named
from arena.store.people import Person


def member(home, name, **roles):
    """The actor of this account as it is now. A new account is made if there is none, with no password."""
    with home.db.write() as session:
        if (user := user_named(session, name)) is None:
            user = create_user(session, name, awaiting_account(session, name) or Person())
        for role, value in roles.items():
            setattr(user, role, value)
        return actor_for(session, user)
