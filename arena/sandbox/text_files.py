"""Reads the small text files of a bundle."""

from arena.records.errors import SubmissionError
from arena.records.saved_text import saved_text

LONGEST_TEXT = 256 * 1024


def decode_text(data: bytes, name: str, longest: int = LONGEST_TEXT) -> str:
    if len(data) > longest:
        raise SubmissionError(f"{name} is longer than {longest // 1024:,} KB.")
    try:
        return saved_text(data)
    except ValueError as error:
        raise SubmissionError(f"{name} {error}") from None
