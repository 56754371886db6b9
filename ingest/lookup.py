"""Finding one artifact or collection on a principal's behalf. Whoever may only read it is told so, and no one else."""

from functools import lru_cache
from typing import NoReturn

from sqlalchemy import ColumnElement, Connection, Executable, bindparam, select

from ingest.access import (
    IS_LIVE,
    Principal,
    may_change_artifact,
    may_manage,
    may_read_artifact,
    may_read_collection,
    may_write,
    not_found,
)
from ingest.catalog import fetch_one, for_update
from ingest.families import lock_family
from ingest.records import ArtifactRecord, CollectionRecord
from ingest.tables import artifacts, collections
from sheaf.errors import ErrorCode, SheafError

_ARTIFACT = select(artifacts).where(artifacts.c.id == bindparam("id"))
_ARTIFACT_FOR_UPDATE = for_update(_ARTIFACT)
_COLLECTION = select(collections).where(collections.c.id == bindparam("id"))
_COLLECTION_FOR_UPDATE = for_update(_COLLECTION)


def find_artifact(db: Connection, artifact_id: str, *, locked: bool = False) -> ArtifactRecord | None:
    """For the hub's own work. It checks no access."""
    return fetch_one(db, ArtifactRecord, _ARTIFACT_FOR_UPDATE if locked else _ARTIFACT, id=artifact_id)


def lock_collection(db: Connection, collection_id: str | None) -> CollectionRecord | None:
    """Whatever changes its grants, or what lies at its paths, holds this lock. It checks no access."""
    return fetch_one(db, CollectionRecord, _COLLECTION_FOR_UPDATE, id=collection_id) if collection_id else None


def readable_artifact(db: Connection, principal: Principal, artifact_id: str, noun: str = "artifact") -> ArtifactRecord:
    artifact = fetch_one(db, ArtifactRecord, _ARTIFACT.where(may_read_artifact(principal)), id=artifact_id)
    if artifact is None:
        raise not_found(noun)
    return artifact


def managed_artifact(db: Connection, principal: Principal, artifact_id: str) -> ArtifactRecord:
    """For what only its owner or an admin may see."""
    query = _ARTIFACT.where(IS_LIVE, may_manage(principal, artifacts.c.owner))
    return fetch_one(db, ArtifactRecord, query, id=artifact_id) or _refuse(db, principal, artifact_id)


def changeable_artifact(
    db: Connection, principal: Principal, artifact_id: str, noun: str = "artifact"
) -> ArtifactRecord:
    """Locked, for a change to its jobs."""
    query = _ARTIFACT_FOR_UPDATE.where(may_change_artifact(principal))
    return fetch_one(db, ArtifactRecord, query, id=artifact_id) or _refuse(db, principal, artifact_id, noun)


def locked_family(db: Connection, principal: Principal, artifact_id: str, may: ColumnElement[bool]) -> ArtifactRecord:
    """For a change to all of its family, if the principal `may` make it. An inner artifact follows its parent."""
    if seen := fetch_one(db, ArtifactRecord, _ARTIFACT.where(may | may_read_artifact(principal)), id=artifact_id):
        if seen.root_id:
            message = (
                f"This file lies inside {seen.root_id}, and is shared, trashed and erased with it. Do this to that one."
            )
            raise SheafError(ErrorCode.STATE_CONFLICT, message)
        lock_collection(db, seen.collection_id)
        lock_family(db, seen)
    return fetch_one(db, ArtifactRecord, _ARTIFACT.where(may), id=artifact_id) or _refuse(db, principal, artifact_id)


def _refuse(db: Connection, principal: Principal, artifact_id: str, noun: str = "artifact") -> NoReturn:
    message = "Only the artifact's owner, or a token with artifact.admin, may do this."
    if readable_artifact(db, principal, artifact_id, noun).collection_id:
        message += " The writers of its collection may change and trash it, but not share or erase it."
    raise SheafError(ErrorCode.SCOPE_DENIED, message)


def readable_collection(db: Connection, principal: Principal, collection_id: str) -> CollectionRecord:
    found = fetch_one(db, CollectionRecord, _COLLECTION.where(may_read_collection(principal)), id=collection_id)
    if found is None:
        raise not_found("collection")
    return found


@lru_cache(maxsize=1024)
def _writable(principal: Principal) -> Executable:
    may = may_write(principal, collections.c.owner, collections.c.id)
    return _COLLECTION.where(collections.c.trashed_at.is_(None), may)


def writable_collection(db: Connection, principal: Principal, collection_id: str) -> CollectionRecord:
    if found := fetch_one(db, CollectionRecord, _writable(principal), id=collection_id):
        return found
    readable_collection(db, principal, collection_id)
    raise SheafError(ErrorCode.SCOPE_DENIED, "You may only read this collection. Ask its owner to make you a writer.")


def managed_collection(
    db: Connection, principal: Principal, collection_id: str, *, trashed_too: bool = False, locked: bool = True
) -> CollectionRecord:
    query = (_COLLECTION_FOR_UPDATE if locked else _COLLECTION).where(may_manage(principal, collections.c.owner))
    found = fetch_one(db, CollectionRecord, query, id=collection_id)
    if found and (trashed_too or found.trashed_at is None):
        return found
    readable_collection(db, principal, collection_id)
    raise SheafError(
        ErrorCode.SCOPE_DENIED, "Only the collection's owner, or a token with artifact.admin, may do this."
    )
