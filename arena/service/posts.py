"""What the organiser writes for visitors, in Markdown: the About text, and announcements."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.records.errors import ArenaError, NotFoundError
from arena.service.home import Home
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


def about_text(home: Home) -> PostView | None:
    with home.db.read() as session:
        post = session.scalar(select(Post).where(_IS_ABOUT))
        return _view(post) if post else None


def save_about_text(home: Home, text: str, revision: int) -> None:
    """`revision` is the one that was edited, or 0 if there was none. An empty text removes it."""
    text = clean_text(text)
    with home.db.write() as session:
        if (post := session.scalar(select(Post).where(_IS_ABOUT))) is not None:
            _edit(post, None, text, revision)
            if not text:
                session.delete(post)
        elif text:
            session.add(Post(text=text))


def list_announcements(home: Home, before: int | None = None, limit: int = 20) -> Page[PostView]:
    """Newest first. The page's cursor is the next `before`."""
    older = Post.id < (LARGEST_ID if before is None else max(0, min(before, LARGEST_ID)))
    with home.db.read() as session:
        posts = session.scalars(select(Post).where(~_IS_ABOUT, older).order_by(Post.id.desc()).limit(limit + 1)).all()
        items = [_view(post) for post in posts[:limit]]
        return Page(items=items, next=items[-1].id if len(posts) > limit else None)


def get_announcement(home: Home, post_id: int) -> PostView:
    with home.db.read() as session:
        return _view(_find(session, post_id))


def announce(home: Home, title: str, text: str) -> int:
    post = Post(title=_clean_title(title), text=clean_text(text))
    with home.db.write() as session:
        session.add(post)
        session.flush()
        return post.id


def edit_announcement(home: Home, post_id: int, title: str, text: str, revision: int) -> None:
    title, text = _clean_title(title), clean_text(text)
    with home.db.write() as session:
        _edit(_find(session, post_id), title, text, revision)


def remove_announcement(home: Home, post_id: int) -> None:
    with home.db.write() as session:
        session.delete(_find(session, post_id))


def clean_text(text: str) -> str:
    """`text` as it is stored, or an error if it is too long."""
    text = text.replace("\r\n", "\n").rstrip().lstrip("\n")
    if len(text) > LONGEST_TEXT:
        raise ArenaError(f"The text may have at most {LONGEST_TEXT:,} characters; this one has {len(text):,}.")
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


def _find(session: Session, post_id: int) -> Post:
    post = session.get(Post, post_id) if 0 < post_id <= LARGEST_ID else None
    if post is None or post.title is None:
        raise NotFoundError(f"There is no announcement {post_id}. It may have been removed.")
    return post


def _view(post: Post) -> PostView:
    return PostView.model_validate(post, from_attributes=True)
