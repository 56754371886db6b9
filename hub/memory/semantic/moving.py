"""Moving the vectors to another store. The old one is left as it is, which is what lets a move be undone."""

import math
import random
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException

from hub.memory.search.entries import Narrowing
from hub.memory.semantic.location import Choice, is_url, read_choice, write_choice
from hub.memory.semantic.model import Model, Vector
from hub.memory.semantic.store import Point, Store
from hub.storage.state import State
from sheaf.errors import ErrorCode, SheafError

_SAMPLES = 50
_COMPARED = 10
# Two stores add floats up in different orders.
_ROUNDING = 1e-4


@dataclass(frozen=True)
class Moved:
    points: int
    queries: int


def _refuse(message: str) -> SheafError:
    return SheafError(ErrorCode.STATE_CONFLICT, f"{message} The hub keeps the store that it had.")


def agree(old: Store, new: Store, vector: Vector, narrowing: Narrowing) -> bool:
    """The same passages at the same distances. Those that tie for the last place may differ."""
    # Approximate searches would differ between two sound copies.
    one, other = (store.nearest(vector, narrowing, _COMPARED, -1, exact=True) for store in (old, new))
    return len(one) == len(other) and all(
        math.isclose(score, other_score, abs_tol=_ROUNDING)
        and (score - one[-1][2] <= _ROUNDING or any(payload == found for _, found, _ in other))
        for (_, payload, score), (_, _, other_score) in zip(one, other, strict=True)
    )


def _copy(old: Store, new: Store) -> tuple[int, list[Point]]:
    """How many points there were, and some of them."""
    count, samples = 0, []
    for batch in old.points():
        new.put(batch)
        count += len(batch)
        samples += random.sample(batch, min(len(batch), _SAMPLES))
        samples = random.sample(samples, min(len(samples), _SAMPLES))
    return count, samples


def move(state: State, catalog_id: str, target: str, api_key: str | None, questions: Sequence[str]) -> Moved:
    choice = read_choice(state)
    target = target if is_url(target) else str(Path(target).resolve())
    source = choice.location(state)
    if target.rstrip("/") == (source.rstrip("/") if is_url(source) else str(Path(source).resolve())):
        raise _refuse("The vectors are there already.")
    try:
        with closing(Store(source, catalog_id, api_key)) as old, closing(Store(target, catalog_id, api_key)) as new:
            moved = _move(old, new, questions)
    except (ApiException, QdrantException, RuntimeError, ValueError, KeyError, sqlite3.Error) as error:
        raise _refuse(f"A vector store failed, or is none: {error}.") from error
    write_choice(state, Choice(current=target, earlier=[*choice.earlier, choice.current]))
    return moved


def _move(old: Store, new: Store, questions: Sequence[str]) -> Moved:
    marker = old.marker()
    if marker is None:
        raise _refuse("There are no vectors yet. Run the hub with SHEAF_SEMANTIC=true first.")
    # The target is about to be emptied, and a second address of the same server would be the source.
    probe = marker.model_copy(update={"cursor": max(marker.cursor - 1, 0)})
    if new.marker() == marker and marker != probe:
        new.mark(probe)
        if old.marker() == probe:
            old.mark(marker)
            raise _refuse("The vectors are there already, under another address.")
    new.reset(marker.size)
    count, samples = _copy(old, new)
    # Stored passages serve as questions too, each under one of its own labels, so that the filters are compared.
    checks = [(point.vector, Narrowing([[random.choice(point.payload["labels"])]])) for point in samples]
    if questions:
        model = Model(marker.model)
        model.load()
        checks += [(model.question(text), Narrowing()) for text in questions]
    differing = sum(not agree(old, new, vector, narrowing) for vector, narrowing in checks)
    if differing or sum(map(len, new.points())) != count:
        raise _refuse(f"The copy is not the same: {differing} of {len(checks)} queries gave other results.")
    # Only now is it a store that a hub would take as it is.
    new.mark(marker)
    return Moved(count, len(checks))


def undo(state: State) -> str:
    """Go back to the store before. It catches up from its own cursor when the hub next starts."""
    choice = read_choice(state)
    if not choice.earlier:
        raise _refuse("There is no move to undo.")
    choice = Choice(current=choice.earlier[-1], earlier=choice.earlier[:-1])
    write_choice(state, choice)
    return choice.location(state)
