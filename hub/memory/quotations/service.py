"""Telling a caller where a quotation stands in a document that they may read."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from sqlalchemy import select

from hub.memory.files import NoteFiles
from hub.memory.gate import admit_jobs
from hub.memory.pages.reading import PageReader, pages_between, text_checksum
from hub.memory.pages.tables import layouts
from hub.memory.pages.text import job_of
from ingest.access import Principal
from ingest.catalog import Catalog
from ingest.lookup import readable_artifact
from ingest.threads import offload
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import JobStatus, Match, Matches, PageBoxes, Scope
from sheaf.models.quotations import MAX_MATCHES, LocateQuery
from workers.page import Layout

if TYPE_CHECKING:
    from hub.memory.quotations.finding import Found

# Stands for pages that are not there, so that no exact match runs across them. No quotation holds it.
_GAP = "\0"
# Takes the place of markup, so that all other characters keep theirs. It counts for nothing in a match.
_FILLER = "\u2060"
# Unpacking the boxes of a page takes time, so matches are given only while their pages have this many characters.
_BOXED_CHARACTERS = 400_000


class Quotations:
    def __init__(self, catalog: Catalog, files: NoteFiles) -> None:
        self._catalog = catalog
        self._files = files
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def locate(self, principal: Principal, artifact_id: str, query: LocateQuery) -> Matches:
        """A principal's requests take turns, so that they hold one thread and one document's text at a time."""
        principal.require(Scope.ARTIFACT_READ)
        async with self._turns.setdefault(principal.subject, asyncio.Lock()):
            return await offload(self._locate, principal, artifact_id, query)

    def _locate(self, principal: Principal, artifact_id: str, query: LocateQuery) -> Matches:
        # Here, so that a hub which locates nothing never loads numpy.
        from hub.memory.quotations.finding import ASIDES, Document, PageText
        from hub.memory.quotations.symbols import symbols_of

        with self._catalog.read() as db:
            artifact = readable_artifact(db, principal, artifact_id)
            job = job_of(db, artifact)
            is_served = admit_jobs(db, principal, [job.id], query.include_running)
            stored = pages_between(db, job.id) if is_served else []
            own = select(*layouts.c["page", "checksum", "packed"]).where(layouts.c.job_id == job.id)
            laid_out = db.execute(own).all() if stored else []
        if not symbols_of(query.quote):
            message = "The quotation has nothing but spaces, hyphens or quotation marks. Give some of its words."
            raise SheafError(ErrorCode.INVALID_REQUEST, message, {"fieldPath": "quote"})
        texts = PageReader(self._catalog, self._files).all_texts(stored)
        packed = {page: it for page, checksum, it in laid_out if checksum == text_checksum(texts.get(page, _GAP))}
        whole = {page.page for page in stored if page.page in texts and not page.fault}
        numbers, pages = list[int](), list[PageText]()
        for number, text in texts.items():
            if numbers and (numbers[-1] != number - 1 or numbers[-1] not in whole):
                numbers.append(0)
                pages.append(PageText(_GAP))
            numbers.append(number)
            pages.append(PageText(text, Layout.spans_in(packed[number], ASIDES) if number in packed else ()))
        found, is_cut = Document(pages).locate(query.quote, MAX_MATCHES)
        # The text of CSV and Markdown stays as it was written, but snippets and tables show it without its markup.
        if artifact.media_type.startswith("text/") and not any(match.exact or match.abridged for match in found):
            plain = [
                page._replace(text=_without_markup(page.text, packed[number])) if number in packed else page
                for number, page in zip(numbers, pages, strict=True)
            ]
            if plain != pages and (again := Document(plain).locate(query.quote, MAX_MATCHES))[0]:
                found, is_cut = again
        matches = list(_with_boxes(found, numbers, texts, packed))
        total = job.pages_total or 0
        return Matches(
            artifact_id=artifact.id,
            job_id=job.id,
            status=JobStatus.RUNNING if stored and not job.ended else JobStatus(job.status),
            pages_missing=total - sum(number <= total for number in whole),
            truncated=is_cut or len(matches) < len(found),
            matches=matches,
        )


def _without_markup(text: str, packed: bytes) -> str:
    pieces, position = list[str](), 0
    for block in Layout.unpack(packed).blocks:
        for start, end, meaning in block.markup:
            if position <= start <= end - len(meaning):
                pieces += [text[position:start], meaning.ljust(end - start, _FILLER)]
                position = end
    return "".join([*pieces, text[position:]])


def _with_boxes(
    found: Sequence["Found"], numbers: Sequence[int], texts: Mapping[int, str], packed: Mapping[int, bytes]
) -> Iterator[Match]:
    room = _BOXED_CHARACTERS

    @cache
    def layout(number: int) -> Layout:
        nonlocal room
        room -= len(texts[number]) if number in packed else 0
        return Layout.unpack(packed[number]) if number in packed else Layout()

    for match in found:
        first, *further = (
            PageBoxes(page=number, boxes=[box for _, start, end in pieces for box in layout(number).boxes(start, end)])
            for number, pieces in groupby(match.pieces, lambda piece: numbers[piece.page])
            if number
        )
        text = match.text.replace(_GAP, "").replace(_FILLER, "")
        yield Match(
            page=first.page, exact=match.exact, abridged=match.abridged, text=text, boxes=first.boxes, continues=further
        )
        if room < 0:
            return
