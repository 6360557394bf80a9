"""What the staff do with accounts, invitations and extensions."""

from typing import Annotated

from pydantic import Field

from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import Actor
from arena.service.accounts import extensions, invitations, users
from arena.service.accounts.links import site_link
from arena.service.accounts.views import ExtensionView, InvitationView, UserView
from arena.service.actions import DEFAULT_LIMIT, Cursor, Limit, Role, action
from arena.service.home import Home
from arena.service.ladders.ladders import Deadline
from arena.service.names import name_key
from arena.service.views import ApiModel, Page


class PasswordLink(UserView):
    link: str = Field(description="Where they choose a password. It works once, and is shown only now")


class NewInvitation(ApiModel):
    link: str = Field(description="It is shown only now")
    uses: int
    days: int


@action("users.list", Role.STAFF, "GET /users")
def list_users(
    home: Home, actor: Actor, search: str = "", cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[UserView]:
    """The accounts, oldest first."""
    return users.list_users(home, search, cursor or 0, limit)


@action("users.show", Role.STAFF, "GET /users/{name}")
def show_user(home: Home, actor: Actor, name: str) -> UserView:
    """One account."""
    return users.get_user(home, name)


@action("users.add", Role.ORGANISER, "POST /users", status=201)
def add_user(
    home: Home, actor: Actor, name: str, organiser: bool = False, assistant: bool = False, site_url: str | None = None
) -> PasswordLink:
    """Create an account. The bots that were entered in its name become its own."""
    if organiser:
        actor.require_recent_sign_in()
    return _with_link(home, name, users.add_user(home, name, organiser, assistant), site_url)


@action("users.reset", Role.STAFF, "POST /users/{name}/reset")
def reset_password(home: Home, actor: Actor, name: str, site_url: str | None = None) -> PasswordLink:
    """End a user's password, sessions and tokens. An assistant cannot do this to the staff."""
    user = users.get_user(home, name)
    if (user.organiser or user.assistant) and not actor.organiser:
        raise NotAllowedError("Only the organiser may reset the password of one of the staff.")
    if user.organiser:
        actor.require_recent_sign_in()
    return _with_link(home, name, users.reset_password(home, _another(actor, name)), site_url)


@action("users.disable", Role.ORGANISER, "POST /users/{name}/disable")
def disable_user(
    home: Home, actor: Actor, name: str, reason: Annotated[str, Field(description="They see it at sign-in")] = ""
) -> UserView:
    """Lock a user out, and stop their bots."""
    users.disable_user(home, _another(actor, name), reason)
    return users.get_user(home, name)


@action("users.enable", Role.ORGANISER, "POST /users/{name}/enable")
def enable_user(home: Home, actor: Actor, name: str) -> UserView:
    """Let a disabled user and their bots back in."""
    users.enable_user(home, name)
    return users.get_user(home, name)


@action("users.role", Role.ORGANISER, "POST /users/{name}/role")
def set_role(home: Home, actor: Actor, name: str, organiser: bool = False, assistant: bool = False) -> UserView:
    """Make a user an organiser, an assistant, or with neither a member."""
    if organiser:
        actor.require_recent_sign_in()
    users.set_role(home, _another(actor, name), organiser=organiser, assistant=assistant)
    return users.get_user(home, name)


@action("invitations.list", Role.ORGANISER, "GET /invitations")
def list_invitations(home: Home, actor: Actor) -> list[InvitationView]:
    """Those that can still be used, oldest first."""
    return invitations.list_invitations(home)


@action("invitations.create", Role.ORGANISER, "POST /invitations", status=201)
def invite(
    home: Home,
    actor: Actor,
    label: str = "",
    uses: int = 1,
    days: int = invitations.DEFAULT_DAYS,
    site_url: str | None = None,
) -> NewInvitation:
    """Make a link for signing up."""
    path = invitations.invitation_path(invitations.invite(home, label, uses, days))
    return NewInvitation(link=site_link(home, path, site_url), uses=uses, days=days)


@action("invitations.revoke", Role.ORGANISER, "DELETE /invitations/{invitation_id}")
def revoke_invitation(home: Home, actor: Actor, invitation_id: int) -> None:
    """Withdraw an invitation."""
    invitations.revoke_invitation(home, invitation_id)


@action("ladders.extensions", Role.STAFF, "GET /ladders/{name}/extensions")
def list_extensions(home: Home, actor: Actor, name: str) -> list[ExtensionView]:
    """The later deadlines that users and teams have on a ladder."""
    return extensions.list_extensions(home, name)


@action("ladders.extend", Role.STAFF, "POST /ladders/{name}/extensions")
def set_extension(
    home: Home, actor: Actor, name: str, who: str, deadline: Deadline, time_zone: str | None = None
) -> None:
    """Give a user or a team a later deadline, or with null take it away. By default, it is in the ladder's zone."""
    extensions.set_extension(home, name, who, deadline, time_zone)


def _another(actor: Actor, name: str) -> str:
    """So that the site always keeps an organiser who can sign in."""
    if actor.name is not None and name_key(name) == name_key(actor.name):
        raise ArenaError("You cannot do this to your own account.")
    return name


def _with_link(home: Home, name: str, secret: str, site_url: str | None) -> PasswordLink:
    return PasswordLink(**dict(users.get_user(home, name)), link=site_link(home, users.reset_path(secret), site_url))
