"""The About page with its announcements, and the organiser's forms for writing them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from arena.records.errors import ArenaError
from arena.service import posts
from arena.service.actions import Cursor
from arena.web.caching import CachedRoute
from arena.web.dependencies import CurrentActor, CurrentHome, may
from arena.web.pages.fields import Checkbox, Number, Text
from arena.web.rendering import redirect, render, wants_json

router = APIRouter(route_class=CachedRoute)
_writing = APIRouter(prefix="/organiser")


@dataclass(frozen=True)
class Draft:
    title: Text = ""
    text: Text = ""
    revision: Number = 0
    preview: Checkbox = False


SentDraft = Annotated[Draft, Depends()]


@router.get("/about")
def about_page(request: Request, home: CurrentHome, actor: CurrentActor, before: Cursor = None) -> Response:
    about = posts.about_text(home, actor) if before is None else None
    announcements = posts.list_announcements(home, actor, before)
    return render(request, "site/about.html", about=about, announcements=announcements, before=before)


@_writing.get("/about", dependencies=[may(posts.save_about_text)])
def about_form(request: Request, home: CurrentHome, actor: CurrentActor) -> Response:
    about = posts.about_text(home, actor)
    return _editor(request, Draft("", about.text, about.revision) if about else Draft())


@_writing.post("/about", dependencies=[may(posts.save_about_text)])
def save_about(request: Request, home: CurrentHome, actor: CurrentActor, draft: SentDraft) -> Response:
    return _answer(
        request, draft, lambda: posts.save_about_text(home, actor, draft.text, draft.revision), "It is saved."
    )


@_writing.get("/announcements", dependencies=[may(posts.announce)])
def new_announcement_form(request: Request) -> Response:
    return _editor(request, Draft())


@_writing.post("/announcements", dependencies=[may(posts.announce)])
def announce(request: Request, home: CurrentHome, actor: CurrentActor, draft: SentDraft) -> Response:
    return _answer(request, draft, lambda: posts.announce(home, actor, draft.title, draft.text), "It is announced.")


@_writing.get("/announcements/{post_id}", dependencies=[may(posts.edit_announcement)])
def announcement_form(request: Request, home: CurrentHome, actor: CurrentActor, post_id: int) -> Response:
    post = posts.get_announcement(home, actor, post_id)
    return _editor(request, Draft(post.title or "", post.text, post.revision))


@_writing.post("/announcements/{post_id}", dependencies=[may(posts.edit_announcement)])
def edit_announcement(
    request: Request, home: CurrentHome, actor: CurrentActor, post_id: int, draft: SentDraft
) -> Response:
    def save() -> None:
        posts.edit_announcement(home, actor, post_id, draft.title, draft.text, draft.revision)

    return _answer(request, draft, save, "It is saved.")


@_writing.post("/announcements/{post_id}/remove")
def remove_announcement(request: Request, home: CurrentHome, actor: CurrentActor, post_id: int) -> Response:
    posts.remove_announcement(home, actor, post_id)
    return redirect(request, "/about", "The announcement is removed.")


def _answer(request: Request, draft: Draft, save: Callable[[], object], notice: str) -> Response:
    try:
        if draft.preview:
            posts.clean_text(draft.text)
            return _editor(request, draft)
        save()
    except ArenaError as error:
        # The site's script keeps the form on the screen. Without it, the text has to be sent back.
        if wants_json(request):
            raise
        return _editor(request, draft, str(error))
    return redirect(request, "/about", notice)


def _editor(request: Request, draft: Draft, problem: str = "") -> Response:
    limits = {"longest": posts.LONGEST_TEXT, "news_days": posts.NEWS_DAYS}
    return render(request, "organiser/post.html", 400 if problem else 200, draft=draft, problem=problem, **limits)


router.include_router(_writing)
