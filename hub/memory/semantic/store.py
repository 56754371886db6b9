"""One hub's collection in Qdrant, embedded or by URL. A point is a vector, a pointer and labels, and never text."""

import threading
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from qdrant_client import QdrantClient
from qdrant_client import models as qdrant

from hub.memory.search.entries import AUTHORED, DERIVED, Narrowing
from hub.memory.semantic.location import is_url
from hub.memory.semantic.model import Vector

# The point that says what the others are. It has no labels, so no search finds it.
_MARKER = str(uuid.UUID(int=0))
_TIMEOUT_SECONDS, _EXACT_TIMEOUT_SECONDS = 5, 120
_PLAIN_PORT = 6333
_EXACT = qdrant.SearchParams(exact=True, quantization=qdrant.QuantizationSearchParams(ignore=True))
_SCROLL = 500


class Marker(BaseModel):
    format: int
    model: str
    size: int
    cursor: int


@dataclass(frozen=True)
class Point:
    id: str
    vector: Vector
    payload: dict[str, Any]


def _any_of(key: str, values: Collection[str]) -> qdrant.FieldCondition:
    return qdrant.FieldCondition(key=key, match=qdrant.MatchAny(any=list(values)))


class Store:
    def __init__(self, location: str, catalog_id: str, api_key: str | None) -> None:
        # Named after its catalog, so that hubs can share a server.
        self._name = f"sheaf-{catalog_id[:16]}"
        self._remote = is_url(location)
        self._lock: AbstractContextManager[object]
        if self._remote:
            # For a URL without a port. The client would give Qdrant's own to https too, where 443 is meant.
            port = None if location.startswith("https://") else _PLAIN_PORT
            self._client = QdrantClient(
                location, port=port, api_key=api_key, timeout=_TIMEOUT_SECONDS, check_compatibility=False
            )
            self._lock = nullcontext()
        else:
            self._client = QdrantClient(path=location, force_disable_check_same_thread=True)
            self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._client.close()

    def marker(self) -> Marker | None:
        with self._lock:
            found = self._client.retrieve(self._name, [_MARKER]) if self._client.collection_exists(self._name) else []
        return Marker.model_validate(found[0].payload) if found else None

    def mark(self, marker: Marker) -> None:
        self.put([Point(_MARKER, [1.0] * marker.size, marker.model_dump())])

    def reset(self, size: int) -> None:
        with self._lock:
            if self._client.collection_exists(self._name):
                self._client.delete_collection(self._name)
            self._client.create_collection(self._name, qdrant.VectorParams(size=size, distance=qdrant.Distance.COSINE))
            for key in ("keys", "labels") if self._remote else ():
                self._client.create_payload_index(self._name, key, qdrant.PayloadSchemaType.KEYWORD)

    def put(self, points: Sequence[Point]) -> None:
        rows = [qdrant.PointStruct(id=point.id, vector=point.vector, payload=point.payload) for point in points]
        for start in range(0, len(rows), _SCROLL):
            with self._lock:
                self._client.upsert(self._name, rows[start : start + _SCROLL])

    def remove(self, ids: Collection[str]) -> None:
        if ids:
            with self._lock:
                self._client.delete(self._name, qdrant.PointIdsList(points=list(ids)))

    def points(self, keys: Collection[str] | None = None) -> Iterator[list[Point]]:
        """Those with any of these keys, or else all, in batches."""
        which = qdrant.Filter(
            must=None if keys is None else _any_of("keys", keys),
            must_not=qdrant.HasIdCondition(has_id=[_MARKER]),
        )
        offset = None
        while True:
            with self._lock:
                found, offset = self._client.scroll(self._name, which, _SCROLL, offset=offset, with_vectors=True)
            yield [Point(str(row.id), _dense(row.vector), row.payload or {}) for row in found]
            if offset is None:
                return

    def nearest(
        self, vector: Vector, narrowing: Narrowing, count: int, least: float, exact: bool = False
    ) -> list[tuple[str, dict[str, Any], float]]:
        """The ids, payloads and cosines of the closest points. A server may miss some, unless `exact`."""
        if not all(narrowing.wanted):
            return []
        labels = [_any_of("labels", any_of) for any_of in narrowing.wanted or [[AUTHORED, DERIVED]]]
        # The embedded store is always exact, and warns if it is asked to be.
        exhaustive = exact and self._remote
        with self._lock:
            found = self._client.query_points(
                self._name,
                vector,
                query_filter=qdrant.Filter(
                    must=[*labels], must_not=[_any_of("labels", narrowing.unwanted)] if narrowing.unwanted else None
                ),
                search_params=_EXACT if exhaustive else None,
                limit=count,
                score_threshold=least,
                timeout=_EXACT_TIMEOUT_SECONDS if exhaustive else None,
            )
        return [(str(point.id), point.payload or {}, point.score) for point in found.points]

    def vectors(self, ids: Sequence[str]) -> dict[str, Vector]:
        """Of those that are still there. Qdrant keeps each at a length of 1."""
        with self._lock:
            found = self._client.retrieve(self._name, ids, with_payload=False, with_vectors=True) if ids else []
        return {str(point.id): _dense(point.vector) for point in found}


def _dense(vector: Any) -> Vector:
    return list(map(float, vector))
