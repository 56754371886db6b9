"""The content-addressed store: one file for each distinct content, named by its SHA-256."""

from pathlib import Path

from ingest import disk


class Blobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        disk.make_folder(folder)

    def path(self, digest: str) -> Path:
        return self._folder / digest[:2] / digest

    def looks_whole(self, digest: str, size: int) -> bool:
        try:
            return self.path(digest).stat().st_size == size
        except FileNotFoundError:
            return False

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
