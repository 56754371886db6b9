"""The keyword index. It holds terms and pointers, never text, and can be deleted at any time."""

import json
import logging
import shutil
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path

import tantivy
from pydantic import BaseModel
from tantivy import Query

from hub.memory.search.entries import IndexEntry, Narrowing, Pointer, Span
from hub.memory.search.queries import SCHEMA, Queries, all_of, document, having, register_analyzers, weighted
from hub.memory.search.question import Question
from ingest import disk

log = logging.getLogger(__name__)

FORMAT = 4
_MARKER_FILE = "sheaf.json"
_BLOCK = 1 << 20
_PAGES_A_SPAN = 100
_LARGEST_BATCH = 5000


class _Marker(BaseModel):
    format: int
    catalog: str
    cursor: int


def _pointer(stored: tantivy.Document) -> Pointer:
    return Pointer(stored["source"][0], stored["page"][0])


def _batches(searcher: tantivy.Searcher, query: Query, step: int) -> Iterator[list[tuple[Pointer, float]]]:
    """Each search starts from the top. Scores are rounded differently at each depth, so an offset could skip a tie."""
    depth, seen = step, set[tuple[int, int]]()
    while True:
        hits = searcher.search(query, depth, count=False).hits
        new = {key: hit for hit in hits if (key := (hit[1].segment_ord, hit[1].doc)) not in seen}
        seen.update(new)
        due = list(new.values())
        for start in range(0, len(due), _LARGEST_BATCH):
            yield [(_pointer(searcher.doc(address)), score) for score, address in due[start : start + _LARGEST_BATCH]]
        if len(hits) < depth:
            return
        depth *= 4


def _scores(searcher: tantivy.Searcher, query: Query, pointers: Sequence[Pointer]) -> list[float]:
    these = having("key", [pointer.keys[-1] for pointer in pointers])
    hits = searcher.search(all_of(these, query), len(pointers), count=False).hits
    scores = {_pointer(searcher.doc(address)): score for score, address in hits}
    return [scores.get(pointer, 0.0) for pointer in pointers]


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
                self._writer.add_document(document(entry))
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

    def search(self, question: Question, narrowing: Narrowing, step: int) -> Iterator[list[tuple[Pointer, float]]]:
        """Candidates, best first, in batches that grow. Each has its score, to which an identifier adds `EXACT`."""
        searcher, queries = self._opened()
        yield from _batches(searcher, queries.narrowed(queries.ranking(question), question, narrowing), step)
        if rest := queries.only_in_margins(question):
            yield from _batches(searcher, queries.narrowed(rest, question, narrowing), step)

    def closer_scores(self, question: Question, pointers: Sequence[Pointer]) -> list[float]:
        """What each of these pages gains for rare words, names, headings and words that stand together."""
        searcher, queries = self._opened()
        return _scores(searcher, queries.closer(question), pointers)

    def scores_for(self, stems: Mapping[str, float], pointers: Sequence[Pointer]) -> list[float]:
        """The BM25 score of each of these pages for stems with weights."""
        assert self._index
        return _scores(self._index.searcher(), weighted(stems), pointers)

    def loosened(self, narrowing: Narrowing) -> Narrowing:
        return self._opened()[1].loosened(narrowing)

    def weighed(self, question: Question) -> Question:
        return self._opened()[1].weighed(question)

    def pages_matching(self, question: Question, job_id: str) -> list[int]:
        searcher, queries = self._opened()
        query = all_of(queries.ranking(question), having("source", [job_id]), but_not=queries.excluding(question))
        count = searcher.doc_freq("source", job_id) + 1
        found = [address for _, address in searcher.search(query, count, count=False).hits]
        return sorted(int(page or 0) for page in searcher.fast_field_values("page", found))

    def excluded(self, question: Question, pointers: Sequence[Pointer]) -> set[Pointer]:
        """Those of these pages that have something that the question excludes."""
        searcher, queries = self._opened()
        if not (pointers and question.excluded):
            return set()
        these = having("key", [pointer.keys[-1] for pointer in pointers])
        query = all_of(these, Query.disjunction_max_query(queries.excluding(question)))
        return {
            _pointer(searcher.doc(address)) for _, address in searcher.search(query, len(pointers), count=False).hits
        }

    def _opened(self) -> tuple[tantivy.Searcher, Queries]:
        assert self._index
        return (searcher := self._index.searcher()), Queries(searcher)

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
        index = tantivy.Index(SCHEMA, str(self._folder))
        register_analyzers(index)
        index.config_reader("manual")
        self._index, self._writer = index, index.writer(heap_size=50_000_000, num_threads=1)
