"""A bot's source, highlighted, for its authors and the staff."""

from fastapi import APIRouter, Request, Response
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import find_lexer_class_for_filename

from arena.records.text import printable
from arena.service.assignments.hand_ins import hand_in_stored_as
from arena.service.bots.source_reading import read_source
from arena.web.dependencies import CurrentHome, SignedIn
from arena.web.rendering import render

router = APIRouter()

# Highlighting is slow, and slower still on a file that was made to be.
_MOST_HIGHLIGHTED = 100_000
_LONGEST_LINE = 1_000


@router.get("/bots/{name}/versions/{number}/files")
def source_page(
    request: Request, home: CurrentHome, member: SignedIn, name: str, number: int, path: str | None = None
) -> Response:
    source = read_source(home, member, name, number, path)
    lines = None if source.text is None else _lines(source.path or "", source.text)
    hand_in = hand_in_stored_as(home, member, name)
    return render(
        request, "assignments/source.html", bot=name, number=number, source=source, lines=lines, hand_in=hand_in
    )


def _lines(path: str, text: str) -> list[Markup]:
    plain = [printable(line.expandtabs(4)) for line in text.splitlines()]
    lexer = find_lexer_class_for_filename(path)
    if lexer is None or len(text) > _MOST_HIGHLIGHTED or max(map(len, plain), default=0) > _LONGEST_LINE:
        return list(map(escape, plain))
    marked = highlight("\n".join(plain), lexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in marked.removesuffix("\n").split("\n")]
