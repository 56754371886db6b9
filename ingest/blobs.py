"""The content-addressed store: one file for each distinct content, named by its SHA-256."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, select

from ingest import disk
from ingest.catalog.schema import artifacts, damaged, uploads
from sheaf.models import UploadStatus


def wanted_digests(db: Connection, *among: str) -> set[str]:
    """Of artifacts, in the trash too, and of uploads that are about to become one."""
    held = select(artifacts.c.sha256)
    landing = select(uploads.c.sha256).where(uploads.c.status == UploadStatus.PENDING, uploads.c.sealed)
    if among:
        held, landing = held.where(artifacts.c.sha256.in_(among)), landing.where(uploads.c.sha256.in_(among))
    return set(db.scalars(held.union(landing)))


class Blobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        disk.make_folder(folder)

    def path(self, digest: str) -> Path:
        return self._folder / digest[:2] / digest

    def files(self) -> Iterator[Path]:
        return (path for path in self._folder.rglob("*") if not path.is_dir())

    def sizes(self) -> dict[str, int]:
        """Of the files that are named and placed as blobs are."""
        found: dict[str, int] = {}
        for path in self.files():
            with suppress(FileNotFoundError):
                found |= {path.name: path.stat().st_size} if path == self.path(path.name) else {}
        return found

    def looks_whole(self, db: Connection, digest: str, size: int) -> bool:
        """Without reading it: it is there, has its size, and has not been found damaged."""
        try:
            status = self.path(digest).stat()
        except FileNotFoundError:
            return False
        found_damaged = db.scalar(select(damaged.c.version).where(damaged.c.sha256 == digest))
        return status.st_size == size and found_damaged != str(status.st_ino)

    def note_condition(self, db: Connection, digest: str, damaged_inode: int | None) -> None:
        """Damage is noted of the file that was read, since a sound one may have taken its name meanwhile."""
        db.execute(damaged.delete().where(damaged.c.sha256 == digest))
        if damaged_inode is not None:
            db.execute(damaged.insert(), {"sha256": digest, "version": str(damaged_inode)})

    def adopt(self, staged: Path, digest: str) -> None:
        """Link a verified, synced file into the store. The staged name stays, so that this can be done again.

        It replaces any blob of that name. That heals a damaged one, and makes known bytes cost the same as new ones.
        """
        target, link = self.path(digest), staged.with_suffix(".link")
        disk.make_folder(target.parent)
        link.unlink(missing_ok=True)
        link.hardlink_to(staged)
        link.replace(target)
        # Renaming one name of a file onto another of the same file does nothing, and leaves both.
        link.unlink(missing_ok=True)
        disk.sync_folder(target.parent)
