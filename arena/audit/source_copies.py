"""Finds bots that share code which is neither public nor common in their field."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from arena.audit.public_code import public_shapes
from arena.audit.shapes import Lines, code_of, is_source, shapes_of
from arena.records.saved_text import decode

# A line has about ten shapes. The less two bots have in common, the more of the smaller one it must be.
_SHAPES_AND_SHARES = ((50, 0.97), (75, 0.9), (150, 0.8), (300, 0.5), (1_000, 0))
_SLIGHT = 75
_LEAST_IN_SAME_UPLOAD = 40
_MOST_READ = 32_000_000
_MOST_SOURCE = 400_000
_LARGE_DATA = 10_000
_LIBRARIES = (".whl", ".pdf", ".lock", ".md", ".proto")
_PASSAGES = 8
_LONGEST_PASSAGE = 60
_LONGEST_LINE = 200


@dataclass
class Code:
    """What an upload holds that is its author's own."""

    bundle: Path
    shapes: dict[int, tuple[str, Lines]] = field(default_factory=dict)
    data: dict[Hashable, str] = field(default_factory=dict)
    """A program, a model or an image that makes up most of the upload, by its checksum."""
    opaque: bool = False
    """Some of it could not be read as source."""
    from_handout: bool = False
    """It holds most of a handout's code."""

    @property
    def is_slight(self) -> bool:
        """Whether it is public code with at most a few lines changed."""
        return not self.opaque and len(self.shapes) < _SLIGHT

    def is_much_like(self, other: "Code") -> bool:
        """Whether comparing this with others would find nothing that comparing `other` does not."""
        differing = len(self.shapes.keys() ^ other.shapes.keys())
        return (
            self.data.keys() == other.data.keys() and 50 * differing <= len(self.shapes) and self.opaque == other.opaque
        )


class Excerpt(NamedTuple):
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class SharedCode:
    first: int
    second: int
    share: float
    """Of the smaller one's own code."""
    same_upload: bool = False
    same_file: str | None = None
    shapes: frozenset[int] = frozenset()


class CodeReader:
    """A file that many uploads carry is read once."""

    def __init__(self, handouts: Iterable[Iterable[tuple[str, bytes]]] = ()) -> None:
        """Each handout is its files' paths and contents. What is in one is nobody's own."""
        self._known: dict[Hashable, tuple[dict[int, Lines], int]] = {}
        self._given_files: set[Hashable] = set()
        self._handouts: list[set[int]] = []
        for handout in handouts:
            self._handouts.append(shapes := set[int]())
            for path, content in handout:
                self._given_files.add((crc32(content), len(content)))
                if is_source(path):
                    shapes.update(_read_source(path, content[:_MOST_READ])[0])

    @property
    def handout_sizes(self) -> list[int]:
        """How many shapes each has that are not public."""
        return [len(shapes) for shapes in self._handouts]

    def read(self, bundle: Path) -> Code:
        """Raises `OSError` or `zipfile.BadZipFile`."""
        with bundle.open("rb") as opened:
            if opened.read(2) != b"PK":
                return Code(bundle, data={bundle.name: "the image"}, opaque=True)
        code, room, unread = Code(bundle), _MOST_SOURCE, _MOST_READ
        with zipfile.ZipFile(bundle) as files:
            members = [each for each in files.infolist() if not each.filename.lower().endswith(_LIBRARIES)]
            total = sum(member.file_size for member in members)
            # Libraries lie deeper than the author's own files.
            for member in sorted(members, key=lambda member: (member.filename.count("/"), member.file_size)):
                path, size, compared = member.filename, member.file_size, 0
                if is_source(path) and size <= unread:
                    shapes, length = self._source(files, member)
                    # Past the first file that does not fit, only those that cannot cost much are read.
                    unread = unread - size if length <= room else min(unread - size, room)
                    if length <= room:
                        room, compared = room - length, length
                        code.shapes = {shape: (path, lines) for shape, lines in shapes.items()} | code.shapes
                is_data = size - compared >= _LARGE_DATA and (not compared or size > 2 * compared)
                if is_data and (member.CRC, size) not in self._given_files:
                    code.opaque = True
                    code.data |= {(member.CRC, size): path} if 2 * size >= total else {}
        code.opaque |= room == _MOST_SOURCE
        code.from_handout = any(2 * len(handout & code.shapes.keys()) > len(handout) for handout in self._handouts)
        given = set[int]().union(*self._handouts)
        code.shapes = {shape: place for shape, place in code.shapes.items() if shape not in given}
        return code

    def _source(self, files: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[dict[int, Lines], int]:
        key = member.CRC, member.file_size, Path(member.filename).suffix
        if key not in self._known:
            self._known[key] = _read_source(member.filename, files.read(member))
        return self._known[key]


def _read_source(path: str, content: bytes) -> tuple[dict[int, Lines], int]:
    """Its shapes that are not public, and the length of its code."""
    text, public = code_of(path, _text(content)), public_shapes()
    length = len(text) - text.count("\n")
    found = shapes_of(path, text) if length <= _MOST_SOURCE else {}
    return {shape: lines for shape, lines in found.items() if shape not in public}, length


def most_owners(owners: int) -> int:
    """What more owners than this have in common is taken for a handout or an idiom."""
    return max(5, min(owners // 3, 20))


def mostly_common(codes: Mapping[int, Code], owners: Mapping[int, Hashable]) -> list[int]:
    """Those whose code is nearly all a handout, or else was copied by so many that it passes for one."""
    rare = _rare_marks(codes, owners)
    return [
        key
        for key, code in codes.items()
        if len(code.shapes) >= _SLIGHT and 10 * sum(shape in rare for shape in code.shapes) <= len(code.shapes)
    ]


def _rare_marks(codes: Mapping[int, Code], owners: Mapping[int, Hashable]) -> dict[Hashable, list[int]]:
    """Each shape or file that few owners have, and who has it."""
    holders = defaultdict[Hashable, list[int]](list)
    for key, code in sorted(codes.items()):
        for mark in (*code.shapes, *code.data):
            holders[mark].append(key)
    most = most_owners(len(set(owners.values())))
    return {mark: keys for mark, keys in holders.items() if len({owners[key] for key in keys}) <= most}


def shared_code(codes: Mapping[int, Code], owners: Mapping[int, Hashable]) -> Iterator[SharedCode]:
    """Both mappings have the same keys, such as versions' ids."""
    rare = _rare_marks(codes, owners)
    own = {key: frozenset(shape for shape in code.shapes if shape in rare) for key, code in codes.items()}
    counts = Counter[tuple[int, int]]()
    for keys, marks in Counter(map(tuple, rare.values())).items():
        counts.update(dict.fromkeys(combinations(keys, 2), marks))
    for (first, second), count in sorted(counts.items()):
        one, other = codes[first], codes[second]
        if owners[first] == owners[second] or not (count >= _LEAST_IN_SAME_UPLOAD or one.data):
            continue
        shapes, same_upload = own[first] & own[second], one.bundle == other.bundle
        share = len(shapes) / max(1, min(len(own[first]), len(own[second])))
        file = next((name for mark, name in one.data.items() if mark in other.data and mark in rare), None)
        if file or same_upload or any(len(shapes) >= least and share >= part for least, part in _SHAPES_AND_SHARES):
            yield SharedCode(first, second, 1.0 if file else share, same_upload, file, shapes)


def passages(one: Code, other: Code, shapes: frozenset[int]) -> list[tuple[Excerpt, Excerpt]]:
    """The longest stretches that the two have in common, side by side."""
    runs: list[list[tuple[tuple[str, Lines], tuple[str, Lines]]]] = []
    for pair in sorted((one.shapes[shape], other.shapes[shape]) for shape in shapes):
        if near := next((run for run in runs[-3:] if all(map(_is_near, run[-1], pair))), None):
            near.append(pair)
        else:
            runs.append([pair])
    longest = [run for run in sorted(runs, key=len, reverse=True)[:_PASSAGES] if 20 * len(run) >= max(map(len, runs))]
    return [
        (_excerpt(one, [left for left, _ in run]), _excerpt(other, [right for _, right in run]))
        for run in sorted(longest)
    ]


def _is_near(last: tuple[str, Lines], place: tuple[str, Lines]) -> bool:
    return last[0] == place[0] and last[1][0] - 6 <= place[1][0] <= last[1][1] + 6


def _excerpt(code: Code, places: Sequence[tuple[str, Lines]]) -> Excerpt:
    path, first, last = places[0][0], min(span[0] for _, span in places), max(span[1] for _, span in places)
    with zipfile.ZipFile(code.bundle) as files:
        lines = _text(files.read(path)).split("\n")[first - 1 : min(last, first - 1 + _LONGEST_PASSAGE)]
    return Excerpt(path, first, "\n".join(line[:_LONGEST_LINE].rstrip() for line in lines))


def _text(content: bytes) -> str:
    return decode(content).text.replace("\r\n", "\n").replace("\r", "\n")
