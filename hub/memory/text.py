"""Reading a document's text, page by page."""

from collections.abc import Iterator

from sqlalchemy import Connection, select

from hub.memory import derived
from hub.memory.gate import Gate
from ingest.access import Principal
from ingest.catalog import Catalog
from ingest.catalog.schema import pages
from ingest.derivation.jobs import load_job
from ingest.lookup import readable_artifact
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import JobStatus, Page, Scope, Text
from sheaf.models.derivation import TextQuery

# The page was read, but its note has since been removed from the notes folder, or spoilt.
NOTE_MISSING = "NOTE_MISSING"
# Blank pages count for nothing against `maxChars`.
_PAGES_A_REPLY = 1000


def _bad_range(message: str) -> SheafError:
    return SheafError(ErrorCode.INVALID_REQUEST, message, {"fieldPath": "pages"})


class Texts:
    def __init__(self, catalog: Catalog, gate: Gate) -> None:
        self._catalog = catalog
        self._gate = gate

    def read(self, principal: Principal, artifact_id: str, query: TextQuery) -> Text:
        principal.require(Scope.ARTIFACT_READ)
        start, dash, end = query.pages.partition("-")
        first, last = int(start), int(end or 2**31 - 1) if dash else int(start)
        if last < first:
            raise _bad_range("The range of pages ends before it begins.")
        with self._catalog.read() as db:
            artifact = readable_artifact(db, principal, artifact_id)
            job_id = artifact.served_job_id or artifact.job_id
            if job_id is None:
                remedy = "Its owner can derive it." if artifact.kind else f"No reader takes {artifact.media_type}."
                raise SheafError(ErrorCode.STATE_CONFLICT, f"No text has been derived from this artifact. {remedy}")
            job = load_job(db, job_id)
            if job.pages_total is not None and first > max(job.pages_total, 1):
                raise _bad_range(f"The document has {job.pages_total} pages, so there is no page {first}.")
            shown: list[Page] = []
            room, next_page = query.max_chars, None
            if artifact.served_job_id:
                for page in self._pages(db, principal, job_id, first, last, query.include_hidden):
                    room -= len(page.text) + len(page.hidden_text or "")
                    if shown and (room < 0 or len(shown) == _PAGES_A_REPLY):
                        next_page = page.page
                        break
                    shown.append(page)
        return Text(
            artifact_id=artifact.id,
            job_id=job.id,
            sha256=artifact.sha256,
            status=JobStatus(job.status),
            title=job.title,
            page_count=job.pages_total or 0,
            next_page=next_page,
            pages=shown,
        )

    def _pages(
        self, db: Connection, principal: Principal, job_id: str, first: int, last: int, include_hidden: bool
    ) -> Iterator[Page]:
        wanted = select(pages).where(pages.c.job_id == job_id, pages.c.page.between(first, last)).order_by(pages.c.page)
        note_id, texts = None, {}
        for row in db.execute(wanted.limit(_PAGES_A_REPLY + 1)).all():
            if row.note_id != note_id:
                note_id, note = row.note_id, next(self._gate.read(db, principal, [row.note_id]), None)
                texts = derived.pages_of(note.body) if note else {}
            yield Page(
                page=row.page,
                label=row.label,
                text=texts.get(row.page, ""),
                method=row.method,
                confidence=row.confidence,
                warnings=row.warnings if row.page in texts else [*row.warnings, NOTE_MISSING],
                note_id=row.note_id,
                hidden_text=row.hidden_text if include_hidden else None,
            )
