"""Reads requirements.txt. Only names and versions are allowed, so that the operator decides where code comes from."""

import re
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.records.errors import SubmissionError
from arena.sandbox.text_files import decode_text

REQUIREMENTS = "requirements.txt"

# Every Python bot has these, in the versions that the SDK needs.
_PROVIDED = frozenset({"president-arena", "arena-sdk", "grpcio", "protobuf"})
_MOST = 500
_COMMENT = re.compile(r"(^|\s)#.*")
_FILE = re.compile(r".*\.(whl|zip|tar|gz|tgz|bz2|tbz|xz|txz|tlz|lz|lzma|egg)", re.IGNORECASE)
_URL = re.compile(r"://|^(git|hg|svn|bzr)\+|^file:")
_PATH = re.compile(r"^[.~]|[/\\]")


@dataclass(frozen=True)
class Requirements:
    """`provided` are the lines that were left out because the platform has those packages already."""

    wanted: tuple[str, ...] = ()
    provided: tuple[str, ...] = ()


def parse_requirements(data: bytes) -> Requirements:
    wanted, provided = [], []
    line = ""
    for number, part in enumerate([*decode_text(data, REQUIREMENTS).split("\n"), ""], start=1):
        line += _COMMENT.sub("", part).rstrip()
        if line.endswith("\\"):
            line = line[:-1]
            continue
        line, whole = "", line.strip()
        if not whole:
            continue
        if canonicalize_name(re.split(r"[^\w.-]", whole.rpartition("#egg=")[2])[0]) in _PROVIDED:
            provided.append(whole)
            continue
        try:
            wanted.append(_by_name(whole))
        except ValueError as reason:
            raise SubmissionError(f"{REQUIREMENTS}, line {number}: `{whole[:200]}` {reason}") from None
    if len(wanted) > _MOST:
        raise SubmissionError(f"{REQUIREMENTS} lists {len(wanted):,} packages; the limit is {_MOST}.")
    return Requirements(tuple(wanted), tuple(provided))


def _by_name(line: str) -> str:
    advice = "Packages are installed by name from the arena's own index, such as numpy==2.1.0."
    if re.search(r"(^|\s)--?[A-Za-z]", line):
        raise ValueError(f"has an option for pip, and options are not allowed. {advice}")
    if _URL.search(line):
        raise ValueError(f"is a URL, and URLs are not allowed. {advice}")
    if "${" in line:
        raise ValueError("names an environment variable, and variables are not allowed.")
    is_path = f"is a path, and paths are not allowed. Copy your own modules into the bot's folder. {advice}"
    if _PATH.search(line):
        raise ValueError(is_path)
    try:
        requirement = Requirement(line)
    except (InvalidRequirement, RecursionError):
        raise ValueError(f"is not a requirement. {advice}") from None
    if requirement.url or _FILE.fullmatch(requirement.name) or _FILE.fullmatch(str(requirement.specifier)):
        raise ValueError(is_path)
    return str(requirement)
