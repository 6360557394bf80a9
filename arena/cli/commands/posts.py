"""`arena posts`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.calling import call, every
from arena.cli.display.output import JsonFlag, print_json, print_table, say
from arena.cli.questions import YesFlag, ask_first
from arena.records.errors import ArenaError
from arena.records.saved_text import saved_text
from arena.service import posts
from arena.service.posts import PostView

app = typer.Typer(help="Write announcements and the site's About text, in Markdown.")

Id = Annotated[int, typer.Argument(metavar="ID", help="The announcement's id, from `arena posts list`.")]
Text = Annotated[str | None, typer.Option("--text", help="The text itself.")]
File = Annotated[Path | None, typer.Option("--file", metavar="FILE", help="A file that holds the text.")]


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List the announcements, newest first."""
    found = list(every(posts.list_announcements))
    if as_json:
        print_json(found)
    elif found:
        rows = [[each.id, f"{each.created_at.astimezone():%Y-%m-%d %H:%M}", each.title] for each in found]
        print_table([">Id", "Announced", "Title"], rows)
    else:
        say("Nothing has been announced.")


@app.command()
def show(post_id: Id, as_json: JsonFlag = False) -> None:
    """Print an announcement."""
    _print(call(posts.get_announcement, post_id), as_json)


@app.command()
def announce(
    title: Annotated[str, typer.Argument(help="Its title, which is shown above every page while it is new.")],
    text: Text = None,
    file: File = None,
    as_json: JsonFlag = False,
) -> None:
    """Make an announcement."""
    _print(call(posts.announce, title, _given(text, file) or ""), as_json)


@app.command()
def edit(
    post_id: Id,
    title: Annotated[str | None, typer.Option(help="Its new title.")] = None,
    text: Text = None,
    file: File = None,
    as_json: JsonFlag = False,
) -> None:
    """Change an announcement's title or text."""
    old, new = call(posts.get_announcement, post_id), _given(text, file)
    title, text = title or old.title or "", old.text if new is None else new
    _print(call(posts.edit_announcement, post_id, title, text, old.revision), as_json)


@app.command()
def remove(post_id: Id, yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Remove an announcement for good."""
    post = call(posts.get_announcement, post_id)
    ask_first(f"Remove the announcement {post.title!r}?", yes)
    call(posts.remove_announcement, post_id)
    print_json(post) if as_json else say("The announcement is removed.")


@app.command()
def about(text: Text = None, file: File = None, as_json: JsonFlag = False) -> None:
    """Print the About text, or replace it. An empty text removes it."""
    post = call(posts.about_text)
    if (new := _given(text, file)) is not None:
        post = call(posts.save_about_text, new, post.revision if post else 0)
    _print(post, as_json)


def _given(text: str | None, file: Path | None) -> str | None:
    if file and text is not None:
        raise ArenaError("Give either --text or --file.")
    try:
        return saved_text(file.read_bytes()) if file else text
    except ValueError as error:
        raise ArenaError(f"{file} {error}") from None


def _print(post: PostView | None, as_json: bool) -> None:
    if as_json:
        print_json(post)
        return
    if post and post.title:
        say(f"Announcement {post.id}: {post.title}", "bold")
    say(post.text if post else "There is no About text.")
