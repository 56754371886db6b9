"""Answering a search."""

import itertools
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from sqlalchemy import Connection, select

from hub.memory import derived
from hub.memory.gate import Entry, Gate
from hub.memory.search.documents import Narrowing, Pointer, narrowing
from hub.memory.search.follower import Follower
from hub.memory.search.keyword import KeywordIndex
from hub.memory.search.question import Question, understand
from hub.memory.search.snippets import snippet
from ingest.access import Principal, may_read_artifact
from ingest.catalog import Catalog
from ingest.catalog.paging import bad_cursor
from ingest.catalog.schema import artifacts, changes, pages
from ingest.clock import Clock
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import Hit, HitSource, Note, Scope, SearchResults
from sheaf.models.notes import SearchQuery

log = logging.getLogger(__name__)

_DEEPEST = 10_000
_CURSOR = re.compile("h([0-9]{1,4})")
# Reciprocal rank fusion, over this many hits of each kind, with its usual constant.
_FUSED, _DAMPING = 100, 60
# A new note gains about one place on an old one, and half of that after a month.
_RECENCY, _HALF_LIFE = 0.02, timedelta(days=30)


@dataclass(frozen=True)
class Meaning:
    """`nearest` gives the pages that are closest to a question, each with where its passage starts."""

    follower: Follower
    nearest: Callable[[str, Narrowing, int], Sequence[tuple[Pointer, int]]]


@dataclass(frozen=True, slots=True)
class _Candidate:
    pointer: Pointer
    entry: Entry
    exact: bool = False
    offset: int = 0


class Search:
    def __init__(
        self,
        catalog: Catalog,
        gate: Gate,
        index: KeywordIndex,
        follower: Follower,
        meaning: Meaning | None,
        clock: Clock,
    ) -> None:
        self._catalog = catalog
        self._gate = gate
        self._index = index
        self._follower = follower
        self._meaning = meaning
        self._clock = clock

    def find(self, principal: Principal, query: SearchQuery) -> SearchResults:
        principal.require(Scope.MEMORY_READ)
        cursor = _CURSOR.fullmatch(query.cursor or "h0")
        if cursor is None:
            raise bad_cursor()
        behind = self._catch_up(principal) if self._follower.caught_up else []
        if not self._follower.caught_up:
            raise SheafError(ErrorCode.UNAVAILABLE, "The search index is being built. Try again in a moment.")
        # Hits are counted after the gate, so a cursor tells nothing of those that were refused.
        start = int(cursor[1])
        end = min(start + query.limit, _DEEPEST)
        question = understand(query.q)
        with self._catalog.read() as db:
            candidates = self._by_keyword(db, principal, query, question, end + 1)
            by_meaning, degraded = self._by_meaning(db, principal, query)
            if by_meaning is not None:
                candidates = self._fuse(candidates, by_meaning, only_reorder=bool(question.required))
            shown = list(itertools.islice(self._opened(itertools.islice(candidates, start, None)), end - start + 1))
            corrected = self._gate.successors(db, principal, [note.id for _, note, _ in shown])
            hits = [self._hit(db, question, *found, corrected.get(found[1].id)) for found in shown[: end - start]]
        return SearchResults(
            items=hits,
            next_cursor=f"h{end}" if len(shown) > len(hits) and end < _DEEPEST else None,
            mode="keyword" if by_meaning is None else "hybrid",
            degraded=behind + degraded,
        )

    def _catch_up(self, principal: Principal) -> list[str]:
        """A note is findable once it is acknowledged. It is the search that waits for that, and not the write."""
        try:
            self._follower.catch_up(self._follower.awaited_by(principal))
        except (OSError, ValueError):
            log.warning("Searching without the newest notes.", exc_info=True)
            return ["The newest notes are not searched, since the index cannot be written. The disk may be full."]
        return []

    def _narrowing(self, db: Connection, principal: Principal, query: SearchQuery, follower: Follower) -> Narrowing:
        changed = select(changes.c.artifact_id).where(follower.pending())
        readable = select(artifacts.c.id).where(artifacts.c.id.in_(changed), may_read_artifact(principal))
        return narrowing(principal, query, db.scalars(readable).all())

    def _by_keyword(
        self, db: Connection, principal: Principal, query: SearchQuery, question: Question, wanted: int
    ) -> Iterator[_Candidate]:
        if not question.terms:
            return
        labels = self._narrowing(db, principal, query, self._follower)
        for batch in self._index.search(question, labels, wanted):
            admitted = self._gate.admit(db, principal, {pointer.note_id for pointer, _ in batch})
            for pointer, exact in batch:
                if pointer.note_id in admitted:
                    yield _Candidate(pointer, admitted[pointer.note_id], exact)

    def _by_meaning(
        self, db: Connection, principal: Principal, query: SearchQuery
    ) -> tuple[list[_Candidate] | None, list[str]]:
        if query.mode == "keyword" or not query.q.strip():
            return None, []
        if self._meaning is None:
            return None, ["Search by meaning is not turned on at this hub."] if query.mode == "hybrid" else []
        try:
            labels = self._narrowing(db, principal, query, self._meaning.follower)
            nearest = self._meaning.nearest(query.q, labels, _FUSED)
        except Exception as error:
            log.warning("Searching by keyword alone, after %s.", type(error).__name__)
            return None, ["Search by meaning is unavailable: its model or its vector store does not answer."]
        admitted = self._gate.admit(db, principal, {pointer.note_id for pointer, _ in nearest})
        found = [
            _Candidate(pointer, admitted[pointer.note_id], offset=offset)
            for pointer, offset in nearest
            if pointer.note_id in admitted
        ]
        waiting = db.scalars(select(changes.c.note_id).where(self._meaning.follower.pending()).limit(1000)).all()
        behind = self._gate.admit(db, principal, waiting) or not self._meaning.follower.caught_up
        return found, ["Some text is still being embedded, and is found by keyword alone."] if behind else []

    def _fuse(
        self, by_keyword: Iterator[_Candidate], by_meaning: list[_Candidate], only_reorder: bool
    ) -> Iterator[_Candidate]:
        """With `only_reorder`, meaning adds no hit of its own: it would lack a phrase that is required."""
        head = list(itertools.islice(by_keyword, _FUSED))
        merged = {found.pointer: found for found in (head if only_reorder else (*by_meaning, *head))}
        scores = dict.fromkeys(merged, 0.0)
        for ranking in (head, by_meaning):
            for rank, found in enumerate(ranking, _DAMPING + 1):
                if found.pointer in scores:
                    scores[found.pointer] += 1 / rank
        today = self._clock()

        def merit(found: _Candidate) -> tuple[bool, float]:
            freshness: float = 0.5 ** max((today - found.entry.recorded_at) / _HALF_LIFE, 0)
            return found.exact, scores[found.pointer] * (1 + _RECENCY * freshness)

        yield from sorted(merged.values(), key=merit, reverse=True)
        yield from (found for found in by_keyword if found.pointer not in merged)

    def _opened(self, candidates: Iterable[_Candidate]) -> Iterator[tuple[_Candidate, Note, str]]:
        @lru_cache(maxsize=32)
        def read(entry: Entry) -> tuple[Note | None, dict[int, str]]:
            note = self._gate.open(entry)
            return note, {} if note is None else derived.pages_of(note.body) if entry.artifact else {0: note.body}

        for candidate in candidates:
            note, texts = read(candidate.entry)
            if note and candidate.pointer.page in texts:
                yield candidate, note, texts[candidate.pointer.page]

    def _hit(
        self, db: Connection, question: Question, found: _Candidate, note: Note, text: str, successor: str | None
    ) -> Hit:
        shown = snippet(text, question.terms, found.offset)
        return Hit(
            **note.model_dump(include={"id", "type", "title", "author", "visibility", "recorded_at", "trust"}),
            snippet=shown.text,
            highlights=shown.highlights,
            source=self._source(db, found),
            superseded_by=successor,
        )

    def _source(self, db: Connection, found: _Candidate) -> HitSource | None:
        artifact, page = found.entry.artifact, found.pointer.page
        if artifact is None:
            return None
        facts = select(*pages.c["label", "method", "confidence", "warnings"])
        row = db.execute(facts.where(pages.c.job_id == found.entry.job_id, pages.c.page == page)).first()
        # A person may have typed a page into the note that no reader has seen.
        label, method, confidence, warnings = row or (None, "text", None, [])
        return HitSource(
            artifact_id=artifact.id,
            sha256=artifact.sha256,
            filename=artifact.filename,
            page=page,
            label=label,
            method=method,
            confidence=confidence,
            warnings=warnings,
            url=f"/v1/artifacts/{artifact.id}/text?pages={page}",
        )
