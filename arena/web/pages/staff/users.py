"""The staff's pages for accounts and invitations."""

from typing import Annotated, Any

from fastapi import APIRouter, Request, Response

from arena.records.text import counted
from arena.service.accounts import actions, invitations, users
from arena.service.accounts.teams import set_team
from arena.service.actions import Cursor
from arena.service.course.actions import take_roster
from arena.service.course.headings import ColumnQuestionError
from arena.service.course.roster import RosterImport, links_csv
from arena.service.course.tables import MOST_BYTES
from arena.service.operations.tasks import Task
from arena.service.reports.bots import list_bots
from arena.service.tournaments.entering.doubts import list_doubts
from arena.web.dependencies import CurrentActor, CurrentHome
from arena.web.filters import link
from arena.web.pages.fields import Checkbox, Number, Text
from arena.web.pages.staff.file_forms import FileForm, data_link, file_form
from arena.web.pages.staff.sheets import answers_in, ask_about_columns, headings_in
from arena.web.rendering import public_url, redirect, render, render_secret
from arena.web.tasks import ends, start_task

router = APIRouter(prefix="/organiser")

_USERS_ON_A_PAGE = 100
_RosterForm = Annotated[FileForm, file_form(take_roster, MOST_BYTES)]


@router.get("/users")
def users_page(
    request: Request, home: CurrentHome, actor: CurrentActor, search: str = "", after: Cursor = None
) -> Response:
    return render(
        request,
        "organiser/users.html",
        users=actions.list_users(home, actor, search, after, _USERS_ON_A_PAGE),
        search=search,
        doubts=len(list_doubts(home, actor)),
        invitations=actions.list_invitations(home, actor) if actor.organiser else [],
        days=invitations.DEFAULT_DAYS,
    )


@router.post("/users")
def add_user(request: Request, home: CurrentHome, actor: CurrentActor, name: Text = "") -> Response:
    return _password_link(request, actions.add_user(home, actor, name, site_url=public_url(request)))


@router.get("/users/{name}")
def user_page(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    user = actions.show_user(home, actor, name)
    return render(request, "organiser/user.html", user=user, bots=list_bots(home, actor, user.name).items)


@router.post("/users/{name}/reset")
def reset_password(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    return _password_link(request, actions.reset_password(home, actor, name, public_url(request)))


@router.post("/users/{name}/disable")
def disable_user(request: Request, home: CurrentHome, actor: CurrentActor, name: str, reason: Text = "") -> Response:
    actions.disable_user(home, actor, name, reason)
    return redirect(request, link("organiser", "users", name), f"{name} is locked out, and their bots are stopped.")


@router.post("/users/{name}/enable")
def enable_user(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    actions.enable_user(home, actor, name)
    return redirect(request, link("organiser", "users", name), f"{name} and their bots are back in.")


@router.post("/users/{name}/role")
def set_role(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    name: str,
    organiser: Checkbox = False,
    assistant: Checkbox = False,
) -> Response:
    actions.set_role(home, actor, name, organiser, assistant)
    role = "an organiser" if organiser else "an assistant" if assistant else "a member"
    return redirect(request, link("organiser", "users", name), f"{name} is now {role}.")


@router.post("/users/{name}/team")
def change_team(
    request: Request, home: CurrentHome, actor: CurrentActor, name: str, team: Text = "", new: Checkbox = False
) -> Response:
    joined = set_team(home, actor, name, team.strip() or None, new)
    notice = f"{joined.name} is now {', '.join(joined.members)}." if joined else f"{name} is in no team."
    return redirect(request, link("organiser", "users", name), notice)


@router.post("/roster")
def import_roster(request: Request, home: CurrentHome, actor: CurrentActor, form: _RosterForm) -> Response:
    fields = form.fields
    asked: dict[str, Any] = {
        "roster": form.file,
        "link": [value for key, value in fields.items() if key.startswith("link-")],
        "teams": "no_teams" not in fields,
        "new_links": "new_links" in fields,
        "headings": headings_in(fields),
        "site_url": public_url(request),
    }
    try:
        if "apply" in fields:
            return start_task(request, take_roster, **asked)
        return _roster_page(request, take_roster(home, actor, **asked, dry_run=True), answers_in(fields))
    except ColumnQuestionError as question:
        return ask_about_columns(request, question, fields)


@ends(take_roster)
def _imported(request: Request, task: Task) -> Response:
    return _roster_page(request, task.result, {})


def _roster_page(request: Request, result: RosterImport, answers: dict[str, str]) -> Response:
    links = data_link(links_csv(result).encode())
    return render_secret(
        request, "organiser/roster.html", result=result, answers=answers, links=links, days=users.RESET_DAYS
    )


@router.post("/invitations")
def invite(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    label: Text = "",
    uses: Number = 1,
    days: Number = invitations.DEFAULT_DAYS,
) -> Response:
    made = actions.invite(home, actor, label, uses, days, public_url(request))
    terms = f"{counted(uses, 'person', 'people')} can sign up with it within {counted(days, 'day')}."
    return _secret_link(request, "Your invitation", terms, made.link)


@router.post("/invitations/{invitation_id}/revoke")
def revoke_invitation(request: Request, home: CurrentHome, actor: CurrentActor, invitation_id: int) -> Response:
    actions.revoke_invitation(home, actor, invitation_id)
    return redirect(request, "/organiser/users", "The invitation is withdrawn.")


def _password_link(request: Request, user: actions.PasswordLink) -> Response:
    terms = f"They choose their password there. It works once, within {users.RESET_DAYS} days."
    return _secret_link(request, f"A link for {user.name}", terms, user.link)


def _secret_link(request: Request, title: str, terms: str, url: str) -> Response:
    return render_secret(request, "organiser/link.html", title=title, terms=terms, url=url, back="/organiser/users")
