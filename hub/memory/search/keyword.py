"""The keyword index. It holds terms and pointers, never text, and can be deleted at any time."""

import json
import logging
import shutil
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path

import tantivy
from pydantic import BaseModel
from tantivy import Occur, Query

from hub.memory.search.entries import IndexEntry, Narrowing, Pointer, Span
from hub.memory.search.question import Phrase, Question
from hub.memory.search.terms import analyzer, indexable
from ingest import disk

log = logging.getLogger(__name__)

FORMAT = 2
_MARKER_FILE = "sheaf.json"
_BLOCK = 1 << 20
_FEW_LABELS, _PAGES_A_SPAN = 16, 100
# Added to a score by an identifier. BM25 gives a term 30 at the very most, and a query has 2,000 characters.
_EXACT = 50_000.0
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("source", stored=True, tokenizer_name="raw", index_option="basic")
    .add_text_field("key", tokenizer_name="raw", index_option="basic")
    .add_unsigned_field("page", stored=True)
    .add_text_field("label", tokenizer_name="raw", index_option="basic")
    .add_text_field("text", tokenizer_name="sheaf")
    .build()
)


class _Marker(BaseModel):
    format: int
    catalog: str
    cursor: int


def _phrase(phrase: Phrase) -> Query:
    if len(phrase) == 1:
        return Query.term_query(_SCHEMA, "text", phrase[0], "freq")
    return Query.phrase_query(_SCHEMA, "text", list(phrase))


def _labelled(labels: Sequence[str]) -> Query:
    # A few terms are skipped through, and many are quicker gathered into one set.
    if len(labels) > _FEW_LABELS:
        return Query.const_score_query(Query.term_set_query(_SCHEMA, "label", list(labels)), 0)
    any_of = [(Occur.Should, Query.term_query(_SCHEMA, "label", label, "basic")) for label in labels]
    return Query.const_score_query(Query.boolean_query(any_of), 0)


def _query(question: Question, narrowing: Narrowing) -> Query:
    words = [(Occur.Must, _phrase(phrase)) for phrase in question.required]
    words += [(Occur.Should, _phrase(phrase)) for phrase in question.optional]
    if question.identifiers:
        exact = Query.boolean_query([(Occur.Should, _phrase(phrase)) for phrase in question.identifiers])
        words.append((Occur.Should, Query.const_score_query(exact, _EXACT)))
    labels = [(Occur.Must, _labelled(any_of)) for any_of in narrowing.wanted]
    labels += [(Occur.MustNot, _labelled(narrowing.unwanted))] if narrowing.unwanted else []
    return Query.boolean_query([(Occur.Must, Query.boolean_query(words)), *labels] if labels else words)


def _pointer(stored: tantivy.Document) -> Pointer:
    return Pointer(stored["source"][0], stored["page"][0])


def _is_sound(folder: Path) -> bool:
    """tantivy ends a file with JSON that holds its CRC, that JSON's length and a magic number. It checks none."""
    for segment in json.loads((folder / "meta.json").read_bytes())["segments"]:
        name = segment["segment_id"].replace("-", "")
        deletes = [f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else []
        for kind in ("idx", "pos", "term", "store", "fast", "fieldnorm", *deletes):
            with (folder / f"{name}.{kind}").open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
                end = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
                checksum = 0
                for start in range(0, end, _BLOCK):
                    checksum = zlib.crc32(data[start : min(start + _BLOCK, end)], checksum)
                if checksum != json.loads(data[end:-8])["crc"]:
                    return False
    return True


def _entries(searcher: tantivy.Searcher) -> list[tantivy.DocAddress]:
    return [address for _, address in searcher.search(Query.all_query(), searcher.num_docs + 1, count=False).hits]


def inventory(folder: Path, catalog_id: str | None) -> tuple[int, set[str]] | None:
    """An index's cursor and the notes and jobs that it holds. It writes nothing. None if it is of no use."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        marker = _Marker.model_validate_json((folder / _MARKER_FILE).read_bytes())
        if (marker.format, marker.catalog) == (FORMAT, catalog_id) and _is_sound(folder):
            searcher = tantivy.Index.open(str(folder)).searcher()
            return marker.cursor, {searcher.doc(address)["source"][0] for address in _entries(searcher)}
    return None


class KeywordIndex:
    # A commit costs as much as 100,000 characters do, and a batch holds the others up for a quarter of a second.
    batch = (500, 1_000_000)

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._marker_file = folder / _MARKER_FILE
        self._catalog_id = ""
        self._index: tantivy.Index | None = None
        self._writer: tantivy.IndexWriter | None = None

    def open(self, catalog_id: str, last_position: Callable[[], int]) -> int:
        self.close()
        self._catalog_id = catalog_id
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            marker = _Marker.model_validate_json(self._marker_file.read_bytes())
            fits = (marker.format, marker.catalog) == (FORMAT, catalog_id) and marker.cursor <= last_position()
            if fits and _is_sound(self._folder):
                self._attach()
                return marker.cursor
        if last_position():
            log.info("The keyword index is missing, damaged or of another format. Building it from the notes.")
        shutil.rmtree(self._folder, ignore_errors=True)
        disk.make_folder(self._folder)
        self._attach()
        self.advance(0)
        return 0

    def is_open(self) -> bool:
        return self._writer is not None and self._marker_file.exists()

    def replace(self, spans: Collection[Span], entries: Sequence[IndexEntry]) -> None:
        assert self._index and self._writer
        try:
            for key in {key for span in spans for key in span.keys}:
                self._writer.delete_documents_by_term("key", key)
            for entry in entries:
                stored = tantivy.Document(source=entry.pointer.source, key=entry.pointer.keys, label=entry.labels)
                stored.add_unsigned("page", entry.pointer.page)
                for text in (*indexable(entry.title), *indexable(entry.text)):
                    stored.add_text("text", text)
                self._writer.add_document(stored)
            self._writer.commit()
            self._index.reload()
        except Exception:
            # A writer that has failed once is of no further use.
            self.close()
            raise

    def advance(self, cursor: int) -> None:
        marker = _Marker(format=FORMAT, catalog=self._catalog_id, cursor=cursor)
        disk.write_file(self._marker_file, marker.model_dump_json().encode())

    def close(self) -> None:
        """Searching goes on, in what was last committed."""
        writer, self._writer = self._writer, None
        if writer:
            with suppress(ValueError):
                writer.wait_merging_threads()

    def search(self, question: Question, narrowing: Narrowing, step: int) -> Iterator[list[tuple[Pointer, bool]]]:
        """Candidates, best first, in batches that grow. With each, whether it holds one of the identifiers."""
        assert self._index
        searcher, query, offset = self._index.searcher(), _query(question, narrowing), 0
        while hits := searcher.search(query, step, count=False, offset=offset).hits:
            found = ((searcher.doc(address), score) for score, address in hits)
            yield [(_pointer(stored), score >= _EXACT) for stored, score in found]
            if len(hits) < step:
                return
            offset, step = offset + step, min(step * 4, 5000)

    def beside_deleted(self) -> list[Span]:
        """What shares a segment with deleted entries, whose terms stay on disk until all else has moved out."""
        assert self._index
        # A merge changes the segments by itself, so they are read until two readings agree.
        while True:
            meta = (self._folder / "meta.json").read_bytes()
            self._index.reload()
            searcher = self._index.searcher()
            if meta == (self._folder / "meta.json").read_bytes():
                break
        # A searcher does not name its segments, so they are known by how many entries they have left.
        segments = json.loads(meta)["segments"]
        sizes = {
            segment["max_doc"] - segment["deletes"]["num_deleted_docs"] for segment in segments if segment["deletes"]
        }
        entries = _entries(searcher) if sizes else []
        left = Counter(address.segment_ord for address in entries)
        spans = set()
        for source, page in (
            _pointer(searcher.doc(address)) for address in entries if left[address.segment_ord] in sizes
        ):
            first = page - (page - 1) % _PAGES_A_SPAN
            spans.add(Span(source, first, first + _PAGES_A_SPAN - 1) if page else Span(source))
        return list(spans)

    def _attach(self) -> None:
        index = tantivy.Index(_SCHEMA, str(self._folder))
        index.register_tokenizer("sheaf", analyzer())
        index.config_reader("manual")
        self._index, self._writer = index, index.writer(heap_size=50_000_000, num_threads=1)
