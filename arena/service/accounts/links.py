"""Lets commands print whole links to the site."""

from contextlib import suppress

from arena.service.home import Home

_FILE = "site-address"


def remember_address(home: Home, url: str) -> None:
    (home.created() / _FILE).write_text(url, encoding="utf-8")


def site_link(home: Home, path: str, reached_at: str | None = None) -> str:
    """At the site's public address, or else where the user reached it, or where it was last served."""
    if url := home.site.url or reached_at:
        return url + path
    with suppress(OSError):
        return (home.path / _FILE).read_text(encoding="utf-8") + path
    return f"http://127.0.0.1:8000{path}"
