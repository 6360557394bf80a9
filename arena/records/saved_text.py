"""The one place where a file that a person saved becomes text."""

import math
from dataclasses import dataclass

# Windows writes UTF-16 from PowerShell, and cp1252 from Excel. Latin-1 reads any bytes, so there is always a match.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
# The library's own limit for how garbled a reading may look.
_MOST_GARBLED = 0.2


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str
    """Writes the text back as it came, with its byte order mark."""
    is_sound: bool
    """False for a file that is not text, or is in a code page other than the Western one."""


def decode(data: bytes) -> Decoded:
    # Imported here, as it is slow to import and most commands read no such file.
    from charset_normalizer import from_bytes

    # The library's `best` takes some valid UTF-8 for cp1252, so Unicode is preferred however unusual its text is.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding))
    text, is_unicode = str(match), match.encoding.startswith("utf")
    is_sound = "\0" not in text and (is_unicode or (match.encoding == "cp1252" and match.chaos < _MOST_GARBLED))
    return Decoded(text, "utf_8_sig" if match.encoding == "utf_8" and match.bom else match.encoding, is_sound)


def saved_text(data: bytes) -> str:
    """With plain line ends and spaces. Raises `ValueError`, whose message goes after the file's name."""
    decoded = decode(data)
    if not decoded.is_sound:
        raise ValueError("is not a text file. Save it as UTF-8.")
    # Text that was copied from a web page brings spaces that only look ordinary.
    return decoded.text.replace("\u00a0", " ").replace("\r\n", "\n").replace("\r", "\n")
