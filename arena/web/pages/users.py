"""The organiser's pages for accounts and invitations."""

from fastapi import APIRouter, Depends, Request, Response

from arena.records.errors import ArenaError
from arena.records.text import counted
from arena.service.accounts import invitations, users
from arena.service.accounts.teams import set_team
from arena.service.course.headings import ColumnQuestionError
from arena.service.course.roster import RosterChoices, import_roster, links_csv
from arena.service.names import name_key
from arena.service.reports.bots import list_bots
from arena.service.tournaments.doubts import list_doubts
from arena.web.dependencies import CurrentHome, Member, Organiser, require_organiser
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, Number, Text
from arena.web.pages.file_forms import SheetForm, data_link
from arena.web.pages.sheets import answers_in, ask_about_columns, headings_in
from arena.web.rendering import public_url, redirect, render

router = APIRouter(prefix="/organiser", dependencies=[Depends(require_organiser)])


@router.get("/users")
def users_page(request: Request, home: CurrentHome, organiser: Organiser, search: str = "", after: int = 0) -> Response:
    return render(
        request,
        "organiser/users.html",
        users=users.list_users(home, search, after),
        search=search,
        doubts=len(list_doubts(home, organiser)),
        invitations=invitations.list_invitations(home),
        days=invitations.DEFAULT_DAYS,
    )


@router.post("/users")
def add_user(request: Request, home: CurrentHome, name: Text = "") -> Response:
    return _password_link(request, name, users.add_user(home, name))


@router.get("/users/{name}")
def user_page(request: Request, home: CurrentHome, organiser: Organiser, name: str) -> Response:
    user = users.get_user(home, name)
    return render(request, "organiser/user.html", user=user, bots=list_bots(home, organiser, user.name).items)


@router.post("/users/{name}/reset")
def reset_password(request: Request, home: CurrentHome, organiser: Organiser, name: str) -> Response:
    return _password_link(request, name, users.reset_password(home, _another(organiser, name)))


@router.post("/users/{name}/disable")
def disable_user(request: Request, home: CurrentHome, organiser: Organiser, name: str, reason: Text = "") -> Response:
    users.disable_user(home, _another(organiser, name), reason)
    return redirect(request, link("organiser", "users", name), f"{name} is locked out, and their bots are stopped.")


@router.post("/users/{name}/enable")
def enable_user(request: Request, home: CurrentHome, name: str) -> Response:
    users.enable_user(home, name)
    return redirect(request, link("organiser", "users", name), f"{name} and their bots are back in.")


@router.post("/users/{name}/role")
def set_role(
    request: Request,
    home: CurrentHome,
    asker: Organiser,
    name: str,
    organiser: Checkbox = False,
    assistant: Checkbox = False,
) -> Response:
    users.set_role(home, _another(asker, name), organiser=organiser, assistant=assistant)
    role = "an organiser" if organiser else "an assistant" if assistant else "a member"
    return redirect(request, link("organiser", "users", name), f"{name} is now {role}.")


@router.post("/users/{name}/team")
def change_team(
    request: Request, home: CurrentHome, organiser: Organiser, name: str, team: Text = "", new: Checkbox = False
) -> Response:
    joined = set_team(home, organiser, name, team.strip() or None, new)
    notice = f"{joined.name} is now {', '.join(joined.members)}." if joined else f"{name} is in no team."
    return redirect(request, link("organiser", "users", name), notice)


@router.post("/roster")
def take_roster(request: Request, home: CurrentHome, form: SheetForm) -> Response:
    fields = form.fields
    choices = RosterChoices(
        link=[value for key, value in fields.items() if key.startswith("link-")],
        teams="no_teams" not in fields,
        new_links="new_links" in fields,
        headings=headings_in(fields),
    )
    try:
        result = import_roster(home, form.file.file.read(), public_url(request), choices, apply="apply" in fields)
    except ColumnQuestionError as question:
        return ask_about_columns(request, question, fields)
    response = render(
        request,
        "organiser/roster.html",
        result=result,
        answers=answers_in(fields),
        links=data_link(links_csv(result).encode()),
        days=users.RESET_DAYS,
    )
    response.headers["Cache-Control"] = "no-store"
    return response


@router.post("/invitations")
def invite(
    request: Request, home: CurrentHome, label: Text = "", uses: Number = 1, days: Number = invitations.DEFAULT_DAYS
) -> Response:
    path = invitations.invitation_path(invitations.invite(home, label, uses, days))
    terms = f"{counted(uses, 'person', 'people')} can sign up with it within {counted(days, 'day')}."
    return _secret_link(request, "Your invitation", terms, path)


@router.post("/invitations/{invitation_id}/revoke")
def revoke_invitation(request: Request, home: CurrentHome, invitation_id: int) -> Response:
    invitations.revoke_invitation(home, invitation_id)
    return redirect(request, "/organiser/users", "The invitation is withdrawn.")


def _another(organiser: Member, name: str) -> str:
    """So that the site always keeps an organiser who can sign in."""
    if name_key(name) == name_key(organiser.name):
        raise ArenaError("You cannot do this to your own account.")
    return name


def _password_link(request: Request, name: str, secret: str) -> Response:
    terms = f"They choose their password there. It works once, within {users.RESET_DAYS} days."
    return _secret_link(request, f"A link for {name}", terms, users.reset_path(secret))


def _secret_link(request: Request, title: str, terms: str, path: str) -> Response:
    response = render(request, "organiser/link.html", title=title, terms=terms, url=public_url(request) + path)
    response.headers["Cache-Control"] = "no-store"
    return response
