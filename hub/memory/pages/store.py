"""Writing derived notes under a lease, and removing them. The hub never changes a note that it has written."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, select

from hub.memory.files import NoteFiles
from hub.memory.format import render
from hub.memory.pages import derived, rows
from hub.memory.pages.derived import Origin
from hub.memory.pages.rows import Home
from hub.memory.registry import Binding, Registry
from hub.memory.tables import notes
from ingest.catalog import Catalog
from ingest.clock import Clock
from ingest.jobs.record import JobRecord, Lease, LeaseOver, find_job
from ingest.jobs.states import held_artifact_and_job, held_job
from ingest.records import ArtifactRecord
from ingest.space import Space
from ingest.tables import artifacts


class Written(NamedTuple):
    db: Connection
    # Both are locked, and as they are now.
    artifact: ArtifactRecord
    job: JobRecord
    homes: dict[int, Home]


class PageStore:
    def __init__(self, catalog: Catalog, files: NoteFiles, registry: Registry, space: Space, clock: Clock) -> None:
        self._catalog = catalog
        self._files = files
        self._registry = registry
        self._space = space
        self._clock = clock

    @contextmanager
    def writing(self, lease: Lease, job: JobRecord, texts: Mapping[int, str]) -> Iterator[Written]:
        """Write these pages into notes, and give the transaction in which those begin to count.

        Raises `LeaseOver`, and leaves nothing, if the lease is over. After any other failure, what is left goes when
        the job ends.
        """
        origin = Origin(job.artifact_id, job.owner, lease.sha256)
        composed = list(derived.compose(origin, lease.filename or job.title, texts, job.last_page or 0, self._clock()))
        if composed:
            self._space.require_any()
            with self._catalog.write() as db:
                held_job(db, lease)
                for note, numbers in composed:
                    self._registry.intend(db, note, Binding(job.artifact_id, job.id, len(numbers)))
        stamps, homes = [], dict[int, Home]()
        for note, _ in composed:
            stamps.append(self._files.save(self._files.path_of(note.id), data := render(note)))
            homes |= {number: Home(note.id, place) for number, place in derived.places_in(data).items()}
        try:
            with self._catalog.write() as db:
                artifact, job = held_artifact_and_job(db, lease)
                for (note, _), stamp in zip(composed, stamps, strict=True):
                    if not self._registry.fulfil(db, note, stamp, is_derived=True):
                        raise LeaseOver
                yield Written(db, artifact, job, homes)
        except LeaseOver:
            self._registry.abandon([note.id for note, _ in composed])
            raise

    def discard(self, job_id: str) -> None:
        """Remove an ended job's notes and pages, unless they are served. Of a served one, only the condemned go."""
        with self._catalog.write() as db:
            if (job := find_job(db, job_id, locked=True)) is None:
                return
            if job.ended and not db.scalar(
                select(exists().where(artifacts.c.id == job.artifact_id, artifacts.c.served_job_id == job_id))
            ):
                rows.remove(db, job_id)
                self._registry.condemn(db, notes_of(job))
        self._registry.remove_condemned(notes_of(job))


def notes_of(job: JobRecord) -> ColumnElement[bool]:
    return (notes.c.artifact_id == job.artifact_id) & (notes.c.job_id == job.id)
