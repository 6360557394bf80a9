"""Takes weights and tables out of source code, so that the code around them is cheap to compare."""

import re
from collections.abc import Iterator

_LONG = 2_000
# As in `[np.float32(0.5), ...]`.
_MOST_NAMES = 8


def without_data(text: str, comment: str) -> str:
    """Long texts, and long brackets with hardly a name in them, are emptied. Every line keeps its number.

    `comment` is the pattern of the language's comments.
    """
    kept, at = [], 0
    for start, end in sorted(_data(text, comment), key=lambda span: (span[0], -span[1])):
        if start >= at:
            # A pair of brackets is valid wherever a text was, and may hold the line breaks.
            opening, closing = (text[start], text[end - 1]) if text[start] in "([{" else "()"
            kept += [text[at:start], opening, "\n" * text.count("\n", start, end), closing]
            at = end
    return "".join([*kept, text[at:]])


def _data(text: str, comment: str) -> Iterator[tuple[int, int]]:
    texts = r'''""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?'''
    pattern = rf"{comment}|(?P<text>[bBrR]?(?:{texts}))|(?P<open>[(\[{{])|(?P<close>[)\]}}])|\b(?P<name>[^\W\d]\w*)"
    opened: list[tuple[int, set[str]]] = []
    for found in re.finditer(pattern, text, re.DOTALL):
        kind = found.lastgroup
        if kind == "text" and found.end() - found.start() > _LONG:
            yield found.span()
        elif kind == "open" and len(opened) < _LONG:
            opened.append((found.start(), set()))
        elif kind == "name" and opened and len(opened[-1][1]) <= _MOST_NAMES:
            opened[-1][1].add(found[0])
        elif kind == "close" and opened:
            start, names = opened.pop()
            if found.end() - start > _LONG and len(names) <= _MOST_NAMES:
                yield start, found.end()
            if opened and len(opened[-1][1]) <= _MOST_NAMES:
                opened[-1][1].update(names)
