"""Turns Markdown into HTML that needs nothing which the content security policy forbids.

HTML in the text stays text. Links lead only to web and mail addresses, and nothing is fetched from another site.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup

from arena.records.errors import ArenaError

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_SAFE_SCHEMES = ("http:", "https:", "mailto:", "//")
# A short text can be costly: a table's short rows are filled with cells, and a named link can be used again and again.
_MOST_BLOCK_TOKENS = 20_000
_MOST_ADDRESS_CHARACTERS = 200_000
_TOO_INTRICATE = "This text has too many table cells, list items or long links to be shown. Make it simpler."
# A browser would break the line between a flag's hyphens. Longer code must be free to wrap on a phone.
_SHORT_FLAG = re.compile(r"-.{1,24}")
_SITES_OWN_IDS = ("content", "news", "more-tabs")


class Heading(NamedTuple):
    level: int
    anchor: str
    text: str


@dataclass(frozen=True)
class Rendered:
    html: Markup
    headings: list[Heading]


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        scheme = _SCHEME.match(url.strip())
        return scheme is None or scheme[0].lower() in _SAFE_SCHEMES


class _BoundedTokens(list[Token]):
    def append(self, token: Token) -> None:
        if len(self) >= _MOST_BLOCK_TOKENS:
            raise ArenaError(_TOO_INTRICATE)
        super().append(token)


def _bound_tokens(state: StateCore) -> None:
    state.tokens = _BoundedTokens()


_parser = _Parser("commonmark", {"html": False, "xhtmlOut": False}).enable(["table", "strikethrough"])
_parser.core.ruler.before("block", "bound", _bound_tokens)
_parser.add_render_rule("table_open", lambda *_: '<div class="table-scroll" tabindex="0"><table>\n')
_parser.add_render_rule("table_close", lambda *_: "</table></div>\n")
# It builds its lists of rules at its first use, which two threads must not share.
_parser.render("*ready*")


def render_markdown(
    text: str, address: Callable[[str], str | None], *, top: int = 1, anchors: bool = True, images: bool = False
) -> Rendered:
    """`address` says where a relative link leads, and one that leads nowhere is shown as its words alone.

    The text's largest headings get the level `top`. An image is shown as a link, unless it is relative and `images`
    is set. Raises `ArenaError` for a text that would be far larger as a page.
    """
    tokens = _parser.parse(text)
    links = [child for token in tokens for child in token.children or () if child.type in ("link_open", "image")]
    if sum(len(str(value)) for link in links for value in link.attrs.values()) > _MOST_ADDRESS_CHARACTERS:
        raise ArenaError(_TOO_INTRICATE)
    headings = _arrange_headings(tokens, top, anchors)
    for token in tokens:
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).replace("text-align:", "align-")
        for child in token.children or ():
            if child.type == "code_inline" and _SHORT_FLAG.fullmatch(child.content):
                child.attrs["class"] = "flag"
        if token.children:
            token.children = _with_addresses(token.children, address, images)
    return Rendered(Markup(_parser.renderer.render(tokens, _parser.options, {})), headings)


@lru_cache(maxsize=128)
def post_html(text: str, top: int = 2) -> Markup:
    """An organiser's text. Announcements share a page, so only the About text, at level 2, has anchors."""
    return render_markdown(text, _from_about, top=top, anchors=top == 2).html


def _from_about(target: str) -> str:
    """People leave the scheme off an address that begins with `www.`, which no page of the site does."""
    return f"https://{target}" if target.lower().startswith("www.") else urljoin("/about", target)


def inline_html(text: str) -> Markup:
    """A line of the arena's own, such as a docstring's."""
    return Markup(_parser.renderInline(text))


def _arrange_headings(tokens: list[Token], top: int, anchors: bool) -> list[Heading]:
    opening = [index for index, token in enumerate(tokens) if token.type == "heading_open"]
    largest = min((int(tokens[index].tag[1]) for index in opening), default=top)
    headings, repeats = [], dict.fromkeys(_SITES_OWN_IDS, 1)
    for index in opening:
        start, content, end = tokens[index : index + 3]
        level = min(6, int(start.tag[1]) - largest + top)
        start.tag = end.tag = f"h{level}"
        words = _words(content)
        # As GitHub does, so that the manual's links work in both places.
        slug = re.sub(r"[^\w -]", "", words).lower().replace(" ", "-")
        anchor = f"{slug}-{repeats[slug]}" if slug in repeats else slug
        repeats[slug] = repeats.get(slug, 0) + 1
        if anchors and anchor:
            start.attrs["id"] = anchor
        headings.append(Heading(level, anchor, words))
    return headings


def _words(token: Token) -> str:
    return "".join(child.content for child in token.children or ())


def _with_addresses(tokens: list[Token], address: Callable[[str], str | None], images: bool) -> list[Token]:
    shown: list[Token] = []
    in_link = False
    for token in tokens:
        if token.type == "link_close":
            shown += [token] if in_link else []
            in_link = False
        elif token.type in ("link_open", "image"):
            key = "src" if token.type == "image" else "href"
            written = str(token.attrs[key])
            outside = bool(_SCHEME.match(written))
            token.attrs[key] = target = written if outside else address(written) or ""
            if token.type == "link_open":
                shown += [token] if (in_link := bool(target)) else []
            elif images and target and not outside:
                shown.append(token)
            else:
                shown += _image_as_link(_words(token) or written, "" if in_link else target)
        else:
            shown.append(token)
    return shown


def _image_as_link(label: str, target: str) -> list[Token]:
    words = Token("text", "", 0, content=label)
    return [Token("link_open", "a", 1, {"href": target}), words, Token("link_close", "a", -1)] if target else [words]
