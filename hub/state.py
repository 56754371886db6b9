"""The state folder: what lies where, and the lock that keeps a second hub out."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ingest import disk
from sheaf._state import TOKEN_FILE, URL_FILE
from sheaf.errors import ErrorCode, SheafError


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
        self.url = root / URL_FILE
        self.token = root / TOKEN_FILE

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The kernel lets go of the lock when its process ends, however it ends."""
        disk.make_folder(self.root)
        descriptor = os.open(self.root / "lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise SheafError(
                    ErrorCode.STATE_CONFLICT, "A hub is running on this state folder. Stop it first, or choose another."
                ) from None
            # SQLite gives its journals the mode of the catalog's file, which it would make readable to all.
            self.catalog.touch(mode=0o600)
            yield
        finally:
            os.close(descriptor)

    def require_existing(self) -> None:
        if not self.catalog.exists():
            raise SheafError(ErrorCode.NOT_FOUND, "No hub has used this state folder. Check --state.")
