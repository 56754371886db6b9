"""Finding one artifact on a principal's behalf."""

from sqlalchemy import Connection, select

from ingest.access import Principal, may_read_artifact, not_found
from ingest.catalog import fetch_one
from ingest.catalog.schema import artifacts
from ingest.records import ArtifactRecord
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import Scope


def readable_artifact(db: Connection, principal: Principal, artifact_id: str, noun: str = "artifact") -> ArtifactRecord:
    query = select(artifacts).where(artifacts.c.id == artifact_id, may_read_artifact(principal))
    artifact = fetch_one(db, ArtifactRecord, query)
    if artifact is None:
        raise not_found(noun)
    return artifact


def managed_artifact(
    db: Connection, principal: Principal, artifact_id: str, noun: str = "artifact", *, trashed_too: bool = False
) -> ArtifactRecord:
    """For a change that only the owner or an admin may make. A mere reader is told so; anyone else is told nothing."""
    artifact = fetch_one(db, ArtifactRecord, select(artifacts).where(artifacts.c.id == artifact_id))
    if (
        artifact is not None
        and (trashed_too or artifact.trashed_at is None)
        and (artifact.owner == principal.subject or principal.has(Scope.ARTIFACT_ADMIN))
    ):
        return artifact
    readable_artifact(db, principal, artifact_id, noun)
    raise SheafError(ErrorCode.SCOPE_DENIED, "Only the artifact's owner, or a token with artifact.admin, may do this.")
