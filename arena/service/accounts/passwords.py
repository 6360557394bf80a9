"""Hashes and checks passwords with Argon2id. Never call these inside a transaction: they are slow on purpose."""

import threading
import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from arena.records.errors import ArenaError

SHORTEST, LONGEST = 8, 256

_hasher = PasswordHasher()
# Each hash takes 64 MB, so a crowd at the door must not all hash at once.
_hashing = threading.BoundedSemaphore(2)


def hash_password(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise ArenaError(f"A password needs from {SHORTEST} to {LONGEST} characters; this one has {len(password)}.")
    with _hashing:
        return _hasher.hash(_as_bytes(password))


def matches_hash(password: str, stored: str | None) -> bool:
    """With no hash it takes just as long, so the time does not tell which names have accounts."""
    with _hashing:
        if stored is None:
            _hasher.hash(_as_bytes(password))
            return False
        try:
            return _hasher.verify(stored, _as_bytes(password))
        except (VerificationError, InvalidHashError):
            return False


def _as_bytes(password: str) -> bytes:
    # Keyboards differ in how they compose accents.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
