"""What the organiser writes for visitors, in Markdown: the About text, and announcements."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotFoundError
from arena.service.access import Actor
from arena.service.actions import Cursor, Limit, Role, action, note
from arena.service.home import Home
from arena.service.markdown import post_html
from arena.service.views import ApiModel, Page
from arena.store.base import LARGEST_ID, now
from arena.store.posts import Post

# A form with this many of the widest characters still fits the site's limit on a request.
LONGEST_TEXT = 20_000
LONGEST_TITLE = 120
NEWS_DAYS = 14

_IS_ABOUT = Post.title.is_(None)


class PostView(ApiModel):
    id: int
    title: str | None
    text: str
    revision: int
    created_at: datetime
    edited_at: datetime | None


@dataclass(frozen=True)
class News:
    """What every page needs to know."""

    any_posts: bool = False
    latest: PostView | None = None
    """The newest announcement, while it is new."""


def news(home: Home) -> News:
    with home.db.read() as session:
        recent = select(Post).where(~_IS_ABOUT, Post.created_at > now() - timedelta(days=NEWS_DAYS))
        latest = session.scalar(recent.order_by(Post.id.desc()).limit(1))
        return News(session.scalar(select(Post.id).limit(1)) is not None, _view(latest) if latest else None)


@action("posts.about", Role.ANYONE, "GET /about-text")
def about_text(home: Home, actor: Actor) -> PostView | None:
    """What the organiser says of the contest, or null."""
    with home.db.read() as session:
        post = session.scalar(select(Post).where(_IS_ABOUT))
        return _view(post) if post else None


@action("posts.save-about", Role.ORGANISER, "POST /about-text")
def save_about_text(home: Home, actor: Actor, text: str, revision: int) -> PostView | None:
    """Replace the About text. `revision` is the one that was edited, or 0. An empty text removes it."""
    text = clean_text(text)
    with home.db.write() as session:
        if (post := session.scalar(select(Post).where(_IS_ABOUT))) is not None:
            _edit(post, None, text, revision)
            if not text:
                session.delete(post)
        elif text:
            session.add(post := Post(text=text))
        if post:
            _note(session, post)
    return about_text(home, actor)


@action("posts.list", Role.ANYONE, "GET /announcements")
def list_announcements(home: Home, actor: Actor, cursor: Cursor = None, limit: Limit = 20) -> Page[PostView]:
    """The announcements, newest first."""
    older = Post.id < (LARGEST_ID if cursor is None else min(cursor, LARGEST_ID))
    with home.db.read() as session:
        posts = session.scalars(select(Post).where(~_IS_ABOUT, older).order_by(Post.id.desc()).limit(limit + 1)).all()
        items = [_view(post) for post in posts[:limit]]
        return Page(items=items, next=items[-1].id if len(posts) > limit else None)


@action("posts.show", Role.ANYONE, "GET /announcements/{post_id}")
def get_announcement(home: Home, actor: Actor, post_id: int) -> PostView:
    """One announcement."""
    with home.db.read() as session:
        return _view(_find(session, post_id))


@action("posts.announce", Role.ORGANISER, "POST /announcements", status=201)
def announce(home: Home, actor: Actor, title: str, text: str = "") -> PostView:
    """Make an announcement, in Markdown."""
    post = Post(title=_clean_title(title), text=clean_text(text))
    with home.db.write() as session:
        session.add(post)
        session.flush()
        _note(session, post)
        return _view(post)


@action("posts.edit", Role.ORGANISER, "POST /announcements/{post_id}")
def edit_announcement(home: Home, actor: Actor, post_id: int, title: str, text: str, revision: int) -> PostView:
    """Change an announcement. `revision` is the one that was edited."""
    title, text = _clean_title(title), clean_text(text)
    with home.db.write() as session:
        _edit(post := _find(session, post_id), title, text, revision)
        _note(session, post)
        return _view(post)


@action("posts.remove", Role.ORGANISER, "DELETE /announcements/{post_id}")
def remove_announcement(home: Home, actor: Actor, post_id: int) -> None:
    """Remove an announcement for good."""
    with home.db.write() as session:
        session.delete(post := _find(session, post_id))
        _note(session, post)


def clean_text(text: str) -> str:
    """`text` as it is stored, or an error if it is too long or could not be shown."""
    text = text.replace("\r\n", "\n").rstrip().lstrip("\n")
    if len(text) > LONGEST_TEXT:
        raise ArenaError(f"The text may have at most {LONGEST_TEXT:,} characters; this one has {len(text):,}.")
    post_html(text)
    return text


def _clean_title(title: str) -> str:
    title = " ".join(title.split())
    if not title:
        raise ArenaError("An announcement needs a title.")
    if len(title) > LONGEST_TITLE:
        raise ArenaError(f"The title may have at most {LONGEST_TITLE} characters; this one has {len(title):,}.")
    return title


def _edit(post: Post, title: str | None, text: str, revision: int) -> None:
    if (post.title, post.text) == (title, text):
        return
    if post.revision != revision:
        raise ArenaError(
            "This text has been changed since you opened it, so yours is not saved. "
            "Open this page again in another tab, and copy your changes there."
        )
    post.title, post.text, post.revision, post.edited_at = title, text, revision + 1, now()


def _note(session: Session, post: Post) -> None:
    # A post may name anyone, and erasing them could not find that here. So its words stay out of the history.
    note(session, "The About text" if post.title is None else f"Announcement {post.id}")


def _find(session: Session, post_id: int) -> Post:
    post = session.get(Post, post_id) if 0 < post_id <= LARGEST_ID else None
    if post is None or post.title is None:
        raise NotFoundError(f"There is no announcement {post_id}. It may have been removed.")
    return post


def _view(post: Post) -> PostView:
    return PostView.model_validate(post, from_attributes=True)
