"""Checks a Dockerfile, and writes it out again with one instruction on each line.

The engine itself, not a confined step, fetches the images and URLs that a Dockerfile names. It is given only the
rewritten text, so it cannot read the file in another way than we did.
"""

import re
from collections.abc import Callable, Iterator, Mapping

from arena.records.errors import SubmissionError

_INSTRUCTIONS = frozenset({"FROM", "RUN", "CMD", "ENTRYPOINT", "COPY", "ADD", "ENV", "ARG", "WORKDIR", "USER", "SHELL"})
# The sandbox would drop what these set. ONBUILD could also bring in an instruction that we have not checked.
_DROPPED = frozenset({"VOLUME", "HEALTHCHECK", "ONBUILD", "LABEL", "MAINTAINER", "EXPOSE", "STOPSIGNAL"})
_COPY_FLAGS = re.compile(r"--(from|chown)=[\w./:@${}-]+|--link(=true)?|--chmod=[0-7]+", re.ASCII)
# The engine would do either with no limit. Any other ADD is a COPY, and becomes one.
_FETCHED_OR_UNPACKED = re.compile(r"://|git@|\.(tar|tgz|tbz2?|txz)\b")
_VARIABLE = re.compile(r"\$(?:\{(\w+)(?::-([^}]*))?\}|(\w+))")
_MOST_INSTRUCTIONS = 100
_MOST_FLAGS = 10
_LONGEST_NAME = 1024


def rewrite(text: str, resolve: Callable[[str], str], labels: Mapping[str, str]) -> str:
    """`resolve` turns the name of an image into the id of one that may be used, or raises. Each stage gets `labels`."""
    rewriter = _Rewriter(resolve)
    lines = []
    for number, word, rest in _instructions(text):
        try:
            lines += rewriter.lines(word, rest)
        except ValueError as reason:
            raise SubmissionError(f"Dockerfile, line {number}: {reason}") from None
        if word == "FROM":
            lines.append("LABEL " + " ".join(f"{name}={value}" for name, value in labels.items()))
        if len(lines) > _MOST_INSTRUCTIONS:
            raise SubmissionError(f"The Dockerfile has more than {_MOST_INSTRUCTIONS} instructions.")
    if not rewriter.stages:
        raise SubmissionError("The Dockerfile has no FROM.")
    return "".join(f"{line}\n" for line in lines)


def _instructions(text: str) -> Iterator[tuple[int, str, str]]:
    if re.search(r"^#\s*escape\s*=\s*`", text, re.IGNORECASE | re.MULTILINE):
        raise SubmissionError("The Dockerfile's `# escape` line is not supported: continue lines with a backslash.")
    joined, first = "", 0
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        first = first or number
        joined += line.rstrip().removesuffix("\\")
        if not line.rstrip().endswith("\\"):
            word, *rest = joined.split(None, 1)
            yield first, word.upper(), "".join(rest)
            joined, first = "", 0
    if joined.strip():
        raise SubmissionError(f"Dockerfile, line {first}: the last instruction ends with a backslash.")


class _Rewriter:
    def __init__(self, resolve: Callable[[str], str]) -> None:
        self._resolve = resolve
        self.stages: list[str] = []
        self._arguments: dict[str, str] = {}

    def lines(self, word: str, rest: str) -> list[str]:
        if word in _DROPPED:
            return []
        if word not in _INSTRUCTIONS:
            raise ValueError(f"{word[:40]} is not an instruction.")
        if word in ("RUN", "COPY", "ADD") and re.search(r"(^|\s)<<-?[\"']?[A-Za-z_]\w*[\"']?(\s|$)", rest):
            raise ValueError("here-documents need BuildKit, which cannot be confined. Put the text in a file.")
        if word == "RUN":
            rest = re.sub(r"^(--mount=(?=\S*type=cache)\S*\s+){1,20}", "", rest)  # A cache only makes it quicker.
            if rest.startswith("--"):
                raise ValueError(f"RUN {rest.split()[0][:80]} needs BuildKit, which cannot be confined. Leave it out.")
        elif word == "FROM":
            rest = self._from(rest)
        elif word in ("COPY", "ADD"):
            if word == "ADD" and _FETCHED_OR_UNPACKED.search(rest):
                raise ValueError("ADD may not fetch a URL or unpack an archive. Put the files in the bundle, and COPY.")
            word, rest = "COPY", self._copy(rest)
        elif word == "ARG" and not self.stages:
            self._arguments |= {name: value.strip("\"'") for name, value in re.findall(r"\b(\w+)=(\S*)", rest)}
        return [f"{word} {rest}"]

    def _from(self, rest: str) -> str:
        found = re.fullmatch(r"(?:--platform=\S+\s+)?(\S+)(?:\s+AS\s+([a-z][\w.-]*))?", rest, re.IGNORECASE | re.ASCII)
        if not found:
            raise ValueError("FROM must look like FROM image, or FROM image AS name.")
        name = self._expand(found[1])
        if name.lower() in self.stages:
            image = f"stage{self.stages.index(name.lower())}"
        else:
            image = name if name == "scratch" else self._resolve(name)
        self.stages.append((found[2] or "").lower() or f" {len(self.stages)}")
        return f"{image} AS stage{len(self.stages) - 1}"

    def _copy(self, rest: str) -> str:
        flags: list[str] = []
        for _ in range(_MOST_FLAGS):
            if not rest.startswith("--"):
                return " ".join([*flags, rest])
            flag, *more = rest.split(None, 1)
            rest = "".join(more)
            if not _COPY_FLAGS.fullmatch(flag):
                raise ValueError(f"COPY {flag[:80]} is not supported.")
            if flag.startswith("--from="):
                flags.append(f"--from={self._source(self._expand(flag.removeprefix('--from=')))}")
            elif flag.startswith("--chown="):
                flags.append(flag)
        raise ValueError("COPY has too many flags.")

    def _source(self, name: str) -> str:
        earlier = self.stages[:-1]
        if name.lower() in earlier:
            return f"stage{earlier.index(name.lower())}"
        if name.isdecimal() and int(name) < len(earlier):
            return f"stage{int(name)}"
        return self._resolve(name)

    def _expand(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            return _short(self._arguments.get(found[1] or found[3]) or found[2] or "")

        return _short(_VARIABLE.sub(value, _short(text)))


def _short(name: str) -> str:
    """A long value that is named many times would otherwise fill the memory."""
    if len(name) > _LONGEST_NAME:
        raise ValueError(f"`{name[:40]}...` is too long for the name of an image.")
    return name
