"""The keyword index as it is at one moment, which is what one request asks."""

from collections.abc import Iterator, Mapping, Sequence

import tantivy
from tantivy import DocAddress, Query

from hub.memory.search.entries import Narrowing, Pointer
from hub.memory.search.queries import Queries, all_of, having, weighted, with_gains
from hub.memory.search.question import Question

_LARGEST_BATCH = 5000


def pointer_of(stored: tantivy.Document) -> Pointer:
    return Pointer(stored["source"][0], stored["page"][0])


def _among(pointers: Sequence[Pointer]) -> Query:
    return having("key", [pointer.keys[-1] for pointer in pointers])


class Snapshot:
    def __init__(self, searcher: tantivy.Searcher) -> None:
        self._searcher = searcher
        self._queries = Queries(searcher)
        # Of the entries that have been found. To load one again would cost more than to score it.
        self._pointers: dict[tuple[int, int], Pointer] = {}
        self._languages: dict[Pointer, tuple[str, ...]] = {}

    def search(self, question: Question, narrowing: Narrowing, step: int) -> Iterator[list[tuple[Pointer, float]]]:
        """Candidates, best first, in batches that grow. Each has its score, to which an identifier adds `EXACT`."""
        queries = self._queries
        yield from self._batches(queries.rankings(question, narrowing), step)
        if rest := queries.only_in_margins(question):
            yield from self._batches([queries.narrowed(rest, question, narrowing)], step)

    def closer_scores(self, question: Question, pointers: Sequence[Pointer]) -> list[float]:
        """What each of these pages gains for rare words, names, headings and words that stand together."""
        return self._scores(self._queries.closer(question), pointers)

    def scores_for(self, stems: Mapping[str, float], pointers: Sequence[Pointer]) -> list[float]:
        """The BM25 score of each of these pages for stems with weights."""
        return self._scores(weighted(stems), pointers)

    def loosened(self, narrowing: Narrowing) -> Narrowing:
        return self._queries.loosened(narrowing)

    def weighed(self, question: Question) -> Question:
        return self._queries.weighed(question)

    def languages_of(self, pointer: Pointer) -> tuple[str, ...] | None:
        """Those besides English in which a page was stemmed. None if it has not been found here."""
        return self._languages.get(pointer)

    def pages_matching(self, question: Question, job_id: str) -> list[int]:
        queries = self._queries
        query = all_of(queries.ranking(question), having("source", [job_id]), but_not=queries.excluding(question))
        found = [address for _, address in self._best(query, self._searcher.doc_freq("source", job_id) + 1)]
        return sorted(int(page or 0) for page in self._searcher.fast_field_values("page", found))

    def excluded(self, question: Question, pointers: Sequence[Pointer]) -> set[Pointer]:
        """Those of these pages that have something that the question excludes."""
        if not (pointers and question.excluded):
            return set()
        query = all_of(_among(pointers), Query.disjunction_max_query(self._queries.excluding(question)))
        return {self._pointer(address) for _, address in self._best(query, len(pointers))}

    def _best(self, query: Query, count: int) -> list[tuple[float, DocAddress]]:
        return self._searcher.search(query, count, count=False).hits

    def _pointer(self, address: DocAddress) -> Pointer:
        if (key := (address.segment_ord, address.doc)) not in self._pointers:
            stored = self._searcher.doc(address)
            self._pointers[key] = pointer = pointer_of(stored)
            self._languages[pointer] = tuple(stored["language"])
        return self._pointers[key]

    def _batches(self, queries: Sequence[Query], step: int) -> Iterator[list[tuple[Pointer, float]]]:
        """A page has the best score that any of the queries gives it.

        Each search starts from the top. Scores are rounded differently at each depth, so an offset could skip a tie.
        """
        depth, seen = step, set[tuple[int, int]]()
        while True:
            found = (hit for query in queries for hit in self._best(query, depth))
            hits = dict[tuple[int, int], tuple[float, DocAddress]]()
            for hit in sorted(found, key=lambda hit: -hit[0]):
                hits.setdefault((hit[1].segment_ord, hit[1].doc), hit)
            new = [key for key in list(hits)[:depth] if key not in seen]
            seen.update(new)
            for start in range(0, len(new), _LARGEST_BATCH):
                yield [(self._pointer(hits[key][1]), hits[key][0]) for key in new[start : start + _LARGEST_BATCH]]
            if len(hits) < depth:
                return
            depth *= 4

    def _scores(self, gains: Sequence[Query], pointers: Sequence[Pointer]) -> list[float]:
        hits = self._best(with_gains(_among(pointers), gains), len(pointers))
        scores = {self._pointer(address): score for score, address in hits}
        return [scores.get(pointer, 0.0) for pointer in pointers]
