"""Writing to the change log, in the transaction that makes the change."""

from sqlalchemy import ColumnElement, Connection, select

from ingest.catalog import after_commit
from ingest.catalog.schema import changes, notes
from ingest.threads import Signal


class ChangeLog:
    def __init__(self) -> None:
        self.grown = Signal()

    def record(self, db: Connection, which: ColumnElement[bool]) -> None:
        """Say that the indexes must look at these notes again. For a deletion, call it while the rows are there."""
        db.execute(changes.delete().where(changes.c.note_id.in_(select(notes.c.id).where(which))))
        db.execute(
            changes.insert().from_select(
                ["note_id", "artifact_id"], select(notes.c.id, notes.c.artifact_id).where(which)
            )
        )
        after_commit(db, self.grown.fire)
