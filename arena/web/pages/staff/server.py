"""The organiser's pages for the server itself: its settings, its workers, its upkeep and its history."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from arena.records.text import counted
from arena.service.actions import Cursor
from arena.service.cluster import tokens
from arena.service.cluster.workers import show_workers
from arena.service.history import list_history
from arena.service.operations import actions as upkeep
from arena.service.operations.tasks import Task
from arena.service.site_settings import change_settings, list_settings
from arena.web.archive.action import make_archive
from arena.web.dependencies import CurrentActor, CurrentHome, SignedIn, may
from arena.web.guards.throttled_actions import prove
from arena.web.pages.fields import Checkbox, Text
from arena.web.rendering import public_url, redirect, render, render_secret
from arena.web.tasks import ends, start_task, tasks_of

router = APIRouter(prefix="/organiser")

_HERE = "/organiser/server"


async def _changed_settings(request: Request) -> dict[str, Any]:
    """Only what differs from the page as it was shown, so that an old page undoes nobody's change."""
    form = await request.form()
    keys = [name.removeprefix("was.") for name in form if name.startswith("was.")]
    return {key: str(form.get(key, "")).strip() or None for key in keys if form.get(key) != form[f"was.{key}"]}


@router.get("/server")
def server_page(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    return render(
        request,
        "organiser/server.html",
        settings=list_settings(home, actor),
        tokens=tokens.list_worker_tokens(home, actor),
        workers=show_workers(home, actor),
        retention=upkeep.show_retention(home, actor),
        tasks=[task.view() for task in tasks_of(request).of(actor)],
    )


@router.post("/settings")
def save_settings(
    request: Request,
    home: CurrentHome,
    actor: CurrentActor,
    values: Annotated[dict[str, Any], Depends(_changed_settings)],
) -> Response:
    change_settings(home, actor, values)
    return redirect(request, _HERE, "The settings are in force.")


@router.post("/worker-tokens")
def issue_token(request: Request, home: CurrentHome, actor: CurrentActor, name: Text = "") -> Response:
    new = tokens.issue_token(home, actor, name)
    terms = f"Save it in a file on the worker, and run: arena worker {public_url(request)} --token-file FILE."
    terms += "" if new.has_broker else " This arena has no broker yet, so set broker_url under [cluster] in arena.toml."
    return render_secret(
        request, "organiser/link.html", title=f"A token for {name}", terms=terms, url=new.token, back=_HERE
    )


@router.post("/worker-tokens/{name}/revoke")
def revoke_token(request: Request, home: CurrentHome, actor: CurrentActor, name: str) -> Response:
    revoked = tokens.revoke_token(home, actor, name)
    known = f" Its workers may know cards of {', '.join(revoked.tournaments)}." if revoked.tournaments else ""
    return redirect(request, _HERE, f"{revoked.name} is revoked. Remove its account on the broker too.{known}")


@router.post("/prune")
def prune(request: Request, dry_run: Checkbox = False) -> Response:
    return start_task(request, upkeep.prune, dry_run=dry_run)


@ends(upkeep.prune)
def _pruned(request: Request, task: Task) -> Response:
    counts = ", ".join(counted(count, kind.removesuffix("s")) for kind, count in asdict(task.result).items() if count)
    notice = f"{'To remove' if task.values.get('dry_run') else 'Removed'}: {counts}."
    return redirect(request, _HERE, notice if counts else "Nothing is past its limit.")


@router.post("/backup", dependencies=[may(change_settings)])
def back_up(request: Request, member: SignedIn, password: Text = "") -> Response:
    return start_task(request, upkeep.back_up, prove(request, member, password))


@router.post("/archive")
def archive(request: Request, replays: Text = "200", members_only: Checkbox = False) -> Response:
    return start_task(request, make_archive, replays=replays, members_only=members_only)


@router.get("/history")
def history_page(
    request: Request, home: CurrentHome, actor: CurrentActor, search: str = "", before: Cursor = None
) -> Response:
    events = list_history(home, actor, search, before)
    return render(request, "organiser/history.html", events=events, search=search, before=before)
