"""Sorts a course site's download of all submissions by student, and accounts for every file in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena.records.errors import ArenaError, SubmissionError
from arena.sandbox.settings import SandboxSettings
from arena.service.course.hand_ins import HandIn, is_one_bot, looks_like_a_bot, plain_file
from arena.service.course.sites import PLAIN, SITES, site_named
from arena.service.course.sites.site import Site, Sorted
from arena.service.course.unpacking import (
    REPORTS,
    contents,
    extract_download,
    is_archive,
    is_folder,
    listed,
    was_a_folder,
)

__all__ = ["Download", "HandIn", "is_one_bot", "plain_file", "read_download"]


@dataclass(frozen=True)
class Download:
    site: str | None
    """None for plain files, which are each one entry."""
    hand_ins: list[HandIn]
    ignored: list[str] = field(default_factory=list)
    """The files that are no student's, each with the reason in brackets."""
    reason: str = ""
    """Why it was taken for this site's, or for none's."""


def read_download(path: Path, scratch: Path, settings: SandboxSettings, site: str | None = None) -> Download:
    """`path` is a folder or an archive, and `site` says whose it is. The result refers to files in `scratch`."""
    chosen = site_named(site) if site else None
    root, damaged = path, dict[Path, str]()
    if not path.is_dir():
        if not is_archive(path.resolve()):
            if chosen not in (None, PLAIN):
                raise ArenaError(f"{path.name} is neither an archive nor a folder, so it is no site's download.")
            return Download(None, [plain_file(path)])
        root = scratch / "download" / (plain_file(path).name.strip(".") or "download")
        try:
            damaged = extract_download(path, root, settings)
        except SubmissionError as error:
            raise ArenaError(f"{path.name} cannot be opened. {error}") from error
    if not contents(root):
        raise ArenaError(f"There are no submissions in {path}.")
    download = _read(path, root, chosen)
    for hand_in in download.hand_ins if damaged else ():
        _break_if_damaged(hand_in, damaged)
    return download


def _read(path: Path, root: Path, chosen: Site | None) -> Download:
    folders, against = [root], list[str]()
    while len(found := contents(folders[-1])) == 1 and is_folder(found[0]):
        folders.append(found[0])
    for folder in folders:
        for site in [chosen] if chosen else SITES:
            if (read := site.sort_download(folder, listed(folder))) is None:
                continue
            if read.against and not chosen:
                against.append(f"their names are not {site.name}'s, as {read.against}")
            elif download := _from_a_site(site, read, listed(folder), is_chosen=chosen is not None):
                return download
    if chosen not in (None, PLAIN):
        raise ArenaError(f"Nothing in {path.name} is named as {chosen.name} names it, such as {chosen.example}.")
    reason = "you said so" if chosen else against[0] if against else "no course site's names are among them"
    if path.is_dir():
        return _plain(listed(root), reason)
    if was_a_folder(path) and not is_one_bot(root):
        return _plain(listed(root), reason, with_links=False)
    if chosen or (not is_one_bot(folders[-1]) and sum(map(looks_like_a_bot, found)) > 1):
        return _plain(listed(folders[-1]), reason, with_links=False)
    return Download(None, [plain_file(path)], reason=reason)


def _from_a_site(site: Site, read: Sorted, items: Sequence[Path], *, is_chosen: bool) -> Download | None:
    others = [item for item in items if item not in read.owners and item not in read.set_aside]
    bots = [item for item in others if looks_like_a_bot(item)]
    named = len(items) - len(others)
    if (not read.owners and not read.set_aside) or (named < len(bots) and not is_chosen):
        return None
    if read.doubt and not is_chosen:
        raise ArenaError(
            f"These may be {site.name}'s files, but {read.doubt}. Say which with --site {site.key}, "
            f"or with --site {PLAIN.key} to make each file an entry."
        )
    hand_ins = list({id(hand_in): hand_in for hand_in in read.owners.values()}.values())
    reasons = read.set_aside | {item: "no student's name is on it" for item in others if item not in bots}
    evidence = f"{named:,} of {len(items):,} are named like {site.example}"
    return Download(
        site.name,
        hand_ins + [plain_file(item) for item in bots],
        [f"{item.name} ({reason})" for item, reason in reasons.items()],
        "you said so" if is_chosen else evidence,
    )


def _plain(items: Sequence[Path], reason: str, *, with_links: bool = True) -> Download:
    hand_ins, ignored = list[HandIn](), []
    by_name = {plain_file(item).name: item for item in items if item.suffix.lower() not in REPORTS}
    reports = [item for item in items if item.suffix.lower() in REPORTS and item.stem in by_name]
    for item in items:
        if item.name.startswith(".") or (item.is_symlink() and not with_links):
            ignored.append(f"{item.name} ({'a link' if item.is_symlink() else 'hidden'})")
        elif item not in reports:
            hand_ins.append(plain_file(item))
            hand_ins[-1].set_aside = [f"{each.name} (a report)" for each in reports if by_name[each.stem] == item]
    return Download(None, hand_ins, ignored, reason)


def _break_if_damaged(hand_in: HandIn, damaged: Mapping[Path, str]) -> None:
    own = [hand_in.whole] if hand_in.whole else hand_in.sent.values()
    for path, problem in damaged.items():
        if path.suffix.lower() not in REPORTS and any(map(path.is_relative_to, own)):
            hand_in.problem = f"{path.name} cannot be taken out of the download: {problem}."
