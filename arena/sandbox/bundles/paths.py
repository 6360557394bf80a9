"""Paths inside a bundle: none may leave it, by its own name or through a link."""

import bisect
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping

from arena.records.errors import SubmissionError

_ABSOLUTE = re.compile(r"/|[A-Za-z]:")
_LONGEST_NAME = 255
_LONGEST_PATH = 1024
_DEEPEST = 40
_MOST_LINKS = 40
_MOST_STEPS = 500_000


def clean_path(name: str) -> str:
    """`name` with forward slashes and composed accents. The bundle's own root is the empty string."""
    # Bytes that are not UTF-8 arrive as surrogates. The usual source is an old Western code page.
    name = re.sub("[\udc80-\udcff]", lambda found: chr(ord(found[0]) - 0xDC00), name)
    name = unicodedata.normalize("NFC", name.replace("\\", "/"))
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if parts and (_ABSOLUTE.match(name) or _ABSOLUTE.match(parts[0]) or ".." in parts):
        raise SubmissionError(f"The path {name[:200]} leaves the bundle. Use only paths inside the bot's folder.")
    if "\0" in name:
        raise SubmissionError(f"The path {name[:200]!r} holds a null character.")
    longest_name = max((len(part.encode()) for part in parts), default=0)
    if len(name.encode()) > _LONGEST_PATH or longest_name > _LONGEST_NAME or len(parts) > _DEEPEST:
        raise SubmissionError(f"The path {name[:80]}... is too long.")
    return "/".join(parts)


def parents(path: str) -> Iterator[str]:
    """`a` and `a/b`, for `a/b/c`."""
    return (path[: found.start()] for found in re.finditer("/", path))


class Tree:
    """Follows links among listed paths, without a file system."""

    def __init__(self, paths: Collection[str], links: Mapping[str, str]) -> None:
        self._sorted, self._paths, self._links = sorted(paths), paths, links
        self._steps_in_links = 0

    def resolve(self, path: str) -> str:
        """Where `path` really is."""
        done: list[str] = []
        ahead, followed = path.split("/")[::-1], 0
        while ahead:
            part = ahead.pop()
            if part == "..":
                if not done:
                    raise self._leaves(path)
                done.pop()
            elif (link := self._links.get("/".join([*done, part]))) is not None:
                followed += 1
                link = unicodedata.normalize("NFC", link.replace("\\", "/"))
                if followed > _MOST_LINKS or len(link) > _LONGEST_PATH:
                    raise SubmissionError(f"The link {path} goes round in a circle.")
                if _ABSOLUTE.match(link):
                    raise self._leaves(path)
                ahead += link.split("/")[::-1]
                self._steps_in_links += len(ahead)
                if self._steps_in_links > _MOST_STEPS:
                    raise SubmissionError("The bundle's links are too many or too long. Put copies in their place.")
            elif part not in ("", "."):
                done.append(part)
        return "/".join(done)

    def files(self, path: str, _within: tuple[str, ...] = ()) -> Iterator[tuple[str, str | None]]:
        """Each file at or under `path` as (suffix, real path). A link that leads to nothing has no real path."""
        real = self.resolve(path)
        if real in self._paths:
            yield "", real
            return
        if real in _within or not real or path.startswith(f"{real}/") or len(_within) > _MOST_LINKS:
            raise SubmissionError(f"The link {path} goes round in a circle.")
        first, end = (bisect.bisect_left(self._sorted, real + edge) for edge in "/0")  # "0" follows "/".
        if first == end:
            yield "", None
        for inner in self._sorted[first:end]:
            for suffix, found in self.files(inner, (*_within, real)):
                yield inner[len(real) :] + suffix, found

    def _leaves(self, path: str) -> SubmissionError:
        return SubmissionError(
            f"The link {path} points outside the bundle, to {self._links.get(path, 'another folder')[:200]}. "
            "Put a copy of the file in its place."
        )
