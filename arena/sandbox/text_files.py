"""Reads the small text files of a bundle as editors and shells really save them."""

import codecs

from arena.records.errors import SubmissionError

LONGEST_TEXT = 256 * 1024


def decode_text(data: bytes, name: str, longest: int = LONGEST_TEXT) -> str:
    """The text, whatever its byte order mark and line ends. PowerShell's `>` writes UTF-16."""
    if len(data) > longest:
        raise SubmissionError(f"{name} is longer than {longest // 1024:,} KB.")
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise SubmissionError(f"{name} is not a text file. Save it as UTF-8.")
    # Text that was copied from a web page brings spaces that only look ordinary.
    return text.replace("\u00a0", " ").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    return "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
