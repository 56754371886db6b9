"""Objects in S3. Needs the extra `s3`. An object is durable, and seen by all, once its `put` has returned."""

import errno
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import IO, TYPE_CHECKING

import obstore
from obstore.exceptions import BaseError
from obstore.store import S3Store

from ingest.blobs import Stored
from ingest.outage import outage

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_PART_BYTES, _MOST_PARTS, _READ_BYTES = 8 << 20, 10_000, 4 << 20


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise FileNotFoundError(errno.ENOENT, "The bucket has no such object") from None
    except (BaseError, OSError) as error:
        raise outage("object store", str(error).partition("\n\nDebug source")[0]) from None


class Bucket:
    """Credentials, the region and the endpoint come from the usual `AWS_` variables."""

    def __init__(self, url: str) -> None:
        with _plainly():
            # Callers try again, so a store that is down should be reported soon.
            self._store = S3Store.from_url(
                url,
                # Plain HTTP is used only where the operator's endpoint begins with `http://`.
                client_options={
                    "timeout": timedelta(seconds=60),
                    "read_timeout": timedelta(seconds=15),
                    "allow_http": True,
                },
                retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},
            )

    def put(self, key: str, content: bytes | Path | IO[bytes]) -> str:
        """Returns the object's version."""
        part = max(_PART_BYTES, content.stat().st_size // _MOST_PARTS + 1 if isinstance(content, Path) else 0)
        try:
            with _plainly():
                return obstore.put(self._store, key, content, chunk_size=part, max_concurrency=4)["e_tag"] or ""
        except FileNotFoundError:
            raise outage("object store", "There is no such bucket. Make it, or check SHEAF_STORAGE_URL.") from None

    def get(self, key: str, most: int) -> bytes | None:
        """None if it has more bytes than that."""
        with _plainly():
            found = obstore.get(self._store, key)
            return bytes(found.bytes()) if found.meta["size"] <= most else None

    def stat(self, key: str) -> Stored | None:
        try:
            with _plainly():
                found = obstore.head(self._store, key)
        except FileNotFoundError:
            return None
        return Stored(found["size"], found["e_tag"] or "")

    def open(self, key: str) -> io.BufferedReader:
        if (found := self.stat(key)) is None:
            raise FileNotFoundError(errno.ENOENT, "The bucket has no such object")
        return io.BufferedReader(_Ranges(self._store, key, found.size), _READ_BYTES)

    def list(self, prefix: str = "") -> Iterator[tuple[str, int]]:
        """Each key below this folder, with its size."""
        with _plainly():
            for page in obstore.list(self._store, prefix or None, chunk_size=1000):
                yield from ((found["path"], found["size"]) for found in page)

    def delete(self, keys: Sequence[str]) -> None:
        if keys:
            with _plainly():
                obstore.delete(self._store, keys)


class _Ranges(io.RawIOBase):
    """An object as a file. Each read is a request of its own, so a slow reader holds no connection."""

    def __init__(self, store: S3Store, key: str, size: int) -> None:
        self._store, self._key, self._size = store, key, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        room = memoryview(buffer)
        length = min(len(room), self._size - self._position)
        if length <= 0:
            return 0
        with _plainly():
            room[:length] = memoryview(obstore.get_range(self._store, self._key, start=self._position, length=length))
        self._position += length
        return length
