"""What owners do with their bots: upload them, follow their validation, read their output and move them."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from arena.service import competing
from arena.service.accounts.extensions import own_ladders
from arena.service.accounts.teams import move_bot
from arena.service.bots.final_choice import choose_bot
from arena.service.bots.house import HOUSE_BOTS, SEARCHER
from arena.service.competing import MOST_MATCHES
from arena.service.ladders import ladders
from arena.service.reports import bots
from arena.service.reports.leaderboard import leaderboard
from arena.service.reports.logs import bot_logs
from arena.service.reports.status import status
from arena.web.dependencies import CurrentHome, SignedIn
from arena.web.filters import link
from arena.web.guards.throttled_actions import turn_for
from arena.web.pages.fields import Checkbox, OptionalNumber, OptionalText, Text
from arena.web.receiving import AskedAt, most_upload_bytes
from arena.web.rendering import redirect, render

router = APIRouter()

_SUGGESTED_RIVALS = 100
_MATCHES_WITH_OUTPUT = 3


@router.get("/upload")
def upload_page(request: Request, home: CurrentHome, member: SignedIn, bot: str = "", ladder: str = "") -> Response:
    # The organiser can submit for someone after the deadline.
    offered = [
        each
        for each in own_ladders(home, member)
        if each.accepts_entries or (member.organiser and each.state == "open")
    ]
    return render(
        request,
        "site/upload.html",
        bot=bots.get_bot(home, bot, member) if bot else None,
        own_bots=bots.list_bots(home, member, member.name).items,
        chosen_ladder=ladder,
        ladders=offered,
        default_ladder=ladders.get_ladder(home).name,
        most_bytes=most_upload_bytes(home, member, image=False),
        most_image_bytes=most_upload_bytes(home, member, image=True),
    )


@router.get("/bots/{name}/versions/{number}")
def validation_page(request: Request, home: CurrentHome, member: SignedIn, name: str, number: int) -> Response:
    submission = bots.get_submission(home, name, number, member)
    entered = {entry.ladder for entry in submission.entries if entry.state in ("active", "validating")}
    return render(
        request,
        "site/validation.html",
        submission=submission,
        status=status(home, member),
        enterable=[
            each.name for each in own_ladders(home, member) if each.accepts_entries and each.name not in entered
        ],
    )


@router.get("/bots/{name}/logs")
def logs_page(
    request: Request,
    home: CurrentHome,
    member: SignedIn,
    name: str,
    version: int | None = None,
    match: int | None = None,
) -> Response:
    logs = bot_logs(home, member, name, version, match, _MATCHES_WITH_OUTPUT)
    return render(
        request, "site/logs.html", logs=logs, match=match, versions=len(bots.get_bot(home, name, member).versions)
    )


@router.post("/bots/{name}/enter")
def enter(
    request: Request,
    home: CurrentHome,
    member: SignedIn,
    asked_at: AskedAt,
    name: str,
    ladder: OptionalText = None,
    version: OptionalNumber = None,
) -> Response:
    with turn_for(request, member, competing.enter):
        receipt = competing.enter(home, member, name, ladder, version, asked_at)
    return redirect(request, link("bots", receipt.bot, "versions", receipt.version))


@router.post("/bots/{name}/choose")
def choose(
    request: Request,
    home: CurrentHome,
    member: SignedIn,
    name: str,
    ladder: OptionalText = None,
    undo: Checkbox = False,
) -> Response:
    choice = choose_bot(home, member, name, ladder, undo)
    notice = f"{choice.bot} will play in the final." if choice.chosen else "The choice is undone."
    return redirect(request, link("bots", name, ladder=choice.ladder), notice)


@router.post("/bots/{name}/leave")
def leave(
    request: Request, home: CurrentHome, member: SignedIn, asked_at: AskedAt, name: str, ladder: OptionalText = None
) -> Response:
    competing.leave(home, member, name, ladder, asked_at=asked_at)
    return redirect(request, link("bots", name), f"{name} has left the ladder.")


@router.post("/bots/{name}/retire")
def retire(
    request: Request, home: CurrentHome, member: SignedIn, asked_at: AskedAt, name: str, version: OptionalNumber = None
) -> Response:
    competing.retire(home, member, name, version, asked_at=asked_at)
    return redirect(request, link("bots", name), f"{name}{f' v{version}' if version else ''} is retired.")


@router.post("/bots/{name}/rename")
def rename(request: Request, home: CurrentHome, member: SignedIn, name: str, new_name: Text = "") -> Response:
    with turn_for(request, member, competing.rename):
        renamed = competing.rename(home, member, name, new_name)
    return redirect(request, link("bots", renamed.name), "It has its new name.")


@router.post("/bots/{name}/move")
def move(request: Request, home: CurrentHome, member: SignedIn, name: str, to: Text = "") -> Response:
    move_bot(home, member, name, to)
    return redirect(request, link("bots", name), f"Its later versions will belong to {to}.")


@router.get("/challenge")
def challenge_page(
    request: Request, home: CurrentHome, member: SignedIn, bot: str = "", rival: str = "", ladder: str | None = None
) -> Response:
    found = ladders.get_ladder(home, ladder or None)
    listed = [row.bot for row in leaderboard(home, found.name, limit=_SUGGESTED_RIVALS).items]
    own = [each.name for each in bots.list_bots(home, member, member.name).items if each.own]
    return render(
        request,
        "site/challenge.html",
        ladder=found,
        ladder_names=ladders.ladder_names(home, member),
        own=list(dict.fromkeys([*filter(None, [bot]), *own, *(listed if member.organiser else [])])),
        bot=bot,
        rival=rival,
        suggestions=[*listed, *(f"house:{name}" for name in (*HOUSE_BOTS, SEARCHER))],
        most_matches=MOST_MATCHES,
    )


@router.post("/challenge")
def challenge(
    request: Request,
    home: CurrentHome,
    member: SignedIn,
    bots: Annotated[list[str], Form()],
    ladder: OptionalText = None,
    matches: Annotated[int, Form()] = 1,
) -> Response:
    chosen = [name.strip() for name in bots if name.strip()]
    with turn_for(request, member, competing.challenge):
        queued = competing.challenge(home, member, chosen, ladder, matches)
    if matches == 1:
        return redirect(request, link("jobs", queued.id))
    results = link("matches", bot=queued.bots[0], purpose="challenge")
    return redirect(request, results, f"{matches} matches are queued. Each is listed here once it has been played.")
