"""Lists and reads the files of a folder, a single file, a zip or a tar, without trusting any of them."""

import errno
import io
import lzma
import os
import posixpath
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from arena.records.errors import SubmissionError
from arena.sandbox.bundles.clutter import is_clutter_folder
from arena.sandbox.bundles.paths import clean_path
from arena.sandbox.bundles.tar_reading import COMPRESSED, BoundedTarInfo, decompressed
from arena.sandbox.settings import MB, SandboxSettings

# Clutter such as a virtual environment does not count towards the limits, but looking through it must end.
_LISTED_PER_FILE_ALLOWED = 20
_LONGEST_ZIP_INDEX = 32 * MB
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, RecursionError, ValueError)
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz")
_UNREAD_FORMATS = {b"Rar!": "a RAR archive", b"7z\xbc\xaf": "a 7-Zip archive", b"\x28\xb5\x2f\xfd": "a Zstandard file"}

SENT_FOLDER = b"arena folder"
"""The comment of a zip that only carries a folder to a server."""

Place = Callable[[str], str]
"""Gives the path that a name in an archive stands for, or refuses it."""


@dataclass(frozen=True)
class UploadedFile:
    """A file, or a link to `link`, which is relative to the link's folder. `modified` is known only on disk."""

    path: str
    size: int
    handle: Any = field(compare=False)
    link: str | None = None
    modified: float = 0
    guessed_name: bool = False
    """Its name was not in UTF-8, so `path` may not be what its author wrote."""


class Source:
    """A folder or a single file. The archives refine it."""

    packed_size = 0

    def __init__(self, entries: Iterable[UploadedFile], settings: SandboxSettings) -> None:
        self.entries: dict[str, UploadedFile] = {}
        for count, entry in enumerate(entries):
            if count >= settings.max_files * _LISTED_PER_FILE_ALLOWED:
                raise too_many_files(settings)
            self.entries[entry.path] = entry

    def prepare(self, entries: Iterable[UploadedFile]) -> None:
        """Say which entries will be opened, in any order."""

    def open(self, entry: UploadedFile) -> IO[bytes]:
        return Path(entry.handle).open("rb")


class ZipSource(Source):
    def __init__(self, file: "_ShortReads", settings: SandboxSettings, place: Place) -> None:
        self._zip = zipfile.ZipFile(file)
        self.packed_size = os.fstat(file.fileno()).st_size
        super().__init__(self._list(place), settings)

    def _list(self, place: Place) -> Iterator[UploadedFile]:
        for info in self._zip.infolist():
            name, guessed = _zip_name(info)
            path = place(name)
            if not path or info.filename.endswith(("/", "\\")):
                continue
            if info.flag_bits & 1:
                raise SubmissionError("The zip has a password. Make it again without one.")
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise SubmissionError(f"{path} is compressed in an unusual way. Make the zip with plain Deflate.")
            link = None
            if stat.S_ISLNK(info.external_attr >> 16):
                with self._zip.open(info) as file:
                    link = file.read(4096).decode(errors="replace")
            yield UploadedFile(path, info.file_size, info, link, guessed_name=guessed)

    def open(self, entry: UploadedFile) -> IO[bytes]:
        return self._zip.open(entry.handle)


class TarSource(Source):
    def __init__(
        self, tar: tarfile.TarFile, path: Path, scratch: Path, settings: SandboxSettings, place: Place
    ) -> None:
        self._tar, self.scratch = tar, scratch
        self._copies: dict[int, Path] = {}
        self.packed_size = path.stat().st_size
        super().__init__(self._list(settings, place), settings)

    def _list(self, settings: SandboxSettings, place: Place) -> Iterator[UploadedFile]:
        for count, member in enumerate(self._tar):
            if count >= settings.max_files * _LISTED_PER_FILE_ALLOWED:
                raise too_many_files(settings)
            if member.offset_data + member.size > max(settings.max_image_mb, settings.max_unpacked_mb) * MB + MB:
                raise SubmissionError(
                    f"The archive unpacks to too much: the limit is {settings.max_unpacked_mb:,} MB for a bot's files, "
                    f"and {settings.max_image_mb:,} MB for an image."
                )
            path = place(member.name)
            if not path:
                continue
            if member.issym():
                yield UploadedFile(path, 0, member, member.linkname)
            elif member.islnk():
                target = posixpath.relpath(f"/{place(member.linkname)}", posixpath.dirname(f"/{path}"))
                yield UploadedFile(path, 0, member, target)
            elif member.isreg():
                yield UploadedFile(path, member.size, member, guessed_name=_is_guess(member.name))

    def prepare(self, entries: Iterable[UploadedFile]) -> None:
        # Going backwards in a compressed tar starts it again, so copy out in its own order.
        for entry in sorted(set(entries), key=lambda entry: entry.handle.offset):
            copy = self.scratch / f"member-{entry.handle.offset}"
            with self.open(entry) as member, copy.open("wb") as file:
                shutil.copyfileobj(member, file, MB)
            self._copies[entry.handle.offset] = copy

    def open(self, entry: UploadedFile) -> IO[bytes]:
        if copy := self._copies.get(entry.handle.offset):
            return copy.open("rb")
        file = self._tar.extractfile(entry.handle)
        assert file is not None
        return file


class _ShortReads(io.FileIO):
    """`zipfile` reads a zip's whole index in one call, and makes an object of each entry."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _LONGEST_ZIP_INDEX:
            raise SubmissionError("The zip lists far too many files. Leave out all but the bot's own.")
        return super().read(size)


def too_many_files(settings: SandboxSettings) -> SubmissionError:
    return SubmissionError(f"The bot has too many files: the limit is {settings.max_files:,}.")


@contextmanager
def open_source(path: Path, scratch: Path, settings: SandboxSettings, place: Place = clean_path) -> Iterator[Source]:
    """The source at `path`, known by its content. Damage met inside the block is a `SubmissionError` too."""
    try:
        with ExitStack() as stack:
            yield _open(path, scratch, settings, place, stack)
    except (*DAMAGE, NotImplementedError) as error:
        raise SubmissionError(f"The archive is damaged or cut short ({error}). Make it again.") from error
    except OSError as error:
        if error.errno in (None, errno.EINVAL):  # How gzip, bz2 and a seek to a false offset fail.
            raise SubmissionError(f"The archive is damaged or cut short ({error}). Make it again.") from error
        if error.filename and Path(error.filename).is_relative_to(path) and scratch != Path(error.filename).parent:
            raise SubmissionError(f"Cannot read {error.filename}: {error.strerror}.") from error
        raise


def _open(path: Path, scratch: Path, settings: SandboxSettings, place: Place, stack: ExitStack) -> Source:
    if path.is_dir():
        return Source(_walk(path, scratch), settings)
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise SubmissionError(f"{path} is neither a file nor a folder.")
    if status.st_size == 0:
        raise SubmissionError("The file is empty.")
    if status.st_size > settings.max_upload_bytes:
        raise SubmissionError(
            f"The upload is {status.st_size / MB:,.1f} MB; the limit is {settings.max_packed_mb:,} MB packed, "
            f"or {settings.max_image_mb:,} MB for an image archive."
        )
    with path.open("rb") as file:
        head = file.read(512)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return ZipSource(stack.enter_context(_ShortReads(path)), settings, place)
    if head.startswith(COMPRESSED) or head[257:262] == b"ustar":
        try:
            tar = tarfile.TarFile(fileobj=decompressed(stack.enter_context(path.open("rb"))), tarinfo=BoundedTarInfo)
            return TarSource(tar, path, scratch, settings, place)
        except tarfile.ReadError as error:
            raise SubmissionError("The archive is damaged or cut short, or holds no tar. Make it again.") from error
    if known := _UNREAD_FORMATS.get(head[:4]):
        raise SubmissionError(f"This is {known}. Send a zip or a tar.gz instead.")
    if path.suffix.lower() in _ARCHIVE_SUFFIXES:
        raise SubmissionError(f"The file is named like an archive ({path.suffix}), but it is not one.")
    return Source([UploadedFile(clean_path(path.name), status.st_size, path)], settings)


def _walk(root: Path, scratch: Path) -> Iterator[UploadedFile]:
    real_root, scratch = root.resolve(), scratch.resolve()
    folders = [root]
    while folders:
        folder = folders.pop()
        for path in folder.iterdir():
            name, status = clean_path(path.relative_to(root).as_posix()), path.lstat()
            if stat.S_ISLNK(status.st_mode):
                target = path.readlink()
                if target.is_absolute() and (real := Path(os.path.realpath(target))).is_relative_to(real_root):
                    target = Path(os.path.relpath(real, folder.resolve()))
                if not is_clutter_folder(path):
                    yield UploadedFile(name, 0, path, target.as_posix())
            elif stat.S_ISREG(status.st_mode):
                guessed = _is_guess(path.name)
                yield UploadedFile(name, status.st_size, path, modified=status.st_mtime, guessed_name=guessed)
            elif stat.S_ISDIR(status.st_mode) and not is_clutter_folder(path) and path.resolve() != scratch:
                folders.append(path)


def _zip_name(info: zipfile.ZipInfo) -> tuple[str, bool]:
    """The name, and whether it is a guess. Windows writes names in a code page, and does not say which."""
    if info.flag_bits & 0x800:
        return info.filename, False
    with suppress(UnicodeError):
        written = info.orig_filename.encode("cp437")
        # WinRAR and others add the true name in a field of its own, after a checksum of the other.
        at = info.extra.find(b"\x01" + zlib.crc32(written).to_bytes(4, "little"), 4)
        if at > 0 and info.extra[at - 4 : at - 2] == b"up":
            return info.extra[at + 5 : at + int.from_bytes(info.extra[at - 2 : at], "little")].decode(), False
        # macOS and Info-ZIP write UTF-8 without saying so.
        return info.filename.encode("cp437").decode(), False
    return info.filename, True


def _is_guess(name: str) -> bool:
    """Bytes that are not UTF-8 arrive as surrogates."""
    return re.search("[\udc80-\udcff]", name) is not None
