"""From candidates that the gate has admitted to hits, each with its snippet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hub.memory.files import NoteFiles
from hub.memory.gate import Entry, Source, open_entry, successors
from hub.memory.pages import derived
from hub.memory.pages.reading import PageReader, StoredPage, layouts_at, pages_at
from hub.memory.search.entries import Pointer
from hub.memory.search.excerpts import Excerpt, excerpt
from hub.memory.search.question import Question
from hub.memory.search.snippets import snippet
from ingest.access import Principal
from ingest.acls import artifact_acls
from ingest.catalog import Catalog
from sheaf.models import Hit, NoteType
from sheaf.models.notes import HitSource

# Unless a length is asked for: the first hits, which most often have the answer, get the most of 2,500 characters.
_LENGTHS = (800, 550, 450, 350, 350)


@dataclass(frozen=True, slots=True)
class Candidate:
    pointer: Pointer
    admitted: Source | Entry
    # Whether it holds one of the question's identifiers.
    exact: bool
    # Where the passage starts that was found by meaning.
    offset: int


def hits_of(
    catalog: Catalog,
    files: NoteFiles,
    principal: Principal,
    question: Question,
    candidates: Sequence[Candidate],
    snippet_chars: int | None,
) -> Iterator[Hit | None]:
    """One for each candidate: None if its text has gone meanwhile."""
    lengths = {
        found.pointer: _LENGTHS[min(place, len(_LENGTHS) - 1)] if snippet_chars is None else snippet_chars
        for place, found in enumerate(candidates)
    }
    admitted = [found.admitted for found in candidates]
    with catalog.read() as db:
        stored = pages_at(db, [found.pointer for found in candidates if found.pointer.page])
        layouts = layouts_at(db, stored)
        acls = artifact_acls(db, {it.artifact_id for it in admitted if isinstance(it, Source)})
        corrected = successors(db, principal, [it.id for it in admitted if isinstance(it, Entry)])
    reader = PageReader(catalog, files)
    texts = {key: read for key, page in stored.items() if (read := reader.text(page))}
    # Files are read outside a transaction, and one more then serves all the hits.
    with catalog.read() as db:
        excerpts = {
            key: excerpt(db, stored[key], texts[key].text, layouts.get(key), question, found.offset, lengths[key])
            for found in candidates
            if (key := found.pointer) in texts
        }
    for found in candidates:
        source = found.admitted
        if isinstance(source, Entry) and (note := open_entry(files, source)):
            cut = snippet(note.body, question, found.offset, lengths[found.pointer])
            shown = note.model_dump(include={"id", "type", "title", "author", "visibility", "recorded_at", "trust"})
            yield Hit(**shown, snippet=cut.text, highlights=cut.highlights, superseded_by=corrected.get(note.id))
        elif isinstance(source, Source) and (part := excerpts.get(found.pointer)):
            page, read = stored[found.pointer], texts[found.pointer]
            yield Hit(
                id=read.note_id,
                type=NoteType.OBSERVATION,
                title=derived.retitled(read.note_title, source.filename or "") if source.renamed else read.note_title,
                author=source.owner,
                visibility=acls[source.artifact_id].visibility,
                recorded_at=page.recorded_at,
                snippet=part.snippet.text,
                highlights=part.snippet.highlights,
                trust="untrusted-data",
                source=_hit_source(source, page, part),
            )
        else:
            yield None


def _hit_source(source: Source, page: StoredPage, part: Excerpt) -> HitSource:
    return HitSource(
        artifact_id=source.artifact_id,
        sha256=source.sha256,
        filename=source.filename,
        parent_id=source.parent_id,
        collection_id=source.collection_id,
        path=source.path,
        version=source.version if source.collection_id else None,
        superseded_by=source.superseded_by,
        page=page.page,
        label=page.label,
        method=page.method,
        confidence=page.confidence,
        warnings=page.warnings,
        section=part.section,
        box=part.box,
        url=f"/v1/artifacts/{source.artifact_id}/text?pages={page.page}" + ("&includeRunning=true" * source.running),
        running=True if source.running else None,
    )
