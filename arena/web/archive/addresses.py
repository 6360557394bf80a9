"""Which of the site's addresses an archive holds, and the name of each one's file."""

import hashlib
import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from arena.web.filters import link

# A new page is left out of archives until it is named here, with the parameters that it may have.
_KEPT = {
    r"|ladders/[^/]+(/season)?|tournaments/[^/]+": {"page"},
    r"rules|replays|tournaments|ladders/[^/]+/(rules|season\.csv)|(ladders|tournaments)/[^/]+/standings\.csv": set(),
    r"bots/[^/]+": {"ladder"},
    r"matches": {"ladder", "tournament", "before"},
    r"about": {"before"},
    r"static(/[a-z0-9-]+)+\.(css|svg)": set[str](),
}
_PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d|index)$)[a-z0-9][a-z0-9-]*")


class Address(NamedTuple):
    segments: tuple[str, ...]
    query: tuple[tuple[str, str], ...] = ()

    @property
    def url(self) -> str:
        """Of a bot's two pages, it is the one with all of its versions and opponents."""
        whole = {"everything": "true"} if self.segments[0] == "bots" else {}
        return link(*self.segments, **dict(self.query) | whole)

    @property
    def is_kept(self) -> bool:
        """Matches' own pages are not among these, as they are chosen one by one."""
        if any(segment in (".", "..") or "/" in segment for segment in self.segments):
            return False
        path, keys = "/".join(self.segments), dict(self.query).keys()
        return any(re.fullmatch(pattern, path) and keys <= allowed for pattern, allowed in _KEPT.items())

    def without(self, key: str) -> "Address":
        return Address(self.segments, tuple(pair for pair in self.query if pair[0] != key))

    def file_name(self, suffix: str) -> str:
        """Lower-case ASCII, and so safe and distinct on any file system. A name that had to change gains a hash."""
        first, *rest = self.segments
        if first == "static":
            return "/".join(self.segments)
        if not rest and not self.query:
            return f"{first or 'index'}{suffix}"
        name = "/".join([*rest, *(part for pair in self.query for part in pair)])
        if not _PLAIN_NAME.fullmatch(name):
            words = "-".join(re.findall("[a-z0-9]+", name.lower().removesuffix(suffix)))[:60]
            name = f"{words or 'page'}_{hashlib.sha256(self.url.encode()).hexdigest()[:12]}"
        return f"{first or 'ladders'}/{name}{suffix}"


def address_of(target: str, site_url: str | None = None) -> Address | None:
    """None for a link to another site, or within a page."""
    if site_url and f"{target}/".startswith(f"{site_url}/"):
        target = target.removeprefix(site_url) or "/"
    if not re.match("/(?!/)", target):
        return None
    parts = urlsplit(target)
    return Address(tuple(map(unquote, parts.path.split("/")[1:])), tuple(sorted(parse_qsl(parts.query))))
