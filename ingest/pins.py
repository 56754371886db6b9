"""Keeping files from being removed while a backup, in another process, copies them."""

import fcntl
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from workers.locking import flock


class Pin(Protocol):
    def holding(self) -> AbstractContextManager[bool]: ...

    def removing(self, wait: bool = True) -> AbstractContextManager[bool]:
        """Gives False if it may not wait, and the files are held."""


class FilePin:
    def __init__(self, path: Path) -> None:
        self._path = path

    def holding(self) -> AbstractContextManager[bool]:
        return flock(self._path, fcntl.LOCK_SH)

    def removing(self, wait: bool = True) -> AbstractContextManager[bool]:
        return flock(self._path, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
