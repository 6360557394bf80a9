"""Rewrites one of the site's pages so that it works as a file."""

import hashlib
from collections.abc import Callable, Sequence
from html import escape
from html.parser import HTMLParser

_Attributes = dict[str, str | None]

_EMPTY_TAGS = frozenset({"br", "hr", "img", "input", "link", "meta", "wbr"})
_FORM_PARTS = frozenset({"button", "input", "label", "select", "textarea"})
# A link that looks like one of these is no part of a sentence, so it goes if it leads nowhere.
_CONTROLS = frozenset({"button", "small", "badge"})
_POLICY = "default-src 'none'; script-src 'nonce-{}'; style-src 'self' file:; img-src 'self' file:; base-uri 'none'"


def static_page(
    page: str, locate: Callable[[str], str | None], script_for: Callable[[Sequence[str]], str], packed: str = ""
) -> str:
    """`locate` gives a link's new target, or None if the archive lacks it. `script_for` gives the one script that
    stands for the page's modules. `packed` is the match for the page's viewer.

    Forms' controls and whatever has the attribute `data-server-only` are left out.
    """
    # No text in the page can hold the page's own hash.
    rewriter = _Rewriter(locate, script_for, packed, nonce=hashlib.sha256(page.encode()).hexdigest())
    rewriter.feed(page)
    rewriter.close()
    return "".join(rewriter.written)


class _Rewriter(HTMLParser):
    def __init__(
        self, locate: Callable[[str], str | None], script_for: Callable[[Sequence[str]], str], packed: str, nonce: str
    ) -> None:
        super().__init__()
        self.written = ["<!doctype html>"]
        self._locate, self._script_for, self._packed, self._nonce = locate, script_for, packed, nonce
        self._modules: list[str] = []
        self._open = {"form": 0, "nav": 0}
        # The tag of the element that is being left out, once for each time that it is open.
        self._skipping: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._skipping:
            self._skipping += [tag] if tag == self._skipping[0] else []
        elif (attributes := self._kept(tag, dict(attrs))) is None:
            self._skipping = [] if tag in _EMPTY_TAGS else [tag]
        else:
            if tag in self._open:
                self._open[tag] += 1
            self._write("div" if tag == "form" else tag, attributes)
            if "charset" in attributes:
                self._write("meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY.format(self._nonce)})

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        if tag not in _EMPTY_TAGS:
            self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._skipping:
            self._skipping = self._skipping[1:] if tag == self._skipping[0] else self._skipping
            return
        if tag in self._open:
            self._open[tag] -= 1
        elif tag == "head":
            self._write("script", {"defer": None, "nonce": self._nonce, "src": self._script_for(self._modules)})
            self.written.append("</script>")
        elif tag == "body" and self._packed:
            self.written.append(f'<script type="text/plain" id="match">{self._packed}</script>')
        self.written.append("</div>" if tag == "form" else f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if not self._skipping:
            self.written.append(escape(data, quote=False))

    def _kept(self, tag: str, attributes: _Attributes) -> _Attributes | None:
        """The element's attributes in the archive, or None if it is left out."""
        if tag == "script" and (module := attributes.get("src")):
            self._modules.append(module)
        if tag == "script" or "data-server-only" in attributes or (self._open["form"] and tag in _FORM_PARTS):
            return None
        if tag == "form":
            return {"class": attributes.get("class")}
        for key in ("data-refresh", "data-source"):
            attributes.pop(key, None)
        for key in attributes.keys() & {"href", "src"}:
            if (target := self._locate(attributes.pop(key) or "")) is not None:
                attributes[key] = target
            elif tag != "a" or self._open["nav"] or _CONTROLS & set((attributes.get("class") or "").split()):
                return None
        return attributes

    def _write(self, tag: str, attributes: _Attributes) -> None:
        pairs = (f" {key}" if value is None else f' {key}="{escape(value)}"' for key, value in attributes.items())
        self.written.append(f"<{tag}{''.join(pairs)}>")
