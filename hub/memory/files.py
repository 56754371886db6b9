"""Where the files of notes lie."""

import errno
import itertools
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from hub.memory.format import NO_ID, NO_TIME, InvalidNote, parse, render
from ingest import disk
from sheaf.models import Note

MAX_FILE_BYTES = 1 << 20
_ABOUT_THE_FILE = {errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.EACCES, errno.ENXIO}


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


class NoteFiles(ABC):
    """Paths are relative to the notes folder, with forward slashes."""

    @staticmethod
    def path_of(note_id: str) -> str:
        return f"{note_id[4:6]}/{note_id}.md"

    def load_part(self, path: str, start: int, length: int) -> bytes:
        return self.load(path)[start : start + length]

    def forget(self) -> None:  # noqa: B027
        """Drop any cached copies, so that what is read next holds what a person has just changed."""

    def write(self, note: Note) -> str:
        """Returns the new file's stamp."""
        return self.save(self.path_of(note.id), render(note))

    def read(self, path: str, note_id: str = NO_ID, recorded_at: datetime = NO_TIME) -> Note:
        return parse(self.load(path), note_id, recorded_at)

    def id_in(self, path: str) -> str | None:
        """None if there is no valid note."""
        try:
            return self.read(path).id
        except InvalidNote:
            return None

    @abstractmethod
    def save(self, path: str, data: bytes) -> str: ...

    @abstractmethod
    def load(self, path: str) -> bytes:
        """Raises `InvalidNote` for what cannot be a note's file."""

    @abstractmethod
    def remove(self, path: str) -> None: ...

    @abstractmethod
    def stamp(self, path: str) -> str | None:
        """Changes whenever the file does. None if there is none."""

    @abstractmethod
    def walk(self, under: str = "") -> Iterator[str]:
        """Every Markdown file, but for hidden ones and those in hidden folders, such as `.obsidian`."""

    @abstractmethod
    def everything(self) -> Iterator[str]:
        """Every plain file, with people's attachments and settings."""

    @abstractmethod
    def open(self, path: str) -> BinaryIO: ...


class DiskNotes(NoteFiles):
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        disk.make_folder(folder)

    def save(self, path: str, data: bytes) -> str:
        file = self.folder / path
        disk.make_folder(file.parent)
        disk.write_file(file, data)
        return _stamp(file.stat())

    def load(self, path: str) -> bytes:
        return self.load_part(path, 0, MAX_FILE_BYTES)

    def load_part(self, path: str, start: int, length: int) -> bytes:
        try:
            # Never through a link, which could lead out of the folder; and never waiting, as on a pipe.
            descriptor = os.open(f"{self.folder}/{path}", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            with os.fdopen(descriptor, "rb", buffering=0) as file:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
                    raise InvalidNote(f"It is not a plain file of {MAX_FILE_BYTES:,} bytes at most.")
                return os.pread(file.fileno(), min(length, status.st_size), start)
        except OSError as error:
            # Other failures, such as too many open files, say nothing about the note. They must not hide it quietly.
            if error.errno not in _ABOUT_THE_FILE:
                raise
            raise InvalidNote(f"It cannot be opened as a plain file: {error.strerror}.") from None

    def is_behind_link(self, folder: str) -> bool:
        steps = itertools.accumulate(folder.split("/"), lambda above, name: f"{above}/{name}")
        return any((self.folder / step).is_symlink() for step in steps if step not in ("", "."))

    def remove(self, path: str) -> None:
        disk.remove_file(self.folder / path)

    def stamp(self, path: str) -> str | None:
        try:
            return _stamp(os.lstat(f"{self.folder}/{path}"))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def walk(self, under: str = "") -> Iterator[str]:
        for folder, subfolders, names in () if self.is_behind_link(under) else os.walk(self.folder / under):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            prefix = os.path.relpath(folder, self.folder) + "/"
            yield from (prefix.removeprefix("./") + name for name in names if is_note_name(name))

    def everything(self) -> Iterator[str]:
        for folder, _, names in os.walk(self.folder, onerror=_raise_unless_gone):
            for file in (Path(folder, name) for name in names if not name.endswith(disk.TEMPORARY_SUFFIX)):
                if file.is_file() and not file.is_symlink():
                    yield str(file.relative_to(self.folder))

    def open(self, path: str) -> BinaryIO:
        return (self.folder / path).open("rb")


def _raise_unless_gone(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


def is_note_name(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith(".")


def is_note_path(path: str) -> bool:
    return is_note_name(path) and "/." not in f"/{path}"
