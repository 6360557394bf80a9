"""Sorts a course site's download of all submissions by student."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import yaml

from arena.records.errors import ArenaError, SubmissionError
from arena.sandbox.settings import MB, SandboxSettings
from arena.service.course.identity import Identity, squashed
from arena.service.course.unpacking import ARCHIVES, REPORTS, contents, extract, is_archive, is_folder

# A group's name may end in a small number, so a long id is looked for first.
_CANVAS = [
    re.compile(
        rf"(?:(?P<name>.+?)_)??(?P<late>(?i:late)_)?(?P<id>{digits}|anon_[A-Za-z0-9]+)_"
        r"(?:(?P<file>\d+)_(?P<own>.+)|(?:text|link)\.html)"
    )
    for digits in (r"\d{3,}", r"\d+")
]
_RESENT = re.compile(r"(.+?)(?:-\d{1,2})+(\.[^.]+)")
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)_?(?P<own>.*)")
# What stands for a name when Moodle hides it from markers.
_ANONYMOUS = ("participant", "participante", "teilnehmerin")
_METADATA = "submission_metadata.yml"
_ONE_BOT = {"bot.toml", "bot.py", "main.py", "__main__.py", "dockerfile", "cargo.toml", "manifest.json", "oci-layout"}
_MOST_FILES = 100_000
_MOST_TEXT = MB


@dataclass
class HandIn:
    """What one student or team sent. `sent` has its files by their own names, unless `whole` is the bot as it lies."""

    name: str
    people: list[Identity]
    sent: dict[str, Path] = field(default_factory=dict)
    whole: Path | None = None
    set_aside: list[str] = field(default_factory=list)
    late: bool = False
    sent_at: datetime | None = None
    plain: bool = False
    """It is a file or folder that no course site named."""


@dataclass(frozen=True)
class Download:
    site: str | None
    """None for plain files, which are each one entry."""
    hand_ins: list[HandIn]
    ignored: list[str] = field(default_factory=list)


def read_download(path: Path, scratch: Path, settings: SandboxSettings) -> Download:
    """`path` is a folder or an archive. The result refers to files in `scratch`."""
    root = path if path.is_dir() else _opened(path, scratch, settings)
    if root is None:
        return Download(None, [plain_file(path)])
    items = contents(root)
    if not items:
        raise ArenaError(f"There are no submissions in {path}.")
    inner = root
    while True:
        if download := _from_a_site(inner, contents(inner)):
            return download
        if len(found := contents(inner)) != 1 or not is_folder(found[0]):
            break
        inner = found[0]
    if path.is_dir():
        return Download(None, [plain_file(item) for item in items])
    if not is_one_bot(inner) and sum(map(_looks_like_a_bot, found)) > 1:
        return Download(None, [plain_file(item) for item in found if not item.is_symlink()])
    return Download(None, [plain_file(path)])


def plain_file(source: Path) -> HandIn:
    """It is named after its file."""
    name = source.resolve().name if source.name in ("", "..") else source.name
    if source.is_file():
        name = next((name[: -len(suffix)] for suffix in (".py", *ARCHIVES) if name.lower().endswith(suffix)), name)
    return HandIn(name, [Identity(name=name)], whole=source, plain=True)


def is_one_bot(folder: Path) -> bool:
    return not _ONE_BOT.isdisjoint(item.name.lower() for item in contents(folder))


def _opened(archive: Path, scratch: Path, settings: SandboxSettings) -> Path | None:
    if not is_archive(archive.resolve()):
        return None
    room = shutil.disk_usage(scratch).free // (4 * MB)
    roomy = settings.model_copy(update={"max_unpacked_mb": room, "max_image_mb": room, "max_files": _MOST_FILES})
    root = scratch / "download" / (plain_file(archive).name.strip(".") or "download")
    try:
        extract(archive, root, roomy, room)
    except SubmissionError as error:
        raise ArenaError(f"{archive.name} cannot be opened. {error}") from error
    return root


def _from_a_site(root: Path, items: Sequence[Path]) -> Download | None:
    readers = {"Gradescope": _gradescope, "Moodle": _moodle, "Canvas": _canvas, "GitHub Classroom": _classroom}
    for site, read in readers.items():
        found = dict(read(root, items))
        others = [item for item in items if item not in found and item.name != _METADATA]
        bots = [item for item in others if _looks_like_a_bot(item)]
        if found and len(found) >= len(bots):
            hand_ins = list({id(hand_in): hand_in for hand_in in found.values()}.values())
            ignored = [item.name for item in others if item not in bots]
            return Download(site, hand_ins + [plain_file(item) for item in bots], ignored)
    return None


def _canvas(_: Path, items: Sequence[Path]) -> Iterator[tuple[Path, HandIn]]:
    read = {item: next(filter(None, (form.fullmatch(item.name) for form in _CANVAS)), None) for item in items}
    named = {item: parts for item, parts in read.items() if parts and (parts["name"] or "anon" in parts["id"])}
    file_ids = [parts["file"] for parts in named.values() if parts["file"]]
    # Names such as hw_1_2_ada.py only look like Canvas's, where every file has a number of its own.
    if len(file_ids) > 1 and len(set(file_ids)) == 1 and len({parts["id"] for parts in named.values()}) == 1:
        return
    students: dict[str, HandIn] = {}
    for item, parts in sorted(named.items(), key=lambda each: int(each[1]["file"] or 0)):
        person = Identity(name=parts["name"] or "", canvas=parts["id"])
        hand_in = students.setdefault(parts["id"], HandIn(person.name or person.canvas, [person]))
        hand_in.late |= bool(parts["late"])
        if parts["own"] and parts["own"].strip("."):
            hand_in.sent[parts["own"]] = item
        else:
            hand_in.set_aside.append(item.name.rpartition("_")[2])
        yield item, hand_in
    for hand_in in students.values():
        _restore_names(hand_in)


def _restore_names(hand_in: HandIn) -> None:
    """Canvas calls a file that was sent again bot-1.py. A numbered file that the code names, or one of a set, stays."""
    code = "".join(_start_of(path) for name, path in hand_in.sent.items() if name.lower().endswith((".py", ".toml")))
    first_names = {name: _RESENT.sub(r"\1\2", name) if _RESENT.fullmatch(name) else name for name in hand_in.sent}
    shared, restored, sent_as = Counter(first_names.values()), dict[str, Path](), dict[str, str]()
    for name, first in first_names.items():
        is_one_of_a_set = shared[first] > 1 and not first.lower().endswith((".py", *ARCHIVES, *REPORTS))
        own = name if name in code or is_one_of_a_set else first
        if own in sent_as:
            hand_in.set_aside.append(f"{sent_as[own]} (an earlier copy)")
        restored[own], sent_as[own] = hand_in.sent[name], name
    hand_in.sent = restored


def _moodle(_: Path, items: Sequence[Path]) -> Iterator[tuple[Path, HandIn]]:
    students: dict[tuple[str, str], HandIn] = {}
    for item in items:
        if parts := _MOODLE.fullmatch(item.name):
            anonymous = squashed(parts["name"]) in _ANONYMOUS
            person = Identity(name="" if anonymous else parts["name"], moodle=parts["id"] or "")
            name = f"{parts['name']} {person.moodle}" if anonymous else person.name
            hand_in = students.setdefault((name, person.moodle), HandIn(name, [person]))
            if parts["plugin"] != "file":
                hand_in.set_aside.append(parts["plugin"])
            elif is_folder(item) and not parts["own"]:
                hand_in.sent |= _files_in(item)
            elif parts["own"].strip("."):
                hand_in.sent[parts["own"]] = item
            yield item, hand_in


def _gradescope(root: Path, items: Sequence[Path]) -> Iterator[tuple[Path, HandIn]]:
    folders = [item for item in items if item.name.startswith("submission_") and is_folder(item)]
    if not folders or not (root / _METADATA).is_file():
        return
    try:
        # This loader gives only text, so an id keeps its zeros, and no tag can run anything.
        with (root / _METADATA).open("rb") as file:
            metadata = yaml.load(file, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        for folder in folders:
            facts = metadata.get(folder.name) or {}
            people = [
                Identity(name=each.get(":name", ""), student_id=each.get(":sid", ""), email=each.get(":email", ""))
                for each in facts.get(":submitters") or ()
            ]
            name = " & ".join(person.label for person in people) or folder.name
            yield folder, HandIn(name, people, _files_in(folder), sent_at=_moment(facts.get(":created_at", "")))
    except (yaml.YAMLError, AttributeError, ValueError, TypeError) as error:
        raise ArenaError(f"{_METADATA} is not as Gradescope writes it. Export the submissions again.") from error


def _classroom(root: Path, items: Sequence[Path]) -> Iterator[tuple[Path, HandIn]]:
    folders = [item for item in items if is_folder(item)]
    prefix = re.sub(r"[-_]submissions$", "-", root.resolve().name)
    if not prefix.endswith("-") or not any(folder.name.startswith(prefix) for folder in folders):
        checkouts = [folder.name for folder in folders if os.path.lexists(folder / ".git")]
        prefix = os.path.commonprefix(checkouts).rpartition("-")[0] + "-" if len(checkouts) > 1 else "-"  # noqa: RUF071
    for folder in folders if prefix != "-" else ():
        if folder.name.startswith(prefix) and (login := folder.name.removeprefix(prefix)):
            yield folder, HandIn(login, [Identity(github=login)], whole=folder)


def _files_in(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in contents(folder)}


def _moment(text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(re.sub(r" (?=Z$|[+-]\d)", "", text))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _start_of(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return ""
    with suppress(OSError), path.open("rb") as file:
        return file.read(_MOST_TEXT).decode(errors="replace")
    return ""


def _looks_like_a_bot(item: Path, depth: int = 2) -> bool:
    if is_folder(item):
        inside = contents(item) if depth and os.access(item, os.R_OK) else []
        return bool(inside) and (is_one_bot(item) or any(_looks_like_a_bot(each, depth - 1) for each in inside))
    return is_archive(item) or (item.suffix == ".py" and bool(re.search(r"\brun\(|\(Bot\)", _start_of(item))))
