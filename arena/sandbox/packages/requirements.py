"""Reads requirements line by line. Only names and versions are kept, so the operator decides where code comes from."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.records.errors import SubmissionError
from arena.sandbox.bundles.contents import listed
from arena.sandbox.packages import conda
from arena.sandbox.text_files import decode_text

REQUIREMENTS = "requirements.txt"
LONGEST_REQUIREMENTS = 1024 * 1024
"""Hashes make these files long."""

# Every Python bot has these. Only protobuf may be had in another version.
_PROVIDED = frozenset({"president-arena", "arena-sdk", "grpcio", "protobuf"})
_MOST = 500
_MOST_LINES = 20_000
_MOST_FILES = 5
_LONGEST_LINE = 2_000
_COMMENT = re.compile(r"(^|\s)#.*")
_HASH = re.compile(r"(^|\s)--hash[= ]\S+")
_FILE = re.compile(r".*\.(whl|zip|tar|gz|tgz|bz2|tbz|xz|txz|tlz|lz|lzma|egg)", re.IGNORECASE)
_URL = re.compile(r"://|^(git|hg|svn|bzr)\+|^file:")
_PATH = re.compile(r"^[.~]|[/\\]")
_INCLUDE = re.compile(r"(-r|--requirement|-c|--constraint)[= ]*(.+)")
_ON_THE_AUTHORS_DISK = re.compile(r"([\w.-]+)(\[[\w,. -]*\])? ?@ ?file:/([^;]*)(;.*)?")
_WHEEL_VERSION = re.compile(r"/[^/-]+-(\d[\w.]*)-[^/]+\.whl")
_LOCAL_VERSION = re.compile(r"(?<=\d)\+(cpu|cu\d+|rocm[\d.]+|mkl)\b")
# The bot's own project, the heads of lists, a line that Ubuntu's pip invents, and options that change nothing here.
_SAYS_NOTHING = re.compile(
    r"(-e |--editable )?\./?(\[.*\])?|Package +Version|-+ -+|pkg[-_]resources==0\.0\.0"
    r"|List of packages in environment: .*|Name Version Build Channel|\u2500+"
    r"|--(prefer-binary|require-hashes|only-binary\b.*|trusted-host\b.*)"
)
_PUBLIC_INDEX = re.compile(
    r"(-i|-f|--(extra-)?index-url|--find-links)[= ]*https?://(pypi\.(python\.)?org|download\.pytorch\.org)(/\S*)?"
)
_ADVICE = "Packages are installed by name from the arena's own index, such as numpy==2.1.0."


@dataclass(frozen=True)
class Requirements:
    """`provided` are the lines that were left out because the platform has those packages already."""

    wanted: tuple[str, ...] = ()
    provided: tuple[str, ...] = ()
    source: str = REQUIREMENTS
    doubtful: frozenset[str] = frozenset()
    """The names that came from conda or from the author's disk, so that an index may well lack them."""
    locked: tuple[str, ...] = ()
    """Versions for whichever of these packages come to be installed."""
    warnings: tuple[str, ...] = ()
    protobuf: str | None = None
    """The line that asks for another version of it than the platform's."""

    @property
    def meant_for_the_arena(self) -> bool:
        """Other files describe the author's whole project, which may need far more than the bot does."""
        return posixpath.basename(self.source) == REQUIREMENTS


def is_provided(line: str) -> bool:
    return canonicalize_name(re.split(r"[^\w.-]", line.rpartition("#egg=")[2])[0]) in _PROVIDED


class RequirementsReader:
    def __init__(self, source: str, read: Callable[[str], bytes | None]) -> None:
        """`read` gives another file of the bundle, if there is one at that path."""
        self._source, self._read = source, read
        self._wanted: list[str] = []
        self._provided: list[str] = []
        self._locked: list[str] = []
        self._doubtful: set[str] = set()
        self._changes: defaultdict[str, list[str]] = defaultdict(list)
        self._files: set[str] = set()
        self._count = 0
        self._protobuf: str | None = None

    def result(self) -> Requirements:
        warnings = [f"{self._source}: {change.format(listed(names))}" for change, names in self._changes.items()]
        wanted, doubtful = tuple(dict.fromkeys(self._wanted)), frozenset(self._doubtful)
        provided, locked = tuple(self._provided), tuple(self._locked)
        return Requirements(wanted, provided, self._source, doubtful, locked, tuple(warnings), self._protobuf)

    def add_file(self, path: str, data: bytes, *, constraints: bool = False) -> None:
        """Raises `SubmissionError` at a line that cannot be used."""
        self._files.add(path)
        for number, line in _lines(decode_text(data, path, LONGEST_REQUIREMENTS), path):
            bare = " ".join(_HASH.sub("", line).split())
            try:
                if not constraints:
                    self._add(bare, path, from_conda=False)
                elif len(self._locked) < _MOST and len(bare) <= _LONGEST_LINE and not is_provided(bare):
                    self._locked.append(_by_name(bare))
            except ValueError as reason:
                raise SubmissionError(f"{path}, line {number}: `{bare[:200]}` {reason}") from None
            if "--hash" in line:
                self._changes["its hashes were dropped, since packages are installed by name and version."] = []

    def add_if_usable(self, line: str, *, from_conda: bool = False) -> None:
        try:
            self._add(" ".join(line[: _LONGEST_LINE + 1].split()), self._source, from_conda)
        except ValueError as reason:
            self._changes[f"skipped {{}}, which {reason}"].append(f"`{line[:80]}`")

    def _add(self, line: str, path: str, from_conda: bool) -> None:
        self._count += 1
        if self._count > 2 * _MOST or len(self._wanted) >= _MOST:
            raise SubmissionError(f"{self._source} lists too many packages; the limit is {_MOST}.")
        if len(line) > _LONGEST_LINE:
            raise ValueError("is too long.")
        if other := _other_protobuf(line):
            self._protobuf = other
        elif is_provided(line):
            self._provided.append(line)
        elif found := _INCLUDE.fullmatch(line):
            self._include(posixpath.join(posixpath.dirname(path), found[2].replace("\\", "/")), "c" in found[1])
        elif _PUBLIC_INDEX.fullmatch(line):
            self._changes["ignored {}, since packages come from the arena's own index."].append(f"`{line[:200]}`")
        elif line and not _SAYS_NOTHING.fullmatch(line):
            self._add_package(line, from_conda or conda.is_conda_line(line))

    def _add_package(self, line: str, from_conda: bool) -> None:
        on_disk = _ON_THE_AUTHORS_DISK.fullmatch(line)
        if on_disk:
            version = _WHEEL_VERSION.search(unquote(on_disk[3]))
            line = f"{on_disk[1]}{on_disk[2] or ''}{f'=={version[1]}' if version else ''}{on_disk[4] or ''}"
        named = conda.as_requirement(line) if from_conda or on_disk else line
        if named is None:
            self._changes["skipped what is no Python library, or is conda's own: {}."].append(_name(line))
            return
        wanted = _by_name(_LOCAL_VERSION.sub("", named))
        if _name(wanted) in sys.stdlib_module_names or _name(wanted).lower() == "python":
            self._changes["skipped what is part of Python: {}."].append(_name(wanted))
            return
        self._wanted.append(wanted)
        if from_conda or on_disk:
            self._doubtful.add(canonicalize_name(_name(wanted)))
        if on_disk:
            change = "installed by name, maybe in another version, what it lists as a file on your disk: {}."
            self._changes[change].append(_name(wanted))
        if _LOCAL_VERSION.search(named):
            self._changes["the index's usual build stands in for {}."].append(named[:80])

    def _include(self, path: str, constraints: bool) -> None:
        path = posixpath.normpath(path)
        if path in self._files:
            return
        if len(self._files) >= _MOST_FILES:
            raise ValueError(f"is one file too many: the limit is {_MOST_FILES}.")
        if (data := self._read(path)) is None:
            raise ValueError("names a file that is not in the bot's folder.")
        self.add_file(path, data, constraints=constraints)


def _lines(text: str, path: str) -> Iterator[tuple[int, str]]:
    """Each line with those that continue it, and the number of the first."""
    if text.count("\n") > _MOST_LINES:
        raise SubmissionError(f"{path} has more than {_MOST_LINES:,} lines.")
    parts: list[str] = []
    for number, written in enumerate([*text.split("\n"), ""], start=1):
        part = _COMMENT.sub("", written).rstrip()
        parts.append(part.removesuffix("\\"))
        if not part.endswith("\\"):
            if line := "".join(parts).strip():
                yield number - len(parts) + 1, line
            parts = []


def _other_protobuf(line: str) -> str | None:
    """The requirement in `line`, if it is for a protobuf that the platform's own does not satisfy."""
    if _name(line).lower() == "protobuf":
        with suppress(ValueError):
            if metadata.version("protobuf") not in (specifier := Requirement(_by_name(line)).specifier):
                return f"protobuf{specifier}"
    return None


def _name(line: str) -> str:
    return re.split(r"[^\w.-]", line.rpartition("::")[2])[0][:80]


def _by_name(line: str) -> str:
    if re.search(r"(^|\s)--?[A-Za-z]", line):
        raise ValueError(f"has an option for pip, and options are not allowed. {_ADVICE}")
    if _URL.search(line):
        raise ValueError(f"is a URL, and URLs are not allowed. {_ADVICE}")
    if "${" in line:
        raise ValueError("names an environment variable, and variables are not allowed.")
    is_path = f"is a path, and paths are not allowed. Copy your own modules into the bot's folder. {_ADVICE}"
    if _PATH.search(line):
        raise ValueError(is_path)
    try:
        requirement = Requirement(line)
        text = str(requirement)
    except (InvalidRequirement, RecursionError):
        raise ValueError(f"is not a requirement. {_ADVICE}") from None
    if requirement.url or _FILE.fullmatch(requirement.name) or _FILE.fullmatch(str(requirement.specifier)):
        raise ValueError(is_path)
    return text
