"""The folder that an export writes into. Every step is taken from an open folder, so no link leads out of it."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from hub.sync.export_names import Place

_FOLDER = os.O_RDONLY | os.O_DIRECTORY


class Target:
    def __init__(self, root: Path, staging: Path) -> None:
        self._root = root
        self._staging = staging
        self.ignores_case = (staging.parent / staging.name.upper()).exists()

    def staged(self) -> Path:
        """Where to write a file before `put` gives it its name."""
        return self._staging / secrets.token_hex(8)

    def holds(self, place: Place) -> bool:
        try:
            with self._folder_of(place) as folder:
                os.lstat(place[-1], dir_fd=folder)
        except FileNotFoundError:
            return False
        return True

    def open(self, place: Place) -> BinaryIO | None:
        """`None` unless a regular file is there."""
        with suppress(FileNotFoundError), self._folder_of(place) as folder:
            if stat.S_ISREG(os.lstat(place[-1], dir_fd=folder).st_mode):
                return os.fdopen(os.open(place[-1], os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb")
        return None

    def put(self, staged: Path, place: Place) -> None:
        """A link that has this name is replaced, and not written through."""
        with self._folder_of(place, make=True) as folder:
            os.replace(staged, place[-1], dst_dir_fd=folder)

    def remove(self, place: Place) -> None:
        with self._folder_of(place) as folder:
            os.unlink(place[-1], dir_fd=folder)

    @contextmanager
    def _folder_of(self, place: Place, *, make: bool = False) -> Iterator[int]:
        folder = os.open(self._root, _FOLDER)
        try:
            for name in place[:-1]:
                if make:
                    with suppress(FileExistsError):
                        os.mkdir(name, dir_fd=folder)
                if not stat.S_ISDIR(os.lstat(name, dir_fd=folder).st_mode):
                    raise ValueError(f"{name} is a link or a file here, and not a folder. Move it away.")
                outer, folder = folder, os.open(name, _FOLDER | os.O_NOFOLLOW, dir_fd=folder)
                os.close(outer)
            yield folder
        finally:
            os.close(folder)


@contextmanager
def open_target(root: Path) -> Iterator[Target]:
    root.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".sheaf-export-", dir=root) as staging:
        yield Target(root, Path(staging))
