"""Serving a document's text, page by page."""

from sqlalchemy import Connection

from hub.memory.files import NoteFiles
from hub.memory.gate import admit_jobs
from hub.memory.pages.reading import PageReader, StoredPage, chosen_languages, hidden_texts, pages_between
from hub.memory.structure.blocks import blocks_of
from hub.memory.structure.markdown import markdown_of
from hub.memory.structure.outline import Levels, levels_of
from ingest.access import Principal
from ingest.catalog import Catalog
from ingest.jobs.record import CHOSEN, JobRecord, load_job
from ingest.lookup import readable_artifact
from ingest.records import ArtifactRecord
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import Block, JobStatus, Page, Scope, Text
from sheaf.models.derivation import TextFormat, TextQuery
from workers.formats import no_reader_for
from workers.page import Layout

# The page was read, but its note has since been removed from the notes folder, or spoilt.
NOTE_MISSING = "NOTE_MISSING"
# Blank pages count for nothing against `maxChars`.
_PAGES_A_REPLY = 1000


def _bad_range(message: str) -> SheafError:
    return SheafError(ErrorCode.INVALID_REQUEST, message, {"fieldPath": "pages"})


def job_of(db: Connection, artifact: ArtifactRecord) -> JobRecord:
    """The job whose text is served, or else the latest."""
    job_id = artifact.served_job_id or artifact.job_id
    if job_id is None:
        remedy = "Its owner can derive it." if artifact.reader else no_reader_for(artifact.media_type)
        raise SheafError(ErrorCode.STATE_CONFLICT, f"No text has been derived from this artifact. {remedy}")
    return load_job(db, job_id)


def _formatted(text: str, layout: Layout | None, levels: Levels, format: TextFormat) -> tuple[str, list[Block] | None]:
    if format == "blocks":
        return text, [block.on_the_wire() for block in blocks_of(text, layout, levels)]
    if format == "markdown" and not (layout and layout.is_markdown):
        return markdown_of(blocks_of(text, layout, levels)), None
    return text, None


class Texts:
    def __init__(self, catalog: Catalog, files: NoteFiles) -> None:
        self._catalog = catalog
        self._files = files

    def read(self, principal: Principal, artifact_id: str, query: TextQuery) -> Text:
        principal.require(Scope.ARTIFACT_READ)
        if any(last < first for first, last in query.ranges()):
            raise _bad_range("The range of pages ends before it begins.")
        with self._catalog.read() as db:
            artifact = readable_artifact(db, principal, artifact_id)
            job = job_of(db, artifact)
            highest = max(first for first, _ in query.ranges())
            if job.pages_total is not None and highest > max(job.pages_total, 1):
                raise _bad_range(f"The document has {job.pages_total} pages, so there is no page {highest}.")
            is_served = admit_jobs(db, principal, [job.id], query.include_running)
            stored: list[StoredPage] = []
            hidden: dict[int, str] = {}
            chosen: dict[int, list[str]] = {}
            for first, last in query.merged_ranges() if is_served else ():
                if part := pages_between(db, job.id, first, last, _PAGES_A_REPLY + 1 - len(stored)):
                    stored += part
                    hidden |= hidden_texts(db, job.id, first, part[-1].page) if query.include_hidden else {}
                    chosen |= chosen_languages(db, job.id, first, part[-1].page) if job.languages == CHOSEN else {}
            levels = levels_of(db, job.id) if stored and query.format != "text" else Levels()
        shown: list[Page] = []
        reader, room, next_page = PageReader(self._catalog, self._files), query.max_chars, None
        plain = ((page, reader.text(page), None) for page in stored)
        for page, found, layout in plain if query.format == "text" else reader.laid_out(stored):
            text, blocks = _formatted(found.text if found else "", layout, levels, query.format)
            room -= len(text) + len(hidden.get(page.page, ""))
            if shown and (room < 0 or len(shown) == _PAGES_A_REPLY):
                next_page = page.page
                break
            shown.append(
                Page(
                    page=page.page,
                    label=page.label,
                    text=text,
                    method=page.method,
                    confidence=page.confidence,
                    languages=[] if page.method == "text" else chosen.get(page.page, job.needed_languages),
                    warnings=page.warnings if found else [*page.warnings, NOTE_MISSING],
                    note_id=found.note_id if found else page.note_id,
                    hidden_text=hidden.get(page.page),
                    blocks=blocks,
                )
            )
        return Text(
            artifact_id=artifact.id,
            job_id=job.id,
            sha256=artifact.sha256,
            # A job that waits for a worker after its first pages is running, as far as its reader is concerned.
            status=JobStatus.RUNNING if shown and not job.ended else JobStatus(job.status),
            title=job.title,
            page_count=job.pages_total or 0,
            next_page=next_page,
            pages=shown,
        )
