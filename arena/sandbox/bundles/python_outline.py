"""What one Python file imports, defines and mentions.

This is no parser, on purpose. It takes linear time on any text, which `ast` does not, and it reads syntax that is newer
than the arena's own Python.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

ON_IMPORT = ""
AS_SCRIPT = "__main__"

_STRING_OR_COMMENT = re.compile(
    r"#[^\n]*"
    r'|"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"{0,3}'
    r"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'{0,3}"
    r'|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
    r"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?",
    re.DOTALL,
)
_DEFINITION = re.compile(r"(?:async )?(def|class) (\w+)")
_SCRIPT_GUARD = re.compile(r"if[ (]+(__name__ ?==|== ?__name__)")
_IMPORT = re.compile(r"(?:^|:) ?(?:from ?([\w.]{1,200}) ?)?\bimport\b(.*)")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.\w+){0,8}")
_IMPORTED = re.compile(r"([\w.]{1,200}|\*)(?: as (\w+))?")


@dataclass
class Block:
    """Names are dotted. An import is too, with what it takes: `from .a import b` is `.a.b`."""

    names: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)


class Outline:
    def __init__(self, source: str) -> None:
        self.blocks: defaultdict[str, Block] = defaultdict(Block)
        """The code that runs `ON_IMPORT`, that which runs `AS_SCRIPT`, and each function and class by its name."""
        self.bound: defaultdict[str, set[str]] = defaultdict(set)
        """What each imported name stands for. Under `*` are the modules that were imported whole."""
        self.required: list[str] = []
        """The imports that nothing guards."""
        self.bot_classes: list[str] = []
        body, decorated = ON_IMPORT, False
        for indented, line in _logical_lines(source):
            if indented:
                self._add(line, body, required=False)
            elif found := _DEFINITION.match(line):
                body = found[2]
                head, _, rest = line[found.end() :].partition(":")
                # A decorator may call what it is given.
                self._add(f"{head} {body if decorated else ''}", ON_IMPORT, required=False)
                self._add(rest, body, required=False)
                if found[1] == "class" and re.search(r"Bot\b", head):
                    self.bot_classes.append(body)
            else:
                body = AS_SCRIPT if _SCRIPT_GUARD.match(line) else ON_IMPORT
                self._add(line, body, required=line.startswith(("import ", "from ")))
            decorated = line.startswith("@")

    def mentions(self, *words: str) -> bool:
        return any(word in name for block in self.blocks.values() for name in block.names for word in words)

    def _add(self, line: str, owner: str, *, required: bool) -> None:
        block = self.blocks[owner]
        for statement in line.split(";"):
            found = _IMPORT.search(statement) if "import" in statement else None
            block.names.update(_NAME.findall(statement[: found.start()] if found else statement))
            if found is None:
                continue
            origin = found[1] or ""
            prefix = f"{origin}." if origin.strip(".") else origin
            for name, alias in _IMPORTED.findall(found[2]):
                block.imports.add(prefix + name)
                if required:
                    self.required.append(prefix + name)
                if name == "*":
                    self.bound["*"].add(prefix)
                elif origin or alias:
                    self.bound[alias or name].add(prefix + name)
                else:
                    self.bound[name.partition(".")[0]].add(name.partition(".")[0])


def _logical_lines(source: str) -> Iterator[tuple[bool, str]]:
    """Each statement on one line, without strings and comments, and whether it is indented."""
    code = _STRING_OR_COMMENT.sub("", source.replace("\r\n", "\n").replace("\r", "\n")).replace("\\\n", " ")
    parts: list[str] = []
    depth = 0
    for line in filter(str.strip, code.split("\n")):
        parts.append(line)
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        if depth <= 0:
            yield parts[0][0] in " \t", " ".join(" ".join(parts).split())
            parts, depth = [], 0
    if parts:
        yield False, " ".join(" ".join(parts).split())
