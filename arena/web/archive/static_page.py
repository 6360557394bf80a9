"""Rewrites one of the site's pages so that it works as a file."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EntitySubstitution
from bs4.formatter import HTMLFormatter

_FORM_PARTS = frozenset({"button", "input", "label", "select", "textarea"})
# A link that looks like one of these is no part of a sentence, so it goes if it leads nowhere.
_CONTROLS = frozenset({"button", "small", "badge"})
_POLICY = "default-src 'none'; script-src 'nonce-{}'; style-src 'self' file:; img-src 'self' file:; base-uri 'none'"


class _InOwnOrder(HTMLFormatter):
    """The usual one sorts an element's attributes."""

    def attributes(self, tag: Tag) -> list[tuple[str, Any]]:
        return [(key, value or None) for key, value in tag.attrs.items()]


def static_page(
    page: str, locate: Callable[[str], str | None], script_for: Callable[[Sequence[str]], str], packed: str = ""
) -> str:
    """`locate` gives a link's new target, or None if the archive lacks it. `script_for` gives the one script that
    stands for the page's modules. `packed` is the match for the page's viewer.

    Forms' controls and whatever has the attribute `data-server-only` are left out.
    """
    # No text in the page can hold the page's own hash.
    nonce = hashlib.sha256(page.encode()).hexdigest()
    document = BeautifulSoup(page, "html.parser", multi_valued_attributes=None)
    elements = document.find_all(True)
    modules = [str(each["src"]) for each in elements if each.name == "script" and each.get("src")]
    # From the last, so that a form is still a form when its controls are looked at.
    for element in reversed(elements):
        if not _rewrite(element, locate):
            element.extract()
    if charset := document.find("meta", charset=True):
        policy = {"http-equiv": "Content-Security-Policy", "content": _POLICY.format(nonce)}
        charset.insert_after(document.new_tag("meta", attrs=policy))
    if document.head:
        document.head.append(document.new_tag("script", defer="", nonce=nonce, src=script_for(modules)))
    if document.body and packed:
        document.body.append(document.new_tag("script", type="text/plain", id="match", string=packed))
    return document.decode(formatter=_InOwnOrder(EntitySubstitution.substitute_xml, void_element_close_prefix=""))


def _rewrite(element: Tag, locate: Callable[[str], str | None]) -> bool:
    """Returns whether the element stays."""
    if element.name == "script" or element.has_attr("data-server-only"):
        return False
    if element.name in _FORM_PARTS and element.find_parent("form"):
        return False
    if element.name == "form":
        element.name, element.attrs = "div", {key: value for key, value in element.attrs.items() if key == "class"}
    for key in ("data-refresh", "data-source"):
        element.attrs.pop(key, None)
    for key in element.attrs.keys() & {"href", "src"}:
        if (target := locate(str(element.attrs.pop(key)))) is not None:
            element[key] = target
        elif element.name != "a" or element.find_parent("nav") or _CONTROLS & set(str(element.get("class")).split()):
            return False
    return True
