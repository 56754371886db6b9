"""The state folder: what lies where, and the lock that keeps a second hub out."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from ingest import disk
from sheaf._state import TOKEN_FILE, URL_FILE
from sheaf.errors import ErrorCode, SheafError


@contextmanager
def _flock(path: Path, how: int) -> Iterator[bool]:
    """Gives whether it got the lock. The kernel lets go of it when its process ends, however that ends."""
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(descriptor, how)
        except BlockingIOError:
            got = False
        else:
            got = True
        yield got
    finally:
        os.close(descriptor)


class Pin:
    """Keeps files from being removed while a backup, in another process, copies them."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def holding(self) -> AbstractContextManager[bool]:
        return _flock(self._path, fcntl.LOCK_SH)

    def removing(self, wait: bool = True) -> AbstractContextManager[bool]:
        """Gives False if it may not wait, and the files are held."""
        return _flock(self._path, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))


class State:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.catalog = root / "catalog.sqlite"
        self.blobs = root / "blobs"
        self.staging = root / "staging"
        self.notes = root / "notes"
        self.index = root / "index"
        self.vectors = root / "vectors"
        self.vectors_choice = root / "vectors.json"
        self.scratch = root / "scratch"
        self.ballast = root / "ballast"
        self.notes_pin, self.blobs_pin = Pin(root / "notes.lock"), Pin(root / "blobs.lock")
        self._lock = root / "lock"
        self.url = root / URL_FILE
        self.token = root / TOKEN_FILE

    @contextmanager
    def locked(self) -> Iterator[None]:
        disk.make_folder(self.root)
        with _flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB) as got:
            if not got:
                raise SheafError(
                    ErrorCode.STATE_CONFLICT, "A hub is running on this state folder. Stop it first, or choose another."
                )
            # To a new catalog every blob would be an orphan, and would be collected.
            if not self._has_catalog() and next(self.blobs.glob("*/*"), None):
                raise SheafError(
                    ErrorCode.STATE_CONFLICT, "The state folder has blobs, but its catalog is gone. Restore a backup."
                )
            # SQLite gives its journals the mode of the catalog's file, which it would make readable to all.
            self.catalog.touch(mode=0o600)
            # Made here, or a backup by root would make them, and leave them closed to the hub's own user.
            with self.notes_pin.holding(), self.blobs_pin.holding():
                pass
            yield

    def is_in_use(self) -> bool:
        if not self._lock.exists():
            return False
        with _flock(self._lock, fcntl.LOCK_SH | fcntl.LOCK_NB) as got:
            return not got

    def require_existing(self) -> None:
        if not self._has_catalog():
            raise SheafError(
                ErrorCode.NOT_FOUND, "No hub has used this state folder, or its catalog is gone. Check --state."
            )

    def _has_catalog(self) -> bool:
        return self.catalog.exists() and self.catalog.stat().st_size > 0
