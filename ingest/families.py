"""Families of artifacts: the versions of a path, and all that lies inside them. Nothing here checks access."""

from sqlalchemy import ColumnElement, Connection, bindparam, exists, select

from ingest.catalog import fetch_one, for_update
from ingest.records import ArtifactRecord
from ingest.tables import artifacts
from sheaf.errors import ErrorCode, SheafError

# Conditions on `artifacts`. It was uploaded, and not found inside another; and no later version has been uploaded.
IS_OUTERMOST = artifacts.c.root_id.is_(None)
IS_CURRENT = artifacts.c.superseded_by.is_(None)
_LATER = artifacts.alias("later")
# Search gives an old version until a later one has text.
IS_SEARCHED = IS_CURRENT | ~(
    exists()
    .where(_LATER.c.family_id == artifacts.c.family_id, _LATER.c.root_id.is_(None))
    .where(_LATER.c.version > artifacts.c.version, _LATER.c.served_job_id.is_not(None))
    .correlate(artifacts)
)

_LOCK = for_update(select(artifacts.c.id).where(artifacts.c.id == bindparam("id")))
_AT_PATH = select(artifacts).where(
    artifacts.c.collection_id == bindparam("collection"),
    artifacts.c.path == bindparam("path"),
    artifacts.c.trashed_at.is_(None),
    IS_OUTERMOST,
    IS_CURRENT,
)


def family_of(artifact: ArtifactRecord) -> ColumnElement[bool]:
    return artifacts.c.family_id == artifact.family_id


def inside(artifact: ArtifactRecord) -> ColumnElement[bool]:
    """A condition on `artifacts`: it lies in this one, however deep."""
    in_tree = artifacts.c.root_id == artifact.outermost_id
    return in_tree & artifacts.c.ancestors.contains(artifact.id, autoescape=True) if artifact.root_id else in_tree


def lock_family(db: Connection, artifact: ArtifactRecord) -> None:
    """Before adding an artifact to it, or locking more than one of it. Trashing and erasing hold the same lock."""
    db.execute(_LOCK, {"id": artifact.family_id})


def current_at(db: Connection, collection_id: str | None, path: str | None) -> ArtifactRecord | None:
    """The current version at a live path. It stays so for whoever has locked the collection."""
    return fetch_one(db, ArtifactRecord, _AT_PATH, collection=collection_id, path=path) if collection_id else None


def require_vacant(db: Connection, collection_id: str | None, path: str | None) -> None:
    if occupant := current_at(db, collection_id, path):
        message = "Another file is at this path. Move or trash that one first."
        raise SheafError(ErrorCode.STATE_CONFLICT, message, {"artifactId": occupant.id})


def supersede(db: Connection, old: ArtifactRecord, new_id: str) -> None:
    """The caller has locked the family."""
    db.execute(artifacts.update().where((artifacts.c.id == old.id) | inside(old)).values(superseded_by=new_id))
