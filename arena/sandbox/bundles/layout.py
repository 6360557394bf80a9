"""Chooses which of a source's files make up the bot, and where its root is."""

import re
from collections.abc import Collection
from fnmatch import translate

from arena.records.errors import SubmissionError
from arena.sandbox.bundles.clutter import build_products, is_cargo_release, without_clutter
from arena.sandbox.bundles.manifest import MANIFEST, Manifest, parse_manifest
from arena.sandbox.bundles.paths import Tree, clean_path, parents
from arena.sandbox.bundles.sources import Source, UploadedFile, too_many_files
from arena.sandbox.settings import MB, SandboxSettings
from arena.sandbox.text_files import LONGEST_TEXT

# Windows and macOS ignore case, so their authors never notice these being wrong.
_PROPER_NAMES = {name.lower(): name for name in (MANIFEST, "Dockerfile", "requirements.txt")}
_MOST_COMPARED = 500_000_000


def select_files(source: Source, settings: SandboxSettings) -> tuple[dict[str, UploadedFile], str]:
    """The bundle's files by path, and the name of the folder that was taken from around them, if one was.

    A link that stays inside becomes a copy of what it points to.
    """
    paths = without_clutter(source.entries)
    root = _root(paths)
    entries = {path.removeprefix(root): source.entries[path] for path in paths if path.startswith(root)}
    for path in sorted(entries):
        if (proper := _PROPER_NAMES.get(path.lower())) and proper not in entries:
            entries[proper] = entries.pop(path)
    tree = Tree(entries, {path: entry.link for path, entry in entries.items() if entry.link is not None})

    manifest = Manifest()
    if MANIFEST in entries and (entry := entries.get(tree.resolve(MANIFEST))):
        with source.open(entry) as file:
            manifest = parse_manifest(file.read(LONGEST_TEXT + 1))

    files: dict[str, UploadedFile] = {}
    seen = 0
    for path in _wanted(entries, manifest):
        for suffix, real in tree.files(path):
            seen += 1
            if seen > settings.max_files:
                raise too_many_files(settings)
            if real is not None:
                files[clean_path(path + suffix)] = entries[real]
    _check(files, settings)
    return files, root.rstrip("/").rpartition("/")[2]


def _root(paths: list[str]) -> str:
    """The enclosing folders, as a prefix."""
    root = ""
    while paths:
        tops = {"".join(path.partition("/")[:2]) for path in paths}
        if len(tops) > 1 and all(top.endswith("/") or _is_document(top) for top in tops):
            tops = {top for top in tops if top.endswith("/")}
        if len(tops) != 1 or not (top := tops.pop()).endswith("/"):
            break
        root += top
        paths = [path.removeprefix(top) for path in paths if path.startswith(top)]
    return root


def _is_document(name: str) -> bool:
    return name.lower().startswith(("readme", "license", "licence", ".git")) or name.lower().endswith((".md", ".pdf"))


def _wanted(paths: Collection[str], manifest: Manifest) -> list[str]:
    products = build_products(paths)
    if manifest.command is None:
        products = {path for path in products if not is_cargo_release(path)}
    run = {word.removeprefix("./") + suffix for word in manifest.command or () for suffix in ("", ".exe")}
    patterns = [pattern.replace("\\", "/").removeprefix("./").strip("/") for pattern in manifest.exclude]
    if sum(map(len, patterns)) * sum(len(path) for path in paths if path not in products) > _MOST_COMPARED:
        raise SubmissionError(f"There are too many files to compare with `exclude` in {MANIFEST}. Send fewer.")
    excluded = re.compile("|".join(translate(each + under) for each in patterns for under in ("", "/*")))
    return [
        path for path in paths if path in run or path == MANIFEST or not (path in products or excluded.fullmatch(path))
    ]


def _check(files: dict[str, UploadedFile], settings: SandboxSettings) -> None:
    if not files:
        raise SubmissionError("There are no files in it, so there is no bot to run.")
    size = sum(entry.size for entry in files.values())
    if size > settings.max_unpacked_mb * MB:
        largest = max(files, key=lambda path: files[path].size)
        raise SubmissionError(
            f"The bot's files take {size / MB:,.1f} MB; the limit is {settings.max_unpacked_mb:,} MB unpacked. "
            f"The largest is {largest}. `exclude` in {MANIFEST} leaves files out."
        )
    for path in files:
        if clash := next((parent for parent in parents(path) if parent in files), None):
            raise SubmissionError(f"{clash} is both a file and a folder.")
        if any(part.startswith(".wh.") for part in path.split("/")):
            raise SubmissionError(f"Rename {path}: in an image, a name that starts with .wh. marks a deleted file.")
