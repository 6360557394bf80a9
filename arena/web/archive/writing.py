"""Follows the site's links from its front page, and saves what they lead to."""

import hashlib
import html
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from fastapi import Request, Response
from filelock import FileLock, Timeout

from arena.records import replay_file
from arena.records.errors import ArenaError
from arena.service.home import Home
from arena.service.ladders.ladders import get_ladder, list_ladders
from arena.service.operations.backup import require_arena
from arena.service.operations.highlights import highlights
from arena.service.views import MatchView
from arena.store.base import now
from arena.web.app import create_app
from arena.web.archive.addresses import Address, address_of
from arena.web.archive.folder import drafting
from arena.web.archive.static_page import static_page
from arena.web.archive.stranger import Fetch, stranger_at
from arena.web.filters import link
from arena.web.rendering import render
from arena.web.viewer.export import packed_match
from arena.web.viewer.modules import plain_script

_FRONT = Address(("",))
_PAGES_OF_A_LIST = 10
_LINK = re.compile(r' (?:href|src)="([^"]*)"')


@dataclass
class Archive:
    """What was written. The pages read it too, as `app.state.archive`."""

    made_at: datetime = field(default_factory=now)
    replays: list[MatchView] = field(default_factory=list)
    more_replays: bool = False
    """The bound left some out."""
    damaged: list[int] = field(default_factory=list)
    """The matches that were left out because their replays cannot be read."""
    pages: int = 0
    size: int = 0


def write_archive(
    home: Home,
    folder: Path,
    most_replays: int,
    *,
    overwrite: bool = False,
    members_only: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> Archive:
    """The arena may keep running. `members_only` allows an archive of a site that shows strangers nothing."""
    require_arena(home)
    site = home.site
    if site.members_only and not members_only:
        raise ArenaError(
            "This site is for its members, so nothing of it is public. To archive what all members can see, "
            "add --members-only. Anyone who gets the files can then read them."
        )
    opened = home.settings.model_copy(update={"site": site.model_copy(update={"members_only": False})})
    try:
        lock = FileLock(home.path / "archive.lock").acquire(blocking=False)
    except Timeout:
        raise ArenaError("Another archive of this arena is being written. Wait until it is finished.") from None
    with lock, closing(Home(home.path, opened)) as open_home, drafting(folder, overwrite) as draft:
        app = create_app(open_home)
        app.state.archive = archive = Archive()
        app.get("/replays")(_replays_page)
        with stranger_at(app) as fetch:
            copy = _Copy(archive, draft, fetch, site.url, progress)
            copy.add_replays(open_home, most_replays)
            copy.add_pages(_front_page(open_home))
        copy.rewrite_pages()
        archive.size = sum(file.stat().st_size for file in draft.rglob("*") if file.is_file())
    return archive


def _front_page(home: Home) -> str:
    """The site's own shows an open ladder, which may be empty when the contest's ladder has closed."""
    played = [ladder for ladder in list_ladders(home) if ladder.bots]
    return link("ladders", played[-1].name) if played and not get_ladder(home).bots else "/"


def _replays_page(request: Request) -> Response:
    return render(request, "archive/replays.html")


class _Copy:
    """Pages are first saved as they come. Their links can be rewritten only once it is known what is here."""

    def __init__(
        self, archive: Archive, draft: Path, fetch: Fetch, site_url: str | None, progress: Callable[[str], None]
    ) -> None:
        self._archive, self._draft, self._fetch, self._progress = archive, draft, fetch, progress
        self._address_of = partial(address_of, site_url=site_url)
        self._waiting = [_FRONT]
        self._files: dict[Address, str | None] = {}
        self._by_content: dict[bytes, str] = {}
        self._pages_of_lists = Counter[Address]()
        self._scripts: dict[tuple[str, ...], str] = {}

    def add_replays(self, home: Home, most: int) -> None:
        for match_id in highlights(home, most + 1, self._matches_in_posts()):
            api, page = f"/api/v1/matches/{match_id}", Address(("matches", str(match_id)))
            if not ((file := self._fetch(f"{api}/replay")) and (view := self._fetch(api))):
                continue
            if len(self._archive.replays) == most:
                self._archive.more_replays = True
                return
            try:
                packed = packed_match(replay_file.decode(file.content))
            except ArenaError:
                self._archive.damaged.append(match_id)
                continue
            self._save(page.file_name(".packed"), packed.encode())
            self._save(name := page.file_name(replay_file.SUFFIX), file.content)
            self._files[Address(("api", "v1", *page.segments, "replay"))] = name
            self._waiting.append(page)
            self._archive.replays.append(MatchView.model_validate_json(view.content))
            self._progress(f"Saving replay {len(self._archive.replays):,}")

    def add_pages(self, front_page: str) -> None:
        for address in self._waiting:
            if address in self._files:
                continue
            if address.segments == ("matches",):
                self._pages_of_lists[whole_list := address.without("before")] += 1
                if self._pages_of_lists[whole_list] > _PAGES_OF_A_LIST:
                    continue
            # Two addresses often give the same page, which then gets the plainer one's name.
            for each in (Address(address.segments), address):
                if each not in self._files:
                    self._files[each] = self._add(each, front_page if each == _FRONT else each.url)

    def rewrite_pages(self) -> None:
        for page in sorted(self._draft.rglob("*.html")):
            to_top, match = "" if page.parent == self._draft else "../", page.with_suffix(".packed")
            locate, script_for = partial(self._locate, to_top), partial(self._script_for, to_top)
            packed = match.read_text("ascii") if match.exists() else ""
            page.write_bytes(static_page(page.read_text("utf-8"), locate, script_for, packed).encode())
            self._archive.pages += 1
            self._progress(f"Linking page {self._archive.pages:,}")
        for match in self._draft.rglob("*.packed"):
            match.unlink()

    def _add(self, address: Address, url: str) -> str | None:
        if (answer := self._fetch(url)) is None:
            return None
        if not answer.headers["content-type"].startswith("text/html"):
            self._save(name := address.file_name(".csv"), answer.content)
            return name
        if (digest := hashlib.sha256(answer.content).digest()) not in self._by_content:
            self._by_content[digest] = address.file_name(".html")
            self._save(self._by_content[digest], answer.content)
            self._waiting += [each for each in self._links(answer.text) if each not in self._files and each.is_kept]
            self._progress(f"Saving page {len(self._by_content):,}")
        return self._by_content[digest]

    def _links(self, page: str) -> list[Address]:
        targets = dict.fromkeys(_LINK.findall(page))
        return [address for target in targets if (address := self._address_of(html.unescape(target)))]

    def _matches_in_posts(self) -> list[int]:
        about = self._fetch("/about")
        paths = ("/".join(each.segments) for each in self._links(about.text if about else ""))
        return [int(found[1]) for path in paths if (found := re.fullmatch("matches/([0-9]{1,9})", path))]

    def _locate(self, to_top: str, target: str) -> str | None:
        if (address := self._address_of(target)) is None:
            return target
        name = self._files.get(address)
        return name and to_top + name + "".join(target.partition("#")[1:])

    def _script_for(self, to_top: str, modules: Sequence[str]) -> str:
        if (entries := tuple(module.removeprefix("/static/") for module in modules)) not in self._scripts:
            self._scripts[entries] = f"static/{'-'.join(Path(entry).stem for entry in entries)}.js"
            self._save(self._scripts[entries], plain_script(entries).encode())
        return to_top + self._scripts[entries]

    def _save(self, name: str, content: bytes) -> None:
        (self._draft / name).parent.mkdir(parents=True, exist_ok=True)
        (self._draft / name).write_bytes(content)
