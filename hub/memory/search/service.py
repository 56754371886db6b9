"""Answering a search."""

import itertools
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, Executable, bindparam, or_, select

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


class _Shown(NamedTuple):
    found: _Candidate
    note: Note
    text: str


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
            hits = self._hits(db, principal, question, shown[: end - start])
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
        # Nearly always nothing has changed, and that is much the cheaper question.
        if db.execute(changed.limit(1)).first() is None:
            return narrowing(principal, query, ())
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

    def _opened(self, candidates: Iterable[_Candidate]) -> Iterator[_Shown]:
        read = lru_cache(maxsize=32)(self._gate.open)
        for found in candidates:
            if note := read(found.entry):
                text = derived.page_of(note.body, found.pointer.page) if found.entry.artifact else note.body
                if text is not None:
                    yield _Shown(found, note, text)

    def _hits(self, db: Connection, principal: Principal, question: Question, shown: list[_Shown]) -> list[Hit]:
        authored = [note.id for found, note, _ in shown if found.entry.artifact is None]
        corrected = self._gate.successors(db, principal, authored) if authored else {}
        sources = _sources(db, [found for found, _, _ in shown])
        hits, terms = [], question.terms
        for found, note, text in shown:
            excerpt = snippet(text, terms, found.offset)
            hits.append(
                Hit(
                    **note.model_dump(include={"id", "type", "title", "author", "visibility", "recorded_at", "trust"}),
                    snippet=excerpt.text,
                    highlights=excerpt.highlights,
                    source=sources.get(found.pointer),
                    superseded_by=corrected.get(note.id),
                )
            )
        return hits


@lru_cache(maxsize=100)
def _facts_of(count: int) -> Executable:
    """A query takes longer to build than to run. It has `OR`, since SQLite would scan the table for `IN` of pairs."""
    keys = ((pages.c.job_id == bindparam(f"job{at}")) & (pages.c.page == bindparam(f"page{at}")) for at in range(count))
    return select(*pages.c["job_id", "page", "label", "method", "confidence", "warnings"]).where(or_(*keys))


def _sources(db: Connection, candidates: list[_Candidate]) -> dict[Pointer, HitSource]:
    cited = [(found, artifact) for found in candidates if (artifact := found.entry.artifact)]
    if not cited:
        return {}
    keys = {f"job{at}": found.entry.job_id for at, (found, _) in enumerate(cited)}
    numbers = {f"page{at}": found.pointer.page for at, (found, _) in enumerate(cited)}
    facts = {(row.job_id, row.page): row[2:] for row in db.execute(_facts_of(len(cited)), keys | numbers)}
    sources = {}
    for found, artifact in cited:
        page = found.pointer.page
        # A person may have typed a page into the note that no reader has seen.
        label, method, confidence, warnings = facts.get((found.entry.job_id, page), (None, "text", None, []))
        sources[found.pointer] = HitSource(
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
    return sources
