"""Reads tars and compressed streams at a cost that their headers cannot raise."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
from typing import IO, Any, NoReturn

from arena.records.errors import SubmissionError
from arena.sandbox.settings import MB

COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ")

_LONGEST_HEADER = 64 * 1024
_LONGEST_NAMES = 2048
_HEADERS = (tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK, tarfile.XHDTYPE, tarfile.XGLTYPE, b"X")
_PAX_RECORD = re.compile(rb"(\d{1,6}) [^=]{1,1024}=")
_MOST_PAX_RECORDS = 64
# `xz -9` needs 65 MB. A stream may ask for 4 GB.
_XZ_MEMORY = 80 * MB


def decompressed(file: IO[bytes]) -> Any:
    """`file` as a stream that can seek, without whatever compression its first bytes tell of."""
    head = file.read(8)
    file.seek(0)
    if head.startswith(b"\xfd7zXZ"):
        return io.BufferedReader(_XzReader(file))
    if head.startswith(b"BZh"):
        return bz2.open(file)
    return gzip.open(file) if head.startswith(b"\x1f\x8b") else file


class BoundedTarInfo(tarfile.TarInfo):
    """Refuses the headers that `tarfile` would read into memory whole, however long they are."""

    def _proc_member(self, tar: tarfile.TarFile) -> Any:
        if self.type in _HEADERS and not 0 <= self.size <= _LONGEST_HEADER:
            raise SubmissionError("The archive is damaged: a header has an impossible length.")
        member = super()._proc_member(tar)  # type: ignore[misc]
        if member.size < 0 or len(member.name) + len(member.linkname) > _LONGEST_NAMES:
            raise SubmissionError("The archive is damaged: a name or a file has an impossible length.")
        # Every member stays in memory, so it keeps only what we use.
        member.pax_headers, member.uname, member.gname, tar.pax_headers = {}, "", "", {}
        return member

    def _proc_pax(self, tar: Any) -> Any:
        header = tar.fileobj.read(self._block(self.size))  # type: ignore[attr-defined]
        _check_pax(header.rstrip(b"\0"))
        tar.fileobj = _ReadAgain(tar, header)
        return super()._proc_pax(tar)  # type: ignore[misc]

    def _proc_sparse(self, *_: object) -> NoReturn:
        raise SubmissionError("The archive holds a sparse file. Make it again as a zip, or without --sparse.")

    _proc_gnusparse_00 = _proc_gnusparse_01 = _proc_gnusparse_10 = _proc_sparse


def _check_pax(header: bytes) -> None:
    """Before Python 3.11.10, `tarfile` takes time by the square of a run of digits, or of records that overlap."""
    start = 0
    for _ in range(_MOST_PAX_RECORDS):
        if (found := _PAX_RECORD.match(header, start)) and start + int(found[1]) > found.end():
            start += int(found[1])
    if start < len(header) or re.search(rb"(?<!\d)\d{256}", header):
        raise SubmissionError("The archive is damaged: a header is not laid out as a tar's.")


class _ReadAgain:
    """Stands in for a tar's file for one read, since going back in a compressed stream would start it again."""

    def __init__(self, tar: Any, data: bytes) -> None:
        self._tar, self._file, self._data = tar, tar.fileobj, data

    def read(self, size: int) -> bytes:
        self._tar.fileobj = self._file
        return self._data

    def __getattr__(self, name: str) -> Any:
        self._tar.fileobj = self._file
        return getattr(self._file, name)


class _XzReader(io.RawIOBase):
    """As `lzma.LZMAFile`, which takes no limit on memory."""

    _xz: lzma.LZMADecompressor
    _position: int

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._rewind()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._xz.eof:
                # Another stream may follow, after padding.
                if not (packed := (self._xz.unused_data + self._file.read(4096)).lstrip(b"\0")):
                    return 0
                self._xz = lzma.LZMADecompressor(memlimit=_XZ_MEMORY)
            elif self._xz.needs_input and not (packed := self._file.read(64 * 1024)):
                raise EOFError("the compressed data ends too soon")
            data = self._xz.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        goal = offset + (self._position if whence == io.SEEK_CUR else 0)
        if goal < self._position:
            self._rewind()
        while goal > self._position and self.read(min(MB, goal - self._position)):
            pass
        return self._position

    def _rewind(self) -> None:
        self._file.seek(0)
        self._xz = lzma.LZMADecompressor(memlimit=_XZ_MEMORY)
        self._position = 0
