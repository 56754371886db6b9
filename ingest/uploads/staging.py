"""The files of unfinished uploads. Chunks are written in place, so that a commit copies nothing."""

import errno
import hashlib
import os
import threading
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ingest import disk
from ingest.chores import attempt_each
from ingest.uploads import marks
from sheaf.errors import ErrorCode, SheafError

BLOCK = 1 << 20


class Piece(NamedTuple):
    """An object in a bucket, with an upload's bytes from `start` on."""

    start: int
    name: str


class WrongSize(OSError):
    def __init__(self) -> None:
        super().__init__(errno.EIO, "A staged file does not have the size of its acknowledged bytes")


class RunningHash:
    """SHA-256 of a staged file's beginning, taken from the file itself. It lives in memory: a restart begins again.

    Whoever moves it, or changes which chunks count, holds `lock`.
    """

    def __init__(self, path: Path) -> None:
        self.lock = threading.Lock()
        self.length = 0
        self._path = path
        self._hash = hashlib.sha256()

    def extend_to(self, length: int) -> None:
        with self._path.open("rb", buffering=0) as file:
            file.seek(self.length)
            while self.length < length:
                block = file.read(min(BLOCK, length - self.length))
                if not block:
                    raise WrongSize
                self._hash.update(block)
                self.length += len(block)

    def rewind_before(self, offset: int) -> None:
        if self.length > offset:
            self.length, self._hash = 0, hashlib.sha256()

    def hexdigest(self) -> str:
        return self._hash.hexdigest()


class Sink:
    """Hashes one run of bytes, and writes it at `offset`. With no path it only hashes."""

    def __init__(self, path: Path | None, offset: int = 0, algorithm: str | None = "sha256") -> None:
        self.size = 0
        self._path = path
        self._offset = offset
        self._hash = hashlib.new(algorithm) if algorithm else None
        self._descriptor: int | None = None

    def write(self, pieces: list[bytes]) -> None:
        data = b"".join(pieces)
        if self._hash:
            self._hash.update(data)
        self._store(data)
        self.size += len(data)

    def _store(self, data: bytes) -> None:
        if self._path is not None:
            if self._descriptor is None:
                self._descriptor = os.open(self._path, os.O_WRONLY)
            with marks.own_change(self._descriptor):
                disk.write_at(self._descriptor, data, self._offset + self.size)

    def hexdigest(self) -> str:
        return self._hash.hexdigest() if self._hash else ""

    def verify(self, expected: str | None) -> None:
        if expected and self.hexdigest() != expected:
            raise SheafError(
                ErrorCode.CHECKSUM_MISMATCH,
                "The bytes that arrived do not have the checksum that was given. Send them again.",
            )

    def sync(self) -> Piece | None:
        """Make durable what has been written since the last time. A piece counts once the catalog names it."""
        if self._descriptor is not None:
            os.fsync(self._descriptor)
        return None

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None


class Staging:
    in_place = True
    # How long a commit may still be at work on a sealed upload, where no lock can tell.
    patience = timedelta()

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._hashes: dict[str, RunningHash] = {}
        disk.make_folder(folder)

    def path(self, upload_id: str) -> Path:
        return self._folder / upload_id

    def create(self, upload_id: str, *, resumable: bool = True) -> None:
        self.path(upload_id).touch(mode=0o600, exist_ok=False)
        marks.mark(self.path(upload_id))
        # Any other is dropped after a crash, so its name need not outlast one.
        if resumable:
            disk.sync_folder(self._folder)

    def sink(self, upload_id: str, offset: int, algorithm: str | None = "sha256") -> Sink:
        return Sink(self.path(upload_id), offset, algorithm)

    @contextmanager
    def assembled(self, upload_id: str, size: int, pieces: Sequence[Piece]) -> Iterator[str]:
        """Gives the digest of the whole upload, which is at `path` meanwhile. Hold the running hash's lock."""
        if self.path(upload_id).stat().st_size != size:
            raise WrongSize
        running = self.running_hash(upload_id)
        running.extend_to(size)
        yield running.hexdigest()

    def seems_whole(self, upload_id: str, pieces: Sequence[Piece]) -> bool:
        """As far as can be told without reading it."""
        return marks.is_untouched(self.path(upload_id))

    def open_at(self, upload_id: str, start: int, piece: Piece | None) -> BinaryIO:
        file = self.path(upload_id).open("rb")
        file.seek(start)
        return file

    @contextmanager
    def checking(self, upload_id: str, size: int) -> Iterator[None]:
        """Around a check of what is staged. The file can be written to again, and afterwards seems whole."""
        if not self.in_place:
            yield
            return
        path = self.path(upload_id)
        # A sealed file may be a blob by now, and nothing may write to that.
        if path.exists() and path.stat().st_nlink > 1:
            path.unlink()
        if not path.exists():
            path.touch(mode=0o600)
            disk.sync_folder(self._folder)
        self.cut(upload_id, size)
        yield
        with suppress(FileNotFoundError):
            marks.mark(path)

    def cut(self, upload_id: str, size: int) -> None:
        """Drop what a file holds beyond this size."""
        with suppress(FileNotFoundError), self.path(upload_id).open("r+b") as file:
            if os.fstat(file.fileno()).st_size > size:
                with marks.own_change(file.fileno()):
                    file.truncate(size)
                os.fsync(file.fileno())

    def room_for(self, sizes: Mapping[str, int], newest: str) -> int:
        """What these uploads have yet to take of this disk."""
        return sum(max(size - self._occupied(upload_id), 0) for upload_id, size in sizes.items())

    def _occupied(self, upload_id: str) -> int:
        """The bytes that the file takes on disk. Its missing chunks take none."""
        try:
            return self.path(upload_id).stat().st_blocks * 512
        except FileNotFoundError:
            return 0

    def running_hash(self, upload_id: str) -> RunningHash:
        return self._hashes.setdefault(upload_id, RunningHash(self.path(upload_id)))

    def remove(self, upload_id: str) -> None:
        self.discard_file(upload_id)

    def clear(self, upload_id: str) -> None:
        """For an upload that has ended, whatever becomes of this. The sweep takes what a failing bucket keeps."""
        with suppress(SheafError):
            self.remove(upload_id)

    def discard_file(self, upload_id: str) -> None:
        # Not synced: a name that comes back after a crash is swept at the next start.
        self._hashes.pop(upload_id, None)
        self.path(upload_id).unlink(missing_ok=True)

    def sweep(self, keep: Container[str]) -> None:
        strays = [path for path in self._folder.iterdir() if path.name not in keep]
        attempt_each("remove", strays, Path.unlink)

    def sweep_pieces(self, pending: Callable[[], Container[str]]) -> None:
        """Remove those of uploads that are over. On disk there are none."""
